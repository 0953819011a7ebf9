"""The `dapp` fixture: the app and chain of a run, for promoted tests."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from web3sentinel.pytest_plugin.fixtures import SENTINEL
from web3sentinel.pytest_plugin.options import options_of

if TYPE_CHECKING:
    from web3sentinel.confirm.dapp import Dapp
    from web3sentinel.records.report import RunTarget
    from web3sentinel.run.boot import RunningApp


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "dapp(url, config, rpc, fork, anvil, fund): what the dapp fixture opens"
    )


@pytest.fixture(scope="session")
def _web3sentinel_apps() -> Iterator[Callable[[RunTarget], RunningApp]]:
    """Each app boots on a chain of its own when it is first asked for, and lasts as long as the worker."""
    from web3sentinel import Anvil, RemoteChain
    from web3sentinel.records.credentials import keep_secret
    from web3sentinel.run.boot import RunningApp, chain_for
    from web3sentinel.run.target import config_for

    running: dict[str, RunningApp] = {}

    def app_for(aim: RunTarget) -> RunningApp:
        if (key := aim.model_dump_json()) not in running:
            config = config_for(aim)
            chain = stack.enter_context(chain_for(config.chain, Anvil, RemoteChain)) if config.chain else None
            running[key] = stack.enter_context(RunningApp(config, chain))
            keep_secret(running[key].url)
        return running[key]

    with ExitStack() as stack:
        yield app_for


@pytest.fixture
def dapp(request: pytest.FixtureRequest, _web3sentinel_apps: Any, guarded_browser: Any) -> Iterator[Dapp]:
    """A new user of the app. The chain is not rolled back, or the app's database would be ahead of it."""
    from web3sentinel import Sentinel, Wallet
    from web3sentinel.check.rulebook import Rulebook
    from web3sentinel.confirm.dapp import Dapp
    from web3sentinel.core import finish
    from web3sentinel.drive.driver import Driver
    from web3sentinel.drive.environment import context_options, log_in, new_wallets
    from web3sentinel.records.credentials import without_login
    from web3sentinel.run.environment import config_of

    app = _web3sentinel_apps(target_of(request))
    config, chains = config_of(app), [app.chain] if app.chain else []
    with Sentinel(chains, wallet=new_wallets(config, Wallet), guard=config.guard) as sentinel:
        page: Any = sentinel.new_page(guarded_browser, **context_options(app.url, config))
        request.config.stash[SENTINEL] = sentinel
        try:
            driver = Driver(page, without_login(app.url), root=config.root)
            finish(log_in(driver, config))
            yield Dapp(driver, Rulebook(config.gate, config.root))
        finally:
            del request.config.stash[SENTINEL]
            page.context.close()
    if sentinel.guard.failure:
        raise sentinel.guard.failure


def target_of(request: pytest.FixtureRequest) -> RunTarget:
    """The marker's, with `--base-url` and the flags that name a node in its place."""
    from web3sentinel.records.files import validated
    from web3sentinel.records.report import RunTarget
    from web3sentinel.run.target import again

    marker = request.node.get_closest_marker("dapp")
    marked = dict(marker.kwargs) if marker else {}
    if marked.get("config"):
        marked["config"] = str((Path(request.path).parent / marked["config"]).resolve())
    given = options_of(request.session).only("rpc", "fork", "anvil", "fund")
    url = request.config.getoption("base_url", None) or None
    return again(validated(RunTarget, marked, source="The dapp marker"), RunTarget(url=url, **given))
