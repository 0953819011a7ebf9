"""The app under test, to be visited again and again, each time as a new user."""

import asyncio
import contextlib
import itertools
from collections.abc import AsyncIterator, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from playwright.async_api import Browser
from playwright.async_api import Error as PlaywrightError

from web3sentinel.chain.anvil import Anvil
from web3sentinel.chain.forks import Fork, Forks
from web3sentinel.chain.node import Chain
from web3sentinel.config.schema import Config, WalletConfig, secret_from
from web3sentinel.drive.appearance import VIEWPORTS
from web3sentinel.drive.checkpoint import Checkpoint
from web3sentinel.drive.driver import Driver
from web3sentinel.drive.local_servers import watch_for_a_local_server
from web3sentinel.drive.pictures import MARK_COLOUR, QUALITY, last_showing
from web3sentinel.drive.recording import Recording
from web3sentinel.drive.sentinel import Sentinel
from web3sentinel.errors import BrowserError, LoginFailed, SentinelError, StepFailed
from web3sentinel.records.chain_steps import MovePrice, MoveTime
from web3sentinel.records.credentials import hidden, login_of
from web3sentinel.records.steps import Step, Submit
from web3sentinel.records.timeline import Timeline
from web3sentinel.records.urls import origin_of
from web3sentinel.wallet.wallet import Wallet

_MARK = """(element, colour) => {
  element.scrollIntoView({block: "center", behavior: "instant"});
  const style = {outline: `3px solid ${colour}`, outlineOffset: "3px"};
  return element.animate([style, style], {duration: 1e6});
}"""


@dataclass
class Visit:
    """What is kept of one context."""

    name: str
    timeline: Timeline
    address: str | None
    connected: bool = False


