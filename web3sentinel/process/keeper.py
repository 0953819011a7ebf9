"""Runs one command, and ends all its descendants when standard input closes.

This is a process of its own, so it works even when web3sentinel is killed outright. Standard input is a
socket: the command's exit code is written back to it.
"""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
import threading
import uuid

import psutil

GRACE_SECONDS = 3
MARKER = "WEB3SENTINEL_TREE"
PR_SET_CHILD_SUBREAPER = 36
ADOPTS_ORPHANS = sys.platform == "linux"


def descendants(mark: str) -> list[psutil.Process]:
    found = set(psutil.Process().children(recursive=True))
    if not ADOPTS_ORPHANS:
        # An orphan has left our tree, but it still carries the variable that only we handed out.
        for process in psutil.process_iter(["environ"]):
            if (process.info["environ"] or {}).get(MARKER) == mark:
                found.add(process)
    return list(found)


def end_descendants(mark: str) -> None:
    ending = signal.SIGTERM
    # Again and again, since a dying process may start another.
    for _ in range(10):
        if not (alive := descendants(mark)):
            return
        for process in alive:
            with contextlib.suppress(psutil.Error):
                process.send_signal(ending)
        psutil.wait_procs(alive, timeout=GRACE_SECONDS)
        ending = signal.SIGKILL


def report_exit(code: int) -> None:
    with contextlib.suppress(OSError):
        os.write(0, b"%d\n" % code)


def reap(command: subprocess.Popen[bytes]) -> None:
    """Collect the command and any adopted orphan, so that none lingers as a zombie."""
    with contextlib.suppress(ChildProcessError):
        while True:
            pid, status = os.wait()
            if pid == command.pid:
                report_exit(os.waitstatus_to_exitcode(status))


def main() -> None:
    if ADOPTS_ORPHANS:
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    mark = uuid.uuid4().hex
    try:
        command = subprocess.Popen(
            sys.argv[1:], stdin=subprocess.DEVNULL, env={**os.environ, MARKER: mark}, process_group=0
        )
    except OSError as error:
        print(error, flush=True)
        report_exit(127)
        return
    threading.Thread(target=reap, args=[command], daemon=True).start()
    with contextlib.suppress(KeyboardInterrupt, OSError):
        os.read(0, 1)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    end_descendants(mark)


if __name__ == "__main__":
    main()
