"""A WebSocket's way through the guard. Each frame from the page is judged as a request would be."""

import asyncio
import contextlib
import json
from typing import Any

from aiohttp import ClientWebSocketResponse, WSCloseCode, WSMessage, WSMsgType, web

from web3sentinel.chain.node import Chain
from web3sentinel.guard.calls import error_for, sort_calls
from web3sentinel.guard.compression import TooLarge
from web3sentinel.guard.content import Content
from web3sentinel.guard.feed_recording import Message
from web3sentinel.guard.guarded_context import KEPT_FROM_LOCAL, GuardedContext
from web3sentinel.guard.judge import Ruling
from web3sentinel.guard.replies import hang_up, stub_body
from web3sentinel.guard.stand_in import answer_beside
from web3sentinel.guard.upstream import NETWORK_ERRORS
from web3sentinel.records.timeline import FailedRequest
from web3sentinel.records.untrusted_json import load_json

_DATA = (WSMsgType.TEXT, WSMsgType.BINARY)
_UNSENDABLE_CODES = (None, 0, 1005, 1006, 1015)


async def relay_socket(guarded: GuardedContext, request: web.BaseRequest, url: str) -> web.StreamResponse:
    return await _SocketRelay(guarded, request, url).run()


class _SocketRelay:
    def __init__(self, guarded: GuardedContext, request: web.BaseRequest, url: str) -> None:
        self._guarded, self._request, self._url = guarded, request, url
        self._stub = guarded.settings.stub_for("WS", url)
        self._far: ClientWebSocketResponse | None = None
        self._anvil: ClientWebSocketResponse | None = None
        self._stand_in: Chain | None = None
        self._may_reach = False
        self._pumps: dict[ClientWebSocketResponse, asyncio.Task[None]] = {}
        self._owed: dict[str, list[Any]] = {}
        """Our answers to parts of a batch, by the id of a call that the node will answer."""

    async def run(self) -> web.StreamResponse:
        guarded, request = self._guarded, self._request
        offered = request.headers.get("Sec-WebSocket-Protocol", "").replace(",", " ").split()
        if not await self._dial(offered):
            return hang_up(request)
        protocols = offered[:1] if self._far is None else [self._far.protocol or ""]
        self._page = web.WebSocketResponse(
            protocols=protocols if offered else (),
            compress=False,
            max_msg_size=guarded.settings.max_body_bytes,
        )
        try:
            await self._page.prepare(request)
            if self._far is not None:
                self._listen_to(self._far)
            line = guarded.faults.stream(self._url, lambda message: _send(self._page, message.data))
            with line, contextlib.suppress(*NETWORK_ERRORS):
                async for message in self._page:
                    await self._from_page(message)
        finally:
            for pump in self._pumps.values():
                pump.cancel()
            for socket in (self._far, self._anvil):
                if socket is not None:
                    await asyncio.shield(socket.close(code=_sendable(self._page.close_code)))
        return self._page

    @property
    def _is_scripted(self) -> bool:
        """A test plays the far end, which therefore need not exist."""
        faults = self._guarded.faults
        return bool(faults.venue_at(self._url)) or any(feed.recording for feed in faults.feeds_at(self._url))

    async def _dial(self, protocols: list[str]) -> bool:
        """Whether to accept the page's handshake."""
        guarded, url, headers = self._guarded, self._url, self._request.headers
        if self._stub:
            guarded.log.request("stubbed", "WS", url, None, Ruling("read", "answered by a stub"))
            if self._stub.abort:
                guarded.log.timeline.note_cut(url)
            return not self._stub.abort
        if (ruling := guarded.rule("GET", url, Content(b"", limit=0))).kind == "refuse":
            guarded.log.request("blocked", "WS", url, None, ruling)
            return False
        self._may_reach = bool(guarded.endpoints.chain_at(url)) or await guarded.origins.may_reach(
            url, headers
        )
        if self._may_reach:
            with contextlib.suppress(*NETWORK_ERRORS):
                self._far = await guarded.upstream.websocket(url, headers, protocols)
                return True
        if self._is_scripted:
            return True
        # It may be a node that an anvil stands in for, which only its first frame will show.
        if not guarded.origins.is_own(url) and await guarded.endpoints.anvil_for(url, headers, may_ask=False):
            return True
        if not self._may_reach:
            guarded.log.request("blocked", "WS", url, None, KEPT_FROM_LOCAL)
        return False

    async def _from_page(self, message: WSMessage) -> None:
        guarded, url = self._guarded, self._url
        try:
            if message.type not in _DATA:
                raise TooLarge(f"a frame is broken, or over the limit of {guarded.settings.max_body_mb} MB")
            raw = message.data.encode() if message.type is WSMsgType.TEXT else message.data
            content = Content(raw, limit=guarded.settings.max_body_bytes)
            ruling = guarded.rule("WS", url, content)
        except TooLarge as limit:
            guarded.log.request("blocked", "WS", url, None, Ruling("refuse", str(limit)))
            await self._page.close(code=WSCloseCode.MESSAGE_TOO_BIG)
            return
        if ruling.kind in ("write", "refuse") and (venue := guarded.faults.venue_at(url)):
            for answer in await guarded.faults.answers(venue, "WS", url, content, guarded.bridge.address):
                await _send(self._page, answer.data)
        elif self._stub:
            if self._stub.json_body is not None:
                await self._page.send_json(stub_body(self._stub, guarded.bridge.address))
        elif ruling.kind == "rpc":
            await self._rpc(content)
        elif ruling.kind == "refuse":
            guarded.log.request("blocked", "WS", url, content, ruling)
            if content.calls and content.calls[0].id is not None:
                errors = [error_for(call, ruling.reason) for call in content.calls]
                await self._page.send_json(errors if content.is_batch else errors[0])
        elif self._far is None:
            if not self._is_scripted:
                await self._give_up()
        else:
            # A dev server's hot-reload chatter is no news.
            if ruling.kind == "write" and not _is_hot_reload(url, self._far.protocol):
                guarded.log.request("allowed", "WS", url, content, ruling)
            await _send(self._far, message.data)

    async def _rpc(self, content: Content) -> None:
        guarded, url, headers = self._guarded, self._url, self._request.headers
        guarded.log.hide_key_in(url, headers)
        anvil = await guarded.endpoints.anvil_for(url, headers, may_ask=self._far is not None)
        calls = sort_calls(content.calls, guarded.judge, guarded.log, "WS", url, to_anvil=bool(anvil))
        await answer_beside(anvil, calls, guarded, url, headers, may_reach=self._far is not None)
        answers = list(calls.answered.values())
        if not calls.passed:
            await self._page.send_json(answers if content.is_batch else answers[0])
            return
        if anvil and self._anvil is None:
            try:
                self._anvil = await guarded.upstream.websocket(anvil.url.replace("http", "ws", 1), {})
            except NETWORK_ERRORS:
                guarded.on_node_lost(anvil, "")
                raise
            self._stand_in = anvil
            self._listen_to(self._anvil)
        if (node := self._anvil if anvil else self._far) is None:
            await self._give_up()
            return
        requests = [call.rebuilt(call.id) for call in calls.passed.values()]
        if answers:
            self._owed[json.dumps(requests[0]["id"])] = answers
        await node.send_json(requests if content.is_batch else requests[0])

    def _listen_to(self, socket: ClientWebSocketResponse) -> None:
        self._pumps[socket] = asyncio.create_task(self._to_page(socket))

    async def _to_page(self, socket: ClientWebSocketResponse) -> None:
        with contextlib.suppress(*NETWORK_ERRORS):
            while (message := await socket.receive()).type in _DATA:
                if self._owed and await self._complete_batch(message):
                    continue
                if passed := await self._guarded.faults.passed(self._url, Message(message.data)):
                    await _send(self._page, passed.data)
            if self._anvil not in (None, socket):  # the anvil has taken over from it
                return
            if socket.close_code in (None, WSCloseCode.ABNORMAL_CLOSURE):
                if self._stand_in and socket is self._anvil:
                    self._guarded.on_node_lost(self._stand_in, "")
                hang_up(self._request)
            else:
                reason = message.extra.encode() if isinstance(message.extra, str) else b""
                await self._page.close(code=_sendable(socket.close_code), message=reason)

    async def _complete_batch(self, message: WSMessage) -> bool:
        responses = None
        with contextlib.suppress(ValueError, RecursionError):
            responses = load_json(message.data)
        for response in responses if isinstance(responses, list) else ():
            if isinstance(response, dict) and (ours := self._owed.pop(json.dumps(response.get("id")), None)):
                await self._page.send_json([*(responses or ()), *ours])
                return True
        return False

    async def _give_up(self) -> None:
        if self._may_reach:
            failure = FailedRequest(method="WS", url=self._url, error="net::ERR_CONNECTION_FAILED")
            self._guarded.log.timeline.add(failure)
        else:
            self._guarded.log.request("blocked", "WS", self._url, None, KEPT_FROM_LOCAL)
        hang_up(self._request)


async def _send(socket: ClientWebSocketResponse | web.WebSocketResponse, data: str | bytes) -> None:
    await (socket.send_str(data) if isinstance(data, str) else socket.send_bytes(data))


def _sendable(code: int | None) -> int:
    return WSCloseCode.OK if code in _UNSENDABLE_CODES or code is None else code


def _is_hot_reload(url: str, protocol: str | None) -> bool:
    return protocol == "vite-hmr" or "hmr" in url.partition("?")[0].rpartition("/")[2]
