"""Feeds, a stub venue and the network switch, in Python and as steps."""

import asyncio
import itertools
import json
import tomllib
from base64 import b64decode

import pytest
from aiohttp import web
from pydantic import ValidationError

from tests.guard.network import CORS, hung_up, rpc, signed_transaction
from web3sentinel import Market
from web3sentinel.core import finish
from web3sentinel.drive.driver import Driver
from web3sentinel.errors import StepFailed, UsageError
from web3sentinel.records.steps import Flow

pytestmark = pytest.mark.slow
FEED = "https://api.test/prices"
GONE = "https://not-in-the-certificate.test"
"""A host that cannot be reached."""
ORDER = {
    "id": 7,
    "order": {"market": "ETH", "side": "buy", "size": "2", "price": "2000"},
    "signature": "0xab",
}


@pytest.fixture
def app(net, visit):
    """At FEED, a price that rises by one for each poll, and for each ping on a socket."""
    prices = itertools.count(1)

    async def feed(request):
        if request.headers.get("Upgrade") != "websocket":
            response = web.json_response({"data": [{"price": next(prices)}]}, headers=CORS)
            response.enable_compression()
            return response
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        async for _ in socket:
            await socket.send_json({"data": [{"price": next(prices)}]})
            await socket.send_json({"channel": "heartbeat"})
        return socket

    net.routes["/prices"] = feed
    return visit()


@pytest.fixture
def market(app):
    return Market(app.page)


def tick(socket):
    """The prices that come before the next heartbeat."""
    socket.send("ping")
    return [message["data"][0]["price"] for message in iter(socket.next, {"channel": "heartbeat"})]


def poll(app, url=FEED):
    reply = app.fetch(url)
    return reply if reply == "failed" else reply["data"][0]["price"]


def blame(app):
    app.fetch("/")  # so that Playwright has told of what came before
    return app.timeline.counts["failed-request"] + app.timeline.counts["page-error"]


def test_an_open_socket_is_frozen_rewritten_and_resumed(app, market):
    socket = app.socket(FEED)
    assert tick(socket) == [1]
    market.freeze("*/prices", containing="price")
    assert tick(socket) == []
    market.resume("*/prices")
    market.rewrite("*/prices", {"data.*.price": "0.5"})
    assert tick(socket) == ["0.5"]
    market.rewrite("*/prices", lambda m: {"data": [{"price": -m["data"][0]["price"]}]} if "data" in m else m)
    assert tick(socket) == [-4]
    market.rewrite("*/prices", lambda m: None if "data" in m else m)
    assert tick(socket) == []
    market.resume()
    assert tick(socket) == [6]


def test_a_poll_is_frozen_and_rewritten(app, market):
    market.freeze(FEED)
    assert [poll(app, f"{FEED}?t={1_700_000_000_000 + n}") for n in range(3)] == [1, 1, 1]
    assert poll(app, f"{FEED}?market=BTC") == 2
    market.resume(FEED)
    assert poll(app) == 3
    market.rewrite(FEED, {"data.0.price": 9})
    assert poll(app) == 9


def test_a_dropped_feed_is_no_fault_of_the_app(app, market):
    socket = app.socket(FEED)
    market.drop("*/prices")
    assert [socket.next(), app.socket(FEED).next(), poll(app)] == ["closed 1006", "closed 1006", "failed"]
    assert blame(app) == 0
    market.resume()
    assert (tick(app.socket(FEED)), poll(app)) == ([1], 2)


def test_recordings_replay_with_the_server_gone(app, market, tmp_path):
    frames, polls = tmp_path / "tapes/frames.jsonl", tmp_path / "polls.jsonl"
    market.record("wss://*/prices", frames, containing="price")
    market.record("https://*/prices", polls)
    socket = app.socket(f"{FEED}?token=s3cr3t")
    assert [*tick(socket), *tick(socket), poll(app), poll(app)] == [1, 2, 3, 4]
    market.resume()
    assert "s3cr3t" not in frames.read_text()

    market.replay("wss://*/prices", frames, speed=100, containing="price")
    market.replay("https://*/prices", polls)

    serverless = app.socket(f"{GONE}/prices")
    serverless.send({"method": "subscribe"})
    for replayed in socket, serverless:
        assert [replayed.next()["data"][0]["price"] for _ in range(2)] == [1, 2]
    assert tick(socket) == []
    assert [poll(app, f"{GONE}/prices") for _ in range(3)] == [3, 4, 4]


