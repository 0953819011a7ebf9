"""The app's own processes can read a real node, and can neither send to it nor learn its key."""

import json
import sys

import aiohttp
import pytest
import tomli_w
from aiohttp import web
from websockets.sync.client import connect

from tests.guard.network import rpc, signed_transaction
from tests.support.cli import web3sentinel
from tests.support.servers import serve
from web3sentinel import Anvil, RemoteChain, Sentinel
from web3sentinel.config.load import load_config
from web3sentinel.run.boot import RunningApp

KEY = "k3yOfTheProvider0123456789abcdef"
SERVER = f"{sys.executable} -m http.server --bind 127.0.0.1 $PORT"
SENDER = "0x19E7E376E7C213B7E7e7e46cc70A5dD086DAff2A"
SEND = rpc("eth_sendRawTransaction", signed_transaction(chainId=31337))
MINT = """import json, os, sys, urllib.request
for call in json.load(open("calls.json")):
    request = urllib.request.Request(os.environ["RPC_URL"], json.dumps(call).encode())
    request.add_header("Content-Type", "application/json")
    print(urllib.request.urlopen(request).read().decode(), file=open("answers", "a"))
"""


@pytest.fixture
def real():
    """An anvil stands in for a real network, on which the backend's key has money."""
    with Anvil() as node:
        node.fund(SENDER, "10")
        yield node


@pytest.fixture
def provider(real, cleanup):
    """Its URL with a key, as at a provider. It quotes the key when it refuses, and has no WebSocket."""

    async def forward(request):
        if (call := await request.json()) and "eth_getProof" in str(call):
            error = {"code": -32000, "message": f"{request.url} is not on a plan with proofs"}
            return web.json_response({"jsonrpc": "2.0", "id": call["id"], "error": error})
        if "eth_getLogs" in str(call):
            return web.Response(status=503, text=str(request.url), headers={"Retry-After": "0"})
        async with aiohttp.request("POST", real.url, json=call) as reply:
            return web.json_response(await reply.json())

    app = web.Application()
    app.router.add_post(f"/arbitrum-sepolia/{KEY}", forward)
    return f"{cleanup.enter_context(serve(app))}/arbitrum-sepolia/{KEY}"


def configure(folder, setup="env > seen", *, env=None, **tables):
    app = {
        "url": "http://127.0.0.1:${PORT}",
        "setup": [{"command": setup, "transacts": False, "env": env or {}}],
        "services": [{"command": SERVER}],
    }
    (path := folder / "web3sentinel.toml").write_text(tomli_w.dumps({"app": app, **tables}))
    return load_config(path)


def seen_in(folder):
    return dict(line.partition("=")[::2] for line in (folder / "seen").read_text().splitlines())


def ask(socket, message):
    socket.send(json.dumps(message))
    return json.loads(socket.recv(30))


@pytest.mark.slow
def test_a_backend_that_mints_moves_nothing_and_is_in_the_report(real, provider, tmp_path):
    unlocked = {"from": real.rpc("eth_accounts")[0], "to": SENDER, "value": "0x1"}
    calls = [rpc("eth_chainId"), SEND, [rpc("eth_blockNumber"), SEND], rpc("eth_sendTransaction", unlocked)]
    (tmp_path / "calls.json").write_text(json.dumps(calls))
    (tmp_path / "mint.py").write_text(MINT)
    (tmp_path / "index.html").write_text("<title>Mint</title><h1>Mint</h1>")
    tables = {"chain": {"rpc_env": "NODE"}, "explore": {"enabled": False}, "wallet": False}
    configure(tmp_path, f"{sys.executable} mint.py", **tables)

    ran = web3sentinel(tmp_path, "run", "--no-model", env={"NODE": provider})

    assert real.rpc("eth_blockNumber") == "0x0"
    chain_id, send, batch, _ = map(json.loads, (tmp_path / "answers").read_text().splitlines())
    assert (chain_id["result"], batch[0]["result"]) == (hex(31337), "0x0")
    assert send["error"]["code"] == batch[1]["error"]["code"] == -32003
    assert [(w["action"], w["rpc_method"], w["count"]) for w in ran.report["writes"]] == [
        ("blocked", "eth_sendRawTransaction", 2),
        ("blocked", "eth_sendTransaction", 1),
    ]
    written = json.dumps(ran.report) + ran.output
    assert KEY not in written and SEND["params"][0] not in written


