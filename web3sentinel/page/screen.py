"""One reading of a page, and finding a control in it again."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from itertools import takewhile
from typing import Any, Self, TypeVar

from web3sentinel.page.control import Control
from web3sentinel.page.routes import route_of
from web3sentinel.page.texts import has_letters, names_address, plain_text, shape
from web3sentinel.records.numbers import numbers_in
from web3sentinel.records.steps import Target

_LONGEST_CAPTION = 60
_CAPTION_REACH = 4
_WORDS_OF_A_LABEL = 8
_SAME_PLACE = 0.25
T = TypeVar("T")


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
    column: str = ""
    """The heading of its table's column."""
    ticked: bool = False
    """It is the first of a few that stand beside a green icon."""


@dataclass(frozen=True)
class Screen:
    url: str
    title: str
    controls: list[Control]
    lines: list[Line]
    spinners: int = 0
    """How many things are turning, or say that they are busy."""

    @classmethod
    def parse(cls, raw: dict[str, Any]) -> Self:
        controls = [Control(**control) for control in raw["controls"]]
        return cls(
            raw["url"], raw["title"], controls, [Line(**line) for line in raw["lines"]], raw["spinners"]
        )

    @cached_property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @property
    def route(self) -> str:
        return route_of(self.url)

    @cached_property
    def dialog_controls(self) -> list[Control]:
        return [control for control in self.controls if control.dialog and not control.covered]

    @cached_property
    def reachable(self) -> list[Control]:
        """An open dialog's controls, or else all that nothing covers."""
        return self.dialog_controls or [control for control in self.controls if not control.covered]

    @cached_property
    def worked_out(self) -> dict[object, Any]:
        """What functions that are marked `once_for_a_screen` have made of it."""
        return {}

    def at(self, ref: int) -> Control | None:
        return self._by_ref.get(ref)

    @cached_property
    def _by_ref(self) -> dict[int, Control]:
        return {control.ref: control for control in self.controls}

    def again(self, control: Control) -> Control | None:
        """A control of an earlier reading. If it was redrawn, its namesake, or else what is in its place."""
        if (kept := self.at(control.ref)) and kept.role == control.role:
            return kept
        return self.counterpart(control)

    def counterpart(self, control: Control) -> Control | None:
        """A control of another visit: its nearest namesake, or else what is in its place."""
        namesakes = (other for other in self.controls if other.key == control.key)
        return min(namesakes, key=control.distance, default=None) or self.in_place_of(control)

    def in_place_of(self, control: Control) -> Control | None:
        alike = (
            c
            for c in self.controls
            if c.dialog == control.dialog and (c.role == control.role or (c.is_field and control.is_field))
        )
        return max((c for c in alike if c.overlap(control) > _SAME_PLACE), key=control.overlap, default=None)

    def new_controls(self, earlier: "Screen") -> list[Control]:
        """Those within reach that were not there before, other than by a new label or a redraw."""
        refs = {control.ref for control in earlier.controls}
        spare = Counter(control.key for control in earlier.controls if self.at(control.ref) is None)
        new = []
        for control in (control for control in self.reachable if control.ref not in refs):
            spare[control.key] -= 1
            if spare[control.key] < 0:
                new.append(control)
        return new

    def caption_of(self, control: Control) -> str:
        """The nearest plain text before a control, which labels it for those who see the page."""
        control = self.at(control.ref) or control
        before = takewhile(lambda other: other.ref != control.ref, self.controls)
        earlier = next((other for other in reversed(list(before)) if other.takes_a_value), None)
        start = max(earlier.after_lines if earlier else 0, control.after_lines - _CAPTION_REACH)
        texts = [line.text for line in self.lines[start : control.after_lines] if line.control is None]
        wordy = [text for text in reversed(texts) if has_letters(text) and len(text) <= _LONGEST_CAPTION]
        return next((text for text in wordy if "#" not in shape(text)), next(iter(wordy), "")).strip(" :")

    def label_of(self, control: Control) -> str:
        """Its name, or for a field whose name says nothing, its caption."""
        is_mute = control.takes_a_value and not has_letters(control.name)
        return (is_mute and self.caption_of(control)) or control.name.rstrip(" :")

    def index_of(self, line: Line) -> int:
        return next(index for index, other in enumerate(self.lines) if other is line)

    def shows(self, text: str) -> bool:
        return plain_text(text) in plain_text(self.text)

    def lines_since(self, earlier: "Screen") -> list[Line]:
        """The lines whose wording is new. A changed number is no news."""
        known = {shape(line.text) for line in earlier.lines}
        return [line for line in self.lines if shape(line.text) not in known]

    def shows_address(self, address: str) -> bool:
        """Whole, or shortened as in 0x1234…abcd."""
        return names_address(self.text, address)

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
        """The control with that name; else one whose name differs in numbers only; else one that holds it.

        Failing all, the one with that caption. It also comes before a message that only mentions the name.
        """
        candidates = [
            control
            for control in self.controls
            if fits(control)
            and target.role in (None, control.role)
            and (target.within is None or shape(target.within) in shape(control.section))
        ]
        whole_words = re.compile(rf"(?<!\w){re.escape(plain_text(target.name))}(?!\w)")
        tests: list[Callable[[str], object]] = [
            lambda name: plain_text(name) == plain_text(target.name),
            lambda name: has_letters(name) and shape(name) == shape(target.name),
            lambda name: target.name and whole_words.search(plain_text(name)),
        ]
        named = next(filter(None, ([c for c in candidates if test(c.name)] for test in tests)), [])
        matches = sorted(named, key=_precedence)
        if all(len(c.name.split()) > _WORDS_OF_A_LABEL and not tests[1](c.name) for c in named):
            fields = (c for c in candidates if c.takes_a_value or c.may_be_a_figure)
            captioned = [c for c in fields if has_letters(target.name) and tests[1](self.caption_of(c))]
            matches = sorted(captioned, key=lambda c: (not c.dialog, not c.takes_a_value)) or matches
        return matches[target.nth] if target.nth < len(matches) else None

    def target_for_a_figure(self, figure: Control) -> Target:
        """For one that turns into a field. Its own name changes with what is typed, its caption does not."""
        if has_letters(figure.name) and not numbers_in(figure.name):
            return self.target_for(figure)
        by_caption = Target(name=self.caption_of(figure), role=figure.role)
        found = self.find(by_caption, fits=lambda control: control.may_be_a_figure)
        return by_caption if by_caption.name and found == figure else self.target_for(figure)

    def target_for(self, control: Control) -> Target:
        """The shortest description by which `find` comes to this control."""
        if control.takes_a_value and not has_letters(control.name) and (caption := self.caption_of(control)):  # noqa: SIM102
            if self.find(by_caption := Target(name=caption)) == control:
                return by_caption
        alike = [c for c in self.controls if plain_text(c.name) == plain_text(control.name)]
        # A tab shares its name with a button that comes only once the tab is chosen.
        is_ambiguous = not control.name or control.role == "tab" or any(c.role != control.role for c in alike)
        role = control.role if is_ambiguous else None
        alike = [c for c in alike if c.role == control.role]
        # Namesakes on other tabs are out of sight now, and a field's name is often just "Amount".
        within = control.section if any(c.section != control.section for c in alike) else None
        alike = [c for c in alike if not within or shape(within) in shape(c.section)]
        nth = sorted(alike, key=_precedence).index(control)
        return Target(name=control.name, role=role, within=within or None, nth=nth)


def once_for_a_screen(find: Callable[[Screen], list[T]]) -> Callable[[Screen], list[T]]:
    """Each rule reads the same screens, which never change."""

    @wraps(find)
    def remembering(screen: Screen) -> list[T]:
        if find not in screen.worked_out:
            screen.worked_out[find] = find(screen)
        return list(screen.worked_out[find])

    return remembering


def _precedence(control: Control) -> tuple[bool, bool, bool]:
    """A dialog covers the page, and a tab or link often shares its name with the button below it."""
    is_a_choice = control.role in ("tab", "link") or control.on is not None
    return not control.dialog, control.dialog and control.covered, is_a_choice
