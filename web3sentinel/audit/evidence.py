"""What is recorded of one screen: a route in one state, seen in three views."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from web3sentinel.page.control import Control
from web3sentinel.page.measurements import Ink, Layout, Obstacle
from web3sentinel.page.screen import Screen
from web3sentinel.records.steps import Step, View, quoted

State = Literal["connected", "dialog open", "form filled", "transaction pending", "disconnected"]
ViewName = Literal["desktop-light", "desktop-dark", "mobile"]
VIEWS: dict[ViewName, View] = {
    "desktop-light": View(),
    "desktop-dark": View(theme="dark"),
    "mobile": View(device="mobile"),
}
VARYING = (
    r"0x[0-9a-f]+(?: ?(?:…|\.{2,4}) ?[0-9a-f]*)?|#[0-9a-f]{6}\b"
    r"|(?:[-+\u2212▲▼↑↓] ?)?(?:[$€£]-?)?(?!0x)\d(?:[\d.,:]*\d)?"
)
"""Addresses, numbers and the colours of numbers, as Python and JavaScript both read it."""
FACTS_OF_A_KIND = 150
_COLOUR_PAIRS = 8


def steady(text: str) -> str:
    """What stays of a text for another wallet, at another price."""
    return " ".join(re.sub(VARYING, "#", text.casefold()).split())


@dataclass(frozen=True)
class Picture:
    jpeg: bytes
    digest: str
    """Of the page held still, and of its style sheets."""


@dataclass(frozen=True, kw_only=True)
class Sight:
    """A screen in one view."""

    screen: Screen
    layout: Layout
    inks: list[Ink]
    obstacles: list[Obstacle]
    picture: Picture | None

    def notes(self) -> dict[str, list[str]]:
        worded = [ink for ink in reversed(self.inks) if ink.is_faint and any(map(str.isalpha, ink.text))]
        first_of_pair = {f"{ink.colour} {ink.background}": ink for ink in worded}
        faint = sorted(first_of_pair.values(), key=lambda ink: ink.ratio or 0)[:_COLOUR_PAIRS]
        return {
            "text": [line.text for line in self.screen.lines if line.control is None],
            "control": list(map(_described, self.screen.controls)),
            "contrast": [f"{ink}, below WCAG's {ink.required}:1" for ink in faint],
            "layout": _layout_notes(self.layout),
            "obstacle": list(map(str, self.obstacles)),
        }


@dataclass(frozen=True)
class Fact:
    """Something that a model may cite."""

    id: str
    text: str
    views: list[ViewName] = field(default_factory=list)
    """Where it holds, if not in all."""

    def __str__(self) -> str:
        return f"[{self.id}] {self.text}" + (f" (in {', '.join(self.views)})" if self.views else "")


@dataclass(frozen=True, kw_only=True)
class Evidence:
    route: str
    state: State
    steps: list[Step]
    """They lead a new user here."""
    sights: dict[ViewName, Sight]
    notes: dict[str, list[str]]
    """By kind, what does not depend on the view."""
    redact: Callable[[str], str]

    @cached_property
    def pictures(self) -> dict[ViewName, Picture]:
        """Without the dark one, if the app has no dark theme."""
        distinct: dict[str, tuple[ViewName, Picture]] = {}
        for view, sight in self.sights.items():
            if sight.picture:
                distinct.setdefault(sight.picture.digest, (view, sight.picture))
        return dict(distinct.values())

    @cached_property
    def facts(self) -> dict[str, Fact]:
        facts = [
            Fact(f"picture-{number}", f"image {number} is the screenshot of {view}")
            for number, view in enumerate(self.pictures, 1)
        ]
        by_view = {view: sight.notes() for view, sight in self.sights.items()}
        for kind in by_view["desktop-light"]:
            facts += _merged(kind, {view: notes[kind] for view, notes in by_view.items()})
        for kind, texts in self.notes.items():
            facts += _merged(kind, dict.fromkeys(VIEWS, texts))
        return {fact.id: replace(fact, text=self.redact(fact.text)) for fact in facts}

    def __str__(self) -> str:
        return "\n".join([f"Route: {self.route}", *map(str, self.facts.values())])


def _merged(kind: str, by_view: dict[ViewName, list[str]]) -> list[Fact]:
    """One fact for what the views share, though a price has ticked between them."""
    found: dict[tuple[str, int], tuple[str, list[ViewName]]] = {}
    for view, texts in by_view.items():
        repeats: Counter[str] = Counter()
        for text in texts[:FACTS_OF_A_KIND]:
            # The numbers of a measurement count. They follow the words that it quotes.
            key = steady(text) + (text.rpartition('"')[2] if kind in ("contrast", "layout") else "")
            repeats[key] += 1
            found.setdefault((key, repeats[key]), (text, []))[1].append(view)
    return [
        Fact(f"{kind}-{number}", text, views if len(views) < len(VIEWS) else [])
        for number, (text, views) in enumerate(found.values(), 1)
    ]


def _described(control: Control) -> str:
    states = {
        f"holds {quoted(control.value[:100])}": control.value,
        "disabled": control.disabled,
        "busy": control.busy,
        "invalid": control.invalid,
        "selected": control.on,
        "in a dialog": control.dialog,
    }
    return ", ".join([f"{control.role} {quoted(control.name)}", *(s for s, holds in states.items() if holds)])


def _layout_notes(layout: Layout) -> list[str]:
    notes = {
        f"the viewport is {layout.width} by {layout.height} px": True,
        f"{layout}, so it scrolls sideways": layout.scrolls_sideways,
        f"past the edge: {', '.join(map(quoted, layout.beyond))}": layout.beyond,
        "the page was not made for phones: it lacks a viewport tag or breakpoints": not layout.is_supported,
    }
    return [note for note, holds in notes.items() if holds]
