import pytest

from tests.support.contracts import logged_node
from web3sentinel import Anvil, GuardSettings, RemoteChain

pytestmark = pytest.mark.slow
AWAY = {"chainId": "0x7a6a"}
SWITCHED = [["chainChanged", "0x7a6a"], ["networkChanged", "31338"]]
ETHER = {"name": "Ether", "symbol": "ETH", "decimals": 18}


def network(url, **fields):
    return {**AWAY, "chainName": "Away", "rpcUrls": [url], "nativeCurrency": ETHER, **fields}


@pytest.fixture(scope="module")
def unchanged(visiting, token):
    """For requests that are refused, or that change nothing."""
    with visiting() as dapp:
        yield dapp
        assert (dapp.ask("eth_chainId"), dapp.events()) == ("0x7a69", [])


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"chainId": "0xdead"}, 4902),
        ({"chainId": 31337}, -32602),
        ({"chainId": "0x07a69"}, -32602),
        ({"chainId": "7a69"}, -32602),
        ({"chainId": "0x7a69", "chainName": "Home"}, -32602),
    ],
)
def test_a_switch_that_is_refused(unchanged, options, code):
    assert unchanged.code("wallet_switchEthereumChain", options) == code


@pytest.mark.parametrize(
    "fields",
    [
        {"extra": 1},
        {"rpcUrls": []},
        {"rpcUrls": ["http://node.invalid"]},
        {"rpcUrls": ["https://[", 5, "https://node.invalid:port"]},
        {"chainName": ""},
        {"nativeCurrency": ETHER | {"decimals": 6}},
        {"nativeCurrency": ETHER | {"symbol": "TOOLONG"}},
    ],
    ids=str,
)
def test_an_addition_that_is_refused(unchanged, away, fields):
    assert unchanged.code("wallet_addEthereumChain", network(away.url, **fields)) == -32602


def test_metamask_asks_once_for_each_chain(visit, chain, away):
    dapp = visit(chains=[chain, away], approve="manual")
    assert dapp.ask("wallet_switchEthereumChain", {"chainId": "0x7a69"}) is None
    with dapp.wallet.expect_request() as asked:
        switched = dapp.start("wallet_switchEthereumChain", AWAY)
    asked.value.approve()
    assert (switched(), dapp.events()) == ({"result": None}, SWITCHED)
    dapp.wallet.switch_chain(chain)
    assert dapp.ask("eth_chainId") == "0x7a69"
    dapp.ask("wallet_switchEthereumChain", AWAY)
    transaction_hash = dapp.ask("eth_sendRawTransaction", signed_by_a_developer(away))
    assert away.rpc("eth_getTransactionByHash", transaction_hash)


def signed_by_a_developer(chain):
    sender = chain.rpc("eth_accounts")[1]
    return chain.rpc(
        "eth_signTransaction", {"from": sender, "to": sender, "gas": "0x5208", "gasPrice": hex(10**10)}
    )


def test_rabby_switches_without_asking_and_takes_numbers(visit, chain, away):
    dapp = visit(chains=[chain, away], persona="rabby", approve="manual")
    assert dapp.code("wallet_switchEthereumChain", {"chainId": 0xDEAD}) == 4902
    dapp.wallet.fail_next(when="wallet_switchEthereumChain")
    assert dapp.code("wallet_switchEthereumChain", AWAY) == -32603
    dapp.ask("wallet_switchEthereumChain", {"chainId": 31338})
    assert dapp.events() == SWITCHED


def test_adding_a_configured_chain_switches_once(visit, chain, away):
    dapp = visit(chains=[chain, away])
    dapp.wallet.reject_next()
    assert dapp.ask("wallet_addEthereumChain", network(away.url)) is None
    assert (dapp.events(), dapp.last.outcome) == ([], "rejected")

    dapp.page.evaluate(
        "ethereum.on('chainChanged', () => (seen = ethereum.request({ method: 'eth_chainId' }))), 0"
    )
    dapp.ask("wallet_addEthereumChain", network("https://node.invalid", iconUrls=[]))
    dapp.ask("wallet_switchEthereumChain", AWAY)
    assert (dapp.events(), dapp.page.evaluate("seen")) == (SWITCHED, "0x7a6a")
    assert away.rpc("eth_getTransactionByHash", dapp.ask("eth_sendTransaction", dapp.payment()))