def test_a_websocket_reads_and_subscribes_and_does_not_send(real, tmp_path):
    with RemoteChain(real.url) as chain, RunningApp(configure(tmp_path), chain) as app:
        with connect(seen_in(tmp_path)["RPC_URL"].replace("http", "ws"), proxy=None) as socket:
            assert ask(socket, SEND).get("error", {}).get("code") == -32003
            assert ask(socket, rpc("anvil_mine"))["error"]["code"] == -32003
            assert ask(socket, rpc("eth_blockNumber", id="a")) == {
                "jsonrpc": "2.0",
                "id": "a",
                "result": "0x0",
            }
            subscription = ask(socket, rpc("eth_subscribe", "newHeads"))["result"]
            real.mine()
            assert json.loads(socket.recv(30))["params"]["subscription"] == subscription
        assert [(w.method, w.rpc_method) for w in app.refused] == [
            ("WS", SEND["method"]),
            ("WS", "anvil_mine"),
        ]


def test_what_goes_wrong_at_the_node_is_told_without_its_key(provider, tmp_path):
    with RemoteChain(provider) as chain, RunningApp(configure(tmp_path), chain):
        chain.outage_listeners.append((outages := []).append)
        with connect(seen_in(tmp_path)["RPC_URL"].replace("http", "ws"), proxy=None) as socket:
            calls = [rpc("eth_getProof"), rpc("eth_subscribe", "newHeads"), rpc("eth_getLogs"), "no call"]
            plan, polled, busy, junk = (ask(socket, call)["error"]["message"] for call in calls)
    assert "not on a plan" in plan and "must be polled" in polled and "only JSON-RPC" in junk
    assert "HTTP 503" in busy and list(map(str, outages)) == [busy]
    assert KEY not in plan + polled + busy


@pytest.mark.parametrize("opened", [RemoteChain, lambda url: Anvil(fork_url=url)], ids=["rpc", "fork"])
def test_no_variable_leads_to_the_real_node(provider, tmp_path, monkeypatch, opened):
    inherited = {"ETH_RPC_URL": provider, "WS_URL": provider.replace("http", "ws"), "PROVIDER_KEY": KEY}
    for name, value in (inherited | {"NETWORK": "arbitrum-sepolia"}).items():
        monkeypatch.setenv(name, value)
    config = configure(tmp_path, env={"NODES": f"${{ETH_RPC_URL}},{provider}"})
    with opened(provider) as chain, RunningApp(config, chain):
        seen = seen_in(tmp_path)
    local = seen["RPC_URL"]
    assert KEY not in str(seen) and not provider.startswith(local)
    assert (seen["ETH_RPC_URL"], seen["NODES"]) == (local, f"{local},{local}")
    assert (seen["WS_URL"], seen["NETWORK"]) == (local.replace("http", "ws"), "arbitrum-sepolia")


def test_a_page_that_was_built_with_the_relay_reads_through_it(provider, tmp_path, chromium):
    read = """([url, call]) => fetch(url, {
      method: "POST", body: JSON.stringify(call), headers: { "content-type": "application/json" },
    }).then((reply) => reply.json())"""
    with (
        RemoteChain(provider) as chain,
        RunningApp(configure(tmp_path), chain) as app,
        Sentinel(chain, guard=app.config.guard) as sentinel,
        sentinel.new_context(chromium) as context,
    ):
        (page := context.new_page()).goto(app.url)
        node = seen_in(tmp_path)["RPC_URL"]
        assert page.evaluate(read, [node, rpc("eth_blockNumber")])["result"] == "0x0"
        page.evaluate(read, [node, rpc("eth_getLogs")])
        assert "HTTP 503" in str(sentinel.guard.failure)
