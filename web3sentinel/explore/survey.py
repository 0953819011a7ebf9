"""Learn what each control of a state does, and note the routes, forms and buttons that turn up."""

import contextlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Protocol
from urllib.parse import urlsplit

from web3sentinel.errors import StepFailed, Unresponsive
from web3sentinel.explore.effects import fresh_controls, press, put_back, try_as_picker
from web3sentinel.explore.graph import Candidate, Effect, State
from web3sentinel.explore.journey import Journey
from web3sentinel.explore.offers import Offers, View
from web3sentinel.page import wording
from web3sentinel.page.forms import Form, dismisses, forms_on, is_named_action
from web3sentinel.page.progress import confirmation
from web3sentinel.page.routes import leads_to_a_route, page_of, route_of
from web3sentinel.page.screen import Control, ControlKey, Screen, has_letters, label_shape, names_address
from web3sentinel.records.chain_steps import WALLET
from web3sentinel.records.requests import asks_of
from web3sentinel.records.steps import Click, Scroll
from web3sentinel.records.urls import origin_of

MAX_DEPTH = 5
NAMESAKES = 3
"""Of a list's rows with the same button, this many stand for all, unless they ask for different things."""
ROWS = 6
"""Of a list's rows with different names that all do the same kind of thing, this many stand for all."""
_HEADER_HEIGHT = 90
_FEW_CONTROLS = 6
_DULL = (Effect.NOTHING, Effect.NAVIGATES, Effect.SWITCHES)
_OF_ITS_PAGE = (Effect.COMMITS, Effect.IS_REFUSED, Effect.EDITS, Effect.PICKS)
_NEVER = wording.listed("leave", "destructive", "connect")


class Listener(Protocol):
    def found_route(self, route: str, state: State) -> None: ...

    def found(self, candidate: Candidate) -> None:
        """It is new, or has a new place."""

    def put_off(self, state: State, known: Screen | None) -> None:
        """The state has controls that promise little, for a thorough survey to press later."""


