"""A node's passing failure is retried, and a lasting one is told as the node's, with the cure."""

from collections import Counter

import pytest

from tests.support.failing_node import failing_node
from web3sentinel import Anvil, RemoteChain
from web3sentinel.chain.node_failures import failure_in
from web3sentinel.errors import NodeUnreachable

pytestmark = pytest.mark.slow
STRANGER = "0x" + "5a" * 20


@pytest.fixture(scope="module")
def real():
    with Anvil() as chain:
        chain.rpc("anvil_setBalance", STRANGER, "0x7")
        chain.mine()
        yield chain


@pytest.mark.parametrize("failure", ["429", "limit in a 200", "502", "pruned"])
def test_a_fork_starts_and_reads_through_a_passing_failure(real, failure):
    asked = Counter()

    def at_first(call):
        asked[key := (call["method"], STRANGER in str(call).lower())] += 1
        return asked[key] == 1

    with failing_node(real.url, failure, at_first) as url, Anvil(fork_url=url) as fork:
        fork.outage_listeners.append((outages := []).append)
        assert (fork.balance(STRANGER), outages) == (7, [])


@pytest.mark.parametrize(
    ("failure", "cure"),
    [
        ("pruned", "Use an archive node"),
        ("429 for an hour", "Use a node with a higher limit"),
        ("limit in a 200", "Use a node with a higher limit"),
        ("its own words", "Check its key and its plan"),
    ],
)
def test_a_lasting_failure_is_the_nodes(real, failure, cure):
    with (
        failing_node(real.url, failure, lambda call: STRANGER in str(call).lower()) as url,
        Anvil(fork_url=url) as fork,
    ):
        fork.outage_listeners.append((outages := []).append)
        with pytest.raises(NodeUnreachable, match=cure) as raised:
            fork.balance(STRANGER)
    assert outages and "secret-api-key" not in str(raised.value)


def test_a_fork_that_cannot_start_says_why(real):
    with (
        failing_node(real.url, "pruned", lambda call: call["method"] != "eth_chainId") as url,
        pytest.raises(NodeUnreachable, match="Use an archive node"),
        Anvil(fork_url=url),
    ):
        pass


def test_a_read_only_chain_has_the_same_failures(real):
    with (
        failing_node(real.url, "pruned", lambda call: STRANGER in str(call).lower()) as url,
        RemoteChain(url) as chain,
        pytest.raises(NodeUnreachable, match="Use an archive node"),
    ):
        chain.balance(STRANGER)


@pytest.mark.parametrize(
    "text",
    [
        "execution reverted: rate limit exceeded",
        "query returned more than 10000 results",
        "gas required exceeds allowance (429)",
        "insufficient funds for gas * price + value",
    ],
)
def test_an_answer_to_the_request_itself_is_no_failure(text):
    assert failure_in(text) is None
