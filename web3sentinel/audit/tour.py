"""Bring each route into each of its states, by the steps that the explorer has learned."""

import contextlib
from collections.abc import Iterator, Sequence

from playwright.async_api import Error as PlaywrightError

from web3sentinel.audit.evidence import Evidence, State
from web3sentinel.audit.observer import Observer
from web3sentinel.confirm.findings import Findings
from web3sentinel.core import all_of
from web3sentinel.drive.page_actions import explain
from web3sentinel.errors import NotConnected, StepFailed
from web3sentinel.explore.atlas import Action, Atlas, Way
from web3sentinel.explore.visitor import Visitor
from web3sentinel.page.screen import route_pattern
from web3sentinel.records.report import ScreenAudit
from web3sentinel.records.steps import Open, Step, Type, WalletAction

FORMS_OF_A_ROUTE = 2
PENDING_SCREENS = 3


class Tour:
    def __init__(self, atlas: Atlas, notebook: Findings, *, for_model: bool) -> None:
        self._atlas, self._notebook, self._for_model = atlas, notebook, for_model
        reached = [route for route, visit in atlas.routes.items() if not visit.error]
        self.routes = sorted({route_pattern(r): r for r in reversed(reached)}.values(), key=reached.index)
        self.screens: list[Evidence] = []
        self.missed: list[ScreenAudit] = []

    async def walk(self) -> None:
        """Every state that sends nothing, in one context."""
        async with Visitor.after([], "evidence", self._atlas, self._notebook) as visitor:
            observer = Observer(visitor, for_model=self._for_model)
            for route in reversed(self.routes):  # so as to end where connecting starts
                with self._trying(route, "disconnected"):
                    visitor.route = ""
                    await visitor.driver.perform(Open(url=route))
                    visitor.route = route
                    await self._record(observer, "disconnected", [Open(url=route)])
            self.screens.reverse()
            for route in self.routes:
                if self._atlas.connectable:
                    with self._trying(route, "connected"):
                        await self._arrive(visitor, route)
                        await self._record(observer, "connected", Way(self._atlas).to(route))
                for action in self._forms_on(route):
                    with self._trying(route, "form filled"):
                        await self._show_form(visitor, observer, action)

    async def stall_transactions(self) -> None:
        """The pending state. A stalled transaction spoils its wallet, so each has a user of its own."""
        mined = [action for action in self._atlas.actions.values() if action.outcome == "mined"]
        mined.sort(
            key=lambda action: (not (action.recipe and action.recipe.fill), len(action.needs), action.key)
        )
        of_routes: dict[str, Action] = {}
        for action in mined:
            of_routes.setdefault(action.route, action)
        stalled = await all_of(map(self._stall, list(of_routes.values())[:PENDING_SCREENS]))
        self.screens += filter(None, stalled)

    async def _arrive(self, visitor: Visitor, route: str) -> None:
        """Loading is most of the cost, so a page that has at most been typed into is kept."""
        has_moved = not all(isinstance(step, Type) for step in visitor.here)
        if visitor.route != route or has_moved:
            await visitor.arrive(route)
        elif self._atlas.connectable and not visitor.way.connected:
            if route not in self._atlas.connectable:
                await visitor.arrive(route)
            else:
                await visitor.driver.perform_all(visitor.way.to(route)[1:])

    def _forms_on(self, route: str) -> list[Action]:
        """Those that a new user has, in an order that is the same in every run."""
        forms = [
            action
            for action in self._atlas.actions.values()
            if action.route == route
            and set(action.needs) <= set(self._atlas.faucets)
            and (action.reach or _filling(action))
        ]
        return sorted(forms, key=lambda action: (len(action.reach), action.key))[:FORMS_OF_A_ROUTE]

    async def _show_form(self, visitor: Visitor, observer: Observer, action: Action) -> None:
        way = Way(self._atlas).to(action.route)
        await self._arrive(visitor, action.route)
        await visitor.do(action.reach)
        if visitor.screen.dialog_controls:
            await self._record(observer, "dialog open", [*way, *visitor.here])
        if filling := _filling(action):
            await visitor.do(filling)
            await self._record(observer, "form filled", [*way, *visitor.here])

    async def _stall(self, action: Action) -> Evidence | None:
        *preparing, submit = action.steps
        steps = [*preparing, WalletAction(action="stall_next"), submit]
        with self._trying(action.route, "transaction pending"):
            async with Visitor.after(
                action.needs, "evidence, pending", self._atlas, self._notebook
            ) as visitor:
                observer, way = Observer(visitor, for_model=self._for_model), Way(self._atlas)
                await visitor.arrive(action.route, steps)
                whole = [*way.through(action.needs), *way.to(action.route), *steps]
                return await observer.observe("transaction pending", whole)
        return None

    async def _record(self, observer: Observer, state: State, steps: Sequence[Step]) -> None:
        self.screens.append(await observer.observe(state, steps))

    @contextlib.contextmanager
    def _trying(self, route: str, state: State) -> Iterator[None]:
        try:
            yield
        except (StepFailed, NotConnected, PlaywrightError) as error:
            reason = explain(error) if isinstance(error, PlaywrightError) else str(error)
            self.missed.append(ScreenAudit(route=route, state=state, status="incomplete", detail=reason))


def _filling(action: Action) -> Sequence[Step]:
    return action.recipe.fill if action.recipe else ()
