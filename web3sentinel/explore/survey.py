"""Learn what each control of a state does, and note the routes, forms and buttons that turn up."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Protocol
from urllib.parse import urlsplit

from web3sentinel.errors import StepFailed, Unresponsive
from web3sentinel.explore.effects import fresh_controls, press, put_back, try_as_picker
from web3sentinel.explore.graph import Candidate, Effect, State
from web3sentinel.explore.journey import Journey
from web3sentinel.explore.offers import Offers
from web3sentinel.page import wording
from web3sentinel.page.forms import dismisses, forms_on, is_named_action
from web3sentinel.page.routes import leads_to_a_route, page_of, route_of
from web3sentinel.page.screen import Control, Screen, has_letters, label_shape, names_address
from web3sentinel.records.chain_steps import WALLET
from web3sentinel.records.steps import Click, Scroll, Step
from web3sentinel.records.urls import origin_of

MAX_DEPTH = 5
NAMESAKES = 3
"""Of a list's rows with the same button, this many stand for all."""
ROWS = 6
"""Of a list's rows with different names that all do the same kind of thing, this many stand for all."""
_HEADER_HEIGHT = 90
_NEVER = wording.listed("leave", "destructive", "connect")


class Listener(Protocol):
    def found_route(self, route: str, state: State) -> None: ...

    def found(self, candidate: Candidate) -> None:
        """It is new, or has a new place."""