def test_server_sent_events(net, app, market, tmp_path):
    async def events(request):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        for part in b": hello\r\n\r\nevent: tick\r\nda", b'ta: {"price":\r\ndata: 1}\r\n\r\n':
            await response.write(part)
            await asyncio.sleep(0.01)
        await hung_up(request)
        return response

    listen = """() => new Promise((done) => new EventSource("/events")
      .addEventListener("tick", ({ data, target }) => { target.close(); done(JSON.parse(data)) }))"""
    net.routes["/events"] = events
    market.record("*/events", tmp_path / "tape")
    market.rewrite("*/events", {"price": 5})
    assert app.page.evaluate(listen) == {"price": 5}
    market.resume()
    market.replay("*/events", tmp_path / "tape")
    assert (app.page.evaluate(listen), len(net.got("/events"))) == ({"price": 1}, 1)


def test_text_in_a_binary_frame_is_recorded_without_its_secrets(app, market, net, tmp_path):
    async def account(request):
        await (socket := web.WebSocketResponse()).prepare(request)
        await socket.send_bytes(b'{"apiKey": "s3cr3t", "price": 1}')
        await socket.receive()
        return socket

    net.routes["/account"] = account
    market.record("*/account", tape := tmp_path / "tape")
    app.page.evaluate(
        "new Promise((got) => { new WebSocket('wss://api.test/account').onmessage = () => got() })"
    )
    assert b64decode(json.loads(tape.read_text())["binary"]) == b'{"apiKey": "[redacted]", "price": 1}'


def test_a_recording_replaces_no_other_kind_of_file(market, tmp_path):
    (prices := tmp_path / "prices.json").write_text('{"ETH": 2000}')
    with pytest.raises(UsageError, match="is not a recording"):
        market.record("*/prices", prices)
    assert prices.read_text() == '{"ETH": 2000}'


def test_another_context_keeps_its_feed(app, market, chromium, cleanup):
    other = cleanup.enter_context(app.sentinel.new_context(chromium)).new_page()
    market.drop(FEED)
    assert other.goto(FEED).ok


def test_offline_cuts_all_but_the_wallet(net, app, market):
    socket = app.socket(FEED)
    app.page.evaluate(
        "() => { window.seen = []; onoffline = ononline = (e) => seen.push([e.type, navigator.onLine]) }"
    )

    market.go_offline()
    assert [socket.next(), poll(app), app.fetch("/")] == ["closed 1006", "failed", "failed"]
    assert app.page.evaluate("ethereum.request({ method: 'eth_accounts' })") == []
    market.go_online()

    assert poll(app) == 1
    assert app.page.evaluate("seen") == [["offline", False], ["online", True]]


@pytest.mark.parametrize("channel", ["REST", "WebSocket"])
def test_an_order_is_blocked_then_acknowledged_filled_partly_filled_and_rejected(net, app, market, channel):
    url = "https://venue.test/api"
    place = app.socket(url).ask if channel == "WebSocket" else lambda order: app.fetch(url, order)
    assert "looks like an order" in place({"method": "place", **ORDER})["error"]["message"]

    def match(order):
        size = int(order.intent.arguments["size"])
        return {"filled": min(size, 3), "left": max(size - 3, 0)} if size < 9 else {"error": "too large"}

    market.answer_orders(
        "*://venue.test/*", {"ack": "$body.id", "for": "$wallet", "at": "$price", "fee": "$1"}
    )
    assert place(ORDER) == {"ack": 7, "for": app.sentinel.wallet.address, "at": "2000", "fee": "$1"}
    market.answer_orders("*://venue.test/*", match)
    replies = [place({"side": "sell", "size": size}) for size in (2, 5, 9)]

    assert replies == [{"filled": 2, "left": 0}, {"filled": 3, "left": 2}, {"error": "too large"}]
    assert "subscribe" in place({"type": "subscribe"})["echo"]
    assert net.got("side") == []
    assert market.orders[0].body == ORDER
    assert [(d.action, d.intent.summary) for d in app.decisions[:2]] == [
        ("blocked", "buy 2 ETH at 2000"),
        ("stubbed", "buy 2 ETH at 2000"),
    ]


