"""One user's way through the app, and the few steps that would bring a new user to the same point."""

import contextlib
import re
from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass, field
from typing import Any

from web3sentinel.chain.anvil import Anvil
from web3sentinel.chain.forks import Fork
from web3sentinel.confirm.findings import Findings, Place
from web3sentinel.confirm.shrinking import Part, Plot
from web3sentinel.drive.checkpoint import Checkpoint
from web3sentinel.drive.driver import Driver
from web3sentinel.errors import ChainError, StepFailed, Unresponsive
from web3sentinel.explore.funds import Funds, deal_step
from web3sentinel.explore.graph import AppGraph
from web3sentinel.explore.states import Episode, History, State
from web3sentinel.page.routes import page_of, route_of
from web3sentinel.page.screen import Screen
from web3sentinel.page.texts import shape
from web3sentinel.page.wallet_controls import connect_buttons, other_account_button
from web3sentinel.records.requests import SENDING, asks_of, is_approval
from web3sentinel.records.steps import Click, Connect, Open, Step, Submit, WalletAction
from web3sentinel.trace.attempt import Attempt

_PATIENCE_SECONDS = 8.0
_LOADING_SECONDS = 1.5
_GOES_AT_A_PREREQUISITE = 3
_FEW_TOKENS = 2


@dataclass
class Exploration:
    """What all the users of one exploration share."""

    findings: Findings
    graph: AppGraph
    funds: Funds
    checkpoints: dict[History, tuple[Checkpoint, frozenset[str]]] = field(default_factory=dict)
    """Each with the tokens that its user has been dealt."""

    @classmethod
    def of(cls, findings: Findings) -> "Exploration":
        config, chains = findings.environment.config.explore, findings.environment.chains
        return cls(findings, AppGraph(config), Funds(config.hints.tokens, chains))

    @property
    def native(self) -> str:
        """The symbol of the chain's own currency."""
        chains = self.findings.environment.chains
        return (chains[0].decoder.directory.native(0).symbol if chains else None) or "ETH"

    @contextlib.asynccontextmanager
    async def journey(
        self,
        name: str,
        history: History = (),
        *,
        funded: bool = True,
        is_new: bool = False,
        ahead: Iterable[Step] = (),
    ) -> AsyncIterator["Journey"]:
        """A user who has that history: from the nearest checkpoint, or by doing it all again.

        The steps `ahead` may need a fork, even in an app whose users share a chain.
        """
        environment = self.findings.environment
        steps = [*(step for episode in history for step in episode.steps), *ahead]
        fork = environment.forks_by_default or environment.forks_for(steps)
        saved = self.checkpoints if environment.forks_by_default and funded and not is_new else {}
        done = max((count for count in range(len(history) + 1) if history[:count] in saved), default=0)
        checkpoint, dealt = saved.get(history[:done], (None, frozenset[str]()))
        async with environment.visit(name, fork=fork, checkpoint=checkpoint) as driver:
            journey = Journey(driver, self, history[:done], set(dealt), funded=funded)
            await journey.fund()
            for episode in history[done:]:
                await journey.repeat(episode)
            journey.begin()
            yield journey

    async def would_fare_better(
        self, calls: list[dict[str, Any]], before: History, after: History
    ) -> bool | None:
        """Whether a reverted call goes another way after more is done. None if there is no telling."""
        if not calls or before not in self.checkpoints or after not in self.checkpoints:
            return None
        outcomes = []
        for checkpoint, dealt in (self.checkpoints[before], self.checkpoints[after]):
            async with self.findings.environment.fork_at(checkpoint) as chain:
                await self.funds.deal(chain, sender := checkpoint.account.address, dealt=set(dealt))
                own = [_as_call(call) | {"from": sender} for call in calls]
                outcomes.append([shape(await chain.revert_reason(call) or "") for call in own])
        return outcomes[0] != outcomes[1]

    def plot(self, state: State, here: Iterable[Step], needed: set[str], dealt: Iterable[str] = ()) -> Plot:
        """The steps to a state and on from it. Of the `dealt` tokens, only the `needed` seem to matter."""
        needed = needed | {token for episode in state.history for token in episode.tokens}
        parts = [
            Part((deal_step(token),), token in needed, token in needed) for token in sorted({*needed, *dealt})
        ]
        parts += [Part((*self.way_to(e.route), *e.steps)) for e in state.history]
        parts.append(Part(self.way_to(state.route), matters=True))
        parts += [Part(state.reach)] if state.reach else []
        parts += [Part(tuple(here), matters=True)]
        return Plot(tuple(parts), reconnects=self.graph.forgets_connection)

    def way_to(self, route: str | None) -> tuple[Step, ...]:
        if route in self.graph.only_by_link:
            return *self.way_to((link := self.graph.links[route]).route), *link.reach
        if not route or (entry := self.graph.entry) is None:
            return (Open(url=route),) if route else ()
        if page_of(route) in self.graph.unconnectable:
            return Open(url=entry), Connect(), Open(url=route)
        return Open(url=route), Connect()


