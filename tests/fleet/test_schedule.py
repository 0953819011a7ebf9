import plistlib
import subprocess

import pytest


@pytest.fixture(autouse=True)
def tools(fleet, stand_in, monkeypatch):
    monkeypatch.setenv("HOME", str(fleet.folder / "home"))
    fleet.configure({"fleet": {"state": "100% of $it"}}, review=True)
    return {name: stand_in(name) for name in ("systemctl", "launchctl")}


def test_systemd(fleet, cli, tools):
    assert cli("schedule", "--using", "systemd")[0] == 0
    service, timer = sorted((fleet.folder / "home/.config/systemd/user").iterdir())
    assert f'ExecStart=/bin/sh "{fleet.folder}/100%% of $$it/tick.sh"' in service.read_text()
    assert "OnCalendar=*:0/15" in timer.read_text()
    assert tools["systemctl"]() == ["--user daemon-reload", f"--user enable --now {timer.name}"]

    fleet.path.unlink()
    assert cli("schedule", "--using", "systemd", "--remove")[0] == 0
    assert f"--user disable --now {timer.name}" in tools["systemctl"]()
    assert not service.exists() and not timer.exists()
    assert "No systemd timer is installed" in cli("schedule", "--using", "systemd", "--remove")[1]


def test_launchd(fleet, cli, tools):
    assert [cli("schedule", "--using", "launchd")[0] for _ in range(2)] == [0, 0]
    [file] = (fleet.folder / "home/Library/LaunchAgents").iterdir()
    job = plistlib.loads(file.read_bytes())
    assert (job["StartInterval"], job["ProgramArguments"][1]) == (900, f"{fleet.folder}/100% of $it/tick.sh")
    cli("schedule", "--using", "launchd", "--remove")
    assert [call.split()[0] for call in tools["launchctl"]()] == ["bootstrap", "bootout"] * 2
    assert not file.exists()


def test_a_refusal_is_passed_on(cli, stand_in):
    stand_in("systemctl", "echo Failed to connect to bus >&2; exit 1")
    code, printed = cli("schedule", "--using", "systemd")
    assert code == 3 and "Failed to connect to bus" in printed


@pytest.mark.slow
def test_the_cron_line_ticks_with_the_keys_from_their_file(fleet, cli):
    keys = fleet.folder / "keys.env"
    keys.write_text("".join(f"{name}={value}\n" for name, value in fleet.model.environ().items()))
    _, line = cli("schedule", "--using", "cron", "--env-file", keys)
    command = line.removeprefix("*/15 * * * * ").replace(r"\%", "%")
    subprocess.run(command, shell=True, env={}, cwd="/", check=True)
    assert "shop review: pass" in (fleet.folder / "100% of $it/tick.log").read_text()
    assert "scripted-model-key" not in (fleet.folder / "100% of $it/tick.sh").read_text()
