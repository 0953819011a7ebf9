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
import time
import uuid
from collections.abc import Iterator

import psutil

GRACE_SECONDS = 3
MARKER = "WEB3SENTINEL_TREE"
PR_SET_CHILD_SUBREAPER = 36
ADOPTS_ORPHANS = sys.platform == "linux"


def children() -> Iterator[psutil.Process]:
    yield from psutil.Process().children(recursive=True)


def orphans(mark: str) -> Iterator[psutil.Process]:
    """They have left our tree, but still carry the variable that only we handed out."""
    for pid in [] if ADOPTS_ORPHANS else psutil.pids():
        with whatever_happens():
            if (process := psutil.Process(pid)).environ().get(MARKER) == mark:
                yield process


def whatever_happens() -> contextlib.suppress:
    """psutil raises more than its own errors: on macOS, SystemError for a process that it may not read."""
    return contextlib.suppress(Exception)


def signal_descendants(mark: str, ending: signal.Signals) -> set[psutil.Process]:
    """Children first, so that they do not wait for a search through every process."""
    found: set[psutil.Process] = set()
    for search in (children(), orphans(mark)):
        with whatever_happens():
            for process in (process for process in search if process not in found):
                found.add(process)
                with whatever_happens():
                    process.send_signal(ending)
    return found


def has_ended(process: psutil.Process) -> bool:
    with whatever_happens():
        return not process.is_running()
    return False


def end_descendants(mark: str) -> None:
    ending = signal.SIGTERM
    # Again and again, since a dying process may start another.
    for _ in range(10):
        if not (alive := signal_descendants(mark, ending)):
            return
        deadline = time.monotonic() + GRACE_SECONDS
        while not all(map(has_ended, alive)) and time.monotonic() < deadline:
            time.sleep(0.005)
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
