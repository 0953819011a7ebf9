"""Deploy compiled contracts on an anvil, and watch what a node is asked."""

import json
from contextlib import contextmanager

import aiohttp
from aiohttp import web

from tests.support.npm import npm_project
from tests.support.servers import serve

DEPLOYER = "0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266"


def artifact(name):
    """One of anvil/contracts, or an npm package's, such as "@uniswap/v2-core/build/ERC20"."""
    file = npm_project("anvil") / ("node_modules" if "/" in name else "out") / f"{name}.json"
    return json.loads(file.read_text())


def deploy(chain, name, *arguments):
    """Return the address. The chain's decoder is taught nothing."""
    compiled = artifact(name)
    code = compiled["bytecode"]
    factory = chain.web3.eth.contract(
        abi=compiled["abi"], bytecode=code if isinstance(code, str) else code["object"]
    )
    sent = factory.constructor(*arguments).transact({"from": DEPLOYER})
    return chain.web3.eth.wait_for_transaction_receipt(sent, poll_latency=0.01).contractAddress


@contextmanager
def logged_node(url, *, lacks=(), client=None):
    """Yield a URL that leads to the node, and the list of methods that go through it."""
    methods = []

    async def relay(request):
        call = await request.json()
        methods.append(call["method"])
        if client and call["method"] == "web3_clientVersion":
            return web.json_response({"id": call["id"], "result": client})
        if call["method"] in lacks:
            return web.json_response(
                {"id": call["id"], "error": {"code": -32601, "message": "no such method"}}
            )
        async with aiohttp.request("POST", url, json=call) as response:
            return web.json_response(await response.json())

    app = web.Application()
    app.router.add_post("/v2/{key}", relay)
    with serve(app) as base:
        yield f"{base}/v2/secret-api-key", methods
