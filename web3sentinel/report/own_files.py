"""Tell the files that a run wrote from a user's files of the same names, by what they hold."""

import contextlib
import json
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from web3sentinel.records.crashes import TRACEBACK_FILE, TRACEBACK_HEADING
from web3sentinel.records.findings import TRACE_TITLE
from web3sentinel.report.outline import REPORT_JSON

UNFINISHED = ".web3sentinel-unfinished"
"""Is there while a run has pictures in the folder that no report lists yet."""
_BEGINNINGS = {
    "junit.xml": r'<\?xml[^>]*>\s*<testsuites name="web3sentinel"',
    "report.sarif": r'(?s)\{.*?"driver":\s*\{\s*"name":\s*"web3sentinel"',
    "report.md": r"## \S+ web3sentinel: (?:pass|fail|incomplete)\n",
    "report.html": r"(?s)<!doctype html>.*?<title>\w+ · web3sentinel · ",
    TRACEBACK_FILE: f"{re.escape(TRACEBACK_HEADING)}|\\Z",  # a full disk leaves it empty
}
_SCREEN = re.compile(r"(\d{3}|[1-9]\d{3,})\.jpg")
_EVIDENCE = re.compile(r"(\d{3})(?:\.json|-(?:desktop-light|desktop-dark|mobile)\.jpg)")
_JPEG = b"\xff\xd8\xff"
_MOST_SKIPPED = 10
"""A screenshot that fails uses up its number."""


def files_at_our_names(out: Path) -> dict[Path, bool]:
    """What stands where a run would write, each with whether a run wrote it."""
    report = _json_in(out / REPORT_JSON)
    is_a_report = report.keys() >= {"format", "verdict", "stages"}
    found = {out / REPORT_JSON: is_a_report}
    for name, beginning in _BEGINNINGS.items():
        start = _start_of(out / name)
        found[out / name] = start is not None and bool(re.match(beginning, start.decode(errors="replace")))
    for folder in out / "screens", out / "evidence", out / "traces":
        if not folder.is_dir():
            found[folder] = False
    found |= _screens(out, report if is_a_report else {})
    found |= _evidence(out)
    found |= {file: _is_our_trace(file) for file in (out / "traces").glob("[0-9][0-9][0-9].zip")}
    return {path: ours and not path.is_symlink() for path, ours in found.items() if _is_there(path)}


def is_our_plan(file: Path) -> bool:
    """Or there is none. A plan that a person wrote is laid out in some other way."""
    plan = _json_in(file)
    as_we_write = json.dumps(plan, indent=2, ensure_ascii=False) + "\n"
    return not _is_there(file) or ("flows" in plan and file.read_text(encoding="utf-8") == as_we_write)


def _screens(out: Path, report: dict[str, Any]) -> Iterator[tuple[Path, bool]]:
    """A run numbers them from 1, and its report leaves out those that a better one has replaced."""
    listed = map(int, re.findall(r'"screens/(\d{3,9})\.jpg"', json.dumps(report)))
    highest, last = max(listed, default=0), 0
    named = ((_SCREEN.fullmatch(file.name), file) for file in (out / "screens").glob("*"))
    for number, file in sorted((int(name[1]), file) for name, file in named if name):
        is_next = number <= last + _MOST_SKIPPED and (
            (out / UNFINISHED).exists()
            or (bool(report) and file.lstat().st_mtime <= (out / REPORT_JSON).stat().st_mtime)
        )
        ours = (number <= highest or is_next) and _is_a_picture(file)
        last = number if ours else last
        yield file, ours


def _evidence(out: Path) -> Iterator[tuple[Path, bool]]:
    for file in (out / "evidence").glob("*"):
        if name := _EVIDENCE.fullmatch(file.name):
            bundle = _json_in(file.with_name(f"{name[1]}.json"))
            is_a_bundle = bundle.keys() >= {"route", "state", "steps", "screenshots", "facts"}
            yield file, is_a_bundle and (file.suffix == ".json" or _is_a_picture(file))


def _is_our_trace(file: Path) -> bool:
    """Or the empty file that a full disk leaves."""
    with contextlib.suppress(OSError, KeyError, zipfile.BadZipFile), zipfile.ZipFile(file) as archive:
        return TRACE_TITLE.encode() in archive.open("trace.trace").readline(10_000)
    return _start_of(file) == b""


def _is_there(path: Path) -> bool:
    return path.exists() or path.is_symlink()


def _is_a_picture(file: Path) -> bool:
    """Or the empty file that a full disk leaves."""
    start = _start_of(file)
    return start is not None and _JPEG.startswith(start[: len(_JPEG)])


def _start_of(file: Path) -> bytes | None:
    if file.is_file():
        with contextlib.suppress(OSError), file.open("rb") as opened:
            return opened.read(2_000)
    return None


def _json_in(file: Path) -> dict[str, Any]:
    with contextlib.suppress(OSError, ValueError, RecursionError):
        if file.is_file() and isinstance(data := json.loads(file.read_bytes()), dict):
            return data
    return {}
