"""Learn what each control of a state does, and note the routes, forms and buttons that turn up."""

import contextlib
import re
from collections.abc import Iterator
from itertools import chain
from typing import Protocol

from web3sentinel.errors import StepFailed, Unresponsive
from web3sentinel.explore.candidates import Candidate
from web3sentinel.explore.choices import lone_choices
from web3sentinel.explore.effects import fresh_controls, press, put_back, try_as_picker
from web3sentinel.explore.graph import Effect
from web3sentinel.explore.journey import Journey
from web3sentinel.explore.late_buttons import amount_with_no_button, with_its_button
from web3sentinel.explore.links import links_on, without_most_items
from web3sentinel.explore.offers import Offers, View, is_beside
from web3sentinel.explore.pressing import Pressing, is_idle, is_promising, spot_of
from web3sentinel.explore.second_looks import is_a_tab, may_show_news, modes_to_combine, rows_added
from web3sentinel.explore.states import State
from web3sentinel.page.control import Control, ControlKey
from web3sentinel.page.forms import dismisses, forms_on, is_named_action
from web3sentinel.page.progress import confirmation
from web3sentinel.page.routes import page_of, route_of
from web3sentinel.page.screen import Screen
from web3sentinel.page.texts import label_shape
from web3sentinel.records.chain_steps import WALLET
from web3sentinel.records.steps import Click, Scroll, Select
from web3sentinel.records.urls import origin_of

MAX_DEPTH = 5
_LOADING_SECONDS = 1.5
_OF_A_TAB = (Effect.OPENS, Effect.SWITCHES, Effect.CLOSES)
_OF_ITS_PAGE = (Effect.COMMITS, Effect.IS_REFUSED, Effect.EDITS, Effect.PICKS)


