"""Bring each route into each of its states, by the steps that the explorer has learned."""

import contextlib
from collections.abc import Iterator, Sequence

from playwright.async_api import Error as PlaywrightError

from web3sentinel.audit.evidence import Evidence, State
from web3sentinel.audit.observer import Observer
from web3sentinel.core import all_of
from web3sentinel.drive.page_actions import explain
from web3sentinel.errors import NotConnected, StepFailed
from web3sentinel.explore import states
from web3sentinel.explore.candidates import Action
from web3sentinel.explore.journey import Exploration, Journey
from web3sentinel.records.report import ScreenAudit
from web3sentinel.records.steps import Open, Step, Submit, WalletAction

FORMS_OF_A_ROUTE = 2
PENDING_SCREENS = 3


class Tour:
    def __init__(self, exploration: Exploration, *, for_model: bool) -> None:
        self._exploration, self._graph, self._for_model = exploration, exploration.graph, for_model
        self.routes = [route for route in self._graph.reached if route not in self._graph.need_a_history]
        self.screens: list[Evidence] = []
        self.missed: list[ScreenAudit] = []

    async def walk(self) -> None:
        """Every state that sends nothing, in one context."""
        async with self._exploration.journey("evidence", is_new=True) as journey:
            observer = Observer(journey, for_model=self._for_model)
            for route in self.routes:
                with self._trying(route, "disconnected"):
                    await journey.open(route)
                    self.screens.append(await observer.observe(route, "disconnected", [Open(url=route)]))
            for route in self.routes:
                if self._graph.entry:
                    with self._trying(route, "connected"):
                        await journey.arrive(states.State(route))
                        await self._record(journey, observer, "connected")
                for action in self._forms_on(route):
                    with self._trying(route, "form filled"):
                        await self._show_form(journey, observer, action)

    async def stall_transactions(self) -> None:
        """The pending state. A stalled transaction spoils its wallet, so each has a user of its own."""
        mined = [a for a in self._graph.actions if a.outcome == "mined" and not a.recipe.prepares]
        mined.sort(
            key=lambda action: (not action.recipe.fill, len(action.state.history), action.candidate.key)
        )
        of_routes: dict[str, Action] = {}
        for action in mined:
            of_routes.setdefault(action.state.route, action)
        stalled = await all_of(map(self._stall, list(of_routes.values())[:PENDING_SCREENS]))
        self.screens += filter(None, stalled)

    def _forms_on(self, route: str) -> list[Action]:
        """Those that a new user has, in an order that is the same in every run."""
        forms = {
            action.candidate: action
            for action in reversed(self._graph.actions)
            if action.state.route == route and not action.state.history
            if action.state.reach or action.recipe.fill
            if not any(isinstance(step, Submit) for step in action.state.reach)
        }
        return sorted(forms.values(), key=lambda a: (len(a.state.reach), a.candidate.key))[:FORMS_OF_A_ROUTE]

    async def _show_form(self, journey: Journey, observer: Observer, action: Action) -> None:
        # Loading is most of the cost, so a page that has not been touched is kept.
        if (
            journey.state.route != action.state.route
            or journey.here
            or journey.state.reach
            or action.state.reach
        ):
            await journey.arrive(action.state)
        if journey.screen.dialog_controls:
            await self._record(journey, observer, "dialog open")
        if action.recipe.fill:
            await journey.do(action.recipe.fill)
            await self._record(journey, observer, "form filled")

    async def _stall(self, action: Action) -> Evidence | None:
        steps = [*action.recipe.fill, WalletAction(action="stall_next"), Submit(target=action.recipe.target)]
        with self._trying(action.state.route, "transaction pending"):
            async with self._exploration.journey("evidence, pending", action.state.history) as journey:
                observer = Observer(journey, for_model=self._for_model)
                await journey.arrive(action.state)
                await journey.do(steps)
                return await observer.observe(
                    action.state.route, "transaction pending", self._steps_of(journey)
                )
        return None

    async def _record(self, journey: Journey, observer: Observer, state: State) -> None:
        self.screens.append(await observer.observe(journey.state.route, state, self._steps_of(journey)))

    def _steps_of(self, journey: Journey) -> Sequence[Step]:
        return self._exploration.plot(journey.state, journey.here, journey.needed_tokens).steps

    @contextlib.contextmanager
    def _trying(self, route: str, state: State) -> Iterator[None]:
        try:
            yield
        except (StepFailed, NotConnected, PlaywrightError) as error:
            reason = explain(error) if isinstance(error, PlaywrightError) else str(error)
            self.missed.append(ScreenAudit(route=route, state=state, status="incomplete", detail=reason))
