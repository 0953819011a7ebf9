"""A run's output folder: one run has it at a time, and deletes only what an earlier run wrote."""

import contextlib
import fcntl
import os
from collections.abc import Iterator
from pathlib import Path

from web3sentinel.errors import UsageError
from web3sentinel.records.folders import make_folder
from web3sentinel.report.outline import REPORT_JSON
from web3sentinel.report.own_files import UNFINISHED, files_at_our_names, is_our_plan

_NAMED_FILES = 5


@contextlib.contextmanager
def claimed(out: Path, *, plan: Path | None = None) -> Iterator[None]:
    """Clear the last run's files, or refuse with nothing touched. `plan` is where one may be written."""
    with contextlib.ExitStack() as held:
        try:
            make_folder(out)
            held.enter_context(_locked(out))
            _clear(out, plan)
        except OSError as error:
            raise UsageError(f"Cannot write the report to {out}: {error.strerror}.") from None
        try:
            yield
        finally:
            if (out / REPORT_JSON).exists() or not any(out.glob("screens/*")):
                (out / UNFINISHED).unlink(missing_ok=True)


def withdraw_reports(out: Path, *, plan: Path | None = None) -> None:
    """So that a command which stops before its run begins leaves no earlier verdict behind."""
    if out.exists():
        with claimed(out, plan=plan):
            pass


@contextlib.contextmanager
def _locked(out: Path) -> Iterator[None]:
    """The kernel frees it if we are killed."""
    descriptor = os.open(out, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UsageError(
                f"Another run is writing to {out}. Wait for it, or give another --out."
            ) from None
        except OSError:  # some network file systems cannot lock a folder
            pass
        yield
    finally:
        os.close(descriptor)


def _clear(out: Path, plan: Path | None) -> None:
    files = files_at_our_names(out)
    others = [file for file, ours in files.items() if not ours]
    others += [plan] if plan and not is_our_plan(plan) else []
    if others:
        names = ", ".join(map(str, others[:_NAMED_FILES])) + (" and more" if others[_NAMED_FILES:] else "")
        raise UsageError(
            f"A run would overwrite what web3sentinel did not write: {names}. "
            "Nothing was touched. Give another --out."
        )
    (out / UNFINISHED).touch()
    # From the last, so that what a kill leaves can still be recognised.
    for file in sorted(files, key=lambda file: (file.suffix != ".json", file), reverse=True):
        file.unlink()