class Journey:
    def __init__(
        self, driver: Driver, exploration: Exploration, history: History, dealt: set[str], *, funded: bool
    ) -> None:
        self.driver, self.exploration, self.graph = driver, exploration, exploration.graph
        self.state = State("", history)
        self.here: list[Step] = []
        """The steps that matter since arriving at the state."""
        self._dealt, self._funded, self._start = dealt, funded, 0
        self.has_strayed = False
        """It has done actions that are no part of its history, so nobody can go on from where it is."""
        self.is_judged = True
        self._first_block = "latest"
        self._home_chain = next((wallet.chain_id for wallet in driver.tab.wallets), None)
        driver.patience, driver.tab.hurried = _PATIENCE_SECONDS, True
        driver.tab.user.connect_labels.update(self.graph.connect_labels)

    @property
    def screen(self) -> Screen:
        return self.driver.screen

    @property
    def attempt(self) -> Attempt:
        return Attempt.of(self.driver.trace)

    @property
    def is_on_a_fork(self) -> bool:
        return isinstance(self.anvil, Fork)

    @property
    def anvil(self) -> Anvil | None:
        chain = next(iter(self.driver.tab.user.chains), None)
        return chain if isinstance(chain, Anvil) and self.driver.tab.wallets else None

    def begin(self) -> None:
        """What has happened so far has only brought the user here, and is not to be judged again."""
        self._start = len(self.driver.moments)
        self.exploration.findings.skip_to_now(self.driver)

    async def open(self, route: str) -> None:
        """As a stranger, with no wallet connected yet."""
        self.state, self.here = State(route, self.state.history), []
        plot = Plot.of([Open(url=route)])
        try:
            await self.driver.perform(Open(url=route))
        except Unresponsive:
            await self.exploration.findings.judge(self.driver, plot)
            raise

    async def arrive(self, state: State, *, is_open: bool = False) -> None:
        """Open its route, connect, and take its steps. Any token that the page reads is dealt first."""
        await self.restore_wallet()
        await self._enter(state.route, is_open=is_open)
        self.state, self.here = State(state.route, state.history), []
        if is_open:  # a first visit, whose wallet may still be empty
            await self.judge()
        if await self.fund():
            await self._enter(state.route)
        await self.driver.perform_all(state.reach)
        self.state = state
        if (chain := self.anvil) and self.is_on_a_fork and self._first_block == "latest":
            self._first_block = await chain.rpc("eth_blockNumber")

    async def cross_to(self, state: State) -> None:
        """As `arrive`, but by a link on this page if there is one, which saves loading the app again."""
        links = (c for c in self.screen.reachable if c.href and route_of(c.href) == state.route)
        if (link := next(links, None)) and not await self.restore_wallet():
            with contextlib.suppress(StepFailed):
                await self.driver.perform(Click(target=self.screen.target_for(link)))
                await self.driver.look_again(_LOADING_SECONDS)
            if self.screen.route == state.route and not await self.fund():
                self.state, self.here = state, []
                return
        await self.arrive(state)

    async def do(self, steps: Iterable[Step]) -> None:
        for step in steps:
            self.here.append(step)
            try:
                await self.driver.perform(step)
            except Unresponsive:
                await self.judge()
                raise

    async def judge(self, place: Place = ()) -> None:
        if not self.is_judged:
            return
        plot = self.exploration.plot(self.state, self.here, self.needed_tokens, self._dealt)
        earlier = self.driver.history[self._start :]
        has_done_more = any(isinstance(step, Submit | Click) for step in earlier[: -len(self.here) or None])
        start = self.exploration.plot(State("", self.state.history), (), set(), self._dealt).steps
        whole = (*start, *earlier) if has_done_more else ()
        await self.exploration.findings.judge(
            self.driver, Plot(plot.parts, whole, plot.reconnects), place=place
        )

    async def fund(self) -> bool:
        """Deal the tokens that have been learned of since the last time. Whether there were any."""
        if not (chain := self.anvil):
            return False
        funds, tab = self.exploration.funds, self.driver.tab
        await funds.learn(chain, tab.timeline, tab.user.wallet.address)
        return self._funded and await funds.deal(chain, tab.user.wallet.address, dealt=self._dealt)

    async def repeat(self, episode: Episode) -> None:
        """What reverts gets another go, since other users may move a price between quote and trade."""
        for _ in range(_GOES_AT_A_PREREQUISITE):
            if episode.route:
                await self.arrive(State(episode.route, self.state.history))
            await self.driver.perform_all(episode.steps)
            if episode.is_a_flow or not episode.route or self.attempt.went_through:
                self.state = State(self.state.route, (*self.state.history, episode))
                await self.save(self.state.history)
                return
            if not any(request.outcome == "reverted" for request in self.attempt.main):
                break
        raise StepFailed(f"Its prerequisite {episode.name} did not go through again.")

    async def save(self, history: History) -> None:
        """Let others with that history go on from here."""
        if self._funded and not self.has_strayed and (checkpoint := await Checkpoint.of(self.driver.tab)):
            self.exploration.checkpoints.setdefault(history, (checkpoint, frozenset(self._dealt)))

    async def was_possible_from_the_start(self, attempt: Attempt) -> bool:
        """Whether its transactions would have succeeded on the chain as it was when this user arrived."""
        sent = [ask.params[0] for ask in attempt.main if ask.method == SENDING[0] and ask.params[0].get("to")]
        if not (chain := self.anvil) or attempt.approvals:
            return True
        try:
            for transaction in sent:
                await chain.rpc("eth_call", _as_call(transaction), self._first_block)
        except ChainError:
            return False
        return True

    async def restore_wallet(self) -> bool:
        """Go back to the first chain and account. Whether the page has to be entered anew."""
        changed = False
        for wallet in self.driver.tab.wallets:
            undoing = [WalletAction(action="switch_chain", value=self._home_chain)] * (
                wallet.chain_id != self._home_chain
            )
            undoing += [WalletAction(action="switch_account", value=0)] * (
                wallet.address != wallet.addresses[0]
            )
            await self.driver.perform_all(undoing)
            changed |= bool(undoing) or (self.graph.entry is not None and not wallet.is_connected)
        return changed

    @property
    def needed_tokens(self) -> set[str]:
        """Of those that were dealt, the ones that were spent or approved, or that the screen names."""
        if len(self._dealt) <= _FEW_TOKENS:
            return set(self._dealt)
        asks = asks_of(self.driver.tab.timeline, 0)
        touched = {ask.intent.to for ask in asks if ask.intent and is_approval(ask)}
        touched |= {
            c.token for a in asks if a.effects for c in a.effects.changes_of(a.account or "") if c.raw < 0
        }
        tokens, text = self.exploration.funds.tokens, self.driver.moments[-1].before.text + self.screen.text
        named = {t for t in self._dealt if re.search(rf"(?<!\w){re.escape(tokens[t].symbol)}(?!\w)", text)}
        return self._dealt & (touched | named)

    async def _enter(self, route: str, *, is_open: bool = False) -> None:
        driver, graph = self.driver, self.graph
        if route in graph.only_by_link:
            await self._enter((link := graph.links[route]).route)
            await driver.perform_all(link.reach)
            await driver.look_again(_LOADING_SECONDS)
            return
        is_stranger = graph.entry is not None and not driver.tab.user.wallet.is_connected
        if not is_open and not (is_stranger and page_of(route) in graph.unconnectable):
            await self.open(route)
        if graph.entry is None:
            await driver.look_again(_LOADING_SECONDS)
            return
        if is_stranger and route != graph.entry and not await self._offers_to_connect(route):
            graph.unconnectable.add(page_of(route))
            await driver.perform_all([Open(url=graph.entry), Connect(), Open(url=route)])
        await driver.perform(Connect())
        graph.forgets_connection |= driver.had_to_connect_again
        graph.connect_labels |= driver.tab.user.connect_labels
        await driver.look_again(_LOADING_SECONDS)

    async def _offers_to_connect(self, route: str) -> bool:
        wallet, labels = self.driver.tab.user.wallet, self.graph.connect_labels

        def offers(screen: Screen) -> object:
            is_labelled = any(control.name in labels for control in screen.reachable)
            has_button = connect_buttons(screen) or other_account_button(screen, wallet.address)
            return wallet.is_connected or is_labelled or has_button

        if page_of(route) in self.graph.unconnectable:
            return False
        return bool(offers(await self.driver.tab.until(offers, _PATIENCE_SECONDS / 2)))


def _as_call(transaction: dict[str, Any]) -> dict[str, str]:
    return {name: transaction[name] for name in ("from", "to", "data", "value") if transaction.get(name)}
