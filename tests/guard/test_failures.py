"""When something breaks, nothing is delivered and the guard says that the run cannot be trusted."""

import gc
import http.client
import json
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import psutil
import pytest
from aiohttp import web

from tests.guard.network import CHAIN_ID, rpc, signed_transaction
from tests.support.servers import serve
from web3sentinel import Anvil, RemoteChain, Sentinel, Wallet
from web3sentinel.core import block_on
from web3sentinel.errors import NodeUnreachable, SafetyError
from web3sentinel.guard.proxy import Proxy
from web3sentinel.process.toolchain import find_browser
from web3sentinel.records import timeline

pytestmark = pytest.mark.slow
NODE = "https://node.test/rpc"
SEND = rpc("eth_sendRawTransaction", signed_transaction())
ASK_WALLET = "ethereum.request({ method: 'eth_gasPrice' }).catch(() => 'failed')"


def kill(anvil):
    """Of this process's descendants, the one that listens on the anvil's port."""
    port = urlsplit(anvil.url).port
    for child in psutil.Process().children(recursive=True):
        if "anvil" in child.name() and any(c.laddr.port == port for c in child.net_connections()):
            child.kill()
            psutil.wait_procs([child], timeout=1)


def test_a_dead_anvil_is_noticed_on_every_path_and_the_real_node_gets_nothing(net, visit, cleanup):
    anvil = cleanup.enter_context(Anvil(chain_id=CHAIN_ID))
    by_http, by_socket, by_wallet = (visit(chain=anvil) for _ in range(3))
    socket = by_socket.socket(NODE)
    socket.ask(rpc("eth_subscribe", "newHeads"))
    assert by_http.sentinel.guard.failure is None

    kill(anvil)

    assert socket.next() == "closed 1006"
    assert isinstance(by_socket.sentinel.guard.failure, NodeUnreachable)
    assert by_http.fetch(NODE, SEND) == "failed"
    assert isinstance(by_http.sentinel.guard.failure, NodeUnreachable)
    assert by_wallet.page.evaluate(ASK_WALLET) == "failed"
    assert isinstance(by_wallet.sentinel.guard.failure, NodeUnreachable)
    assert by_socket.socket(NODE).ask(SEND).startswith("closed")
    assert net.got("eth_send") == []


@pytest.mark.parametrize("how", ["stops", "only gives 502"])
def test_a_dead_remote_node_is_a_failure(net, visit, how):
    async def gateway(request):
        return web.Response(status=502, headers={"Retry-After": "0"})

    with ExitStack() as node:
        url = node.enter_context(serve(net.app())) + "/rpc"
        app = visit(chain=RemoteChain(url))
        net.routes["/rpc"] = gateway
        if how == "stops":
            node.close()
        app.fetch(url, rpc("eth_blockNumber"))
    assert isinstance(app.sentinel.guard.failure, NodeUnreachable)


def test_a_dead_proxy_delivers_nothing(net, visit):
    app = visit()
    socket = app.socket(f"{net.http}/rpc")
    assert socket.ask(rpc("eth_blockNumber"))["result"]

    block_on(app.sentinel.guard.proxy_of(app.timeline).aclose())

    assert socket.next() == "closed 1006"
    assert [app.fetch(f"{base}/rpc", SEND) for base in (net.http, net.https)] == ["failed"] * 2
    assert app.socket(f"{net.http}/rpc").next() == "closed 1006"
    assert net.got("eth_send") == []
    assert isinstance(app.sentinel.guard.failure, SafetyError)


def test_a_browser_without_the_guards_flags_is_refused(playwright, cleanup):
    path = find_browser(playwright.chromium.executable_path, None)
    browser = cleanup.enter_context(playwright.chromium.launch(executable_path=path))
    with Sentinel([]) as sentinel, pytest.raises(SafetyError, match="without the guard's flags"):
        sentinel.new_context(browser)
    assert browser.contexts == []


def test_a_supplied_key_that_is_delegated_is_named(anvil):
    key, address = "0x" + "11" * 32, "0x19E7E376E7C213B7E7e7e46cc70A5dD086DAff2A"
    anvil.rpc("anvil_setCode", address, "0xef0100" + "33" * 20)
    with Anvil(fork_url=anvil.url) as fork:
        with pytest.raises(SafetyError, match="delegated by EIP-7702 to 0x3333"):
            Sentinel(fork, wallet=Wallet(private_key=key)).start()
        with Sentinel(fork) as fresh:
            assert fork.rpc("eth_getCode", fresh.wallet.address, "latest") == "0x"


def proxy_client(app):
    return closing(http.client.HTTPConnection(urlsplit(app.sentinel.guard.proxy_of(app.timeline).url).netloc))


def test_a_body_or_frame_past_the_limit_is_refused(net, visit):
    app = visit(max_body_mb=1)
    assert "echo" in app.fetch("/fits", "x" * 2**20)
    app.fetch("/large", "x" * (2**20 + 1))
    assert app.socket(f"{net.http}/ws").ask("y" * (2**20 + 1)) in ("closed 1009", "closed 1006")

    with proxy_client(app) as client:  # it is refused before a byte of the body is sent
        client.request("POST", f"{net.http}/large", headers={"Content-Length": str(2**40)})
        assert client.getresponse().status == 413

    assert net.got("/large") + net.got("yyy") == []
    assert ["limit of 1 MB" in d.reason for d in app.decisions if d.action == "blocked"] == [True] * 3


def test_nothing_is_kept_for_each_request(net, visit, monkeypatch):
    """bench/guard_memory.py does this at full size."""
    monkeypatch.setattr(timeline, "MAX_ENTRIES_OF_A_KIND", 50)
    app = visit()

    def objects_after(numbers):
        with proxy_client(app) as client:
            for number in numbers:
                for method, url, body in [
                    ("GET", f"{net.http}/asset/{number}", None),
                    ("POST", f"{net.http}/rpc", json.dumps(rpc("eth_getBalance", number))),
                    ("POST", f"{net.http}/rpc", json.dumps(SEND)),
                    ("POST", f"http://api.test/log/{number}", "note"),
                ]:
                    client.request(method, url, body)
                    client.getresponse().read()
        net.arrivals.clear()
        gc.collect()
        return len(gc.get_objects())

    warm = objects_after(range(100))
    assert objects_after(range(100, 600)) - warm < 200


def test_a_context_that_closes_while_the_guard_is_asked_is_no_failure(visit):
    guard = visit().sentinel.guard

    def closed_meanwhile(proxy):
        patch.undo()
        block_on(guard.close_proxy(proxy))
        return proxy.alive

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Proxy, "alive", property(closed_meanwhile))
        assert guard.failure is None
