"""Temporary folders that are removed even if we are killed outright."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

# A tool may leave folders that cannot be written to, as Go's module cache does.
_REMOVE_AT_END_OF_INPUT = 'read _; chmod -R u+rwX "$1"; rm -rf "$1"'


@cache
def _pipe() -> tuple[int, int]:
    return os.pipe()


def in_use() -> int:
    """A descriptor for a process to inherit. If we die, our folders last until that process has ended."""
    return _pipe()[1]


@contextmanager
def scratch_folder() -> Iterator[Path]:
    folder = tempfile.TemporaryDirectory(prefix="web3sentinel-", ignore_cleanup_errors=True)
    remover = subprocess.Popen(
        ["/bin/sh", "-c", _REMOVE_AT_END_OF_INPUT, "web3sentinel", folder.name],
        stdin=_pipe()[0],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={"PATH": f"{os.defpath}:{os.environ.get('PATH', '')}"},
        start_new_session=True,  # a signal to our process group must not reach it
    )
    try:
        yield Path(folder.name)
    finally:
        folder.cleanup()
        remover.kill()
        remover.wait()
