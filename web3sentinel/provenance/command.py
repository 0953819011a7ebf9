"""Run a command as a check."""

import os
import shlex
import time
from collections.abc import Callable, Sequence

from web3sentinel.core import block_on
from web3sentinel.process.tree import ProcessTree
from web3sentinel.provenance.attempt_record import RecordedCheck
from web3sentinel.provenance.keys import KEY_VARIABLE

INTERRUPTED = 130
NOT_FOUND = 127
_ERROR_LINES = 30


def run_check(command: Sequence[str], echo: Callable[[bytes], object]) -> RecordedCheck:
    """Being interrupted is an outcome too: an attempt that looks bad cannot be dropped with Ctrl-C."""
    env = {name: value for name, value in os.environ.items() if name != KEY_VARIABLE}
    check, started = RecordedCheck(name=shlex.join(command), result="incomplete"), time.monotonic()
    tree = ProcessTree(command, env=env, echo=echo)
    try:
        with tree:
            code = block_on(tree.wait())
    except KeyboardInterrupt:
        check.exit_code, check.errors = INTERRUPTED, ["interrupted"]
    else:
        check.exit_code = code if code >= 0 else 128 - code
        check.result = "passed" if code == 0 else "incomplete" if code == NOT_FOUND else "failed"
    if check.result != "passed":
        check.errors[:0] = [line.removeprefix("  | ") for line in tree.tail(_ERROR_LINES).split("\n")]
    check.seconds = round(time.monotonic() - started, 2)
    return check
