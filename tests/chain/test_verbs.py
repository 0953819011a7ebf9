import subprocess
import sys
import time
from datetime import timedelta
from decimal import Decimal

import pytest
from eth_account import Account

from tests.support.contracts import DEPLOYER
from web3sentinel import Anvil, RemoteChain, async_api
from web3sentinel.chain.rpc import Reverted
from web3sentinel.core import block_on
from web3sentinel.errors import ChainError, SafetyError, UsageError

pytestmark = pytest.mark.slow

ALICE, BOB = "0x" + "a1" * 20, "0x" + "b0" * 20
ETHER = 10**18


def height(chain):
    return int(chain.rpc("eth_blockNumber"), 16)


def clock_lead(chain):
    chain.mine()
    return int(chain.rpc("eth_getBlockByNumber", "latest", False)["timestamp"], 16) - time.time()


@pytest.mark.parametrize(
    ("amount", "raw"), [(5, 5), ("5", 5_000_000), (Decimal("0.000001"), 1), ("1e30", 10**36), ("0", 0)]
)
def test_deal_sets_an_exact_balance(node, amount, raw):
    node.deal("USDC", ALICE, "7")
    node.deal("USDC", ALICE.upper().replace("0X", "0x"), amount)
    assert node.balance(ALICE, "usdc") == raw


@pytest.mark.parametrize(
    ("token", "amount", "error", "message"),
    [
        ("usdc", 1.5, TypeError, "cannot be a float"),
        ("usdc", "0.0000001", UsageError, "more than 6 decimal places"),
        ("usdc", "-1", UsageError, "negative"),
        ("usdt", "1", UsageError, "neither an address nor a known name. Known names: usdc"),
        (BOB, "1", UsageError, "does not answer decimals"),
        ("rebasing", "1", ChainError, r"Cannot find where rebasing \(0x.*\) stores its balances"),
    ],
)
def test_deal_says_what_is_wrong(node, token, amount, error, message):
    with pytest.raises(error, match=message):
        node.deal(token, ALICE, amount)


def test_fund_adds(node):
    node.fund(ALICE, "1.5")
    node.fund(ALICE, 1)
    assert node.balance(ALICE) == 15 * 10**17 + 1


def test_set_allowance(node):
    node.set_allowance("usdc", ALICE, "exchange", "2.5")
    node.set_allowance("usdc", ALICE, BOB, "unlimited")
    assert node.call("usdc", "allowance", ALICE, "exchange") == 2_500_000
    assert node.call("usdc", "allowance", ALICE, BOB) == 2**256 - 1


def test_funding_tops_up_and_never_takes(node, monkeypatch):
    monkeypatch.setattr(node, "funding", {"USDC": "1000", "ETH": "0.5"})
    node.deal("usdc", BOB, "5000")
    for address in ALICE, BOB:
        block_on(node.give_gas_money(address))
    assert (node.balance(ALICE), node.balance(ALICE, "usdc")) == (ETHER // 2, 1000 * 10**6)
    assert node.balance(BOB, "usdc") == 5000 * 10**6


def test_call_takes_a_name_or_a_signature(node):
    assert node.call("oracle", "price") == node.call("oracle", "price()(uint256)") == 2000 * 10**8
    assert node.call("exchange", "quoteOpen", True, "100 USDC", 5)["size"] == 500 * 10**6
    assert node.call("exchange", "getPosition", ALICE, True) == {"size": 0, "collateral": 0, "entryPrice": 0}


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (("oracle", "prise"), UsageError, 'Did you mean "price"'),
        (("oracle", "price", 1), UsageError, "does not take 1 argument"),
        (("oracle", "price(uint7)", 1), UsageError, "is not a signature"),
        ((ALICE, "price"), UsageError, "no contract at"),
        (("till", "divide", -1, 1), UsageError, "do not fit"),
        (("till", "divide", 0, 1), Reverted, "divide reverted: nothing to divide"),
        (("till", "divide", 1, 0), Reverted, "panic: division by zero"),
    ],
)
def test_call_says_what_is_wrong(node, call, error, message):
    with pytest.raises(error, match=message):
        node.call(*call)


def test_transact_acts_as_anyone_even_a_contract(node):
    node.deal("usdc", "exchange", "9")
    node.transact("usdc", "transfer", BOB, "4 USDC", sender="exchange")
    assert node.balance(BOB, "usdc") == 4_000_000
    with pytest.raises(Reverted, match=r"setPrice reverted: NotOwner\(caller=0x[aA]1"):
        node.transact("oracle", "setPrice", "1e8", sender=ALICE)


def test_impersonation_ends_with_its_block(node):
    node.fund(ALICE, "2")
    with node.impersonate(ALICE) as alice:
        node.web3.eth.wait_for_transaction_receipt(
            node.web3.eth.send_transaction({"from": alice, "to": DEPLOYER, "value": ETHER})
        )
    assert node.balance(ALICE) < ETHER
    with pytest.raises(ChainError, match="Signer"):
        node.rpc("eth_sendTransaction", {"from": ALICE, "to": BOB})


def test_paused_transactions_wait_and_can_be_dropped(node):
    node.fund(ALICE, "5")
    node.pause_mining()
    assert node.transact("oracle", "setPrice", 7, sender=DEPLOYER) is None
    node.drop(block_on(node.send_as({"from": ALICE, "to": BOB, "value": "0x1"})))
    assert node.call("oracle", "price") != 7
    node.mine()
    assert (node.call("oracle", "price"), node.balance(BOB)) == (7, 0)
    node.resume_mining()
    assert node.transact("oracle", "setPrice", 8, sender=DEPLOYER).succeeded


