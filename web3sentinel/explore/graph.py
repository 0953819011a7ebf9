"""What is known of the app so far: its states, what each control does, and the actions that they offer."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from fnmatch import fnmatchcase
from zlib import crc32

from web3sentinel.config.schema import ExploreConfig
from web3sentinel.explore.candidates import NOT_REACHED, Action, Candidate, Picker, Place
from web3sentinel.explore.states import State
from web3sentinel.page import wording
from web3sentinel.page.control import Control, ControlKey
from web3sentinel.page.forms import is_approval
from web3sentinel.page.routes import page_of, route_pattern
from web3sentinel.page.screen import Screen
from web3sentinel.page.texts import plain_name
from web3sentinel.records.numbers import numbers_in
from web3sentinel.records.report import RouteVisit

ROUTES_OF_A_PATTERN = 3
_LONGEST_TITLE = 6
_NEGATION = wording.listed("negation")


class Effect(Enum):
    """What pressing a control was seen to do."""

    COMMITS = auto()
    """It asks something of the wallet or of a server."""
    SETS_UP_THE_WALLET = auto()
    """It asks for a network, a permission or a token to be watched."""
    IS_REFUSED = auto()
    """The page complains, or the chain turns down what the page tries out."""
    NAVIGATES = auto()
    OPENS = auto()
    EXTENDS = auto()
    """It adds a row of fields to its form."""
    CLOSES = auto()
    """It leads back to a screen that has been seen."""
    PICKS = auto()
    """It opens a list, and then shows the row that was chosen."""
    EDITS = auto()
    """It turns into a field."""
    FILLS = auto()
    SWITCHES = auto()
    NOTHING = auto()


@dataclass
class AppGraph:
    config: ExploreConfig
    routes: dict[str, RouteVisit] = field(default_factory=dict)
    left_out: set[str] = field(default_factory=set)
    """Routes past the limit."""
    aliases: set[str] = field(default_factory=set)
    """Routes that lead to another site, or to where another route does."""
    need_a_history: set[str] = field(default_factory=set)
    """Routes that only an action has led to."""
    links: dict[str, State] = field(default_factory=dict)
    """By route: the state that a press on its link leads to."""
    only_by_link: set[str] = field(default_factory=set)
    """Routes that do not hold when they are opened by their address."""
    entry: str | None = None
    """A route on which the wallet can be connected."""
    unconnectable: set[str] = field(default_factory=set)
    """The pages on which it cannot."""
    connect_labels: set[str] = field(default_factory=set)
    forgets_connection: bool = False
    effects: dict[tuple[str, ControlKey], Effect] = field(default_factory=dict)
    """By page and control."""
    furniture: set[tuple[ControlKey, int, int]] = field(default_factory=set)
    """The controls that stand in one spot on every page, and need pressing only once."""
    put_off: set[tuple[str, ControlKey]] = field(default_factory=set)
    """Unpromising controls that a job has been queued for."""
    confirmed: set[tuple[str, ControlKey]] = field(default_factory=set)
    """The controls whose review step has been confirmed."""
    behind: dict[tuple[str, ControlKey], list[list[ControlKey]]] = field(default_factory=dict)
    """The controls that each look behind an opener has shown."""
    modes: set[tuple[str, ControlKey]] = field(default_factory=set)
    """The tabs and switches that turn a form into another."""
    rows: dict[tuple[str, ControlKey], int] = field(default_factory=dict)
    """By route: how many of each control the first user to come there saw."""
    idle_rows: Counter[tuple[object, ...]] = field(default_factory=Counter)
    """For each column of a list: how many of its cells have done nothing."""
    pickers: dict[tuple[str, ControlKey], Picker] = field(default_factory=dict)
    candidates: dict[tuple[str, ...], Candidate] = field(default_factory=dict)
    locked: dict[tuple[str, str], Place] = field(default_factory=dict)
    """By page and name: buttons that are named like an action, and have only been seen disabled."""
    actions: list[Action] = field(default_factory=list)
    repeats: list[Action] = field(default_factory=list)
    """Other ways in which one of them has been done, such as with another token."""
    upset: dict[tuple[object, object], Action] = field(default_factory=dict)
    """By mishap and place: the action that suffers a slow mishap on behalf of the others."""

    def add_route(self, route: str, *, even_if_alike: bool = False) -> bool:
        """Whether it is new, and to be visited."""
        alike = sum(_kind_of(known) == _kind_of(route) for known in self.routes)
        if route in self.routes or alike >= ROUTES_OF_A_PATTERN + even_if_alike * 2 or self.avoids(route):
            return False
        if len(self.routes) >= self.config.max_routes:
            if not alike:
                self.left_out.add(route)
            return False
        self.routes[route] = RouteVisit(route=route, error=NOT_REACHED)
        return True

    def has_one_like(self, route: str) -> bool:
        return any(_kind_of(known) == _kind_of(route) for known in self.routes)

    @property
    def reached(self) -> list[str]:
        """A route for each pattern."""
        routes = [
            route for route, visit in self.routes.items() if not visit.error and route not in self.aliases
        ]
        return sorted({route_pattern(route): route for route in reversed(routes)}.values(), key=routes.index)

    @property
    def still_locked(self) -> dict[tuple[str, str], Place]:
        """Without those whose namesake has been pressed or tried, in another row or another state."""
        tried = {plain_name(place.button.name) for one in self.candidates.values() for place in one.places}
        tried |= {plain_name(action.name) for action in self.actions}
        approved_on = {action.state.page for action in self.actions if action.recipe.first_request}
        return {
            (page, name): place
            for (page, name), place in self.locked.items()
            if not (is_approval(place.button) and page in approved_on)  # as in "Approve first"
            if not self._has_been_done_since(page, name)
            if not {name, _title_in(name)} & tried and (page, place.button.key) not in self.effects
        }

    def _has_been_done_since(self, page: str, name: str) -> bool:
        """As "No rewards to claim" has, once "Claim rewards" went through."""
        verb = _NEGATION.match(name) and wording.ACTION.search(name)
        done = (action.name.casefold() for action in self.actions if action.state.page == page)
        return any(verb and verb[0] in one for one in done)

    def picker_for(self, page: str, control: Control) -> Picker | None:
        """One that is known, whichever of its options it shows now."""
        words = set(control.reads.split())
        in_its_place = (
            picker
            for (its_page, _), picker in self.pickers.items()
            if its_page == page
            and picker.control.role == control.role
            and _is_in_line(picker.control, control)
            if any(option.split()[0] in words for option in picker.options)
        )
        return self.pickers.get((page, control.key)) or next(in_its_place, None)

    def effect_of(self, page: str, control: Control) -> Effect | None:
        return self.effects.get((page, control.key)) or (
            Effect.PICKS if self.picker_for(page, control) else None
        )

    def with_pickers(self, place: Place) -> Place:
        pickers = []
        for control in place.beside:
            if control.options and not control.disabled:
                pickers.append(Picker(control, tuple(filter(None, control.options)), searches=False))
            elif known := self.picker_for(place.page, control):
                pickers.append(replace(known, control=control))
        return replace(place, pickers=tuple(pickers))

    def is_to_be_probed(self, action: Action) -> bool:
        """Shards divide by function, on which they agree in whatever order they come upon the actions."""
        part, parts = self.config.shard
        names = (action.name.casefold(), action.state.route.casefold())
        is_named = any(fnmatchcase(name, glob.casefold()) for glob in self.config.only for name in names)
        return (is_named or not self.config.only) and crc32(action.label.encode()) % parts == part - 1

    def avoids(self, name: str) -> bool:
        return any(fnmatchcase(name.casefold(), glob.casefold()) for glob in self.config.avoid)

    def as_learned(self, screen: Screen) -> Screen:
        """The screen with each control described by what it has been seen to do, for finding its forms."""
        page = page_of(screen.route)
        controls = [_as_learned(control, self.effect_of(page, control)) for control in screen.controls]
        return replace(screen, controls=controls)


def _is_in_line(one: Control, other: Control) -> bool:
    """In its place, or in the same place of another row, as the two pickers of a swap are."""
    edges = [(control.box[0], control.box[0] + control.width) for control in (one, other)]
    shares_an_edge = any(own == others for own, others in zip(*edges, strict=True))
    return bool(one.overlap(other)) or (shares_an_edge and one.style == other.style)


def _as_learned(control: Control, effect: Effect | None) -> Control:
    if effect is Effect.EDITS and control.role == "button":
        value = next((f"{number.value:f}" for number in numbers_in(control.shown)), "")
        name = "" if numbers_in(control.name) else control.name
        return replace(
            control, role="textbox", name=name, value=value, hints=f"decimal {control.shown}" * bool(value)
        )
    is_part_of_a_form = effect in (Effect.PICKS, Effect.FILLS, Effect.SWITCHES, Effect.EXTENDS)
    return replace(control, on=False) if is_part_of_a_form and control.on is None else control


def _title_in(name: str) -> str:
    """Without an icon before it, or a sentence below it."""
    words = re.findall(r"\w+", name)
    return words[0] if len(words) > _LONGEST_TITLE else " ".join(words)


def _kind_of(route: str) -> tuple[str, int]:
    return page_of(route_pattern(route).replace(":id", "0")), route.count("/") + route.count("=")
