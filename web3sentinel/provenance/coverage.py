"""Read which lines ran, from lcov or from coverage.py."""

import json
from pathlib import Path

from coverage import Coverage, CoverageException

Hits = dict[str, dict[int, bool]]
"""For each file, whether each of its statements ran."""


class UnreadableCoverage(Exception):
    pass


def read_hits(report: Path, root: Path) -> Hits:
    """Files are named by their path from `root`."""
    try:
        data = report.read_bytes()
        if data.startswith(b"SQLite"):
            hits = _coverage_data(report)
        else:
            text = data.decode("utf-8-sig", errors="replace")
            hits = _coverage_json(text) if text.lstrip().startswith("{") else _lcov(text)
    except OSError as error:
        raise UnreadableCoverage(f"{report.name} cannot be read: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, AttributeError, CoverageException):
        hits = {}
    if not hits:
        raise UnreadableCoverage(f"{report.name} holds no lcov or coverage.py data")
    # Paths are relative to where the tool ran: here, or in the project that the report lies in.
    bases = [Path.cwd(), *(folder for folder in report.parents if folder.is_relative_to(root))]
    located = {}
    for name, lines in hits.items():
        path = next((base / name for base in bases if (base / name).is_file()), root / name).resolve()
        if path.is_relative_to(root):
            located[path.relative_to(root).as_posix()] = lines
    return located


def _lcov(text: str) -> Hits:
    hits: Hits = {}
    lines: dict[int, bool] = {}
    for row in text.splitlines():
        if row.startswith("SF:"):
            lines = hits.setdefault(row[3:].strip(), {})
        elif row.startswith("DA:"):
            number, count, *_ = row[3:].split(",")
            lines[int(number)] = lines.get(int(number), False) or float(count) > 0
    return hits


def _coverage_json(text: str) -> Hits:
    return {
        name: dict.fromkeys(file["missing_lines"], False) | dict.fromkeys(file["executed_lines"], True)
        for name, file in json.loads(text)["files"].items()
    }


def _coverage_data(report: Path) -> Hits:
    coverage = Coverage(data_file=report, config_file=False)
    coverage.load()
    hits: Hits = {}
    for name in coverage.get_data().measured_files():
        if Path(name).is_file():
            _, statements, _, missing, _ = coverage.analysis2(name)
            hits[name] = dict.fromkeys(statements, True) | dict.fromkeys(missing, False)
    return hits
