"""What one worker of a test runner keeps between tests, and the world that it gives each test."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NoReturn

from playwright.sync_api import Page

from web3sentinel.check.rulebook import Rulebook
from web3sentinel.config.schema import AppConfig, Config
from web3sentinel.config.test_options import OF_THE_CHAIN, OF_THE_WALLET, SHARED_ROLLBACK, Options
from web3sentinel.core import finish
from web3sentinel.drive.driver import Driver
from web3sentinel.drive.environment import context_options, log_in, wallet_arguments
from web3sentinel.drive.signing_in import sign_in
from web3sentinel.errors import UsageError
from web3sentinel.records.credentials import keep_secret, without_login
from web3sentinel.records.report import RunTarget
from web3sentinel.run.boot import RunningApp, chain_for
from web3sentinel.run.environment import config_of
from web3sentinel.run.target import config_for
from web3sentinel.sync_api import Anvil, Dapp, GuardSettings, RemoteChain, Wallet


class _SharedAnvil(Anvil):
    def snapshot(self) -> NoReturn:
        raise UsageError(SHARED_ROLLBACK)


class Worker(ExitStack):
    """Each chain and app is started when it is first asked for, and lasts until the worker closes."""

    def __init__(self, *, is_alone: bool) -> None:
        super().__init__()
        self._anvil = Anvil if is_alone else _SharedAnvil
        self._chains: dict[str, Anvil | RemoteChain] = {}
        self._apps: dict[str, RunningApp] = {}

    def chain(self, options: Options) -> Anvil | RemoteChain:
        __tracebackhide__ = True
        if (key := str(options.only(*OF_THE_CHAIN))) not in self._chains:
            self.enter_context(chain := self._new_chain(options))
            self._chains[key] = chain
        return self._chains[key]

    def app(self, target: RunTarget) -> RunningApp:
        """On a chain of its own."""
        if (key := target.model_dump_json()) not in self._apps:
            config = config_for(target)
            chain = self.enter_context(chain_for(config.chain, Anvil, RemoteChain)) if config.chain else None
            self._apps[key] = self.enter_context(RunningApp(config, chain))
            keep_secret(self._apps[key].url)
        return self._apps[key]

    def _new_chain(self, options: Options) -> Anvil | RemoteChain:
        if options.get("rpc"):
            return RemoteChain(options["rpc"], **options.only("chain_id"))
        if options.get("anvil"):
            return self._anvil.attach(options["anvil"], **options.only("chain_id"))
        return Anvil(fork_url=options.get("fork"), **options.only("fork_block", "chain_id", "state"))


@dataclass
class World:
    """One test's. With an `app`, its config says what the options leave unsaid."""

    worker: Worker
    options: Options
    app: RunningApp | None = None
    base_url: str | None = None

    @cached_property
    def config(self) -> Config:
        return config_of(self.app) if self.app else Config(app=AppConfig(url=self.base_url))

    @property
    def url(self) -> str:
        return without_login(self.config.app.url or "")

    @property
    def context_options(self) -> dict[str, Any]:
        options = context_options(self.app.url, self.config) | {"base_url": self.url} if self.app else {}
        return {name: value for name, value in options.items() if value is not None}

    @contextmanager
    def chain(self) -> Iterator[Any]:
        """None for an app that has none. An app's is not rolled back, as its database would not be."""
        chain = self.app.chain if self.app else self.worker.chain(self.options)
        funding = self.options.get("fund") or {}
        if not isinstance(chain, Anvil):
            if funding:
                raise UsageError("Only an anvil can fund a wallet: give fork instead of rpc.")
            yield chain
            return
        standing, chain.funding = chain.funding, {**chain.funding, **funding}
        rolls_back = self.options.get("rollback", not (chain.attached or self.app))
        try:
            with chain.snapshot() if rolls_back else nullcontext():
                yield chain
        finally:
            chain.funding = standing

    def sentinel_args(self, chain: Anvil | RemoteChain | None) -> dict[str, Any]:
        options, config = self.options, self.config
        key = (
            {"private_key": options.private_key}
            if options.only("private_key", "private_key_env", "watch")
            else {}
        )
        wallet = config.wallet and wallet_arguments(config.wallet) | options.only(*OF_THE_WALLET) | key
        guard = GuardSettings.model_validate(options.get("guard") or {})
        return {
            "chain": chain or [],
            "wallet": Wallet(**wallet) if wallet else [],
            "guard": config.guard.model_copy(
                update={name: getattr(guard, name) for name in guard.model_fields_set}
            ),
        }

    def another_wallet(self, **chosen: Any) -> Wallet:
        """Of the same kind as the first, but never with its key."""
        configured = (
            self.config.wallet.model_dump(include={"persona", "account"}) if self.config.wallet else {}
        )
        return Wallet(**configured | self.options.only("persona", "account") | chosen)

    def prepare(self, page: Page) -> None:
        """Take the app's login steps, and sign in if the test has asked to."""
        if not self.config.app.login and not self.options.get("signed_in"):
            return
        if not self.url:
            raise UsageError("signed_in needs an app to open: give a config, or a base URL.")
        driver = self._driver(page)
        try:
            finish(log_in(driver, self.config))
            if self.options.get("signed_in"):
                finish(sign_in(driver))
        finally:
            driver.tab.release()

    def dapp(self, page: Page) -> Dapp:
        return Dapp(self._driver(page), Rulebook(self.config.gate, self.config.root))

    def _driver(self, page: Page) -> Driver:
        return Driver(page, self.url, root=self.config.root)