def test_a_venue_that_does_not_exist_acknowledges_and_fills_later(app, market):
    venue = GONE.replace("https", "*") + "/*"
    market.answer_orders(venue, "ack", then=[{"filled": "$size"}], status=202)
    socket = app.socket(f"{GONE}/ws")
    socket.send({"method": "subscribe"})

    assert app.fetch(f"{GONE}/orders", ORDER, method="PUT") == "ack"
    assert socket.next() == {"filled": "2"}
    market.push(venue, {"liquidated": True})
    assert socket.next() == {"liquidated": True}


def test_no_script_lets_a_send_out(net, app, market):
    market.rewrite("*", lambda message: message)
    market.answer_orders("https://node.test/*", "taken")
    app.fetch("https://node.test/rpc", rpc("eth_sendRawTransaction", signed_transaction()))
    app.fetch("https://api.test/push", {"tx": signed_transaction()})
    assert (net.got("0x02"), [d.action for d in app.decisions]) == ([], ["blocked"] * 2)


def test_a_scripts_error_is_the_guards_failure(app, market):
    market.answer_orders("*/orders", {"filled": "$quantity"})
    assert app.fetch("/orders", ORDER) == "failed"
    assert "The order has no $quantity. It has $side, $size" in str(app.sentinel.guard.failure)


def test_mistakes_are_named(market, tmp_path):
    (tape := tmp_path / "tape").write_text('{"text": "1"}\n{"at": -1}\n')
    for mistake, message in [
        (lambda: market.freeze("/prices"), r'such as "\*/prices"'),
        (lambda: market.resume("*/typo"), "Nothing was done"),
        (lambda: market.replay("*", tape), "Line 2 of .* at: Input should be greater"),
        (lambda: market.replay("*", tmp_path / "none"), "Cannot read"),
        (lambda: market.record("*", tape / "x"), "Cannot write"),
    ]:
        with pytest.raises(UsageError, match=message):
            mistake()
    with pytest.raises(StepFailed, match="no socket or stream open"):
        market.push("*/none", 1, timeout=0)
    with pytest.raises(ValidationError, match="matches no URL"):
        Flow(name="x", steps=[{"do": "drop_feed", "url": "/prices"}])


PAGE = """<p id=out></p><p id=state></p><button>Buy</button><script>
  const show = (text) => (out.textContent = text);
  (function dial() {
    const socket = new WebSocket("wss://api.test/prices");
    const pinging = setInterval(() => socket.readyState == 1 && socket.send("ping"), 50);
    socket.onopen = () => (state.textContent = "Linked");
    socket.onmessage = ({ data }) => data.includes("heartbeat") || show(data);
    socket.onclose = () => {
      clearInterval(pinging);
      state.textContent = `Lost, online ${navigator.onLine}`;
      setTimeout(dial, 50);
    };
  })();
  const order = { method: "POST", body: '{"side":"buy","size":"4"}' };
  document.querySelector("button").onclick = async () =>
    show(await (await fetch("https://venue.test/orders", order)).text());
</script>"""
FLOW = """
name = "Every market step"
steps = [
  { do = "rewrite_feed", url = "*/prices", fields = { "data.*.price" = "cheap" } },
  { do = "record_feed", url = "*/prices", file = "taken.jsonl" },
  { do = "open", url = "/" },
  { do = "check", text = "cheap" },
  { do = "freeze_feed", url = "*/prices" },
  { do = "push", url = "*/prices", message = "Halted" },
  { do = "check", text = "Halted" },
  { do = "answer_orders", url = "*/orders", reply = { filled = "$size" } },
  { do = "click", target = "Buy" },
  { do = "check", text = '{"filled":"4"}' },
  { do = "drop_feed", url = "*/prices" },
  { do = "check", text = "Lost, online true" },
  { do = "resume_feed" },
  { do = "replay_feed", url = "*/prices", file = "crash.jsonl" },
  { do = "check", text = "Crashed" },
  { do = "go_offline" },
  { do = "check", text = "Lost, online false" },
  { do = "go_online" },
  { do = "check", text = "Linked" },
]
"""


def test_every_verb_is_a_step(app, site, tmp_path):
    (tmp_path / "crash.jsonl").write_text('{"text": "Crashed"}\n')
    flow = Flow(**tomllib.loads(FLOW))

    finish(Driver(app.page, site(PAGE), root=tmp_path).perform_all(flow.steps))

    first = json.loads((tmp_path / "taken.jsonl").read_text().splitlines()[0])
    assert json.loads(first["text"]) == {"data": [{"price": 1}]}
    assert Flow.model_validate_json(flow.model_dump_json()) == flow
    assert blame(app) == 0
