"""One reading of a page, and finding a control in it again."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Self
from urllib.parse import urlsplit

from web3sentinel.records.numbers import without_numbers
from web3sentinel.records.steps import Target

FIELD_ROLES = frozenset({"textbox", "spinbutton", "searchbox"})


@dataclass(frozen=True, kw_only=True)
class Line:
    text: str
    path: list[int]
    """The references of the boxes around it, outermost first."""
    live: bool
    """It keeps changing by itself."""
    dialog: bool
    announced: bool
    """It is in an alert or a status region."""
    control: int | None
    code: bool


@dataclass(frozen=True, kw_only=True)
class Control:
    ref: int
    path: list[int]
    after_lines: int
    """How many of the screen's lines come before it."""
    role: str
    name: str
    section: str
    value: str
    type: str
    hints: str
    """Placeholder, input mode, name and id."""
    description: str
    href: str
    options: list[str]
    form: int | None
    dialog: bool
    disabled: bool
    busy: bool
    invalid: bool
    on: bool | None
    opens: bool
    """It says that it opens a menu, a dialog or a disclosure."""
    navigates: bool
    """It is in a navigation bar, or is marked as the current one of a set."""
    wired: bool
    """The app's code is behind it: it is hydrated."""

    @property
    def is_field(self) -> bool:
        return self.role in FIELD_ROLES


@dataclass(frozen=True)
class Screen:
    url: str
    title: str
    controls: list[Control]
    lines: list[Line]

    @classmethod
    def parse(cls, raw: dict[str, Any]) -> Self:
        controls = [Control(**control) for control in raw["controls"]]
        return cls(raw["url"], raw["title"], controls, [Line(**line) for line in raw["lines"]])

    @cached_property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @property
    def route(self) -> str:
        return route_of(self.url)

    @cached_property
    def dialog_controls(self) -> list[Control]:
        return [control for control in self.controls if control.dialog]

    @property
    def reachable(self) -> list[Control]:
        """An open dialog's controls, or else all."""
        return self.dialog_controls or self.controls

    def shows(self, text: str) -> bool:
        return _plain(text) in _plain(self.text)

    def lines_since(self, earlier: "Screen") -> list[Line]:
        """The lines whose wording is new. A changed number is no news."""
        known = {shape(line.text) for line in earlier.lines}
        return [line for line in self.lines if shape(line.text) not in known]

    def shows_address(self, address: str) -> bool:
        """Whole, or shortened as in 0x1234…abcd."""
        digits = address[2:].lower()
        shown = re.findall(
            r"0x([0-9a-f]{2,40})(?:\s?(?:…|\.{2,4}|[*•·-]+)\s?([0-9a-f]*))?", self.text.lower()
        )
        return any(len(a + b) >= 4 and digits.startswith(a) and digits.endswith(b) for a, b in shown)

    def differs_from(self, other: "Screen") -> bool:
        """In more than its numbers and whatever changes by itself."""
        live = {tuple(line.path) for line in (*self.lines, *other.lines) if line.live}

        def outline(screen: Screen) -> tuple[object, ...]:
            lines = [shape(line.text) for line in screen.lines if tuple(line.path) not in live]
            states = [
                (shape(c.name), c.disabled, c.busy, c.invalid, c.on, bool(c.value)) for c in screen.controls
            ]
            return (screen.url, *lines, *states)

        return outline(self) != outline(other)

    def find(self, target: Target, *, fits: Callable[[Control], bool] = lambda _: True) -> Control | None:
        """The control with that name; else one whose name differs in numbers only; else one that holds it."""
        candidates = [
            control
            for control in self.controls
            if fits(control)
            and target.role in (None, control.role)
            and (target.within is None or shape(target.within) in shape(control.section))
        ]
        whole_words = re.compile(rf"(?<!\w){re.escape(_plain(target.name))}(?!\w)")
        tests: list[Callable[[str], object]] = [
            lambda name: _plain(name) == _plain(target.name),
            lambda name: _has_letters(name) and shape(name) == shape(target.name),
            lambda name: target.name and whole_words.search(_plain(name)),
        ]
        for test in tests:
            if matches := sorted((c for c in candidates if test(c.name)), key=_precedence):
                return matches[target.nth] if target.nth < len(matches) else None
        return None

    def target_for(self, control: Control) -> Target:
        """The shortest description by which `find` comes to this control."""
        alike = [c for c in self.controls if _plain(c.name) == _plain(control.name)]
        role = control.role if not control.name or any(c.role != control.role for c in alike) else None
        alike = [c for c in alike if c.role == control.role]
        # Namesakes on other tabs are out of sight now, and a field's name is often just "Amount".
        within = control.section if any(c.section != control.section for c in alike) else None
        alike = [c for c in alike if not within or shape(within) in shape(c.section)]
        nth = sorted(alike, key=_precedence).index(control)
        return Target(name=control.name, role=role, within=within or None, nth=nth)


def route_of(url: str) -> str:
    """The URL without its origin."""
    parts = urlsplit(url)
    query = f"?{parts.query}" if parts.query else ""
    return (parts.path or "/") + query + (f"#{parts.fragment}" if parts.fragment.strip("/") else "")


def route_pattern(route: str) -> str:
    """The route with its ids and query values left out: /pool/12 and /pool/0xab… are one page."""
    return re.sub(r"(?<==)[^&#]*\d[^&#]*|(?<=/)(\d+|0x[0-9a-fA-F]+|[0-9a-f-]{16,})(?=[/?#]|$)", ":id", route)


@lru_cache(maxsize=20_000)
def shape(text: str) -> str:
    """What stays of a text when its numbers change."""
    return _plain(re.sub(r"[+▲▼↑↓]\s?(?=\W?#)", "", without_numbers(text)))


def _plain(text: str) -> str:
    # An accent can be saved as one character or as two.
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def _has_letters(name: str) -> bool:
    # "25%" and "50%", or "2x" and "5x", are different controls.
    return sum(letter.isalpha() for letter in shape(name)) > 1


def _precedence(control: Control) -> tuple[bool, bool]:
    """A dialog covers the page, and a tab or link often shares its name with the button below it."""
    return not control.dialog, control.role in ("tab", "link") or control.on is not None
