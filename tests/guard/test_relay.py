"""What passes the guard arrives as it would with no guard, and a node is treated gently."""

import asyncio
import gzip
from pathlib import Path

import pytest
from aiohttp import web

from tests.guard.network import CORS, answer, hung_up, rpc, tls_for
from tests.support.servers import serve
from web3sentinel.guard import node_client
from web3sentinel.records.timeline import FailedRequest, PageError

pytestmark = pytest.mark.slow
NODE = "https://node.test/rpc"


@pytest.mark.parametrize("cors", [{"Access-Control-Allow-Origin": "*,*"}, {}], ids=["doubled", "missing"])
def test_a_nodes_broken_cors_is_repaired(net, visit, cors):
    async def node(request):
        return web.json_response(answer(await request.text()), headers=cors)

    net.routes["/rpc"] = node
    app = visit()
    assert [app.fetch(NODE, rpc("eth_blockNumber"))["result"] for _ in range(2)] == ["0x2a"] * 2
    assert app.timeline.of(PageError) + app.timeline.of(FailedRequest) == []


@pytest.mark.parametrize("method", ["POST", "PUT"])
def test_the_apps_own_refused_preflight_fails_and_is_reported(net, visit, method):
    async def api(request):
        return web.Response(status=403) if request.method == "OPTIONS" else web.Response(headers=CORS)

    net.routes["/notes"] = api
    app = visit(app_origins=[net.https])

    assert app.fetch(f"{net.https}/notes", {"text": "x"}, method=method) == "failed"

    app.fetch("/")  # so that Playwright has told of what came before
    assert [arrival.method for arrival in net.got("/notes")] == ["OPTIONS"]
    assert [failure.url for failure in app.timeline.of(FailedRequest)] == [f"{net.https}/notes"]
    assert "CORS" in app.timeline.of(PageError)[0].message


def test_identical_reads_in_flight_are_merged_over_pooled_connections(net, visit):
    release = asyncio.Event()

    async def node(request):
        if "eth_gasPrice" in await request.text():
            await release.wait()
        return web.json_response(answer(await request.text()))

    async def let_go(request):
        release.set()
        return web.Response()

    net.routes |= {"/rpc": node, "/release": let_go}
    app = visit()
    app.fetch(NODE, rpc("eth_blockNumber"))
    app.page.evaluate(
        "([url, calls]) => void (window.all = Promise.all(calls.map(async (call) =>"
        "  (await fetch(url, { method: 'POST', body: JSON.stringify(call) })).json())))",
        [NODE, [rpc("eth_gasPrice", id=number) for number in range(5)]],
    )
    while app.timeline.counts["rpc-read"] < 6:
        app.page.wait_for_timeout(20)
    app.fetch("https://node.test/release", mode="no-cors")

    assert [reply["id"] for reply in app.page.evaluate("all")] == [0, 1, 2, 3, 4]
    assert len(net.got("eth_gasPrice")) == 1
    assert len({id(arrival.request.protocol) for arrival in net.got(NODE)}) == 1


REVERT = {"jsonrpc": "2.0", "id": 1, "error": {"code": 3, "message": "execution reverted"}}


@pytest.mark.parametrize(
    ("troubles", "attempts", "outcome"),
    [
        ([(429, "0", {}), (503, "Thu, 01 Jan 1970 00:00:00 GMT", {})], 3, "result"),
        ([(502, "0", {"busy": 1})] * 9, 4, "busy"),
        ([(429, "3600", {"busy": 1})], 1, "busy"),
        ([(500, "0", REVERT)], 1, "error"),
    ],
    ids=["recovers", "gives up", "is told to wait too long", "reverts"],
)
def test_retries(net, visit, troubles, attempts, outcome):
    async def node(request):
        text, count = await request.text(), len(net.got("eth_call"))
        if "eth_call" not in text or count > len(troubles):
            return web.json_response(answer(text))
        status, wait, body = troubles[count - 1]
        return web.json_response(body, status=status, headers={"Retry-After": wait})

    net.routes["/rpc"] = node
    assert outcome in visit().fetch(NODE, rpc("eth_call"))
    assert len(net.got("eth_call")) == attempts


def test_a_silent_node_times_out(net, visit, monkeypatch):
    async def node(request):
        if request.method == "POST":
            await hung_up(request)
        return web.Response()

    monkeypatch.setattr(node_client, "TIMEOUT_SECONDS", 0.1)
    net.routes["/rpc"] = node
    assert visit().fetch(NODE, rpc("eth_call")) == "failed"


@pytest.mark.parametrize("kind", ["text/event-stream", "application/octet-stream"])
def test_a_reply_is_streamed_before_it_ends(net, visit, kind):
    async def endless(request):
        response = web.StreamResponse(headers={"Content-Type": kind, "X-Content-Type-Options": "nosniff"})
        await response.prepare(request)
        await response.write(b"data: first\n")
        await hung_up(request)
        return response

    net.routes["/stream"] = endless
    read = (
        "async () => new TextDecoder().decode((await (await fetch('/stream')).body.getReader().read()).value)"
    )
    assert visit(net.https).page.evaluate(read) == "data: first\n"


def test_cookies_redirects_caching_compression_and_downloads(net, visit):
    async def login(request):
        cookies = [("Set-Cookie", "a=1; Secure; HttpOnly"), ("Set-Cookie", "b=2")]
        return web.Response(status=303, headers=[("Location", "/me%2Fx?q=a%20b+c"), *cookies])

    async def me(request):
        return web.json_response([request.raw_path, dict(request.cookies)])

    async def asset(request):
        headers = {"Cache-Control": "max-age=600", "Content-Encoding": "gzip"}
        return web.Response(body=gzip.compress(b"asset"), headers=headers)

    async def export(request):
        return web.Response(body=bytes(range(256)) * 4096, headers={"Content-Disposition": "attachment"})

    net.routes |= {"/login": login, "/me/x": me, "/asset": asset, "/export": export}
    app = visit("https://app.test")

    assert app.fetch("/login") == ["/me%2Fx?q=a%20b+c", {"a": "1", "b": "2"}]
    assert [app.fetch("/asset"), app.fetch("/asset"), len(net.got("/asset"))] == ["asset", "asset", 1]
    with app.page.expect_download() as download:
        app.page.evaluate("location.href = '/export'")
    assert Path(download.value.path()).read_bytes() == bytes(range(256)) * 4096
    assert visit("https://app.test").fetch("/me/x")[1] == {}


def test_hot_reload_passes_and_is_no_news(net, visit):
    app = visit()
    assert "custom" in app.socket(f"{net.http}/?token=x", "vite-hmr").ask({"type": "custom"})["echo"]
    assert app.decisions == []


def test_an_untrusted_certificate_is_refused(net, visit, cleanup, tmp_path):
    stranger = cleanup.enter_context(serve(net.app(), ssl_context=tls_for(["localhost"], tmp_path / "x.pem")))
    app = visit()
    assert app.fetch(stranger.replace("127.0.0.1", "localhost") + "/data") == "failed"
    assert app.fetch("https://not-in-the-certificate.test/data") == "failed"
    assert net.got("/data") == []
    assert app.fetch("https://api.test/data") == {"echo": ""}


def test_the_proxy_listens_on_loopback(visit):
    app = visit()
    assert app.sentinel.guard.proxy_of(app.timeline).url.rpartition(":")[0] == "http://127.0.0.1"
