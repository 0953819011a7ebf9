"""An error that nobody foresaw: a short message for the user, and the traceback in a file."""

import contextlib
import tempfile
import traceback
from pathlib import Path

from web3sentinel.records.redact import redact

UNEXPECTED = "UNEXPECTED_ERROR"
TRACEBACK_FILE = "traceback.txt"
TRACEBACK_HEADING = "web3sentinel met an unexpected error.\n"


def record_crash(error: BaseException, folder: Path | None = None) -> str:
    """Returns the message. The file goes in `folder`, or among the temporary files if it cannot."""
    what = redact(f"{type(error).__name__}: {error}").partition("\n")[0][:300].rstrip(".: ")
    file = _save(TRACEBACK_HEADING + redact("".join(traceback.format_exception(error))), folder)
    return f"{what}. " + (f"The traceback is in {file}" if file else "The traceback could not be saved.")


def _save(text: str, folder: Path | None) -> Path | None:
    if folder:
        with contextlib.suppress(OSError):
            with (folder / TRACEBACK_FILE).open("a", encoding="utf-8") as file:
                file.write(text)
            return folder / TRACEBACK_FILE
    with contextlib.suppress(OSError):
        with tempfile.NamedTemporaryFile(prefix="web3sentinel-error-", suffix=".txt", delete=False) as spare:
            spare.write(text.encode())
        return Path(spare.name)
    return None
