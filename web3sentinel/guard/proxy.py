"""One context's proxy."""

import secrets

from aiohttp import web

from web3sentinel.guard.guarded_context import GuardedContext
from web3sentinel.guard.http import HttpRelay
from web3sentinel.guard.listener import Listener
from web3sentinel.guard.replies import hang_up
from web3sentinel.guard.sockets import relay_socket
from web3sentinel.records.urls import origin_of


class Proxy:
    def __init__(self, guarded: GuardedContext) -> None:
        self._guarded, self._http = guarded, HttpRelay(guarded)
        self.timeline, self.faults = guarded.log.timeline, guarded.faults
        self._listener = Listener(self._handle)
        self.url = self._listener.url
        token = secrets.token_hex(8)
        self.canary_url, self._canary_on_loopback = f"https://guard.invalid/{token}", f"{self.url}/{token}"
        self.canary_arrived = False

    @property
    def alive(self) -> bool:
        return self._listener.alive

    async def aclose(self) -> None:
        await self._listener.aclose()

    async def _handle(self, tunnel: str | None, request: web.BaseRequest) -> web.StreamResponse:
        # The tunnel says where a request is going. Its Host header could say anything.
        if request.raw_path.startswith("/") != bool(tunnel):
            return web.Response(status=400, text="This is web3sentinel's proxy.")
        url = origin_of(tunnel) + request.raw_path if tunnel else request.raw_path
        if not url.startswith(("http://", "https://")):
            return hang_up(request)
        if url == self.canary_url:
            return web.Response(status=302, headers={"Location": self._canary_on_loopback})
        if origin_of(url) == self.url:
            self.canary_arrived |= url == self._canary_on_loopback
            return web.Response(text="guarded", headers={"Content-Security-Policy": "default-src 'none'"})
        if is_socket := request.headers.get("Upgrade", "").lower() == "websocket":
            if request.path == self._guarded.bridge.path:
                return await self._guarded.bridge.serve(request)
            url = url.replace("http", "ws", 1)
        if self.faults.is_cut_off(url):
            return self.faults.cut(url, request)
        with self.faults.carrying(url, request):
            return await (
                relay_socket(self._guarded, request, url) if is_socket else self._http.relay(request, url)
            )