class Listener(Protocol):
    def found_route(self, route: str, state: State, link: Click) -> None: ...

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
        self._pressing = Pressing(journey, listener.put_off, thorough=thorough)
        self._seen: list[list[ControlKey]] = []
        self._reopened: set[tuple[str, ControlKey]] = set()

    async def of(self, state: State, *, known: Screen | None = None) -> None:
        """The journey is at that state. The controls that `known` has too are left out."""
        await self._look(View(state, self._journey.screen, known, None))

    def note_links(self, state: State) -> None:
        screen = self._journey.screen
        for link in without_most_items(links_on(screen)):
            route = route_of(link.href)
            for wallet in self._journey.driver.tab.wallets:
                route = re.sub(wallet.address, WALLET, route, flags=re.IGNORECASE)
            if route not in self._graph.routes:
                self._listener.found_route(route, state, Click(target=screen.target_for(link)))

    async def _look(self, view: View) -> None:
        self.note_links(view.state)
        self._seen.append(_outline(view.screen))
        deeper: list[Control] = []
        for control in self._pressing.in_turn(view):
            with self._unless_it_is_out_of_reach():
                deeper += [control] * await self._learn(control, view)
        self._offers.note(view)
        with self._unless_it_is_out_of_reach():
            await self._look_for_a_late_button(view)
        if view.depth < MAX_DEPTH:
            for control in chain(deeper, self._to_reopen(view), modes_to_combine(view, self._graph)):
                with self._unless_it_is_out_of_reach():
                    await self._look_behind(control, view)
            for choice in lone_choices(view, self._graph):
                with self._unless_it_is_out_of_reach():
                    await self._look_after(choice, view)
            with self._unless_it_is_out_of_reach():
                await self._look_below(view)

    async def _learn(self, control: Control, view: View) -> bool:
        """Press it, and say whether there is something behind it to look at."""
        journey, graph, key = self._journey, self._graph, (view.page, control.key)
        graph.effects.setdefault(
            key, Effect.NOTHING
        )  # so that nobody else presses it, even if it freezes the page
        if control.landmark:
            graph.furniture.add(spot_of(control))
        before, now, effect = await self._press(control, view)
        after, step = journey.screen, Click(target=before.target_for(now))
        await journey.judge((view.page, label_shape(control.name)))
        if effect in (Effect.OPENS, Effect.NAVIGATES):
            self.note_links(view.state.then(str(step), step))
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
            self._listener.found_route(after.route, view.state, step)
        elif effect in (Effect.COMMITS, Effect.IS_REFUSED, Effect.NOTHING):
            self._offers.note_button(view, control, effect)
        elif effect is Effect.OPENS and not self._has_led_on(control, before, after):
            effect = Effect.CLOSES
        graph.effects[key] = effect
        if effect is Effect.NAVIGATES or (not is_promising(control, view) and effect not in _OF_ITS_PAGE):
            graph.furniture.add(spot_of(control))
        unknown = [
            c
            for c in fresh_controls(before, after)
            if not c.href and (view.page, c.key) not in graph.effects and not is_idle(c, view, graph)
        ]
        is_a_forms_own = control.filled and any(control == form.commit for form in forms_on(view.screen))
        has_more = (
            effect is Effect.OPENS and bool(unknown or confirmation(before, after)) and not is_a_forms_own
        )
        if (
            has_more
            and view.depth < MAX_DEPTH
            and not forms_on(view.screen)
            and journey.screen is after
            and self._shows_the_same(view, before)
        ):
            await self._enter(control, view, before)  # no form is waiting to be noted, so this saves a reload
            has_more = False
        await put_back(journey, before, now)
        may_change_a_form = any(is_beside(control, form, after) for form in forms_on(after))
        return has_more or (effect is Effect.SWITCHES and (bool(unknown) or may_change_a_form))

    def _has_led_on(self, control: Control, before: Screen, after: Screen) -> bool:
        """A form or a review may look like another, and yet do something else."""
        return (
            _outline(after) not in self._seen or is_named_action(control) or bool(confirmation(before, after))
        )

    async def _enter(self, control: Control, view: View, before: Screen) -> None:
        self._reopened.add((view.page, control.key))
        # A dialog that a page starts with may be gone for a user who has done what it asks.
        step = Click(
            target=view.screen.target_for(control), optional=dismisses(control) and not view.state.reach
        )
        is_a_mode = view.opener and (view.page, view.opener.key) in self._graph.modes
        mode = view.mode if is_a_mode and control not in view.controls else ""
        await self._look(View(view.state.then(str(step), step), self._journey.screen, before, control, mode))

    async def _look_behind(self, control: Control, view: View) -> None:
        before, now, effect = await self._press(control, view, from_scratch=True)
        if view.state.history:  # without one, its first press has been judged
            await self._journey.judge((view.page, label_shape(control.name)))
        is_new = self._has_led_on(control, before, self._journey.screen)
        self._graph.behind.setdefault((view.page, control.key), []).append(_outline(self._journey.screen))
        is_a_mode = (view.page, control.key) in self._graph.modes and control not in view.controls
        if effect is Effect.SWITCHES or ((is_new or is_a_mode) and effect in (Effect.OPENS, Effect.NOTHING)):
            await self._enter(control, view, before)
        await put_back(self._journey, before, now)

    async def _look_for_a_late_button(self, view: View) -> None:
        field, effects = amount_with_no_button(view, self._graph), self._graph.effects
        if field and (view.page, field.key) not in effects:
            effects[view.page, field.key] = Effect.NOTHING  # so that it is filled only once
            await self._journey.arrive(view.state)
            self._offers.note(await with_its_button(field, view, self._journey))

    async def _look_after(self, choice: Select, view: View) -> None:
        """A page may show a form only once a pool or a market has been chosen."""
        journey = self._journey
        if not self._shows_the_same(view, journey.screen):
            await journey.arrive(view.state)
        journey.state, journey.here, before = view.state, [], journey.screen
        await journey.do([choice])
        await journey.driver.look_again(_LOADING_SECONDS)
        await journey.judge()
        await self._look(View(view.state.then(str(choice), choice), journey.screen, before, None))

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
        if is_fresh := is_fresh or (from_scratch and not self._shows_the_same(view, journey.screen)):
            await journey.arrive(view.state)
        try:
            return await self._press_here(control, view)
        except StepFailed as error:
            if is_fresh or isinstance(error, Unresponsive):
                raise
        await journey.arrive(view.state)
        return await self._press_here(control, view)

    async def _press_here(self, control: Control, view: View) -> tuple[Screen, Control, Effect]:
        journey = self._journey
        journey.state, journey.here, before = view.state, [], journey.screen
        if (now := before.counterpart(control)) is None or now.key != control.key:
            raise StepFailed("It is no longer there.")
        return before, now, await press(journey, now)

    @contextlib.contextmanager
    def _unless_it_is_out_of_reach(self) -> Iterator[None]:
        """A control may be covered or gone, and the others are still worth a try."""
        try:
            yield
        except Unresponsive:
            raise
        except StepFailed:
            pass

    def _shows_the_same(self, view: View, screen: Screen) -> bool:
        def setting(control: Control) -> object:
            is_a_switch = self._graph.effects.get((view.page, control.key)) is Effect.SWITCHES
            return control.role, control.on, is_a_switch and control.on is None and control.style

        old, new = ([setting(c) for c in one.reachable if not c.landmark] for one in (view.screen, screen))
        return screen.route == view.screen.route and old == new and _fields(screen) == _fields(view.screen)

    def _to_reopen(self, view: View) -> Iterator[Control]:
        """What they show may have changed with what the user has done."""
        added = rows_added(view, self._graph)
        for control in view.controls if view.state.history and not self._thorough else ():
            key = (view.page, control.key)
            effect, is_untried = self._graph.effects.get(key), key not in self._reopened
            # A tab that had only "Nothing here yet" behind it may have a form now, or figures.
            is_due = is_untried and effect in _OF_A_TAB and is_a_tab(control, view)
            if effect is Effect.OPENS:
                is_due |= control in added or (is_untried and may_show_news(control, view, self._graph))
            is_furniture = spot_of(control) in self._graph.furniture
            if is_due and not control.disabled and is_promising(control, view) and not is_furniture:
                self._reopened.add(key)
                yield control


def _can_go_on(view: Screen, screen: Screen, wanted: Control) -> bool:
    now = screen.counterpart(wanted)
    is_there = (
        now is not None
        and now in screen.reachable
        and (now.key, now.on, now.disabled) == (wanted.key, wanted.on, False)
    )
    return is_there and page_of(screen.route) == page_of(view.route) and _fields(screen) == _fields(view)


def _outline(screen: Screen) -> list[ControlKey]:
    return [control.key for control in screen.reachable]


def _fields(screen: Screen) -> list[object]:
    return [control.key for control in screen.reachable if control.takes_a_value]
