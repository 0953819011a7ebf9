"""Have the system call `tick` every 15 minutes."""

import contextlib
import hashlib
import os
import plistlib
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

from web3sentinel.fleet.due import TICK
from web3sentinel.fleet.tools import ToolFailed, call
from web3sentinel.records.atomic import write_atomically

_MINUTES = TICK.seconds // 60


@dataclass(frozen=True)
class Timer:
    config: Path
    state: Path

    @property
    def name(self) -> str:
        """One for each config."""
        return f"web3sentinel-{hashlib.sha256(bytes(self.config)).hexdigest()[:8]}"

    @property
    def script(self) -> Path:
        return self.state / "tick.sh"

    def write_script(self, env_file: Path | None) -> None:
        """A timer has neither the user's PATH nor their keys. The keys stay in their file."""
        tick = [sys.executable, "-P", "-m", "web3sentinel.cli", "tick", "--config", str(self.config)]
        lines = [
            f"exec >>{shlex.quote(str(self.state / 'tick.log'))} 2>&1",
            "date",
            f"export PATH={shlex.quote(os.environ.get('PATH', os.defpath))}",
            *([f"set -a; . {shlex.quote(str(env_file))}; set +a"] if env_file else []),
            f"exec {shlex.join(tick)}",
        ]
        _write(self.script, "\n".join(lines) + "\n")

    @property
    def cron_line(self) -> str:
        return f"*/{_MINUTES} * * * * /bin/sh " + shlex.quote(str(self.script)).replace("%", r"'\%'")


class Systemd(Timer):
    @property
    def file(self) -> Path:
        folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        return folder / "systemd/user" / f"{self.name}.timer"

    def install(self) -> None:
        escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "%": "%%", "$": "$$", "\n": "\\n"})
        unit = "[Unit]\nDescription=web3sentinel tick\n\n"
        start = f'ExecStart=/bin/sh "{str(self.script).translate(escapes)}"'
        _write(self.file.with_suffix(".service"), f"{unit}[Service]\nType=oneshot\n{start}\n")
        _write(self.file, f"{unit}[Timer]\nOnCalendar=*:0/{_MINUTES}\n\n[Install]\nWantedBy=timers.target\n")
        call("systemctl", "--user", "daemon-reload")
        call("systemctl", "--user", "enable", "--now", self.file.name)

    def remove(self) -> None:
        call("systemctl", "--user", "disable", "--now", self.file.name)
        self.file.unlink()
        self.file.with_suffix(".service").unlink(missing_ok=True)
        call("systemctl", "--user", "daemon-reload")


class Launchd(Timer):
    @property
    def file(self) -> Path:
        return Path.home() / "Library/LaunchAgents" / f"{self.name}.plist"

    def install(self) -> None:
        if self.file.exists():
            self.remove()
        job = {
            "Label": self.name,
            "ProgramArguments": ["/bin/sh", str(self.script)],
            "StartInterval": TICK.seconds,
        }
        _write(self.file, plistlib.dumps(job).decode())
        call("launchctl", "bootstrap", f"gui/{os.getuid()}", str(self.file))

    def remove(self) -> None:
        with contextlib.suppress(ToolFailed):  # it is not loaded
            call("launchctl", "bootout", f"gui/{os.getuid()}/{self.name}")
        self.file.unlink()


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, text, mode=0o644)
