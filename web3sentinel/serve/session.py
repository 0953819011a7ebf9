"""What a client's worker asks for: a guarded browser, and then a world for each test."""

import threading
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, BrowserContext, Locator, Page

from web3sentinel import sync_api
from web3sentinel.config.test_options import SHARED_ROLLBACK, Options
from web3sentinel.drive.connecting import TIMEOUT_SECONDS
from web3sentinel.drive.sentinel import guarded_launch_options
from web3sentinel.errors import UsageError
from web3sentinel.records.files import validated
from web3sentinel.records.log_text import fit_for_a_log
from web3sentinel.records.names import camel, snake
from web3sentinel.records.report import RunTarget
from web3sentinel.sync_api import Anvil, Dapp, Market, RemoteChain, Sentinel, Wallet
from web3sentinel.worker import Worker, World

_CONTEXT_OPTIONS = ("base_url", "storage_state", "http_credentials")
"""Of the app's config. The rest is for the client's own config to say."""


class Test:
    def __init__(self, world: World) -> None:
        self._world, self._sentinels = world, list[Sentinel]()
        with ExitStack() as self._cleanup:
            self._chain = self._cleanup.enter_context(world.chain())
            self._add_user(Sentinel(**world.sentinel_args(self._chain)))
            self._cleanup = self._cleanup.pop_all()

    def wallet(self) -> Wallet:
        return self._sentinels[0].wallet

    def chain(self) -> Anvil | RemoteChain:
        return self._sentinels[0].chain

    def new_context(self, browser: Browser, options: dict[str, Any]) -> BrowserContext:
        return self._context_of(self._sentinels[0], browser, options)

    def prepare(self, page: Page) -> None:
        self._world.prepare(page)

    def dapp(self, page: Page) -> Dapp:
        return self._world.dapp(page)

    def new_user(self, browser: Browser, **wallet_options: Any) -> Dapp:
        first, wallet = self._sentinels[0], self._world.another_wallet(**wallet_options)
        sentinel = self._add_user(Sentinel(first.chains, wallet=wallet, guard=first.guard.settings))
        self.prepare(page := self._context_of(sentinel, browser, {}).new_page())
        return self.dapp(page)

    def timelines(self) -> list[str]:
        return [fit_for_a_log(str(one)) for sentinel in self._sentinels for one in sentinel.timelines]

    def end(self) -> None:
        with self._cleanup:
            for context in (context for sentinel in self._sentinels for context in sentinel.contexts):
                context.close()
        for failure in filter(None, (sentinel.guard.failure for sentinel in self._sentinels)):
            raise failure

    def _add_user(self, sentinel: Sentinel) -> Sentinel:
        self._sentinels.append(self._cleanup.enter_context(sentinel))
        return sentinel

    def _context_of(self, sentinel: Sentinel, browser: Browser, options: dict[str, Any]) -> BrowserContext:
        ours = {
            camel(name): it for name, it in self._world.context_options.items() if name in _CONTEXT_OPTIONS
        }
        return sentinel.new_context(browser, **ours | options)


class Session:
    def __init__(self) -> None:
        self._worker: Worker | None = None
        self._closing = threading.Lock()

    def launch_options(self, browser_type: Any, options: dict[str, Any]) -> dict[str, Any]:
        guarded = guarded_launch_options(browser_type, **{snake(name): it for name, it in options.items()})
        return {camel(name): value for name, value in guarded.items()}

    def begin(self, layers: list[dict[str, Any]], base_url: str | None, workers: int) -> Test:
        options = Options.layered(map(_in_our_spelling, layers))
        if options.get("anvil") and options.get("rollback") and workers > 1:
            raise UsageError(SHARED_ROLLBACK)
        self._worker = worker = self._worker or Worker(is_alone=workers == 1)
        app = None
        if config := options.get("config"):
            target = options.only("rpc", "fork", "anvil") | {
                "config": str(Path(config).resolve()),
                "url": base_url,
            }
            app = worker.app(validated(RunTarget, target, source="The web3sentinel option"))
        return Test(World(worker, options, app, base_url))

    def connect(self, page: Page, *, wallet: Wallet | None = None, timeout: float = TIMEOUT_SECONDS) -> None:
        sync_api.connect(page, wallet=wallet, timeout=timeout)

    def type_text(self, field: Locator, text: str) -> None:
        sync_api.type_text(field, text)

    def market(self, page: Page) -> Market:
        return Market(page)

    def expect_wallet(self, wallet: Wallet) -> sync_api.expect_wallet:
        return sync_api.expect_wallet(wallet)

    def expect_chain(self, chain: Anvil) -> sync_api.expect_chain:
        return sync_api.expect_chain(chain)

    def expect_figure(self, locator: Locator, *, nth: int | None = None) -> sync_api.expect_figure:
        return sync_api.expect_figure(locator, nth=nth)

    def expect_download(self, download: Any) -> sync_api.expect_download:
        return sync_api.expect_download(download)

    def close(self) -> None:
        with self._closing:
            if self._worker:
                self._worker.close()


def _in_our_spelling(layer: dict[str, Any]) -> dict[str, Any]:
    spelt = {snake(name): value for name, value in layer.items()}
    return spelt | (
        {"guard": {snake(name): it for name, it in spelt["guard"].items()}} if "guard" in spelt else {}
    )
