"""Wallet, guard and timeline, put together around a Playwright context."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import AsyncExitStack, ExitStack
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, TypeVar
from weakref import WeakSet

from playwright.async_api import Browser, BrowserContext, BrowserType, Page
from playwright.async_api import Error as PlaywrightError

from web3sentinel.chain.anvil import Anvil
from web3sentinel.chain.node import Chain
from web3sentinel.core import Blocking, Resource, core_loop, either, page_verb, verb
from web3sentinel.drive.page_clock import PageClock
from web3sentinel.drive.reader import reader_script
from web3sentinel.drive.user import User, register, user_of
from web3sentinel.drive.watch import watch
from web3sentinel.errors import BrowserError, UsageError
from web3sentinel.guard.canary import prove_guarded
from web3sentinel.guard.guard import Guard
from web3sentinel.guard.launch import launch_args
from web3sentinel.guard.proxy import Proxy
from web3sentinel.guard.settings import GuardSettings
from web3sentinel.process.toolchain import find_browser
from web3sentinel.records.timeline import Timeline
from web3sentinel.wallet.bridge import OFFLINE_LINE, Bridge
from web3sentinel.wallet.wallet import Wallet

T = TypeVar("T")
# Chromium asks Google about each form. Disabling the feature would replace Playwright's long
# --disable-features; this replaces its --enable-features, whose two entries are repeated here.
_NO_AUTOFILL_QUERIES = (
    "--enable-features=AutofillServerCommunication:autofill-server-url/off,"
    "CDPScreenshotNewSurface,SkipListAccountsWithoutGaiaCookies"
)
_LEAN_CHROMIUM = Path(__file__).with_name("lean-chromium.sh")
_proven: WeakSet[Browser] = WeakSet()
"""The browsers whose traffic has been seen to come to the proxy of a context."""


class Sentinel(Resource):
    """`chain` and `wallet` also take lists. The first of each is the one that the page sees first."""

    _new_wallet: ClassVar[type[Wallet]] = Wallet

    def __init__(
        self,
        chain: Chain | Sequence[Chain],
        *,
        wallet: Wallet | Sequence[Wallet] | None = None,
        guard: GuardSettings | None = None,
    ) -> None:
        self.chains: list[Chain] = _as_list(chain)
        self.wallets: list[Wallet] = _as_list(self._new_wallet() if wallet is None else wallet)
        self.guard = Guard(self.chains, guard or GuardSettings())
        self._timelines: dict[Any, Timeline] = {}

    @property
    def chain(self) -> Chain:
        return _first(self.chains, "chain")

    @property
    def wallet(self) -> Wallet:
        return _first(self.wallets, "wallet")

    @property
    def timeline(self) -> Timeline:
        """The newest context's timeline."""
        return _first(list(reversed(self._timelines.values())), "context yet")

    @property
    def timelines(self) -> list[Timeline]:
        """Every context's, oldest first."""
        return list(self._timelines.values())

    @property
    def contexts(self) -> list[BrowserContext]:
        """The contexts that are still open."""
        return [context for context in self._timelines if user_of(context)]

    def timeline_of(self, context: Any) -> Timeline:
        return self._timelines[context]

    async def _open(self, cleanup: AsyncExitStack) -> None:
        for chain in self.chains:
            if not chain.started:  # one that the caller started is the caller's to close
                await cleanup.enter_async_context(chain)
        await cleanup.enter_async_context(self.guard)
        self._sharing = cleanup.enter_context(ExitStack())
        for wallet in self.wallets:
            await cleanup.enter_async_context(wallet.attached_to(self.chains, self.guard.policy))

    @page_verb
    async def launch(
        self, /, browser_type: BrowserType, *, executable_path: str | Path | None = None, **options: Any
    ) -> Browser:
        """Find a browser and launch it with the guard's flags. `options` go to Playwright's `launch`."""
        return await launch_guarded(browser_type, executable_path=executable_path, **options)

    @page_verb
    async def new_context(self, /, browser: Browser, **options: Any) -> BrowserContext:
        """A guarded context with the wallets injected. `options` go to Playwright's `new_context`."""
        if not self.started:
            raise UsageError("The Sentinel is not started: use it in a `with` block.")
        if "proxy" in options:
            raise UsageError("The guard is the context's proxy. To go through another, set HTTPS_PROXY.")
        await self._prove(browser)
        context, proxy, bridge = await self._behind_a_proxy(browser, options)
        await self._inject(context, bridge)
        watch(context, proxy.timeline)
        register(context, User(self.chains, self.wallets, self.guard, proxy.timeline, bridge))
        self._timelines[context] = proxy.timeline
        return context

    @page_verb
    async def new_page(self, /, browser: Browser, **options: Any) -> Page:
        """A page in a guarded context of its own."""
        context = await either(self.new_context(browser, **options))
        return await either(context.new_page())

    async def _prove(self, browser: Browser) -> None:
        """Once is enough: every context gets its proxy in the same way."""
        if browser in _proven:
            return
        _require_chromium(browser.browser_type)
        context, proxy, _ = await self._behind_a_proxy(browser, {})
        try:
            await prove_guarded(await either(context.new_page()), proxy)
        finally:
            await either(context.close())
        _proven.add(browser)

    async def _behind_a_proxy(
        self, browser: Browser, options: dict[str, Any]
    ) -> tuple[BrowserContext, Proxy, Bridge]:
        timeline, settings = Timeline(), self.guard.settings
        bridge = Bridge(self.wallets, timeline, partial(settings.stub_for, "POST"), settings.app_origins)
        proxy = await either(self._open_proxy(timeline, bridge))
        # Playwright sends loopback through the proxy too, unless an environment variable says not to.
        context = await either(
            browser.new_context(proxy={"server": proxy.url, "bypass": "<-loopback>"}, **options)
        )

        def close_proxy(_: object) -> None:
            asyncio.run_coroutine_threadsafe(self.guard.close_proxy(proxy), core_loop())

        context.on("close", close_proxy)
        return context, proxy, bridge

    async def _inject(self, context: Any, bridge: Bridge) -> None:
        if self.wallets:
            await either(context.expose_function(OFFLINE_LINE, partial(self._exchange_offline, bridge)))
            await either(context.add_init_script(bridge.script))
        sharing = self._sharing.enter_context(ExitStack())
        context.on("close", lambda _: sharing.close())
        anvils = [chain for chain in self.chains if isinstance(chain, Anvil)]
        clock = PageClock(context, bridge, blocking=isinstance(self, Blocking))
        starting = await clock.share(anvils, sharing)
        await either(context.add_init_script(f"{reader_script()};\n{starting}"))

    @verb
    async def _exchange_offline(self, bridge: Bridge, key: str, text: str) -> str:
        return await bridge.exchange_offline(key, text)

    @verb
    async def _open_proxy(self, timeline: Timeline, bridge: Bridge) -> Proxy:
        return await self.guard.open_proxy(timeline, bridge)


