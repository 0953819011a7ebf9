import pytest

from tests.support.contracts import artifact
from tests.support.provider import until

FAUCET = "0xde5f72fd"
OVERDRAW = "0xa9059cbb" + f"{1:064x}" * 2
GWEI = 10**9


@pytest.fixture(scope="module")
def dapp(visiting, token):
    """One wallet for many tests: the rollback takes its nonce back too."""
    with visiting(accounts=2) as visit:
        yield visit


@pytest.fixture
def send(dapp, chain):
    """Send, and return the transaction as the node has it."""

    def send(**fields):
        transaction_hash = dapp.ask("eth_sendTransaction", dapp.payment(**fields))
        until(lambda: dapp.last.outcome != "pending")
        return chain.rpc("eth_getTransactionByHash", transaction_hash)

    return send


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, {"type": "0x2", "gas": "0x5208", "chainId": "0x7a69"}),
        ({"gasPrice": hex(7 * GWEI)}, {"type": "0x0", "gasPrice": hex(7 * GWEI)}),
        ({"type": "0x0"}, {"type": "0x0"}),
        ({"type": "0x1"}, {"type": "0x1"}),
        ({"gasLimit": "0x7530"}, {"gas": "0x7530"}),
        ({"maxFeePerGas": hex(9 * GWEI), "maxPriorityFeePerGas": "0x5", "gas": "0x6000"}, None),
        ({"accessList": [{"address": "0x" + "12" * 20, "storageKeys": ["0x" + "00" * 32]}]}, None),
        ({"nonce": "0x63"}, {"nonce": "0x0"}),
    ],
    ids=str,
)
def test_the_apps_fields_are_honoured(dapp, send, given, expected):
    sent, expected = send(**given), expected or given
    assert {key: sent[key] for key in expected} == expected
    assert (sent["from"], dapp.last.outcome) == (dapp.me, "mined")


@pytest.mark.parametrize(
    "fields",
    [
        {"chainId": "0x1"},
        {"to": "0x1234"},
        {"to": None},
        {"gasPrice": "0x1", "maxFeePerGas": "0x1"},
        {"authorizationList": []},
        {"colour": "red"},
        {"value": "-0x1"},
        {"value": 1.5},
        {"data": "hello"},
        {"accessList": [{"address": "0x12"}]},
    ],
    ids=str,
)
def test_invalid_fields(dapp, fields):
    assert dapp.code("eth_sendTransaction", dapp.payment(**fields)) == -32602


def test_data_cannot_go_to_an_own_account(dapp):
    assert dapp.code("eth_sendTransaction", dapp.payment(to=dapp.wallet.addresses[1], data="0x01")) == -32602


def test_deploying(dapp, send, chain):
    code = artifact("TestUSDC")["bytecode"]
    sent = send(to=None, value=None, data=(code if isinstance(code, str) else code["object"]) + f"{5:064x}")
    assert (
        chain.balance(dapp.me, chain.rpc("eth_getTransactionReceipt", sent["hash"])["contractAddress"]) == 5
    )
    assert dapp.last.intent.action == "deploy"


def test_the_timeline_has_the_effects(dapp, send, token):
    send(to=token, value=None, data=FAUCET)
    assert list(map(str, dapp.last.effects.changes_of(dapp.me))) == ["10000 USDC"]


def test_what_will_revert_can_be_sent_and_its_data_reaches_the_page(dapp, send, token):
    for method in ("eth_call", "eth_estimateGas"):
        error = dapp.error(method, {"from": dapp.me, "to": token, "data": OVERDRAW})
        assert (error["code"], error["data"]["code"], error["data"]["data"][:10]) == (-32603, 3, "0xe450d38c")
    send(to=token, value=None, data=OVERDRAW)
    assert (dapp.last.outcome, dapp.last.injected) == ("reverted", False)


def test_more_than_the_balance(dapp, chain):
    error = dapp.error("eth_sendTransaction", dapp.payment(value=hex(10**30)))
    assert "insufficient funds" in str(error).lower()


def test_concurrent_sends_get_consecutive_nonces(dapp, chain):
    hashes = dapp.page.evaluate(
        "(requests) => Promise.all(requests.map((request) => ethereum.request(request)))",
        [{"method": "eth_sendTransaction", "params": [dapp.payment()]}] * 25,
    )
    until(lambda: all(request.outcome == "mined" for request in dapp.wallet.requests[-25:]))
    nonces = [int(chain.rpc("eth_getTransactionByHash", one)["nonce"], 16) for one in hashes]
    assert sorted(nonces) == list(range(25))


def test_a_watched_account_sends_on_anvil_and_signs_nothing(visit, chain):
    dapp = visit(watch="0x" + "AB" * 20)
    transaction_hash = dapp.ask("eth_sendTransaction", dapp.payment())
    assert chain.rpc("eth_getTransactionByHash", transaction_hash)["from"] == "0x" + "ab" * 20
    assert "watch-only" in dapp.error("personal_sign", "hello", dapp.me)["message"]


def test_filters(dapp, send, token):
    logs = dapp.ask("eth_newFilter", {"address": token, "fromBlock": "0x0"})
    blocks, transactions = dapp.ask("eth_newBlockFilter"), dapp.ask("eth_newPendingTransactionFilter")
    sent = send(to=token, value=None, data=FAUCET)
    assert [log["transactionHash"] for log in dapp.ask("eth_getFilterChanges", logs)] == [sent["hash"]]
    assert dapp.ask("eth_getFilterChanges", logs) == []
    assert len(dapp.ask("eth_getFilterLogs", logs)) == 2  # the constructor's too
    assert dapp.ask("eth_getFilterChanges", blocks) == [sent["blockHash"]]
    assert dapp.ask("eth_getFilterChanges", transactions) == [sent["hash"]]
    assert [dapp.ask("eth_uninstallFilter", logs) for _ in range(2)] == [True, False]
    assert dapp.code("eth_getFilterChanges", logs) == -32603


def test_subscriptions(dapp, send, token):
    dapp.page.evaluate(
        """heard = {};
        void ethereum.on('message', ({ type, data }) => (heard[data.subscription] = [type, data.result]))"""
    )
    heads, logs = dapp.ask("eth_subscribe", "newHeads"), dapp.ask("eth_subscribe", "logs", {"address": token})
    sent = send(to=token, value=None, data=FAUCET)
    heard = dapp.page.wait_for_function("Object.keys(heard).length == 2 && heard").json_value()
    assert heard[heads][0] == heard[logs][0] == "eth_subscription"
    assert heard[heads][1]["hash"] == heard[logs][1]["blockHash"] == sent["blockHash"]
    assert [dapp.ask("eth_unsubscribe", one) for one in (heads, logs, logs)] == [True, True, False]
    assert dapp.code("eth_subscribe", "newPendingTransactions") == -32603