def test_a_chain_that_the_page_adds_is_read_only(visit, away, cleanup, token):
    url, methods = cleanup.enter_context(logged_node(away.url))
    dapp = visit()
    dapp.ask("wallet_addEthereumChain", network(url))
    assert dapp.events() == SWITCHED
    transfer = dapp.payment(to=token, data="0xa9059cbb" + f"{1:064x}" * 2, value="0x0")
    for method, params in [
        ("eth_sendTransaction", transfer),
        ("eth_sendRawTransaction", signed_by_a_developer(away)),
        ("wallet_sendCalls", {**AWAY, "version": "2.0.0", "calls": [dapp.payment()]}),
    ]:
        assert "read-only" in dapp.error(method, params)["message"]
        assert dapp.last.outcome == "blocked"
    assert dapp.ask("eth_blockNumber") == away.rpc("eth_blockNumber")
    assert not [method for method in methods if "send" in method.lower()]
    other_currency = network(url, nativeCurrency=ETHER | {"symbol": "XYZ"})
    assert dapp.code("wallet_addEthereumChain", other_currency) == -32602


def test_a_stub_keeps_the_wallet_from_a_chain_that_the_page_adds(visit, away, cleanup):
    url, methods = cleanup.enter_context(logged_node(away.url))
    dapp = visit(guard=GuardSettings(stubs=[{"url": f"{url}*", "abort": True}]))
    dapp.ask("wallet_addEthereumChain", network(url))
    assert dapp.events() == SWITCHED
    assert dapp.error("eth_blockNumber") and not methods


def test_a_remote_chain_gets_reads_and_nothing_else(visit, away, cleanup):
    url, methods = cleanup.enter_context(logged_node(away.url))
    dapp = visit(chains=RemoteChain(url))
    assert dapp.ask("eth_getBalance", dapp.me, "latest") == "0x0"
    assert dapp.code("eth_sendTransaction", dapp.payment(value="0x0")) == -32003
    assert dapp.last.outcome == "blocked" and dapp.last.effects.simulated
    methods.clear()
    for method in [
        "eth_sendRawTransaction",
        "eth_sendBundle",
        "eth_sendUserOperation",
        "anvil_mine",
        "ETH_call",
    ]:
        dapp.error(method, "0x02")
    assert methods == []


def test_a_batch_that_rabby_does_not_know_is_not_forwarded_nor_are_the_single_sends(visit, away, cleanup):
    url, methods = cleanup.enter_context(logged_node(away.url))
    dapp = visit(chains=RemoteChain(url), persona="rabby")
    assert dapp.code("wallet_sendCalls", {**AWAY, "version": "2.0.0", "calls": [dapp.payment()]}) == -32601
    assert dapp.code("eth_sendTransaction", dapp.payment()) == -32003
    assert dapp.last.outcome == "blocked"
    assert methods and not [method for method in methods if "send" in method.lower()]


def test_the_page_cannot_reach_cheats_or_unlocked_accounts(unchanged, chain):
    for method in ["anvil_setBalance", "evm_mine", "eth_sendUnsignedTransaction", "anvil_impersonateAccount"]:
        assert unchanged.code(method, unchanged.me) == -32601
    developer = chain.rpc("eth_accounts")[0]
    assert unchanged.code("eth_sendTransaction", unchanged.payment() | {"from": developer}) == 4100


def test_a_lost_node_is_a_disconnect(visit):
    with Anvil() as node:
        url = node.url
        dapp = visit(chains=RemoteChain(url))
    assert dapp.code("eth_blockNumber") == -32603
    assert dapp.events() == [["disconnect", 1013]]
    assert dapp.page.evaluate("ethereum.isConnected()") is False


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, True),
        ({"symbol": "USDC", "decimals": 6}, True),
        ({"symbol": "DAI"}, -32602),
        ({"decimals": 18}, -32602),
        ({"address": "0x12"}, -32602),
        ({"address": "0x" + "12" * 20, "symbol": "TWELVELETTER", "decimals": 6}, -32602),
        ({"address": "0x" + "12" * 20, "symbol": "A", "decimals": 37}, -32602),
    ],
    ids=str,
)
def test_watch_asset(unchanged, token, options, expected):
    reply = unchanged.reply("wallet_watchAsset", {"type": "ERC20", "options": {"address": token} | options})
    assert (reply.get("result") or reply["error"]["code"]) == expected


def test_identical_reads_asked_together_reach_the_node_once_and_are_not_remembered(visit, away, cleanup):
    url, methods = cleanup.enter_context(logged_node(away.url))
    dapp = visit(chains=RemoteChain(url))
    rich, poor = "0x" + "a1" * 20, "0x" + "a2" * 20
    balances = """(owners) => Promise.all(
      owners.map((owner) => ethereum.request({ method: "eth_getBalance", params: [owner, "latest"] })))"""
    for balance in ("0x1", "0x2"):
        away.rpc("anvil_setBalance", rich, balance)
        methods.clear()
        assert dapp.page.evaluate(balances, [rich, poor] * 100) == [balance, "0x0"] * 100
        assert methods == ["eth_getBalance"] * 2
