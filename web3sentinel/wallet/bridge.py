"""The line between a context's pages and its wallets."""

import asyncio
import json
import secrets
import time
from collections.abc import Callable, Sequence
from typing import Any

from aiohttp import WSMsgType, web

from web3sentinel.assets import injected_script
from web3sentinel.records.timeline import Timeline
from web3sentinel.records.untrusted_json import load_json
from web3sentinel.wallet.call import Call
from web3sentinel.wallet.frame import Frame
from web3sentinel.wallet.js_values import well_formed
from web3sentinel.wallet.methods import answer
from web3sentinel.wallet.wallet import Wallet

_MAX_MESSAGE_BYTES = 16 * 2**20


class Bridge:
    """A WebSocket at `path` on each frame's own host. The browser vouches for its origin."""

    def __init__(
        self,
        wallets: Sequence[Wallet],
        timeline: Timeline,
        is_stubbed: Callable[[str], object] = lambda url: False,
    ) -> None:
        self._states = [wallet.state for wallet in wallets]
        self._timeline, self._is_stubbed = timeline, is_stubbed
        self.path = f"/.web3sentinel/{secrets.token_hex(16)}"
        self.open_reads: dict[int, float] = {}
        """When each read of the chain began that the page is still waiting for."""

    @property
    def address(self) -> str:
        return self._states[0].account.address if self._states else ""

    @property
    def script(self) -> str:
        parts = [
            injected_script(f"wallet/{part}.js") for part in ("emitter", "channel", "provider", "install")
        ]
        shown = ("name", "rdns", "icon", "flags", "globals")
        personas = [{key: getattr(state.persona, key) for key in shown} for state in self._states]
        install = f"installWallets({json.dumps(self.path)}, {json.dumps(personas)});"
        return "\n".join(["(() => {", *parts, install, "})()"])

    async def serve(self, request: web.BaseRequest) -> web.StreamResponse:
        socket = web.WebSocketResponse(compress=False, max_msg_size=_MAX_MESSAGE_BYTES)
        await socket.prepare(request)
        origin = request.headers.get("Origin", "null")
        frame = Frame(
            socket, origin, self._timeline, self._is_stubbed, third_party="third-party" in request.query
        )
        delivering = asyncio.create_task(frame.deliver())
        for number, state in enumerate(self._states):
            state.greet(frame, number)
        try:
            async for message in socket:
                if message.type is not WSMsgType.TEXT:
                    break  # closing fails the page's open requests, where silence would hang them
                for item in load_json(message.data):
                    self._receive(frame, item)
        finally:
            delivering.cancel()
            frame.closed.set_result(None)
            for state in self._states:
                state.frames.pop(frame, None)
        return socket

    def _receive(self, frame: Frame, item: Any) -> None:
        match item:
            case {"ack": int(number)}:
                frame.acknowledge(number)
            case {"id": int(request_id), "wallet": int(number), "method": str(method), "params": str(params)}:
                state = self._states[number]
                state.spawn(self._reply(Call(state, frame, well_formed(method)), params, request_id))

    async def _reply(self, call: Call, params: str, request_id: int) -> None:
        if call.state.policy.is_read(call.method):
            self.open_reads[id(call)] = time.monotonic()
        try:
            call.frame.post({"id": request_id, **await answer(call, params)})
        finally:
            self.open_reads.pop(id(call), None)
