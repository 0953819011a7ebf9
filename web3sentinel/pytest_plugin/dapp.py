"""Users of the app, who take its steps: the test's own, and any others."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import pytest

from web3sentinel.pytest_plugin.fixtures import SENTINELS

if TYPE_CHECKING:
    from playwright.sync_api import BrowserContext, Page

    from web3sentinel import Dapp, Sentinel
    from web3sentinel.worker import World


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "dapp(url, config, rpc, fork, anvil, fund, account): the app to boot")


@pytest.fixture
def _web3sentinel_app() -> None:
    """A test that depends on this has the config's app."""


@pytest.fixture
def dapp(_web3sentinel_app: None, _web3sentinel_world: World, _web3sentinel: Sentinel, page: Page) -> Dapp:
    """The test's `page` and `wallet`, on the app that a config describes, with its steps and rules."""
    return _web3sentinel_world.dapp(page)


@pytest.fixture
def new_user(
    pytestconfig: pytest.Config,
    _web3sentinel_world: World,
    _web3sentinel: Sentinel,
    new_context: Callable[[], BrowserContext],
) -> Iterator[Callable[..., Dapp]]:
    """Call it for another user on the same chain, with a context and a wallet of their own."""
    from web3sentinel import Sentinel

    world, sentinels = _web3sentinel_world, pytestconfig.stash[SENTINELS]

    def add_user(**wallet_options: Any) -> Dapp:
        wallet = world.another_wallet(**wallet_options)
        sentinel = Sentinel(_web3sentinel.chains, wallet=wallet, guard=_web3sentinel.guard.settings)
        sentinels.insert(0, cleanup.enter_context(sentinel))
        try:
            context = new_context()
        finally:
            sentinels.append(sentinels.pop(0))
        cleanup.callback(lambda: context.close() if sentinel.contexts else None)
        world.prepare(page := context.new_page())
        return world.dapp(page)

    with ExitStack() as cleanup:
        yield add_user
    for failure in filter(None, (sentinel.guard.failure for sentinel in sentinels[1:])):
        raise failure