@dataclass
class Environment:
    browser: Browser
    url: str
    chains: Sequence[Chain]
    config: Config
    out: Path
    visits: list[Visit] = field(default_factory=list)
    recording: Recording | None = None
    """Of every visit."""
    failure: SentinelError | None = None
    """Why what was seen cannot be trusted, if a guard or a node failed."""

    def __post_init__(self) -> None:
        # A supplied key is one account, which two contexts would spend from at once.
        supplied = self.config.wallet and self.config.wallet.private_key_env
        self.seats = 1 if supplied else self.config.explore.contexts
        """How many visits can go on at once."""
        self._seats = asyncio.Semaphore(self.seats)
        self._shots, self._traces = itertools.count(1), itertools.count(1)
        self._may_fork = bool(self.config.wallet and not supplied)
        self._forks: Forks | None = None

    async def aclose(self) -> None:
        if self._forks:
            await self._forks.aclose()

    @property
    def can_fork(self) -> bool:
        return self._may_fork and len(self.chains) == 1 and isinstance(self.chains[0], Anvil)

    @property
    def forks_by_default(self) -> bool:
        """Whether each user can have a chain of their own. An app's server would see only the run's."""
        shared = self.config.explore.shared_chain
        if shared is None:
            shared = any(visit.timeline.uses_local_server for visit in self.visits)
        return self.can_fork and not shared

    @property
    def may_upset_a_fork(self) -> bool:
        """Whether a probe can have a fork to stall or age. A server that follows no user will not miss it."""
        is_followed = any(visit.timeline.server_knows_the_user for visit in self.visits)
        is_left_to_us = self.can_fork and self.config.explore.shared_chain is None
        return self.forks_by_default or (is_left_to_us and not is_followed)

    def forks_for(self, steps: Iterable[Step]) -> bool:
        """Whether steps of our choosing need a fork: the user's anvil keeps its clock, prices and mining."""
        return self.can_fork and any(
            isinstance(step, MoveTime | MovePrice) or (isinstance(step, Submit) and step.upsets_the_chain)
            for step in steps
        )

    @contextlib.asynccontextmanager
    async def visit(
        self,
        name: str,
        *,
        fork: bool = False,
        checkpoint: Checkpoint | None = None,
        recording: Recording | None = None,
        context: dict[str, Any] | None = None,
    ) -> AsyncIterator[Driver]:
        """A fresh context with a fresh, funded wallet, or else the user of a checkpoint.

        With `fork`, and from a checkpoint, the user has a fork of the chain to themselves.
        """
        wallets = [Wallet(**wallet_arguments(self.config.wallet))] if self.config.wallet else []
        options = context_options(self.url, self.config) | (context or {})
        recording = recording or self.recording
        if recording and recording.video:
            options["record_video_dir"] = recording.folder
        if checkpoint:
            checkpoint.restore_wallet(wallets[0])
            if not self.config.app.login:  # its steps expect a browser that has not logged in
                options["storage_state"] = checkpoint.storage
        async with contextlib.AsyncExitStack() as cleanup:
            await cleanup.enter_async_context(self._seats)
            chains = (
                [await cleanup.enter_async_context(self.fork_at(checkpoint))]
                if fork or checkpoint
                else self.chains
            )
            sentinel = Sentinel(chains, wallet=wallets, guard=self.config.guard)
            await cleanup.enter_async_context(sentinel)
            try:
                page = await sentinel.new_page(self.browser, **options)
            except PlaywrightError as error:
                raise BrowserError(f"The browser failed: {error.message.splitlines()[0]}") from error
            self.visits.append(
                visit := Visit(name, sentinel.timeline, wallets[0].address if wallets else None)
            )
            if self.config.explore.shared_chain is None:
                watch_for_a_local_server(page.context, sentinel.timeline, visit.address)
            try:
                driver = Driver(page, self.url, root=self.config.root)
                if checkpoint:
                    checkpoint.restore_page(driver.tab)
                await log_in(driver, self.config)
                async with recording.of(driver) if recording else contextlib.nullcontext():
                    yield driver
            finally:
                visit.connected = any(wallet.is_connected for wallet in wallets)
                with contextlib.suppress(PlaywrightError):  # the browser is gone, which is said elsewhere
                    await asyncio.shield(page.context.close())  # or a cancelled job leaves its page running
                self.failure = self.failure or sentinel.guard.failure
                visit.timeline.forget_reads()

    def new_trace(self) -> Recording | None:
        """None where a trace would hold a secret, since it cannot be redacted."""
        wallet, app = self.config.wallet, self.config.app
        types_a_secret = any(
            getattr(step, "text_env", None)
            for flow in [app.login, *(f.steps for f in self.config.flows)]
            for step in flow
        )
        has_credentials = hidden(app.url or "") != (app.url or "") or app.local_storage
        if self.recording or types_a_secret or has_credentials or (wallet and wallet.private_key_env):
            return None
        return Recording(self.out / "traces", f"{next(self._traces):03}", trace=True)

    def fork_at(self, checkpoint: Checkpoint | None) -> contextlib.AbstractAsyncContextManager[Fork]:
        (base,) = self.chains
        assert isinstance(base, Anvil)
        self._forks = self._forks or Forks(base)
        return self._forks.lent(checkpoint.chain if checkpoint else None)

    async def screenshot(self, driver: Driver, *, mark: int | None = None, said: str = "") -> str | None:
        """The picture's path in the run's folder. `mark` is the reference of an element to point out.

        If that no longer shows what it `said`, the picture is of the moment when it did.
        """
        if driver.moments and driver.moments[-1].unresponsive:
            return None
        path, outline = f"screens/{next(self._shots):03}.jpg", None
        if mark is not None and (
            earlier := last_showing(said, mark, driver.tab.pictures or [], driver.screen)
        ):
            with contextlib.suppress(PlaywrightError, OSError):
                (self.out / path).parent.mkdir(parents=True, exist_ok=True)
                (self.out / path).write_bytes(await earlier.marked(mark, driver.tab.page))
                return path
        with contextlib.suppress(PlaywrightError, StepFailed):  # it has left the page
            if mark is not None:
                outline = await (await driver.tab.element(mark)).evaluate_handle(_MARK, MARK_COLOUR)
        try:
            await driver.tab.page.screenshot(path=self.out / path, quality=QUALITY, timeout=10_000)
            if outline:
                await outline.evaluate("animation => animation.cancel()")
        except (PlaywrightError, OSError):  # a finding is worth reporting without its picture
            return None
        return path


def wallet_arguments(given: WalletConfig) -> dict[str, Any]:
    key = secret_from(given.private_key_env) if given.private_key_env else None
    return {"private_key": key, **given.model_dump(exclude={"private_key_env"})}


def context_options(url: str, config: Config) -> dict[str, Any]:
    items = [{"name": name, "value": value} for name, value in config.app.local_storage.items()]
    stored = {"cookies": [], "origins": [{"origin": origin_of(url), "localStorage": items}]}
    return {
        "viewport": VIEWPORTS["desktop"],
        "storage_state": stored if items else None,
        "http_credentials": login_of(config.app.url or ""),
        "permissions": ["clipboard-write"],  # a user's browser grants it unasked; the headless shell does not
    }


async def log_in(driver: Driver, config: Config) -> None:
    try:
        await driver.perform_all(config.app.login)
    except StepFailed as error:
        raise LoginFailed(f"The login steps failed. {error}") from None
    driver.moments.clear()  # every context repeats them, so they are no part of a finding's steps
