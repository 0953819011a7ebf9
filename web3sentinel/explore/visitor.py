"""One user in one context, who remembers the few steps that lead to where they are."""

import contextlib
from collections.abc import AsyncIterator, Iterable, Sequence

from web3sentinel.check.attempt import Attempt
from web3sentinel.confirm.findings import Findings
from web3sentinel.drive.connecting import connect_buttons
from web3sentinel.drive.driver import Driver, Moment
from web3sentinel.errors import StepFailed
from web3sentinel.explore.atlas import Action, Atlas, Way
from web3sentinel.page.screen import Screen
from web3sentinel.records.steps import Connect, Open, Step, Submit, WalletAction, quoted

_PATIENCE_SECONDS = 6.0
_GOES_AT_A_PREREQUISITE = 3


class Visitor:
    def __init__(self, driver: Driver, atlas: Atlas, notebook: Findings) -> None:
        self.driver, self.atlas, self.notebook = driver, atlas, notebook
        driver.patience = _PATIENCE_SECONDS
        self.way = Way(atlas)
        self.needs: Sequence[Action] = ()
        self.route = ""
        self.here: list[Step] = []
        """The steps that matter since arriving at the route."""
        self._home_chain = next((wallet.chain_id for wallet in driver.tab.user.wallets), None)

    @classmethod
    @contextlib.asynccontextmanager
    async def after(
        cls, needs: Sequence[Action], name: str, atlas: Atlas, notebook: Findings
    ) -> AsyncIterator["Visitor"]:
        """A new user, who has done what is needed."""
        async with notebook.environment.visit(name) as driver:
            visitor = cls(driver, atlas, notebook)
            for action in needs:
                await visitor._repeat(action)
            visitor.needs = needs
            notebook.skip_to_now(driver)
            yield visitor

    @property
    def screen(self) -> Screen:
        return self.driver.screen

    async def arrive(self, route: str, then: Iterable[Step] = ()) -> None:
        await self.restore_wallet()
        self.route, self.here = route, []
        steps = self.way.to(route)
        for step in steps:
            await self.driver.perform(step)
            if step == Open(url=route) and self.way.connected and Connect() not in steps[steps.index(step) :]:
                await self._await_reconnection()
        await self.do(then)

    async def do(self, steps: Iterable[Step]) -> None:
        for step in steps:
            await self.driver.perform(step)
            self.here.append(step)

    async def judge(self, place: Sequence[str] = ()) -> set[str]:
        way = Way(self.atlas)
        steps = [*way.through(self.needs), *way.to(self.route), *self.here]
        return await self.notebook.judge(self.driver, steps, place=place)

    @property
    def last(self) -> Moment:
        return self.driver.moments[-1]

    @property
    def attempt(self) -> Attempt | None:
        return Attempt.of(self.driver) if isinstance(self.last.step, Submit) else None

    async def restore_wallet(self) -> bool:
        """Go back to the first chain and account. Whether that changed anything."""
        undoing: list[Step] = []
        for wallet in self.driver.tab.user.wallets:
            if wallet.chain_id != self._home_chain:
                undoing.append(WalletAction(action="switch_chain", value=self._home_chain))
            if wallet.address != wallet.addresses[0]:
                undoing.append(WalletAction(action="switch_account", value=0))
        await self.driver.perform_all(undoing)
        self.way.signed_in &= not undoing
        return bool(undoing)

    async def _repeat(self, action: Action) -> None:
        """What reverts gets another go, since other users may move a price between quote and trade."""
        for _ in range(_GOES_AT_A_PREREQUISITE):
            await self.arrive(action.route, action.steps)
            if not action.steps or (attempt := Attempt.of(self.driver)).went_through:
                return
            if not any(request.outcome == "reverted" for request in attempt.main):
                break
        raise StepFailed(f"Its prerequisite {quoted(action.name)} failed.")

    async def _await_reconnection(self) -> None:
        is_asked = connect_buttons(self.screen) and self.route in self.atlas.connectable
        if is_asked and not await self.driver.reconnects():
            await self.driver.perform(Connect())
