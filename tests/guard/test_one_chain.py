"""The page and the wallet see the same anvil."""

import asyncio
import threading

import pytest
from aiohttp import web
from eth_account import Account

from tests.guard.network import CHAIN_ID, CORS, answer, rpc, signed_transaction
from tests.support.provider import Provider, until
from web3sentinel import Anvil, RemoteChain, Sentinel, Wallet

pytestmark = pytest.mark.slow
NODE = "https://node.test/rpc"
PAYEE = "0x" + "22" * 20


@pytest.mark.parametrize("endpoint", ["answers", "is down"])
def test_a_hard_coded_endpoint_is_answered_by_the_anvil(net, visit, anvil, endpoint):
    async def down(request):
        request.transport.abort()
        return web.Response()

    if endpoint == "is down":
        net.routes["/rpc"] = down
    app = visit("https://app.test", chain=anvil)
    anvil.fund(PAYEE, 1234)
    socket = app.socket(NODE)

    assert app.fetch(NODE, rpc("eth_getBalance", PAYEE, "latest"))["result"] == hex(1234)
    subscription = socket.ask(rpc("eth_subscribe", "newHeads"))["result"]
    anvil.mine()
    head = socket.next()["params"]
    assert (head["subscription"], head["result"]["number"]) == (subscription, anvil.rpc("eth_blockNumber"))
    assert net.got("eth_getBalance") + net.got("eth_subscribe") == []


@pytest.mark.parametrize("channel", ["HTTP", "WebSocket"])
def test_a_raw_transaction_from_the_pages_own_key_lands_on_the_anvil(net, visit, anvil, channel):
    key = Account.create()
    anvil.fund(key.address, "1")
    app, send = visit(chain=anvil), rpc("eth_sendRawTransaction", signed_transaction(key.key, value=77))

    reply = app.fetch(NODE, send) if channel == "HTTP" else app.socket(NODE).ask(send)

    assert anvil.web3.eth.wait_for_transaction_receipt(reply["result"]).status == 1
    assert (anvil.balance(PAYEE), net.got("eth_sendRaw")) == (77, [])
    assert [decision.action for decision in app.decisions] == ["rerouted"]


def test_another_chains_endpoint_is_read_and_never_written(net, visit, anvil):
    async def other_chain(request):
        return web.json_response(answer(await request.text()) | {"result": "0x1"})

    net.routes["/rpc"] = other_chain
    app = visit(chain=anvil)
    assert app.fetch(NODE, rpc("eth_getBalance", PAYEE, "latest"))["result"] == "0x1"
    assert app.fetch(NODE, rpc("eth_sendRawTransaction", signed_transaction()))["error"]["code"] == -32003
    assert net.got("eth_sendRaw") == []


def test_an_endpoint_that_names_its_chain_late_is_believed_from_then_on(net, visit, anvil):
    released = threading.Event()

    async def slow_mainnet(request):
        call = await request.json() if request.method == "POST" else {}
        if call.get("method") == "eth_chainId":
            await asyncio.to_thread(released.wait, 60)
        return web.json_response({"jsonrpc": "2.0", "id": call.get("id"), "result": "0x1"}, headers=CORS)

    net.routes["/slow"] = slow_mainnet
    app = visit(chain=anvil)

    def network():
        return app.fetch("https://node.test/slow", rpc("net_version"))["result"]

    assert network() == str(anvil.chain_id)
    released.set()
    until(lambda: network() == "0x1")


def test_config_can_say_which_chain_an_endpoint_is(net, visit, anvil):
    app = visit(chain=anvil, endpoints={"https://node.test/*": 1})
    assert app.fetch(NODE, rpc("eth_getBalance", PAYEE, "latest"))["result"] == "0x2a"


def test_cheats_and_unlocked_accounts_are_out_of_reach(visit, anvil):
    app = visit(chain=anvil, allow_writes=["http://*", "ws://*"])
    rich = anvil.rpc("eth_accounts")[0]
    block = anvil.rpc("eth_blockNumber")
    cheats = [
        rpc("anvil_setBalance", PAYEE, "0x1"),
        rpc("evm_mine"),
        rpc("eth_sendTransaction", {"from": rich, "to": PAYEE, "value": "0x1"}),
        rpc("eth_sendUnsignedTransaction", {"from": rich, "to": PAYEE, "value": "0x1"}),
        rpc("eth_sign", rich, "0x00"),
    ]
    for url in NODE, anvil.url, anvil.url.replace("127.0.0.1", "localhost") + "/any":
        socket = app.socket(url)
        for ask in socket.ask, lambda call, url=url: app.fetch(url, call):
            assert all("Blocked by web3sentinel" in ask(cheat)["error"]["message"] for cheat in cheats)
            assert ask(rpc("eth_accounts"))["result"] == []
    assert (anvil.balance(PAYEE), anvil.rpc("eth_blockNumber")) == (0, block)


