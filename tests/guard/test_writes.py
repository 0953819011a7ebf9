"""JSON-RPC and other writes, from a real page."""

import json

import pytest
from aiohttp import web

from tests.guard.network import CORS, rpc, signed_transaction

NODE = "https://node.test/rpc"
RAW = signed_transaction()


@pytest.mark.parametrize("channel", ["HTTP", "WebSocket"])
def test_a_batch_is_judged_item_by_item(net, visit, channel):
    app = visit()
    batch = [
        rpc("eth_blockNumber", id="a"),
        rpc("eth_sendBundle", id=7),
        rpc("acme_madeUp", id=8),
        rpc("eth_call", id=9),
    ]

    replies = app.fetch(NODE, batch) if channel == "HTTP" else app.socket(NODE).ask(batch)

    outcomes = {reply["id"]: reply.get("result") or reply["error"]["code"] for reply in replies}
    assert outcomes == {"a": "0x2a", 7: -32003, 8: -32601, 9: "0x2a"}
    assert net.got("eth_sendBundle") + net.got("acme_madeUp") == []
    assert [(d.rpc_method, d.allow_with) for d in app.decisions] == [
        ("eth_sendBundle", None),
        ("acme_madeUp", 'read_methods = ["acme_madeUp"]'),
    ]


def test_what_is_forwarded_is_what_was_judged(net, visit):
    app = visit()
    assert app.fetch(NODE, '{"method":"eth_\\u0063all","params":[],"id":5,"extra":"rider"}')["id"] == 5
    assert [json.loads(arrival.text) for arrival in net.got("eth_call")] == [rpc("eth_call")]
    assert (
        "more than one reading" in app.fetch(NODE, '{"method":"eth_call","METHOD":"x_y"}')["error"]["message"]
    )


def test_a_redirect_cannot_take_an_allowed_post_to_a_forbidden_path(net, visit):
    async def redirect(request):
        raise web.HTTPTemporaryRedirect("/forbidden", headers=CORS)

    net.routes["/allowed"] = redirect
    app = visit(allow_writes=["POST https://api.test/allowed"])

    app.fetch("https://api.test/allowed", "note", headers={})

    assert net.got("/allowed note")
    assert net.got("/forbidden") == []
    assert [decision.action for decision in app.decisions] == ["allowed", "blocked"]


def test_an_app_on_loopback_writes_to_itself_and_to_no_one_else(net, visit):
    app = visit()
    assert app.fetch("/api/notes", {"text": "mine"}) == {"echo": '{"text":"mine"}'}
    assert "third party" in app.fetch("https://api.test/log?v=1", {"text": "theirs"})["error"]["message"]
    assert "third party" in app.fetch(f"{net.https}/log", method="DELETE")["error"]["message"]

    assert net.got("theirs") == []
    assert [(d.action, d.body, d.allow_with) for d in app.decisions] == [
        ("allowed", {"text": "mine"}, None),
        ("blocked", {"text": "theirs"}, 'allow_writes = ["POST https://api.test/log"]'),
        ("blocked", None, f'allow_writes = ["DELETE {net.https}/log"]'),
    ]


@pytest.mark.parametrize("opted_in", [False, True])
def test_a_deployed_app_needs_an_opt_in_which_lets_no_send_through(net, visit, opted_in):
    app = visit("https://app.test", deployed_app_writes=opted_in, app_origins=["https://api.test"])
    for url in "/notes", "https://api.test/notes":
        app.fetch(url, {"text": "mine"})
        app.fetch(url, {"tx": RAW})
    app.fetch("https://venue.test/notes", {"text": "mine"})
    assert (len(net.got("mine")), net.got(RAW)) == (2 * opted_in, [])


def test_a_site_that_the_page_goes_to_is_not_the_app(net, visit):
    app = visit("https://app.test", deployed_app_writes=True)
    app.page.evaluate("location.href = 'https://venue.test/'")
    app.page.wait_for_url("https://venue.test/")
    assert "third party" in app.fetch("/notes", {"text": "x"})["error"]["message"]


def test_a_feed_keeps_working_after_its_socket_is_refused_an_order(net, visit):
    app = visit()
    socket = app.socket("https://venue.test/ws")
    order = {"type": "order", "orders": [{"a": 4, "b": True, "p": "1100", "s": "0.2"}], "pad": "x" * 5000}

    refusal = socket.ask(
        {"method": "post", "id": 3, "request": {"type": "action", "payload": {"action": order}}}
    )

    assert (refusal["id"], refusal["error"]["code"]) == (3, -32003)
    assert "subscribe" in socket.ask({"method": "subscribe", "subscription": {"type": "allMids"}})["echo"]
    assert net.got("1100") == []
    (blocked,) = app.decisions
    assert (blocked.intent.summary, blocked.allow_with) == ("buy 0.2 of market 4 at 1100", None)


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_deployed_page_cannot_reach_local_services(net, visit, scheme):
    app = visit(f"{scheme}://app.test/")
    local = f"{net.https}/private"
    app.fetch(local)
    app.fetch(local, mode="no-cors", referrerPolicy="no-referrer")
    app.fetch(local, rpc("eth_blockNumber"))
    assert app.socket(local).next() == "closed 1006"
    app.page.evaluate(
        """(src) => new Promise((onload) =>
          document.body.append(Object.assign(document.createElement("iframe"), { src, onload })))""",
        local,
    )

    assert net.got("/private") == []
    assert [d.reason for d in app.decisions] == ["a deployed page may not reach local services"] * 5


def test_a_local_page_can(net, visit):
    assert visit().fetch(f"{net.https}/private") == {"echo": ""}


def test_stubs(net, visit):
    app = visit(
        stubs=[
            {"url": "https://api.test/allowlist/*", "json": {"ok": ["{address}"]}},
            {"url": "*/geo", "method": "post", "status": 451, "json": "no"},
            {"url": "*://venue.test/*", "abort": True},
        ]
    )
    assert app.fetch("https://api.test/allowlist/1?x=2") == {"ok": [app.sentinel.wallet.address]}
    assert app.page.evaluate("fetch('https://api.test/geo', { method: 'POST' }).then(r => r.status)") == 451
    assert app.fetch("https://api.test/geo") == {"echo": ""}
    assert app.fetch("https://venue.test/pulse") == "failed"
    assert app.socket("https://venue.test/relay").next() == "closed 1006"

    assert [(a.method, a.url) for a in net.got(".test")] == [("GET", "https://api.test/geo")]
    app.fetch("/")  # so that Playwright has told of what came before
    assert (app.timeline.counts["failed-request"], app.timeline.counts["page-error"]) == (0, 0)
