"""The line between a context's pages and its wallets."""

import asyncio
import json
import secrets
import time
from collections.abc import Callable, Sequence
from typing import Any

from aiohttp import WSMsgType, web

from web3sentinel.assets import injected_script
from web3sentinel.records.stacks import frames_of
from web3sentinel.records.timeline import Timeline
from web3sentinel.records.untrusted_json import load_json
from web3sentinel.wallet.call import Call
from web3sentinel.wallet.frame import Frame
from web3sentinel.wallet.js_values import well_formed
from web3sentinel.wallet.methods import answer
from web3sentinel.wallet.wallet import Wallet

OFFLINE_LINE = "__web3sentinel"
_MAX_MESSAGE_BYTES = 16 * 2**20


class Bridge:
    """A WebSocket at `path` on each frame's own host. The browser vouches for its origin."""

    def __init__(
        self,
        wallets: Sequence[Wallet],
        timeline: Timeline,
        is_stubbed: Callable[[str], object] = lambda url: False,
        app_origins: Sequence[str] = (),
    ) -> None:
        self._states = [wallet.state for wallet in wallets]
        self._timeline, self._is_stubbed = timeline, is_stubbed
        self.path = f"/.web3sentinel/{secrets.token_hex(16)}"
        self._app_origins = app_origins
        self._frames: dict[str, Frame] = {}
        """By a secret that only the frame knows."""
        self.clock_ahead: int | None = None
        """Of the wall clock, in seconds, once it has changed from what the context began with."""
        self.open_reads: dict[int, float] = {}
        """When each read of the chain began that the page is still waiting for."""

    @property
    def address(self) -> str:
        return self._states[0].account.address if self._states else ""

    @property
    def script(self) -> str:
        parts = [
            injected_script(f"wallet/{part}.js")
            for part in ("emitter", "channel", "provider", "streams", "install")
        ]
        shown = ("name", "rdns", "icon", "flags", "globals", "has_sessions")
        personas = [{key: getattr(state.persona, key) for key in shown} for state in self._states]
        install = (
            f"installWallets({json.dumps(self.path)}, {json.dumps(OFFLINE_LINE)}, {json.dumps(personas)});"
        )
        return "\n".join(["(() => {", *parts, install, "})()"])

    async def serve(self, request: web.BaseRequest) -> web.StreamResponse:
        socket = web.WebSocketResponse(compress=False, max_msg_size=_MAX_MESSAGE_BYTES)
        await socket.prepare(request)
        origin = request.headers.get("Origin", "null")
        is_foreign = "third-party" in request.query and origin not in self._app_origins
        frame = Frame(socket, origin, self._timeline, self._is_stubbed, third_party=is_foreign)
        self._frames[key := secrets.token_hex(16)] = frame
        delivering = asyncio.create_task(frame.deliver())
        frame.post({"frame": key, "clock": self.clock_ahead})
        for number, state in enumerate(self._states):
            state.greet(frame, number)
        try:
            async for message in socket:
                if message.type is not WSMsgType.TEXT:
                    break  # closing fails the page's open requests, where silence would hang them
                frame.come_online()
                for item in load_json(message.data):
                    self._receive(frame, item)
        finally:
            delivering.cancel()
            frame.closed.set_result(None)
            del self._frames[key]
            for state in self._states:
                state.frames.pop(frame, None)
        return socket

    async def exchange_offline(self, key: str, text: str) -> str:
        """Swap messages with a frame by Playwright's own line, since a real wallet needs no network."""
        if (frame := self._frames.get(key)) is None:
            return "[]"
        frame.is_offline = True
        for item in load_json(text):
            self._receive(frame, item)
        return json.dumps(frame.take_mail())

    async def set_clock(self, ahead: int) -> None:
        self.clock_ahead = ahead
        for frame in self._frames.values():
            frame.post({"clock": ahead})
        await asyncio.gather(*(frame.caught_up() for frame in self._frames.values()))

    def _receive(self, frame: Frame, item: Any) -> None:
        match item:
            case {"ack": int(number)}:
                frame.acknowledge(number)
            case {"id": int(request_id), "wallet": int(number), "method": str(method), "params": str(params)}:
                state = self._states[number]
                call, multichain = Call(state, frame, well_formed(method)), bool(item.get("multichain"))
                call.stack = frames_of(item.get("stack"))
                state.spawn(self._reply(call, params, request_id, multichain))

    async def _reply(self, call: Call, params: str, request_id: int, multichain: bool) -> None:
        if call.state.policy.is_read(call.method):
            self.open_reads[id(call)] = time.monotonic()
        try:
            call.frame.post({"id": request_id, **await answer(call, params, multichain=multichain)})
        finally:
            self.open_reads.pop(id(call), None)
