"""The fixtures that a test asks for: one chain and one user, whichever of them it names."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pytest

from web3sentinel.config.test_options import Options
from web3sentinel.errors import UsageError
from web3sentinel.pytest_plugin.options import options_of
from web3sentinel.pytest_plugin.targets import needs_the_app, target_of

if TYPE_CHECKING:
    from web3sentinel import Anvil, RemoteChain, Sentinel, Wallet
    from web3sentinel.worker import Worker, World

SENTINELS = pytest.StashKey[list["Sentinel"]]()
"""The running test's, in the config's stash. The first makes its contexts."""
WORLD = pytest.StashKey["World"]()


@pytest.fixture(scope="session")
def _web3sentinel_worker(pytestconfig: pytest.Config) -> Iterator[Worker]:
    from web3sentinel.worker import Worker

    with Worker(is_alone=getattr(pytestconfig, "workerinput", {}).get("workercount", 1) == 1) as worker:
        yield worker


@pytest.fixture
def _web3sentinel_options(request: pytest.FixtureRequest) -> Options:
    """A test that depends on this has asked for us. Another's `wallet` or `chain` fixture does not."""
    return options_of(request.node)


@pytest.fixture
def _web3sentinel_world(
    request: pytest.FixtureRequest, _web3sentinel_worker: Worker, _web3sentinel_options: Options
) -> World:
    from web3sentinel.worker import World

    app = _web3sentinel_worker.app(target_of(request.node)) if needs_the_app(request.node) else None
    return World(_web3sentinel_worker, _web3sentinel_options, app, request.config.getoption("base_url", None))


@pytest.fixture(scope="session")
def worker_chain(request: pytest.FixtureRequest, _web3sentinel_worker: Worker) -> Anvil | RemoteChain:
    """The chain that the flags and the ini file describe. What is deployed here stays for every test."""
    return _web3sentinel_worker.chain(options_of(request.session))


@pytest.fixture
def chain(request: pytest.FixtureRequest, _web3sentinel_world: World) -> Iterator[Anvil | RemoteChain]:
    """The app's chain, if the test has the app. Else the worker's, which is rolled back if it is ours."""
    with _web3sentinel_world.chain() as node:
        if node is None and _is_named("chain", request):
            raise UsageError("The app's config has no [chain], so this test has none.")
        yield node


@pytest.fixture
def sentinel_args(request: pytest.FixtureRequest, chain: Any, _web3sentinel_world: World) -> dict[str, Any]:
    """The arguments of `Sentinel`. Override it to install two wallets, or to add a chain."""
    from web3sentinel import Anvil, RemoteChain

    world, is_ours = _web3sentinel_world, isinstance(chain, Anvil | RemoteChain)
    if world.app and chain is not world.app.chain:
        if is_ours and _is_named("chain", request):
            raise UsageError(
                "Your own `chain` fixture is not the chain that the app was booted on. Rename it."
            )
        return world.sentinel_args(world.app.chain)  # type: ignore[arg-type]
    if not (is_ours or world.app):
        raise UsageError(
            f"The `chain` fixture must give an Anvil or a RemoteChain, not {type(chain).__name__}."
        )
    return world.sentinel_args(chain)


def _is_named(fixture: str, request: pytest.FixtureRequest) -> bool:
    return fixture in request.node._fixtureinfo.argnames


@pytest.fixture
def _web3sentinel(
    request: pytest.FixtureRequest, sentinel_args: dict[str, Any], _web3sentinel_world: World
) -> Iterator[Sentinel]:
    from web3sentinel import Sentinel

    with Sentinel(**sentinel_args) as started:
        request.config.stash[SENTINELS], request.config.stash[WORLD] = [started], _web3sentinel_world
        yield started
        del request.config.stash[SENTINELS], request.config.stash[WORLD]
        for context in started.contexts:
            context.close()
    if started.guard.failure:
        raise started.guard.failure


@pytest.fixture
def sentinel(_web3sentinel: Sentinel) -> Sentinel:
    """The wallet, guard and timeline behind this test's `page`, `context` and `new_context`."""
    return _web3sentinel


@pytest.fixture
def wallet(_web3sentinel: Sentinel) -> Wallet:
    """A new, funded wallet, installed in this test's pages."""
    return _web3sentinel.wallet