class Survey:
    def __init__(self, journey: Journey, listener: Listener, *, thorough: bool) -> None:
        self._journey, self._graph, self._listener, self._thorough = (
            journey,
            journey.graph,
            listener,
            thorough,
        )
        self._offers = Offers(journey.graph, listener.found)
        self._seen: list[list[ControlKey]] = []
        self._reopened: set[tuple[str, ControlKey]] = set()

    async def of(self, state: State, *, known: Screen | None = None) -> None:
        """The journey is at that state. The controls that `known` has too are left out."""
        await self._look(View(state, self._journey.screen, known, None))

    def note_links(self, state: State) -> None:
        for route in linked_routes(self._journey.screen):
            for wallet in self._journey.driver.tab.wallets:
                route = re.sub(wallet.address, WALLET, route, flags=re.IGNORECASE)
            self._listener.found_route(route, state)

    async def _look(self, view: View) -> None:
        self.note_links(view.state)
        self._seen.append(_outline(view.screen))
        deeper: list[Control] = []
        for control in self._worth_pressing(view):
            with self._unless_it_is_out_of_reach():
                deeper += [control] * await self._learn(control, view)
        self._offers.note(view)
        if view.depth < MAX_DEPTH:
            for control in chain(deeper, self._to_reopen(view)):
                with self._unless_it_is_out_of_reach():
                    await self._look_behind(control, view)
            with self._unless_it_is_out_of_reach():
                await self._look_below(view)

    async def _learn(self, control: Control, view: View) -> bool:
        """Press it, and say whether there is something behind it to look at."""
        journey, graph, key = self._journey, self._graph, (view.page, control.key)
        graph.effects.setdefault(
            key, Effect.NOTHING
        )  # so that nobody else presses it, even if it freezes the page
        if control.landmark:
            graph.furniture.add(_spot(control))
        before, now, effect = await self._press(control, view)
        after = journey.screen
        await journey.judge((view.page, label_shape(control.name)))
        if effect in (Effect.OPENS, Effect.NAVIGATES):
            self.note_links(view.state)
        if (
            effect is Effect.OPENS
            and not is_named_action(control)
            and (picker := await try_as_picker(journey, now, before))
        ):
            effect, graph.pickers[key] = Effect.PICKS, picker
        elif (
            effect is Effect.NAVIGATES
            and origin_of(after.url) == origin_of(before.url)
            and after.url != before.url
        ):
            self._listener.found_route(after.route, view.state)
        elif effect in (Effect.COMMITS, Effect.IS_REFUSED, Effect.NOTHING):
            self._offers.note_button(view, control, effect)
        elif effect is Effect.OPENS and not self._has_led_on(control, before):
            effect = Effect.CLOSES
        graph.effects[key] = effect
        if effect is Effect.NAVIGATES or (not _is_promising(control, view) and effect not in _OF_ITS_PAGE):
            graph.furniture.add(_spot(control))
        unknown = [
            c for c in fresh_controls(before, after) if not c.href and (view.page, c.key) not in graph.effects
        ]
        is_a_forms_own = control.filled and any(control == form.commit for form in forms_on(view.screen))
        has_more = (
            effect is Effect.OPENS and bool(unknown or confirmation(before, after)) and not is_a_forms_own
        )
        if (
            has_more
            and view.depth < MAX_DEPTH
            and not forms_on(view.screen)
            and _shows_the_same(view.screen, before)
        ):
            await self._enter(control, view, before)  # no form is waiting to be noted, so this saves a reload
            has_more = False
        await put_back(journey, before, now)
        return has_more or (
            effect is Effect.SWITCHES and bool(unknown or (has_letters(control.name) and forms_on(after)))
        )

    def _has_led_on(self, control: Control, before: Screen) -> bool:
        """A form or a review may look like another, and yet do something else."""
        screen = self._journey.screen
        return (
            _outline(screen) not in self._seen
            or is_named_action(control)
            or bool(confirmation(before, screen))
        )

    async def _enter(self, control: Control, view: View, before: Screen) -> None:
        self._reopened.add((view.page, control.key))
        step = Click(target=view.screen.target_for(control))
        await self._look(View(view.state.then(str(step), step), self._journey.screen, before, control))

    async def _look_behind(self, control: Control, view: View) -> None:
        before, now, effect = await self._press(control, view, from_scratch=True)
        is_new = self._has_led_on(control, before)
        if effect is Effect.SWITCHES or (is_new and effect in (Effect.OPENS, Effect.NOTHING)):
            await self._enter(control, view, before)
        await put_back(self._journey, before, now)

    async def _look_below(self, view: View) -> None:
        """A list may load more rows, or draw others, as it is scrolled."""
        journey = self._journey
        scrolls = sum(isinstance(step, Scroll) for step in view.state.reach)
        if (
            (view.parent and not scrolls)
            or scrolls >= MAX_DEPTH - 1
            or not await journey.driver.tab.reader.can_scroll()
        ):
            return
        if (
            page_of(journey.screen.route) != view.page
            or journey.screen.dialog_controls != view.screen.dialog_controls
        ):
            await journey.arrive(view.state)
        journey.state, journey.here, before = view.state, [], journey.screen
        await journey.do([step := Scroll()])
        if journey.screen.new_controls(before) or len(journey.screen.lines) > len(before.lines):
            await self._look(View(view.state.then(str(step), step), journey.screen, before, None))

    async def _press(
        self, control: Control, view: View, *, from_scratch: bool = False
    ) -> tuple[Screen, Control, Effect]:
        """Loading is most of the cost, so the page is reloaded only if earlier presses are in the way."""
        journey = self._journey
        is_fresh = await journey.restore_wallet() or not _can_go_on(view.screen, journey.screen, control)
        if is_fresh := is_fresh or (from_scratch and not _shows_the_same(view.screen, journey.screen)):
            await journey.arrive(view.state)
        journey.state, journey.here, before = view.state, [], journey.screen
        if (now := before.counterpart(control)) is None or now.key != control.key:
            raise StepFailed("It is no longer there.")
        try:
            return before, now, await press(journey, now)
        except StepFailed as error:
            if is_fresh or isinstance(error, Unresponsive):
                raise
        await journey.arrive(view.state)
        before = journey.screen
        return before, (now := before.counterpart(control) or now), await press(journey, now)

    @contextlib.contextmanager
    def _unless_it_is_out_of_reach(self) -> Iterator[None]:
        """A control may be covered or gone, and the others are still worth a try."""
        try:
            yield
        except Unresponsive:
            raise
        except StepFailed:
            pass

    def _worth_pressing(self, view: View) -> Iterator[Control]:
        graph = self._graph
        commits = [
            button
            for form in forms_on(view.screen)
            for button in form.buttons
            if _is_surely_a_commit(button, form)
        ]
        pressable = [
            c for c in view.controls if c not in commits and not c.disabled and self._may_press(c, view)
        ]
        if not self._thorough:
            later = {
                (view.page, c.key)
                for c in pressable
                if not _is_promising(c, view) and _spot(c) not in graph.furniture
            }
            if later - graph.effects.keys() - graph.put_off:
                graph.put_off |= later
                self._listener.put_off(view.state, view.parent)
            pressable = [control for control in pressable if _is_promising(control, view)]
        # What switches the view comes last, since that is the hardest to undo.
        pressable.sort(key=lambda c: (c.landmark, c.role in ("tab", "radio") or c.on is not None))
        names, totals = Counter[str](), Counter(control.key[2] for control in pressable)
        rows: Counter[tuple[str, int, Effect | None]] = Counter()
        pressed: set[ControlKey] = set()
        asked: defaultdict[str, set[tuple[object, ...]]] = defaultdict(set)
        for control in pressable:
            names[name := control.key[2]] += 1
            kind = (control.style, len(control.path))
            is_dull = not is_named_action(control) and any(rows[*kind, effect] >= ROWS for effect in _DULL)
            if is_dull or NAMESAKES <= names[name] < totals[name] or _spot(control) in graph.furniture:
                continue
            known = graph.effects.get((view.page, control.key))
            is_another_row = control.key in pressed and known not in (Effect.PICKS, Effect.FILLS)
            if self._confirms_something_new(control, view) or known is None or is_another_row:
                pressed.add(control.key)
                since = self._journey.driver.tab.timeline.now()
                yield control
                if new := self._asked_since(since) - asked[name]:
                    asked[name] |= new
                    names[name] = min(names[name], 1)
                rows[*kind, graph.effects.get((view.page, control.key))] += 1

    def _asked_since(self, since: float) -> set[tuple[object, ...]]:
        asks = asks_of(self._journey.driver.tab.timeline, since)
        return {(ask.method, ask.intent and ask.intent.action) for ask in asks}

    def _confirms_something_new(self, control: Control, view: View) -> bool:
        """The same "Confirm" does another thing after each button that brings it up."""
        if not view.parent or not view.opener or confirmation(view.parent, view.screen) != control:
            return False
        is_new = (key := (view.page, view.opener.key)) not in self._graph.confirmed
        self._graph.confirmed.add(key)
        return is_new

    def _to_reopen(self, view: View) -> Iterator[Control]:
        """What they show may have changed with what the user has done."""
        for control in view.controls if view.state.history and not self._thorough else ():
            key = (view.page, control.key)
            opens = self._graph.effects.get(key) is Effect.OPENS and not control.disabled
            if (
                opens
                and _is_promising(control, view)
                and key not in self._reopened
                and _spot(control) not in self._graph.furniture
            ):
                self._reopened.add(key)
                yield control

    def _may_press(self, control: Control, view: View) -> bool:
        if control.takes_a_value or control.options or self._graph.avoids(control.name):
            return False
        if control.role == "link":  # those that lead to a route are opened instead
            return (
                control.href.partition("#")[0] in ("", view.screen.url.partition("#")[0])
                and "#/" not in control.href
            )
        is_chosen = control.on and control.role in ("tab", "radio", "button")
        is_account = any(names_address(control.name, w.address) for w in self._journey.driver.tab.wallets)
        is_way_in = control.name in self._graph.connect_labels or (is_account and _is_on_top(control))
        is_a_preset = wording.FIELD_HELPER.match(control.name) and any(
            c.takes_a_value for c in view.screen.reachable
        )
        # A dialog that a page starts with has to be got past.
        closes = dismisses(control) and bool(view.state.reach)
        return not (
            is_chosen
            or is_way_in
            or closes
            or (_NEVER.search(control.name) and not wording.SIGN_IN.search(control.name))
            or (is_a_preset and not control.point)
        )