def test_the_users_proxy_is_left_out_of_what_is_local(net, anvil):
    anvil.fund(PAYEE, 5)
    with Anvil(fork_url=anvil.url) as fork:
        assert fork.web3.eth.get_balance(PAYEE) == 5
    assert net.arrivals == []


def test_with_no_chain_the_endpoint_is_learnt_from_the_page(visit):
    app = visit()
    app.fetch(NODE, rpc("eth_blockNumber"))
    assert app.sentinel.guard.seen_endpoints == {CHAIN_ID: NODE}


def test_a_remote_chain_takes_no_send_from_page_or_wallet(net, visit):
    app = visit(chain=RemoteChain(f"{net.http}/rpc"))
    assert app.fetch("/rpc", rpc("eth_sendRawTransaction", signed_transaction()))["error"]["code"] == -32003
    outcome = app.page.evaluate(
        """async (to) => {
          const [from] = await ethereum.request({ method: "eth_requestAccounts" });
          return ethereum.request({ method: "eth_sendTransaction", params: [{ from, to }] })
            .catch((e) => e.message);
        }""",
        PAYEE,
    )
    assert "web3sentinel" in outcome
    assert net.got("eth_send") == []


def test_an_endpoint_in_trouble_is_not_taken_for_the_anvils(net, visit, anvil):
    troubles = [503]

    async def mainnet(request):
        if request.method == "POST" and troubles:
            return web.Response(status=troubles[0], headers=CORS)
        return web.json_response({"jsonrpc": "2.0", "id": 1, "result": "0x1"}, headers=CORS)

    net.routes["/rpc"] = mainnet
    app = visit(chain=anvil)
    assert "result" not in app.fetch(NODE, rpc("eth_chainId"))
    troubles.clear()
    assert app.fetch(NODE, rpc("eth_chainId"))["result"] == "0x1"


@pytest.mark.parametrize(
    "method", ["alchemy_getTokenBalances", "linea_estimateGas", "zks_estimateFee", "pm_getPaymasterStubData"]
)
def test_a_providers_own_read_goes_to_the_provider(net, visit, anvil, method):
    app = visit(chain=anvil, read_methods=["alchemy_getTokenBalances"])
    replies = app.fetch(NODE, [rpc(method, PAYEE), rpc("eth_getBalance", PAYEE, "latest", id=2)])
    assert [reply["result"] for reply in replies] == ["0x2a", "0x0"]
    assert app.timeline.provider_reads == {method}


@pytest.mark.parametrize("channel", ["HTTP", "WebSocket"])
@pytest.mark.parametrize("has_anvil", [True, False])
def test_a_user_operation_reaches_no_real_bundler(net, visit, anvil, channel, has_anvil):
    operation = {"sender": PAYEE, "nonce": "0x0", "callData": "0x", "signature": "0x" + "11" * 65}
    app = visit(chain=anvil if has_anvil else RemoteChain(NODE), allow_writes=["https://*", "wss://*"])
    send = rpc("eth_sendUserOperation", operation, PAYEE)
    reply = app.fetch(NODE, send) if channel == "HTTP" else app.socket(NODE).ask(send)
    assert ("no EntryPoint" in reply["error"]["message"]) == has_anvil
    assert net.got("eth_sendUserOperation") == []


@pytest.mark.parametrize("account", ["plain", "upgraded", "safe", "multisig"])
def test_no_kind_of_account_sends_to_a_real_node(net, chromium, cleanup, account):
    wallet = Wallet(account=account, connected=True)
    page = cleanup.enter_context(Sentinel(RemoteChain(NODE), wallet=wallet)).new_page(chromium)
    cleanup.callback(page.context.close)
    page.goto(net.http)
    payment = {"from": wallet.address, "to": PAYEE, "value": "0x1"}
    batch = {"version": "2.0.0", "chainId": hex(CHAIN_ID), "calls": [payment] * 2}
    Provider(page).error("wallet_sendCalls", batch)
    assert Provider(page).code("eth_sendTransaction", payment) == -32003
    assert net.got("eth_send") + net.got("anvil_") + net.got("wallet_") == []
