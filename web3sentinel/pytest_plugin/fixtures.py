"""The fixtures that a test asks for."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, nullcontext
from typing import TYPE_CHECKING, Any, NoReturn

import pytest

from web3sentinel.errors import UsageError
from web3sentinel.pytest_plugin.options import SHARED_ROLLBACK, Options, options_of

if TYPE_CHECKING:
    from web3sentinel import Anvil, RemoteChain, Sentinel, Wallet

SENTINEL = pytest.StashKey["Sentinel"]()
"""The running test's, in the config's stash."""


@pytest.fixture(scope="session")
def _web3sentinel_chains(pytestconfig: pytest.Config) -> Iterator[Callable[[Options], Anvil | RemoteChain]]:
    """Each chain is started when it is first asked for, and lasts as long as the worker."""
    started: dict[str, Anvil | RemoteChain] = {}
    workers = getattr(pytestconfig, "workerinput", {}).get("workercount", 1)

    def chain_for(options: Options) -> Anvil | RemoteChain:
        __tracebackhide__ = True
        key = str(options.only("fork", "fork_block", "rpc", "anvil", "state", "chain_id"))
        if key not in started:
            node = _new_chain(options, workers)
            stack.enter_context(node)
            started[key] = node
        return started[key]

    with ExitStack() as stack:
        yield chain_for


def _new_chain(options: Options, workers: int) -> Anvil | RemoteChain:
    from web3sentinel import Anvil, RemoteChain

    class SharedAnvil(Anvil):
        def snapshot(self) -> NoReturn:
            raise UsageError(SHARED_ROLLBACK)

    if options.get("rpc"):
        return RemoteChain(options["rpc"], **options.only("chain_id"))
    if options.get("anvil"):
        return (SharedAnvil if workers > 1 else Anvil).attach(options["anvil"], **options.only("chain_id"))
    return Anvil(fork_url=options.get("fork"), **options.only("fork_block", "chain_id", "state"))


@pytest.fixture
def _web3sentinel_options(request: pytest.FixtureRequest) -> Options:
    """A test that depends on this has asked for us. Another's `wallet` or `chain` fixture does not."""
    return options_of(request.node)


@pytest.fixture(scope="session")
def worker_chain(request: pytest.FixtureRequest, _web3sentinel_chains: Any) -> Any:
    """The chain that the flags and the ini file describe. What is deployed here stays for every test."""
    return _web3sentinel_chains(options_of(request.session))


@pytest.fixture
def chain(_web3sentinel_chains: Any, _web3sentinel_options: Options) -> Iterator[Anvil | RemoteChain]:
    """The worker's chain. By default, an anvil of ours is rolled back after the test."""
    from web3sentinel import Anvil

    node = _web3sentinel_chains(_web3sentinel_options)
    funding = _web3sentinel_options.get("fund") or {}
    if not isinstance(node, Anvil):
        if funding:
            raise UsageError("Only an anvil can fund a wallet: give fork instead of rpc.")
        yield node
        return
    standing = node.funding
    node.funding = {**standing, **funding}
    try:
        with node.snapshot() if _web3sentinel_options.get("rollback", not node.attached) else nullcontext():
            yield node
    finally:
        node.funding = standing


@pytest.fixture
def sentinel_args(chain: Any, _web3sentinel_options: Options) -> dict[str, Any]:
    """The arguments of `Sentinel`. Override it to install two wallets, or to add a chain."""
    from web3sentinel import Anvil, GuardSettings, RemoteChain, Wallet

    if not isinstance(chain, Anvil | RemoteChain):
        raise UsageError(
            f"The `chain` fixture must give an Anvil or a RemoteChain, not {type(chain).__name__}."
        )
    options = _web3sentinel_options
    plain = options.only("persona", "approve", "connected", "accounts", "watch", "may_sign")
    return {
        "chain": chain,
        "wallet": Wallet(private_key=options.private_key, **plain),
        "guard": GuardSettings.model_validate(options.get("guard") or {}),
    }


@pytest.fixture
def _web3sentinel(request: pytest.FixtureRequest, sentinel_args: dict[str, Any]) -> Iterator[Sentinel]:
    from web3sentinel import Sentinel

    with Sentinel(**sentinel_args) as started:
        request.config.stash[SENTINEL] = started
        yield started
        del request.config.stash[SENTINEL]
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
