"""What it costs to have web3sentinel installed."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.rows import Row, medians, milliseconds


def start_up(rounds):
    pytest = [sys.executable, "-m", "pytest", "-q"]
    commands = {
        "help": [Path(sys.executable).with_name("web3sentinel"), "--help"],
        "typer": [sys.executable, "-c", "import typer"],
        "with": pytest,
        "without": [*pytest, "-p", "no:web3sentinel"],
    }
    with TemporaryDirectory() as folder:
        Path(folder, "test_nothing.py").write_text("def test_nothing():\n    pass\n")
        # A user's Python keeps bytecode. Where it may not, every start would compile the checkout again.
        cached = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": f"{folder}/.bytecode"}
        run = partial(milliseconds, subprocess.run, cwd=folder, env=cached, check=True, capture_output=True)
        times = medians({name: partial(run, command) for name, command in commands.items()}, rounds)
    yield Row("web3sentinel --help", times["help"], times["typer"], "importing typer", 2)
    yield Row("pytest, with the plugin unused", times["with"], times["without"], "pytest without it", 1.1)
