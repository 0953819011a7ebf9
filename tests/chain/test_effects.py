import pytest
from eth_utils import to_checksum_address

from tests.support.contracts import DEPLOYER, logged_node
from web3sentinel import Anvil, RemoteChain
from web3sentinel.core import block_on

pytestmark = pytest.mark.slow

ALICE, BOB = map(to_checksum_address, ["0x" + "a1" * 20, "0x" + "b0" * 20])


def changes(effects, holder):
    return sorted(map(str, effects.changes_of(holder)))


def mined(chain, transaction):
    sent = block_on(chain.send_as(transaction))
    chain.web3.eth.wait_for_transaction_receipt(sent, timeout=20, poll_latency=0.01)
    return block_on(chain.effects(chain.rpc("eth_getTransactionReceipt", sent)))


def transfer_of(node, raw):
    return {"from": ALICE, "to": node.address("usdc"), "data": f"0xa9059cbb{int(BOB, 16):064x}{raw:064x}"}


def test_balance_changes_need_no_abi(node):
    node.deal("usdc", ALICE, "500")
    node.set_allowance("usdc", ALICE, "exchange", "unlimited")
    open_long = (
        node.address("exchange"),
        "openPosition(bool,uint256,uint256,uint256)",
        True,
        10**8,
        5,
        10**12,
    )
    with Anvil.attach(node.url) as untaught:
        effects = untaught.transact(*open_long, sender=ALICE)
    assert changes(effects, ALICE) == ["-100 USDC"]
    assert changes(effects, node.address("exchange")) == ["99.5 USDC"]
    assert [event.name[:2] for event in effects.events] == ["Tr", "Tr", "0x"]

    opened = node.transact(*open_long, sender=ALICE).events[-1]
    assert (opened.name, opened.arguments["trader"], opened.arguments["fee"]) == (
        "PositionOpened",
        ALICE,
        500_000,
    )


def test_gas_is_apart_from_the_native_change(node):
    node.fund(ALICE, "3")
    effects = mined(node, {"from": ALICE, "to": BOB, "value": hex(10**18 + 1)})
    assert changes(effects, ALICE) == ["-1.000000000000000001 ETH"]
    assert node.balance(ALICE) == 2 * 10**18 - 1 - effects.gas_fee


def test_a_failed_inner_call_moves_nothing(node):
    effects = node.transact("till", "forward", "oracle", BOB, sender=ALICE, value="2")
    assert [(change.holder, str(change.amount)) for change in effects.balance_changes] == [
        (ALICE, "-2 ETH"),
        (BOB, "2 ETH"),
    ]


def test_wrapping_counts_and_a_look_alike_does_not(node):
    assert changes(node.transact("weth", "deposit", sender=ALICE, value="2"), ALICE) == ["-2 ETH", "2 WETH"]
    assert changes(node.transact("weth", "withdraw", "1 WETH", sender=ALICE), ALICE) == ["-1 WETH", "1 ETH"]
    assert changes(node.transact("till", "deposit", sender=ALICE, value="2"), ALICE) == ["-2 ETH"]


def test_collectibles(node):
    assert changes(node.transact("art", "transferFrom", ALICE, BOB, 7, sender=ALICE), BOB) == ["ART #7"]
    batch = node.transact("art", "safeBatchTransferFrom", ALICE, BOB, [1, 2], [5, 1], "0x", sender=ALICE)
    assert changes(batch, ALICE) == ["-1 of ART #2", "-5 of ART #1"]


def test_a_mined_revert_has_its_reason(node):
    node.fund(ALICE, "1")
    reverted = mined(node, transfer_of(node, 5) | {"gas": hex(100_000)})
    assert (reverted.succeeded, reverted.balance_changes) == (False, ())
    assert reverted.revert_reason.startswith("ERC20InsufficientBalance(sender=0x")
    assert "out of gas" in mined(node, transfer_of(node, 0) | {"gas": hex(24_000)}).revert_reason


def test_a_blocked_send_is_simulated_with_reads_alone(node):
    node.deal("usdc", ALICE, "5")
    with logged_node(node.url) as (url, methods), RemoteChain(url) as remote:
        paid = remote.simulate(transfer_of(node, 2_000_000))
        wrapped = remote.simulate(
            {"from": BOB, "to": node.address("weth"), "data": "0xd0e30db0", "value": 10**18}
        )
        refused = remote.simulate(transfer_of(node, 6_000_000))
    assert (paid.simulated, changes(paid, BOB), paid.events[0].name) == (True, ["2 USDC"], "Transfer")
    assert (changes(wrapped, BOB), len(wrapped.events)) == (["-1 ETH", "1 WETH"], 1)
    assert "balance=5000000, needed=6000000" in refused.revert_reason
    assert set(methods) == {"eth_chainId", "eth_simulateV1", "eth_call"}


def test_an_older_node_still_tells_success_from_revert(node):
    with logged_node(node.url, lacks=["eth_simulateV1"]) as (url, _), RemoteChain(url) as remote:
        assert remote.simulate({"from": BOB, "to": DEPLOYER, "value": hex(10**18)}).succeeded
        assert "InsufficientBalance" in remote.simulate(transfer_of(node, 1)).revert_reason
    with logged_node(node.url, lacks=["eth_simulateV1", "eth_call"]) as (url, _), RemoteChain(url) as remote:
        assert remote.simulate(transfer_of(node, 0)) is None
