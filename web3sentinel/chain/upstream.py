"""The only way from a fork to the real network.

It passes reads alone, keeps the node's URL (and the key in it) from anvil and so from every page, and
notes what the fork has fetched, which a saved state must include.
"""

import asyncio
import re
import secrets
import sqlite3
from collections import defaultdict
from collections.abc import Callable
from contextlib import AsyncExitStack, closing, suppress
from typing import Any
from urllib.parse import urlsplit

from aiohttp import web

from web3sentinel.chain.fork_cache import ForkCache
from web3sentinel.chain.node import RemoteChain
from web3sentinel.chain.policy import MethodPolicy
from web3sentinel.chain.rpc import RpcError
from web3sentinel.core import SILENT_LOG, Resource
from web3sentinel.errors import NodeUnreachable, SafetyError
from web3sentinel.records.urls import node_label

OUTAGE = "The fork lost its upstream node"
"""All that anvil is told, and so what its errors quote. It would retry on words such as "rate limit"."""
_OPTIONAL_READS = ("eth_getAccountInfo", "eth_getAccount")
"""anvil tries them, and does without if the node lacks them."""
_ACCOUNT_READS = (*_OPTIONAL_READS, "eth_getBalance", "eth_getCode")
_STATE_READS = (*_ACCOUNT_READS, "eth_getStorageAt", "eth_getTransactionCount")
_EDITABLE = re.compile("(?i)anvil|hardhat|ganache|tenderly")
_STATE_ATTEMPTS = 3
_POLICY = MethodPolicy([*_ACCOUNT_READS, "debug_traceTransaction", "trace_transaction"])


class Upstream(Resource):
    url: str
    """What anvil is told to fork."""

    def __init__(
        self, node_url: str, pinned_block: int | None, on_failure: Callable[[NodeUnreachable], None]
    ) -> None:
        self._pinned_block = pinned_block
        self._cache: ForkCache | None = None
        self._names_of_the_block: list[object] = []
        self.node, self._on_failure = RemoteChain(node_url), on_failure
        self._answered: set[str] = set()
        self.failure: NodeUnreachable | None = None
        """The latest, with its cause and its cure."""
        self.fetched: defaultdict[str, set[int]] = defaultdict(set)
        """Each account that the fork has read, with its storage slots."""

    async def _open(self, cleanup: AsyncExitStack) -> None:
        await cleanup.enter_async_context(self.node)
        await self._open_the_cache(cleanup)
        path = f"/{secrets.token_urlsafe()}"
        app = web.Application()
        app.router.add_post(path, self._relay)
        runner = web.AppRunner(app, access_log=None, logger=SILENT_LOG, shutdown_timeout=0.1)
        await runner.setup()
        cleanup.push_async_callback(runner.cleanup)
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{runner.addresses[0][1]}{path}"

    async def _open_the_cache(self, cleanup: AsyncExitStack) -> None:
        """Not for a development node, whose state can be edited with no new block."""
        if self._pinned_block is None:
            return
        with suppress(RpcError):
            if _EDITABLE.search(str(await self.node.rpc("web3_clientVersion"))):
                return
        with suppress(RpcError, OSError, sqlite3.Error):  # with no cache, the node is asked
            if block := await self.node.rpc("eth_getBlockByNumber", hex(self._pinned_block), False):
                host = urlsplit(self.node.url).hostname or ""
                self._cache = cleanup.enter_context(closing(ForkCache(block["hash"], host)))
                self._names_of_the_block = [
                    hex(self._pinned_block),
                    block["hash"],
                    {"blockHash": block["hash"]},
                ]

    async def _relay(self, request: web.Request) -> web.Response:
        call = await request.json()
        try:
            reply = {"result": await self._read(call["method"], call.get("params") or [])}
        except RpcError as error:
            reply = {"error": error.to_json()}
        except SafetyError as error:
            reply = {"error": {"code": -32601, "message": str(error)}}
        except NodeUnreachable as error:
            reply = {"error": {"code": -32000, "message": OUTAGE}}
            if self._is_needed(call["method"]):
                self.failure = NodeUnreachable(f"{OUTAGE}. {error}")
                self._on_failure(self.failure)  # anvil may only drop a transaction, and tell nobody why
        return web.json_response({"jsonrpc": "2.0", "id": call.get("id"), **reply})

    async def _read(self, method: str, params: list[Any]) -> Any:
        if self._cache and method in _STATE_READS and params[-1] in self._names_of_the_block:
            result = await self._cache.answer([method, *params[:-1]], lambda: self._ask(method, params))
        else:
            result = await self._ask(method, params)
        self._answered.add(method)
        if method == "eth_getStorageAt":
            self.fetched[params[0].lower()].add(int(params[1], 16))
        elif method in _ACCOUNT_READS:
            self.fetched.setdefault(params[0].lower(), set())
        return result

    async def _ask(self, method: str, params: list[Any]) -> Any:
        """No read of the state is wrong in itself, so an error is the node's, whatever its words."""
        for attempt in range(_STATE_ATTEMPTS):
            await asyncio.sleep(attempt / 2)
            try:
                return await self.node.read(method, params, _POLICY)
            except RpcError as error:
                if method not in _STATE_READS or not self._is_needed(method):
                    raise
                code = error.code
        raise NodeUnreachable(
            f"The node at {node_label(self.node.url)} refuses {method} (error {code}). "
            "Check its key and its plan, or use an archive node."
        )

    def _is_needed(self, method: str) -> bool:
        return method not in _OPTIONAL_READS or method in self._answered
