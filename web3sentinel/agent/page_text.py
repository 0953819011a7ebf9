"""A screen as text for a model: whole at first, and after that only what changed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import groupby

from web3sentinel.page.control import Control
from web3sentinel.page.routes import route_of
from web3sentinel.page.screen import Line, Screen
from web3sentinel.page.texts import shape
from web3sentinel.records.steps import quoted
from web3sentinel.records.urls import origin_of

MAX_CHARS = 12_000
UNCHANGED = "The page did not change."
_MAX_ROW = 600
_MAX_JOINED = 160
_MAX_GONE = 50

Redact = Callable[[str], str]


@dataclass(frozen=True)
class Row:
    """A control, or a few short lines that stand together, such as a label and its figure."""

    text: str
    identity: str
    """What stays when its state or its figures change."""
    is_control: bool = False


class PageText:
    def __init__(self, redact: Redact) -> None:
        self._redact = redact
        self._rows: list[Row] = []
        self._heading = ""
        self._ever_shown: dict[int, Control] = {}
        self.screen = Screen("about:blank", "", [], [])
        """The last one shown, whose references the model holds."""

    def control(self, ref: int) -> Control | None:
        """If it has been redrawn since the model saw it, its only namesake."""
        earlier = self._ever_shown.get(ref)
        namesakes = [c for c in self.screen.controls if earlier and c.name and c.key == earlier.key]
        return self.screen.at(ref) or (namesakes[0] if len(namesakes) == 1 else None)

    def whole(self, screen: Screen, *, find: str = "") -> str:
        self._take(screen)
        rows = [row.text for row in self._rows if find.casefold() in row.text.casefold()]
        return _fitted([self._heading, *(rows or ["Nothing matches." if find else "It is empty."])])

    def changes(self, screen: Screen) -> str:
        """Or the whole, where that is shorter."""
        old_rows, old_heading = self._rows, self._heading
        whole = self.whole(screen)
        changed = list(_difference(old_rows, self._rows))
        heading = [self._heading] if self._heading != old_heading else []
        changes = _fitted([*heading, *(changed or [UNCHANGED])])
        return min(whole, changes, key=len) if changed else changes

    def _take(self, screen: Screen) -> None:
        if screen.route != self.screen.route:
            self._ever_shown.clear()
        self._ever_shown |= {control.ref: control for control in screen.controls}
        self.screen = screen
        # Redacted before it is cut, or a part of a secret would be left.
        self._heading = _cut(self._redact(f"Page {screen.route} {quoted(screen.title)}"), _MAX_ROW)
        self._rows = [replace(row, text=_cut(self._redact(row.text), _MAX_ROW)) for row in _rows_of(screen)]


def _rows_of(screen: Screen) -> Iterator[Row]:
    names = {control.ref: control.name for control in screen.controls}
    labels = set(names.values())
    placed: list[tuple[int, int, Control | Line]] = [(c.after_lines, 0, c) for c in screen.controls]
    for index, line in enumerate(screen.lines):
        is_label = line.text in labels and _labels_a_field(screen, index)
        if not is_label and line.text not in names.get(line.control or -1, ""):
            placed.append((index, 1, line))
    in_order = [item for *_, item in sorted(placed, key=lambda entry: (not entry[2].dialog, *entry[:2]))]
    for _, group in groupby(in_order, key=_box_of):
        yield from _rows_in_box(list(group), screen)


def _labels_a_field(screen: Screen, index: int) -> bool:
    text = screen.lines[index].text
    beside = (c for c in screen.controls if c.after_lines == index + (c.type not in ("checkbox", "radio")))
    return any(c.name == text and c.role not in ("button", "link", "tab") for c in beside)


def _box_of(item: Control | Line) -> object:
    return item.ref if isinstance(item, Control) else (item.path[:-1], item.dialog, item.announced)


def _rows_in_box(items: list[Control | Line], screen: Screen) -> Iterator[Row]:
    first = items[0]
    place = "(dialog) " if first.dialog else ""
    if isinstance(first, Control):
        yield Row(place + _described(first, screen), f"[{first.ref}]", is_control=True)
        return
    place += "(message) " if first.announced else ""
    texts = [item.text for item in items if isinstance(item, Line)]
    joined = " | ".join(texts)
    for text in [joined] if len(joined) <= _MAX_JOINED else texts:
        yield Row(place + text, place + shape(text.partition(" | ")[0]))


def _described(control: Control, screen: Screen) -> str:
    is_own_link = control.href.startswith(origin_of(screen.url) + "/")
    parts = {
        f"= {quoted(control.value)}": control.value and control.on is None,
        f"of {' / '.join(control.options)}": control.options,
        f"→ {route_of(control.href) if is_own_link else control.href}": control.href,
        "on" if control.on else "off": control.on is not None,
        "disabled": control.disabled,
        "busy": control.busy,
        "invalid": control.invalid,
    }
    states = [part for part, applies in parts.items() if applies]
    return " ".join(
        [f"[{control.ref}]", control.role, quoted(control.name or screen.label_of(control)), *states]
    )


def _difference(old: list[Row], new: list[Row]) -> Iterator[str]:
    """`+` is new, `~` takes the place of its like, and `-` is gone. What is gone comes last."""
    gone: list[Row] = []
    matcher = SequenceMatcher(None, [row.text for row in old], [row.text for row in new])
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if kind == "equal":
            continue
        replaced = old[old_start:old_end]
        for row in new[new_start:new_end]:
            if like := next((other for other in replaced if other.identity == row.identity), None):
                replaced.remove(like)
            yield f"{'~' if like else '+'} {row.text}"
        gone += replaced
    if refs := [row.identity for row in gone if row.is_control]:
        yield f"- {' '.join(refs)}"
    yield from (f"- {_cut(row.text, _MAX_GONE)}" for row in gone if not row.is_control)


def _fitted(rows: list[str]) -> str:
    room = MAX_CHARS
    for count, row in enumerate(rows):
        if (room := room - len(row) - 1) < 0:
            return "\n".join([*rows[:count], f"({len(rows) - count} more rows: use snapshot with find)"])
    return "\n".join(rows)


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"
