"""The lengths of time and the dates by which a screen says when something ends."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from web3sentinel.page import wording
from web3sentinel.page.screen import Line, Screen

_DAY = 86_400
_UNITS = {"y": 365 * _DAY, "mo": 30 * _DAY, "w": 7 * _DAY, "d": _DAY, "h": 3_600, "m": 60, "s": 1}
_UNIT = r"y(?:ears?)?|months?|w(?:eeks?)?|d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?"
_PART = rf"(\d+(?:\.\d+)?)[ -]?({_UNIT})"
_LENGTH = re.compile(rf"(?<![\w.])(?:{_PART}\b[, ]*)+")
_DATE = re.compile(
    r"\d{4}-\d\d-\d\d|(\d\d?[/.]\d\d?[/.]|[A-Z][a-z]{2,8} \d\d?, |\d\d? [A-Z][a-z]{2,8} )\d{4}"
)
_DATE_FORMS = (
    "%Y-%m-%d",
    "%m/%d/%Y",
    "%d/%m/%Y",
    "%d.%m.%Y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%d %b %Y",
    "%d %B %Y",
)
_ENDING = wording.listed("ending")


@dataclass(frozen=True)
class Ending:
    text: str
    line: Line
    seconds: tuple[float, ...]
    """From now, by each way of reading it."""
    precision: float


def endings_on(screen: Screen, now: float) -> Iterator[Ending]:
    """A button or an option that names a length is only a choice on offer."""
    for index, line in enumerate(screen.lines):
        if line.control is not None or not (found := _DATE.search(line.text) or _LENGTH.search(line.text)):
            continue
        is_bare = found.start() == 0 and index > 0
        text = f"{screen.lines[index - 1].text.strip(' :')}: {line.text}" if is_bare else line.text
        if _ENDING.search(text):
            yield Ending(text, line, *(_until(found[0], now) if found.re is _DATE else _length(found[0])))


def _length(text: str) -> tuple[tuple[float, ...], float]:
    parts = [(float(count), _UNITS.get(unit[:2], _UNITS[unit[0]])) for count, unit in re.findall(_PART, text)]
    return (sum(count * unit for count, unit in parts),), parts[-1][1]


def _until(date: str, now: float) -> tuple[tuple[float, ...], float]:
    """From its noon, since neither its hour nor its time zone is known."""
    noons = []
    for form in _DATE_FORMS:
        with suppress(ValueError):
            noons.append(datetime.strptime(date, form).replace(hour=12, tzinfo=UTC).timestamp() - now)
    return tuple(noons), _DAY * 1.1
