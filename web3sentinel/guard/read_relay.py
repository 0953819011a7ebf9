"""What the app's own processes get in place of a real node: its reads, on loopback and with no key."""

import asyncio
import json
from collections.abc import Callable
from contextlib import AsyncExitStack, aclosing, suppress
from typing import Any

from aiohttp import ClientWebSocketResponse, WSMsgType, web

from web3sentinel.chain.node import Chain
from web3sentinel.core import SILENT_LOG, Resource
from web3sentinel.errors import NodeUnreachable
from web3sentinel.guard.calls import error_for, sort_calls
from web3sentinel.guard.compression import TooLarge
from web3sentinel.guard.content import Content, RpcCall
from web3sentinel.guard.decision_log import DecisionLog
from web3sentinel.guard.judge import Judge, Ruling
from web3sentinel.guard.node_client import NodeClient
from web3sentinel.guard.node_keys import without_keys
from web3sentinel.guard.settings import GuardSettings
from web3sentinel.guard.upstream import NETWORK_ERRORS, Upstream
from web3sentinel.records.timeline import GuardDecision, Timeline
from web3sentinel.records.urls import node_label

_SUBSCRIBING = ("eth_subscribe", "eth_unsubscribe")
_DATA = (WSMsgType.TEXT, WSMsgType.BINARY)
_INTERNAL_ERROR = -32603


class ReadRelay(Resource):
    url: str
    """It takes WebSockets too, as an anvil's does."""

    def __init__(
        self, chain: Chain, settings: GuardSettings, on_refusal: Callable[[dict[str, Any]], None]
    ) -> None:
        """`on_refusal` gets each decision as a timeline exports it."""
        self._chain, self._on_refusal = chain, on_refusal
        self._judge, self._limit = Judge(settings), settings.max_body_bytes

    async def _open(self, cleanup: AsyncExitStack) -> None:
        self._upstream = await cleanup.enter_async_context(aclosing(Upstream()))
        self._client = await cleanup.enter_async_context(aclosing(NodeClient(self._upstream)))
        app = web.Application(client_max_size=self._limit)
        app.router.add_post("/{path:.*}", self._serve_request)
        app.router.add_get("/{path:.*}", self._serve_socket)
        runner = web.AppRunner(
            app, access_log=None, logger=SILENT_LOG, shutdown_timeout=0.1, auto_decompress=False
        )
        await runner.setup()
        cleanup.push_async_callback(runner.cleanup)
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{runner.addresses[0][1]}"

    async def _serve_request(self, request: web.Request) -> web.Response:
        encoding = request.headers.get("Content-Encoding", "")
        return web.json_response(await self._answer("POST", await request.read(), encoding))

    async def _serve_socket(self, request: web.Request) -> web.StreamResponse:
        socket = web.WebSocketResponse(max_msg_size=self._limit)
        await socket.prepare(request)
        subscriptions = _Subscriptions(self._upstream, self._chain.url, socket)
        replying: set[asyncio.Task[None]] = set()
        try:
            async for message in socket:
                if message.type in _DATA:
                    raw = message.data.encode() if message.type is WSMsgType.TEXT else message.data
                    replying.add(task := asyncio.create_task(self._reply(socket, raw, subscriptions)))
                    task.add_done_callback(replying.discard)
        finally:
            for task in replying:
                task.cancel()
            await subscriptions.aclose()
        return socket

    async def _reply(
        self, socket: web.WebSocketResponse, raw: bytes, subscriptions: "_Subscriptions"
    ) -> None:
        with suppress(*NETWORK_ERRORS):
            if (answer := await self._answer("WS", raw, subscriptions=subscriptions)) is not None:
                await socket.send_json(answer)

    async def _answer(
        self, method: str, raw: bytes, encoding: str = "", subscriptions: "_Subscriptions | None" = None
    ) -> Any:
        """None if the answer will come from the node's own socket."""
        problem = "an RPC endpoint takes only JSON-RPC that we can read"
        try:
            content = Content(raw, limit=self._limit, encoding=encoding)
            calls = content.calls
        except TooLarge as limit:
            calls, problem = [], str(limit)
        log, label = DecisionLog(Timeline()), node_label(self._chain.url)
        if not calls:
            log.request("blocked", method, label, None, Ruling("refuse", problem))
        split = sort_calls(calls, self._judge, log, method, label, to_anvil=False)
        for decision in log.timeline.of(GuardDecision):
            self._on_refusal(log.timeline.export(decision))
        if not calls:
            return error_for(None, problem)
        if subscriptions and split.passed and not content.is_batch and calls[0].method in _SUBSCRIBING:
            return await subscriptions.forward(calls[0])
        read = await self._read(list(split.passed.values()), batch=content.is_batch) if split.passed else []
        answers = split.answered | dict(zip(split.passed, read, strict=True))
        return [answers[position] for position in sorted(answers)] if content.is_batch else answers[0]

    async def _read(self, calls: list[RpcCall], *, batch: bool) -> list[dict[str, Any]]:
        """Only JSON-RPC comes back: the node's headers and error pages may quote its URL."""
        answers: dict[int, dict[str, Any]] = {}
        problem, is_outage = "does not answer", True
        with suppress(*NETWORK_ERRORS):
            reply = await self._client.ask(self._chain.url, {}, calls, batch=batch)
            answers, problem = reply.by_position, f"did not answer with JSON-RPC (HTTP {reply.status})"
            is_outage = not answers and (reply.status == 429 or reply.status >= 500)
        failure = NodeUnreachable(f"The node at {node_label(self._chain.url)} {problem}.")
        for listener in self._chain.outage_listeners if is_outage else ():
            listener(failure)
        for answer in answers.values():
            if "error" in answer:
                answer["error"] = json.loads(without_keys(json.dumps(answer["error"]), self._chain.url))
        missing = _failed(str(failure))
        return [{**answers.get(number, missing), "id": call.id} for number, call in enumerate(calls)]


class _Subscriptions:
    """One client's, on a socket to the node that is opened when it is first needed."""

    def __init__(self, upstream: Upstream, node_url: str, client: web.WebSocketResponse) -> None:
        self._upstream, self._node_url, self._client = upstream, node_url, client
        self._node: ClientWebSocketResponse | None = None
        self._pump: asyncio.Task[None] | None = None
        self._dialling = asyncio.Lock()

    async def forward(self, call: RpcCall) -> dict[str, Any] | None:
        """An error, or None if the node has the call."""
        try:
            async with self._dialling:
                if self._node is None:
                    self._node = await self._upstream.websocket(self._node_url.replace("http", "ws", 1), {})
                    self._pump = asyncio.create_task(self._to_client(self._node))
            await self._node.send_json(call.rebuilt(call.id))
        except NETWORK_ERRORS:
            problem = f"The node at {node_label(self._node_url)} takes no WebSocket, so it must be polled."
            return {**_failed(problem), "id": call.id}
        return None

    async def _to_client(self, node: ClientWebSocketResponse) -> None:
        with suppress(*NETWORK_ERRORS):
            while (message := await node.receive()).type in _DATA:
                text = (
                    message.data if isinstance(message.data, str) else message.data.decode(errors="replace")
                )
                await self._client.send_str(without_keys(text, self._node_url) if '"error"' in text else text)
            await self._client.close()  # so that it subscribes again

    async def aclose(self) -> None:
        if self._pump and self._node is not None:
            self._pump.cancel()
            await self._node.close()


def _failed(message: str) -> dict[str, Any]:
    return {"jsonrpc": "2.0", "error": {"code": _INTERNAL_ERROR, "message": message}}
