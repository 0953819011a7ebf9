"""Recon as compact text, for a model or a person. Whatever is cut for size is counted."""

from itertools import groupby

from web3sentinel.recon.items import KINDS, Item, Kind, Recon

_MAX_DETAIL = 160
_MAX_LINE = 400
_HEADING_ROOM = 80
_TITLES = {"api": "API", "abis": "ABIs, with their write functions", "wallet_libs": "Wallet libraries"}
# Long lists that say little about flows get less of the room.
_MINOR: tuple[Kind, ...] = ("services", "abis", "addresses", "chains")


def digest(recon: Recon, *, max_chars: int = 24_000) -> str:
    """The text is the repo's own: give it to a model as untrusted data."""
    sections = {_title(kind): lines for kind in KINDS if (lines := _lines(recon, kind))}
    if not sections:
        sections["Found"] = ["No pages, routes, entities or contracts."]
    if recon.skipped:
        sections["Not read"] = [_shortened(line, _MAX_LINE) for line in recon.skipped]
    minor = {*map(_title, _MINOR), "Not read"}
    weights = {title: 1 if title in minor else 4 for title in sections}
    room = max_chars - _HEADING_ROOM * len(sections)
    shown: dict[str, list[str]] = {}
    # The least needy go first, so that what they leave is shared among the rest.
    for title in sorted(sections, key=lambda title: _size(sections[title]) / weights[title]):
        share = (
            room * weights[title] // sum(weight for other, weight in weights.items() if other not in shown)
        )
        shown[title] = _fitting(sections[title], share)
        room -= _size(shown[title])
    return "\n\n".join(_section(title, shown[title], len(lines)) for title, lines in sections.items())


def _title(kind: Kind) -> str:
    return _TITLES.get(kind, kind.replace("_", " ").capitalize())


def _lines(recon: Recon, kind: Kind) -> list[str]:
    """In the order of the source, with a file named only where it changes."""
    first: dict[tuple[str, str], Item] = {}
    for item in recon.items:
        if item.kind == kind:
            first.setdefault((item.name, item.file if kind == "services" else ""), item)
    items = sorted(first.values(), key=lambda item: (item.file, item.line))
    return [
        _line(item, "" if index else file)
        for file, in_file in groupby(items, key=lambda item: item.file)
        for index, item in enumerate(in_file)
    ]


def _line(item: Item, file: str) -> str:
    detail = f": {_shortened(item.detail, _MAX_DETAIL)}" if item.detail else ""
    return _shortened(f"{item.name}{detail} [{file}:{item.line}]", _MAX_LINE)


def _shortened(text: str, limit: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def _size(lines: list[str]) -> int:
    return sum(len(line) + 1 for line in lines)


def _fitting(lines: list[str], room: int) -> list[str]:
    for count, line in enumerate(lines):
        if (room := room - len(line) - 1) < 0:
            return lines[:count]
    return lines


def _section(title: str, lines: list[str], total: int) -> str:
    cut = [f"({total - len(lines)} more cut for size)"] if len(lines) < total else []
    return "\n".join([f"## {title} ({total})", *lines, *cut])
