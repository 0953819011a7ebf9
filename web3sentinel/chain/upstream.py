"""The only way from a fork to the real network.

It passes reads alone, keeps the node's URL (and the key in it) from anvil and so from every page, and
notes what the fork has fetched, which a saved state must include.
"""

import secrets
from collections import defaultdict
from contextlib import AsyncExitStack
from typing import Any

from aiohttp import web

from web3sentinel.chain.node import RemoteChain
from web3sentinel.chain.policy import MethodPolicy
from web3sentinel.chain.rpc import RpcError
from web3sentinel.core import Resource
from web3sentinel.errors import NodeUnreachable, SafetyError

OUTAGE = "The fork lost its upstream node"
"""anvil quotes it once it has given up."""
_ACCOUNT_READS = ("eth_getAccountInfo", "eth_getAccount", "eth_getBalance", "eth_getCode")
_POLICY = MethodPolicy([*_ACCOUNT_READS, "debug_traceTransaction", "trace_transaction"])


class Upstream(Resource):
    url: str
    """What anvil is told to fork."""

    def __init__(self, node_url: str) -> None:
        self._node = RemoteChain(node_url)
        self.fetched: defaultdict[str, set[int]] = defaultdict(set)
        """Each account that the fork has read, with its storage slots."""

    async def _open(self, cleanup: AsyncExitStack) -> None:
        await cleanup.enter_async_context(self._node)
        path = f"/{secrets.token_urlsafe()}"
        app = web.Application()
        app.router.add_post(path, self._relay)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        cleanup.push_async_callback(runner.cleanup)
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{runner.addresses[0][1]}{path}"

    async def _relay(self, request: web.Request) -> web.Response:
        call = await request.json()
        try:
            reply = {"result": await self._read(call["method"], call.get("params") or [])}
        except RpcError as error:
            reply = {"error": error.to_json()}
        except SafetyError as error:
            reply = {"error": {"code": -32601, "message": str(error)}}
        except NodeUnreachable as error:
            return web.Response(status=503, text=f"{OUTAGE}: {error}")  # which anvil retries
        return web.json_response({"jsonrpc": "2.0", "id": call.get("id"), **reply})

    async def _read(self, method: str, params: list[Any]) -> Any:
        result = await self._node.read(method, params, _POLICY)
        if method == "eth_getStorageAt":
            self.fetched[params[0].lower()].add(int(params[1], 16))
        elif method in _ACCOUNT_READS:
            self.fetched.setdefault(params[0].lower(), set())
        return result
