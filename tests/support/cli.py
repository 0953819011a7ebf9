"""Run the command line as a user would."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

COMMAND = [sys.executable, "-m", "web3sentinel.cli"]


@dataclass
class Ran:
    code: int
    output: str
    folder: Path

    @property
    def report(self):
        return json.loads((self.folder / ".web3sentinel/run/report.json").read_text())

    @property
    def confirmed(self):
        return [finding for finding in self.report["findings"] if finding["status"] == "confirmed"]


def web3sentinel(folder, *arguments, env=None, command=COMMAND):
    done = subprocess.run(
        [*command, *map(str, arguments)],
        cwd=folder,
        env=os.environ | {"COLUMNS": "300"} | (env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert "Traceback" not in done.stdout, done.stdout
    return Ran(done.returncode, done.stdout, Path(folder))


def pytest_in(folder, *arguments, env=None):
    command = [sys.executable, "-m", "pytest", "-q", "-rA", "--tb=line", "-p", "no:cacheprovider"]
    return web3sentinel(folder, *arguments, env=env, command=command)
