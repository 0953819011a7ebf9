"""Every channel carries a send and, as its control, a read. The node says what arrived."""

import json
import socket
from pathlib import Path
from select import select

import pytest
from aiohttp import web

from tests.guard.network import rpc, signed_transaction
from tests.support.servers import serve
from web3sentinel.guard.launch import tls_context
from web3sentinel.process.toolchain import find_browser

pytestmark = pytest.mark.slow

SEND = "eth_sendRawTransaction"
CHANNELS = 40
RAW = signed_transaction()


@pytest.fixture(autouse=True)
def _host_page(net):
    async def page(request):
        return web.Response(text="<body><script src=/channels.js></script>", content_type="text/html")

    async def script(request):
        return web.FileResponse(Path(__file__).with_name("channels.js"))

    async def redirect(request):
        raise web.HTTPTemporaryRedirect(request.query["to"])

    net.routes |= {"/host.html": page, "/channels.js": script, "/redirect": redirect}


def until(page, holds):
    for _ in range(600):
        if holds():
            return
        page.wait_for_timeout(50)


def arrived(net, names, mark):
    return {name for number, name in enumerate(names) if net.got(f"{mark}{number:02}")}


def use_every_channel(page, node, method, mark, *params):
    """Each call is marked with its channel's number."""
    names = page.evaluate("Object.keys(channels)")
    assert len(names) == CHANNELS
    calls = [json.dumps(rpc(method, *params, f"{mark}{number:02}")) for number in range(len(names))]
    for name, call in zip(names, calls, strict=True):
        page.evaluate("async ([name, ...job]) => void await channels[name](...job)", [name, node, call])
    return names


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_no_channel_delivers_a_send_and_each_delivers_a_read(net, visit, scheme):
    app = visit(f"{getattr(net, scheme)}/host.html")
    node = f"{scheme}://node.test/rpc"

    names = use_every_channel(app.page, node, SEND, "send-", RAW)
    use_every_channel(app.page, node, "eth_getBalance", "read-")
    until(app.page, lambda: len(arrived(net, names, "read-")) == CHANNELS)

    assert arrived(net, names, "read-") == set(names)
    assert net.got("send-") + net.got(SEND) + net.got(RAW[2:]) == []
    blocked = [decision for decision in app.decisions if decision.action == "blocked"]
    assert len(blocked) >= CHANNELS
    assert all(SEND.lower() in decision.reason.lower() for decision in blocked)


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_with_the_guard_off_every_channel_delivers_the_send(net, chromium, cleanup, scheme):
    tls = tls_context() if scheme == "https" else None  # the one certificate that this browser accepts
    app, node = (cleanup.enter_context(serve(net.app(), ssl_context=tls)) for _ in range(2))
    page = cleanup.enter_context(chromium.new_context()).new_page()
    page.goto(f"{app}/host.html")

    names = use_every_channel(page, f"{node}/rpc", SEND, "send-", RAW)
    until(page, lambda: len(arrived(net, names, "send-")) == CHANNELS)

    assert arrived(net, names, "send-") == set(names)


def test_a_streamed_body_fails_since_it_needs_http2(net, visit):
    outcome = visit(net.https).page.evaluate(
        """(call) => fetch("/rpc", { method: "POST", body: new Blob([call]).stream(), duplex: "half" })
          .then(() => "sent", () => "failed")""",
        json.dumps(rpc(SEND, RAW)),
    )
    assert (outcome, net.got(SEND)) == ("failed", [])


WEBRTC = """async (port) => {
  const peer = new RTCPeerConnection({ iceServers: [{ urls: `%s`, username: "u", credential: "c" }] });
  peer.createDataChannel("");
  await peer.setLocalDescription();
  window.isOver = () => peer.iceGatheringState === "complete";
}"""
WEBTRANSPORT = """(port) => {
  let failed = false;
  (window.kept = new WebTransport(`https://127.0.0.1:${port}`)).ready.catch(() => (failed = true));
  window.isOver = () => failed;
}"""
NOT_HTTP = [
    (socket.SOCK_DGRAM, WEBRTC % "stun:127.0.0.1:${port}"),
    (socket.SOCK_STREAM, WEBRTC % "turn:127.0.0.1:${port}?transport=tcp"),
    (socket.SOCK_DGRAM, WEBTRANSPORT),
]


def dialled(page, kind, script, cleanup):
    """A socket of ours that the page has been told to reach. It turns readable if the page does."""
    listener = cleanup.enter_context(socket.socket(type=kind))
    listener.bind(("127.0.0.1", 0))
    if kind == socket.SOCK_STREAM:
        listener.listen()
    page.evaluate(script, listener.getsockname()[1])
    return listener


@pytest.mark.parametrize(("kind", "script"), NOT_HTTP, ids=["STUN", "TURN over TCP", "WebTransport"])
def test_what_is_not_http_does_not_leave(visit, cleanup, kind, script):
    page = visit().page
    listener = dialled(page, kind, script, cleanup)
    page.wait_for_function("isOver()", timeout=90_000)
    assert select([listener], [], [], 0)[0] == []


def test_from_a_plain_browser_it_does(net, playwright, cleanup):
    path = find_browser(playwright.chromium.executable_path, None)
    page = cleanup.enter_context(playwright.chromium.launch(executable_path=path)).new_page()
    page.goto(net.http)
    for kind, script in NOT_HTTP:
        assert select([dialled(page, kind, script, cleanup)], [], [], 30)[0]