class Survey:
    def __init__(self, journey: Journey, listener: Listener) -> None:
        self._journey, self._graph, self._listener = journey, journey.graph, listener
        self._offers = Offers(journey.graph, listener.found)
        self._reopened: set[tuple[str, object]] = set()
        self._is_disturbed = False

    async def of(self, state: State, *, known: Screen | None = None) -> None:
        """The journey is at that state. The controls that `known` has too are left out."""
        await self._look(state, known, None)

    def note_links(self, state: State) -> None:
        for route in linked_routes(self._journey.screen):
            for wallet in self._journey.driver.tab.wallets:
                route = re.sub(wallet.address, WALLET, route, flags=re.IGNORECASE)
            self._listener.found_route(route, state)

    async def _look(self, state: State, parent: Screen | None, opener: Control | None) -> None:
        view = self._journey.screen
        self.note_links(state)
        controls = fresh_controls(parent, view) if parent else view.reachable
        deeper: list[Control] = []
        for control in self._worth_pressing(controls, view, state):
            try:
                effect = await self._learn(control, state, view, parent, opener)
            except Unresponsive:
                raise
            except StepFailed:  # covered or gone: the others are still worth a try
                self._graph.effects.setdefault((page_of(view.route), control.key), Effect.NOTHING)
                self._is_disturbed = True
            else:
                deeper += [control] * (effect in (Effect.OPENS, Effect.SWITCHES))
        self._offers.note(state, view, controls, parent, opener)
        if len(state.reach) < MAX_DEPTH + 3 * len(state.history[:1]):
            for control in deeper:
                await self._look_behind(control, state, view)
            if not any(isinstance(step, Scroll) for step in state.reach[:-1]):
                await self._look_behind(None, state, view)

    async def _learn(
        self, control: Control, state: State, view: Screen, parent: Screen | None, opener: Control | None
    ) -> Effect | None:
        """The effect, if there may be something behind the control that has not been seen."""
        journey, graph, page = self._journey, self._graph, page_of(view.route)
        if graph.effects.get((page, control.key)) in (Effect.OPENS, Effect.SWITCHES) and state.history:
            return Effect.OPENS  # what it shows may have changed
        now = await self._return_to(state, view, control)
        assert now
        before = journey.screen
        graph.effects.setdefault((page, control.key), Effect.NOTHING)  # should it freeze the page
        effect = await press(journey, now)
        after = journey.screen
        await journey.judge((page, label_shape(control.name)))
        if (
            effect is Effect.OPENS
            and not is_named_action(control)
            and (picker := await try_as_picker(journey, now, before))
        ):
            effect, graph.pickers[page, control.key] = Effect.PICKS, picker
        elif (
            effect is Effect.NAVIGATES
            and origin_of(after.url) == origin_of(view.url)
            and after.url != view.url
        ):
            self._listener.found_route(after.route, state)
        elif effect in (Effect.COMMITS, Effect.IS_REFUSED, Effect.NOTHING):
            self._offers.note_button(state, view, control, effect, parent, opener)
        graph.effects[page, control.key] = effect
        if (
            control.landmark
            or effect is Effect.NAVIGATES
            or (_is_on_top(control) and effect is not Effect.COMMITS)
        ):
            graph.furniture[_spot(control)] = effect
        self._is_disturbed = effect is Effect.PICKS or (
            effect is Effect.SWITCHES and after.differs_from(before)
        )
        await put_back(journey, view)
        is_form_button = any(control in form.buttons for form in forms_on(view))
        return None if is_form_button and effect is Effect.OPENS and control.filled else effect

    async def _look_behind(self, control: Control | None, state: State, view: Screen) -> None:
        """Behind a control, or else past the end of the page."""
        journey = self._journey
        if control is None and not await journey.driver.tab.reader.can_scroll():
            return
        try:
            now = await self._return_to(state, view, control)
            before = journey.screen
            step: Step = Click(target=before.target_for(now)) if now else Scroll()
            await (press(journey, now) if now else journey.do([step]))
        except Unresponsive:
            raise
        except StepFailed:
            self._is_disturbed = True
            return
        if now or journey.screen.new_controls(before):
            journey.state, journey.here = state.then(str(step), step), []
            await self._look(journey.state, before, control)
            await put_back(journey, view)

    async def _return_to(self, state: State, view: Screen, wanted: Control | None) -> Control | None:
        """Reload only if what earlier presses have left is in the way."""
        journey = self._journey
        has_moved = await journey.restore_wallet() or journey.screen.route != view.route
        if has_moved or self._is_disturbed or not _is_back(view, journey.screen, wanted):
            await journey.arrive(state)
        journey.state, journey.here, self._is_disturbed = state, [], False
        if wanted is None:
            return None
        if (now := journey.screen.counterpart(wanted)) is None:
            raise StepFailed("It is no longer there.")
        return now

    def _worth_pressing(self, controls: list[Control], view: Screen, state: State) -> Iterator[Control]:
        graph, page = self._graph, page_of(view.route)
        commits = [button for form in forms_on(view) for button in form.buttons if is_named_action(button)]
        pressable = [c for c in controls if c not in commits and not c.disabled and self._may_press(c, view)]
        # What switches the view comes last, since that is the hardest to undo.
        pressable.sort(key=lambda c: (c.landmark, c.role in ("tab", "radio") or c.on is not None))
        names: Counter[str] = Counter()
        rows: Counter[tuple[str, int, Effect | None]] = Counter()
        totals = Counter(control.key[2] for control in pressable)
        for control in pressable:
            names[name := control.key[2]] += 1
            if (names[name] >= NAMESAKES and names[name] != totals[name]) or _spot(
                control
            ) in graph.furniture:
                continue
            kind = (control.style, len(control.path))
            if any(rows[*kind, dull] >= ROWS for dull in (Effect.NOTHING, Effect.NAVIGATES, Effect.SWITCHES)):
                if not is_named_action(control):
                    continue
            known = graph.effects.get((page, control.key))
            if known is None or (names[name] > 1 and not state.history and known is not Effect.FILLS):
                yield control
                rows[*kind, graph.effects.get((page, control.key))] += 1
            elif (
                known in (Effect.OPENS, Effect.SWITCHES)
                and state.history
                and (page, control.key) not in self._reopened
            ):
                self._reopened.add((page, control.key))
                if known is Effect.OPENS and has_letters(control.name):
                    yield control

    def _may_press(self, control: Control, view: Screen) -> bool:
        if control.takes_a_value or control.options or self._graph.avoids(control.name):
            return False
        if control.role == "link":  # those that lead to a route are opened instead
            return (
                control.href.partition("#")[0] in ("", view.url.partition("#")[0])
                and "#/" not in control.href
            )
        is_chosen = control.on and control.role in ("tab", "radio", "button")
        is_account = any(names_address(control.name, w.address) for w in self._journey.driver.tab.wallets)
        is_way_in = control.name in self._graph.connect_labels or (is_account and _is_on_top(control))
        is_the_way_on = (
            control.dialog
            and not any(c.takes_a_value for c in view.dialog_controls)
            and not self._journey.state.reach
        )
        return not (
            is_chosen
            or is_way_in
            or _NEVER.search(control.name)
            or (dismisses(control) and not is_the_way_on)
        )


def linked_routes(screen: Screen) -> list[str]:
    own = [
        c for c in screen.controls if leads_to_a_route(c.href) and origin_of(c.href) == origin_of(screen.url)
    ]
    return [
        route_of(link.href) for link in own if not _NEVER.search(f"{link.name} {urlsplit(link.href).path}")
    ]


def _is_back(view: Screen, screen: Screen, wanted: Control | None) -> bool:
    def fields(of: Screen) -> list[object]:
        return [control.key for control in of.reachable if control.takes_a_value]

    now = wanted and screen.counterpart(wanted)
    is_there = not wanted or (now in screen.reachable and now and now.key == wanted.key and not now.disabled)
    is_as_it_was = not wanted or not now or now.on == wanted.on
    return (
        bool(is_there and is_as_it_was)
        and fields(screen) == fields(view)
        and not fresh_controls(view, screen)
    )


def _is_on_top(control: Control) -> bool:
    return control.landmark or (control.box[1] < _HEADER_HEIGHT and not control.dialog)


def _spot(control: Control) -> tuple[tuple[str, str, str], int, int]:
    role, _, name = control.key
    return (role, "", name), control.box[0] // 50, control.box[1] // 20
