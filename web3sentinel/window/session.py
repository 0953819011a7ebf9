"""A person's time in the window, from its opening until they close it."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable
from typing import Any

from playwright.async_api import Error as PlaywrightError

from web3sentinel.chain.anvil import Anvil
from web3sentinel.check.rule import Violation
from web3sentinel.check.rulebook import Rulebook
from web3sentinel.drive.driver import Driver
from web3sentinel.drive.environment import Environment
from web3sentinel.drive.page_actions import act_in_wallet
from web3sentinel.errors import SentinelError, StepFailed
from web3sentinel.explore.funds import Funds
from web3sentinel.records.requests import is_ask
from web3sentinel.records.steps import Check, Mishap, Open, Slide, Step, Type, WalletAction
from web3sentinel.window.deeds import BINDING, deed_in, listener_script
from web3sentinel.window.orders import step_for
from web3sentinel.window.panel import Panel, card_of
from web3sentinel.window.watching import Watcher

_REDRAW_SECONDS = 0.2
_SETTLING_SECONDS = 1.0
_BINDING_DELAY = 0.1
"""A request may reach the wallet before word of its click reaches us."""
_MISHAPS: dict[str, Mishap] = {
    "reject": "reject",
    "fail_next": "fail",
    "revert_next": "revert",
    "drop_next": "drop",
    "speed_up": "speed-up",
    "cancel": "cancel",
}


class Window:
    panel: Panel

    def __init__(self, driver: Driver, rulebook: Rulebook, tell: Callable[[str, str], None]) -> None:
        self.driver, self._tell = driver, tell
        self.steps: list[Step] = []
        """All that the person has done, and what came of each request."""
        self.findings: list[Violation] = []
        self._tab, self._wallet = driver.tab, driver.tab.user.wallet
        self._watcher = Watcher(driver, rulebook, self._note_finding)
        self._funds = Funds([], self._tab.user.chains)
        self._cards: dict[float, dict[str, Any]] = {}
        self._last_field: int | None = None
        self._note = ""

    async def open(self, environment: Environment) -> None:
        context = self._tab.page.context
        self._tab.leave_dialogs()
        self._wallet.approve = "manual"
        await self.driver.perform(Open(url=""))
        self.steps = [WalletAction(action="approve_manually"), Open(url="")]
        await context.expose_function(BINDING, self._hear)
        await context.add_init_script(listener_script())
        for frame in self._tab.page.frames:
            await frame.evaluate(listener_script())
        self.panel = await Panel.beside(self._tab.page, environment.browser, self._obey)
        self._watcher.look()

    async def until_closed(self) -> None:
        with contextlib.suppress(PlaywrightError):  # it was closed as we drew
            while not (self._tab.page.is_closed() or self.panel.page.is_closed()):
                await self.panel.show(await self._state())
                await asyncio.sleep(_REDRAW_SECONDS)

    def stop(self) -> None:
        self._watcher.stop()

    def _hear(self, message: str) -> None:
        if (deed := deed_in(message, self.driver.base_url)) is None:
            return
        field = deed.control.ref if deed.control and isinstance(deed.step, Type | Slide) else None
        last = self.steps[-1]
        if field is not None and field == self._last_field and isinstance(last, Type | Slide):
            self.steps[-1] = deed.step.model_copy(update={"target": last.target})
        elif isinstance(deed.step, Open) and isinstance(last, Open):
            self.steps[-1] = deed.step
        else:
            self.steps.append(deed.step)
        self._last_field = field
        self._watcher.note(deed, self._tab.timeline.now() - _BINDING_DELAY)

    async def _obey(self, command: str, fields: dict[str, str]) -> None:
        self._note = ""
        try:
            step = await step_for(command, fields, self._tab, self._funds)
            if command in ("approve", "reject") and [held.request.at for held in self._wallet.held[:1]] != [
                float(fields["id"])
            ]:
                raise StepFailed("Answer the oldest request first.")
            await self._take(step, command)
        except (SentinelError, PlaywrightError) as error:
            self._note = str(error)

    async def _take(self, step: Step, command: str) -> None:
        watcher, position = self._watcher, len(self.steps)
        watcher.stop()
        is_about_a_request = isinstance(step, WalletAction) and step.action != "switch_account"
        if isinstance(step, WalletAction) and is_about_a_request:
            await act_in_wallet(self._tab, step, 0)
            watcher.mishap = _MISHAPS.get(command, watcher.mishap)
        else:
            await self.driver.perform(step)
        self.steps.insert(position, step)
        watcher.look()
        if is_about_a_request and not command.endswith("_next"):
            await self._check_the_outcome()

    async def _check_the_outcome(self) -> None:
        """Unless the page or the person has gone on, since a check is of the last request."""
        request, count = self._wallet.requests[-1], len(self.steps)
        await asyncio.sleep(_SETTLING_SECONDS)
        if is_ask(request) and request is self._wallet.requests[-1] and request.outcome != "held":
            self.steps.insert(count, Check(wallet=request.outcome))

    def _note_finding(self, rule: str, violation: Violation) -> None:
        self.findings.append(violation)
        self._tell("found", f"{rule}: {violation.title}. {violation.actual}")

    async def _state(self) -> dict[str, Any]:
        wallet, chain = self._wallet, next(iter(self._tab.user.chains), None)
        if isinstance(chain, Anvil):
            await self._funds.learn(chain, self._tab.timeline, wallet.address)
        waiting = [held.request for held in wallet.held]
        self._cards = {one.at: self._cards.get(one.at) or await card_of(one, chain) for one in waiting}
        faults = ", ".join(fault.kind for fault in wallet.state.prompts.faults)
        lands = "Sends land on a local anvil." if isinstance(chain, Anvil) else "Sends are blocked."
        return {
            "accounts": wallet.addresses,
            "account": wallet.address,
            "chain": f"Chain {wallet.chain_id}. {lands}",
            "note": self._note,
            "requests": list(self._cards.values()),
            "faults": faults and f"Arranged: {faults}",
            "isPending": any(request.outcome == "pending" for request in wallet.requests),
            "tokens": ["native", *(token.symbol for token in self._funds.choices)],
            "findings": [[found.title, found.actual] for found in self.findings],
            "steps": list(map(str, self.steps[1:])),
        }


@contextlib.asynccontextmanager
async def opened_window(
    environment: Environment, rulebook: Rulebook, tell: Callable[[str, str], None]
) -> AsyncIterator[Window]:
    """The person's own anvil keeps its state and clock, unless the config says to share it."""
    is_theirs = any(isinstance(chain, Anvil) and chain.attached for chain in environment.chains)
    fork = is_theirs and environment.can_fork and not environment.config.explore.shared_chain
    async with environment.visit(
        "window", fork=fork, context={"viewport": None, "no_viewport": True}
    ) as driver:
        window = Window(driver, rulebook, tell)
        try:
            await window.open(environment)
            yield window
        finally:
            window.stop()
