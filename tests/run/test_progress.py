"""A terminal gets a status line that is redrawn, and a log gets plain lines."""

import contextlib
import os
import pty
import subprocess
import sys

from tests.support.cli import web3sentinel
from web3sentinel.process.services import free_ports

HIDE_CURSOR = b"\x1b[?25l"
SCRIPT = r"""
from web3sentinel.cli.progress import showing_progress
from web3sentinel.run.stages import Stages

with showing_progress() as progress, Stages(progress=progress)("explore"):
    progress("status", "4 of 7 actions completed [bold]\x1b]0;title\x07")
    progress("explore", "Swap completed")
    progress("status", "5 of 7 actions completed")
    progress("explore", "Stake completed")
"""


def test_a_log_gets_the_news_alone(tmp_path):
    ran = web3sentinel(tmp_path, command=[sys.executable, "-c", SCRIPT], env={"FORCE_COLOR": "1"})
    assert ran.output == "explore  Swap completed\nexplore  Stake completed\n"


def test_a_terminal_gets_the_stage_the_time_and_the_tally_on_one_line():
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm", "NO_COLOR": "1", "COLUMNS": "100"}
    with subprocess.Popen([sys.executable, "-c", SCRIPT], stderr=theirs, env=env):
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):  # Linux's way to say that the other end has closed
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert b"5 of 7 actions completed" in shown and b"\x1b]0;" not in shown
    # What stays of a line is what follows its last erasing. The status line is erased last of all.
    lines = [line.rpartition(b"\x1b[2K")[2] for line in shown.removeprefix(HIDE_CURSOR).split(b"\r\n")]
    assert lines[:2] == [b"explore  Swap completed", b"explore  Stake completed"]
    assert b"explore" in lines[2] and b":" in lines[2] and lines[-1] == b""


def test_the_seed_is_recorded(tmp_path):
    ran = web3sentinel(tmp_path, "run", f"http://127.0.0.1:{free_ports(1)[0]}", "--seed", 7)
    assert ran.report["seed"] == 7