def linked_routes(screen: Screen) -> list[str]:
    own = [
        c for c in screen.controls if leads_to_a_route(c.href) and origin_of(c.href) == origin_of(screen.url)
    ]
    return [
        route_of(link.href) for link in own if not _NEVER.search(f"{link.name} {urlsplit(link.href).path}")
    ]


def _is_surely_a_commit(button: Control, form: Form) -> bool:
    """Then pressing it with the form blank would teach nothing. "Add a link" may only add a row."""
    return is_named_action(button) and (
        button.filled or len(button.name.split()) == 1 or len(form.fields) == 1
    )


def _can_go_on(view: Screen, screen: Screen, wanted: Control) -> bool:
    now = screen.counterpart(wanted)
    is_there = (
        now is not None
        and now in screen.reachable
        and (now.key, now.on, now.disabled) == (wanted.key, wanted.on, False)
    )
    return is_there and page_of(screen.route) == page_of(view.route) and _fields(screen) == _fields(view)


def _shows_the_same(view: Screen, screen: Screen) -> bool:
    def states(of: Screen) -> list[object]:
        return [(control.role, control.on) for control in of.reachable]

    return screen.route == view.route and states(screen) == states(view) and _fields(screen) == _fields(view)


def _outline(screen: Screen) -> list[ControlKey]:
    return [control.key for control in screen.reachable]


def _fields(screen: Screen) -> list[object]:
    return [control.key for control in screen.reachable if control.takes_a_value]


def _is_promising(control: Control, view: View) -> bool:
    """As opposed to the header's controls and to icons, which seldom lead to an action."""
    if is_named_action(control) or wording.SIGN_IN.search(control.name) or control.role == "tab":
        return True
    if view.screen.dialog_controls and not view.state.reach:
        return True
    is_crowded = len(view.screen.reachable) > _FEW_CONTROLS
    is_a_figure = control.may_be_a_figure and any(map(str.isdigit, control.name))
    return (has_letters(control.name) or is_a_figure) and not (_is_on_top(control) and is_crowded)


def _is_on_top(control: Control) -> bool:
    return control.landmark or (control.box[1] < _HEADER_HEIGHT and not control.dialog)


def _spot(control: Control) -> tuple[tuple[str, str, str], int, int]:
    role, _, name = control.key
    return (role, "", name), control.box[0] // 50, control.box[1] // 20