def test_an_override_answers_other_contracts_and_leaves_the_rest(node):
    code = node.rpc("eth_getCode", node.address("oracle"), "latest")
    for price in "1000e8", "1500e8":
        node.override("oracle", "price", returns=price)
    assert node.call("exchange", "quoteOpen", True, "100 USDC", 1)["liquidatesAt"] == 1650 * 10**6
    node.transact("oracle", "setPrice", 5, sender=DEPLOYER)
    with pytest.raises(Reverted, match="ZeroPrice"):
        node.transact("oracle", "setPrice", 0, sender=DEPLOYER)
    node.clear_overrides("oracle")
    assert node.call("oracle", "price") == 5
    assert node.rpc("eth_getCode", node.address("oracle"), "latest") == code


def test_overrides_by_argument_and_of_several_values(node):
    node.override("usdc", "balanceOf", arguments=[ALICE], returns="3 USDC")
    node.override("usdc", "latestRoundData", returns=[1, -5, 0, 9, 1])
    assert [node.balance(holder, "usdc") for holder in (ALICE, DEPLOYER)] == [3_000_000, 10**12]
    assert node.call("usdc", "latestRoundData")["answer"] == -5


def test_three_rounds_of_send_and_roll_back(node):
    account = Account.create()
    node.fund(account.address, "10")

    def books():
        return (
            height(node),
            node.balance(account.address),
            node.web3.eth.get_transaction_count(account.address),
        )

    before = books()
    send = {"to": DEPLOYER, "value": ETHER, "gas": 21000, "gasPrice": 10**10, "nonce": 0, "chainId": 31337}
    for _ in range(3):
        with node.snapshot():
            sent = block_on(node.send_raw(account.sign_transaction(send).raw_transaction))
            node.web3.eth.wait_for_transaction_receipt(sent, poll_latency=0.01)
            assert books() == (before[0] + 1, 9 * ETHER - 21000 * 10**10, 1)
        assert books() == before


def test_a_rollback_restores_the_clock_the_pool_and_mining(node):
    node.move_time(timedelta(days=1))
    with node.snapshot():
        node.move_time(86_400)
        assert clock_lead(node) == pytest.approx(2 * 86_400, abs=30)
        node.pause_mining()
        node.transact("oracle", "setPrice", 7, sender=DEPLOYER)
    assert clock_lead(node) == pytest.approx(86_400, abs=30)
    assert node.call("oracle", "price") != 7
    assert node.rpc("anvil_getAutomine")


def test_an_inner_snapshot_that_outlives_the_outer_leaves_the_node_whole(node):
    start = height(node)
    with node.snapshot():
        node.mine(2)
        (inner := node.snapshot()).__enter__()
        node.mine(2)
    inner.__exit__(None, None, None)
    assert int(node.rpc("eth_getBlockByNumber", "latest", False)["number"], 16) == start


def test_a_keeper_handles_each_event_of_its_contract(node):
    def halve(event):
        node.deal("usdc", ALICE, event.arguments["price"] // 2)

    with node.keeper("PriceUpdated", halve, contract="oracle") as keeper:
        with node.snapshot():
            node.mine(5)
        for price in 10, 20:
            node.transact("oracle", "setPrice", price, sender=DEPLOYER)
    assert [str(event) for event in keeper.handled] == ["PriceUpdated(price=10)", "PriceUpdated(price=20)"]
    assert node.balance(ALICE, "usdc") == 10


def test_a_keepers_error_is_raised(node):
    with pytest.raises(ZeroDivisionError), node.keeper("PriceUpdated", lambda _: 1 / 0):
        node.transact("oracle", "setPrice", 1, sender=DEPLOYER)


def test_the_async_api_has_the_same_verbs():
    async def scenario():
        async with async_api.Anvil() as chain:
            async with chain.snapshot():
                await chain.fund(ALICE, "1")
                await chain.move_time(60)
                during = await chain.balance(ALICE)
            return during, await chain.balance(ALICE)

    assert block_on(scenario()) == (ETHER, 0)


def test_an_attached_anvil_is_left_as_it_was_set_up():
    with Anvil() as theirs:
        theirs.rpc("evm_setIntervalMining", 3600)
        theirs.rpc("anvil_setCode", f"0x{0x64:040x}", "0xfe")
        theirs.move_time(86_400)
        with Anvil.attach(theirs.url) as attached:
            block_on(attached.give_gas_money(ALICE))
            attached.pause_mining()
        assert theirs.balance(ALICE) == 100 * ETHER
        assert theirs.rpc("anvil_getIntervalMining") == 3600
        assert theirs.rpc("eth_getCode", f"0x{0x64:040x}", "latest") == "0xfe"
        assert clock_lead(theirs) == pytest.approx(86_400, abs=30)


def test_an_attached_anvil_that_nobody_closed_is_let_go_at_exit():
    script = "import sys, web3sentinel; web3sentinel.Anvil.attach(sys.argv[1]).pause_mining()"
    with Anvil() as theirs:
        done = subprocess.run([sys.executable, "-c", script, theirs.url], capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        assert theirs.rpc("anvil_getAutomine") is True


def test_a_remote_chain_reads_and_never_sends(node):
    with RemoteChain(node.url) as remote:
        assert remote.balance(DEPLOYER, node.address("usdc")) == 10**12
        with pytest.raises(SafetyError):
            remote.rpc("eth_sendUnsignedTransaction", {"from": DEPLOYER, "to": BOB})