async def launch_guarded(browser_type: BrowserType, **options: Any) -> Browser:
    try:
        return await either(browser_type.launch(**guarded_launch_options(browser_type, **options)))
    except PlaywrightError as error:
        has_no_screen = re.search("Missing X server|without having a XServer", error.message)
        cause = "there is no display for its window" if has_no_screen else error.message.splitlines()[0]
        raise BrowserError(f"The browser did not start: {cause}") from error


def guarded_launch_options(
    browser_type: BrowserType, *, executable_path: str | Path | None = None, **options: Any
) -> dict[str, Any]:
    _require_chromium(browser_type)
    options["args"] = [_NO_AUTOFILL_QUERIES, *options.get("args", ()), *launch_args()]
    if not options.get("channel"):
        headless = options.get("headless") is not False
        browser = find_browser(browser_type.executable_path, executable_path, headless=headless)
        options["executable_path"] = _LEAN_CHROMIUM
        options["args"].append(f"--web3sentinel-browser={browser}")
    return options


def _require_chromium(browser_type: Any) -> None:
    if browser_type.name != "chromium":
        raise UsageError(f"Only Chromium can be guarded, not {browser_type.name}.")


def _as_list(given: T | Sequence[T]) -> list[T]:
    return list(given) if isinstance(given, Sequence) else [given]


def _first(items: list[T], what: str) -> T:
    if not items:
        raise UsageError(f"This Sentinel has no {what}.")
    return items[0]
