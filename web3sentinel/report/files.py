"""Write a run's report in every format, and read it back."""

import json
from contextlib import suppress
from pathlib import Path

from web3sentinel.errors import SentinelError, UsageError
from web3sentinel.records.atomic import write_atomically
from web3sentinel.records.files import read_data, validated
from web3sentinel.records.folders import make_folder
from web3sentinel.records.plain import plain
from web3sentinel.records.report import Report
from web3sentinel.report.html import html_of
from web3sentinel.report.junit import junit_of
from web3sentinel.report.markdown import markdown_of
from web3sentinel.report.outline import REPORT_JSON, Outline
from web3sentinel.report.sarif import sarif_of

REPORT_HTML = "report.html"
_FORMAT = Report().format


def _json_of(outline: Outline) -> str:
    return json.dumps(plain(outline.report.model_dump()), indent=2) + "\n"


_RENDERERS = {
    REPORT_JSON: _json_of,
    "junit.xml": junit_of,
    "report.sarif": sarif_of,
    "report.md": markdown_of,
    REPORT_HTML: html_of,
}


class ReportNotWritten(SentinelError):
    reason = "REPORT_NOT_WRITTEN"


def write_reports(report: Report, out: Path) -> Path:
    """Returns the path of the HTML. Screenshots are looked up in `out`, which a run must have `claimed`."""
    outline = Outline(report, out)
    try:
        make_folder(out)
    except OSError as error:
        raise UsageError(f"Cannot write the report to {out}: {error.strerror}.") from None
    try:
        _remove_reports(out)
        for name, render in _RENDERERS.items():
            write_atomically(out / name, render(outline))
    except OSError as error:
        raise ReportNotWritten(f"Cannot write the report to {out}: {error.strerror}.") from None
    return out / REPORT_HTML


def salvage_reports(report: Report, out: Path) -> None:
    """After `write_reports` has failed: write each format that can be written."""
    with suppress(OSError):
        _remove_reports(out)
    for name, render in _RENDERERS.items():
        with suppress(Exception):
            write_atomically(out / name, render(Outline(report, out)))


def _remove_reports(out: Path) -> None:
    """If writing stops halfway, no earlier verdict is left beside the new one."""
    for name in _RENDERERS:
        (out / name).unlink(missing_ok=True)


def read_report(path: Path) -> Report:
    """`path` is a report.json, or the folder that holds it."""
    file = path / REPORT_JSON if path.is_dir() else path
    not_a_report = UsageError(
        f"{file} is not a web3sentinel report. Give a run's {REPORT_JSON} or its folder."
    )
    if file.suffix != ".json" and file.exists():
        raise not_a_report
    match data := read_data(file):
        case {"format": int(version)} if version > _FORMAT:
            raise UsageError(
                f"{file} has format {version}, and this version reads format {_FORMAT}. Upgrade web3sentinel."
            )
        case {"format": _, "verdict": _}:
            return validated(Report, data, source=str(file))
    raise not_a_report
