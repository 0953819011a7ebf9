"""A forward proxy's front door. Tunnels end here, so every request reaches the handler in the clear."""

import asyncio
import contextlib
import re
import socket
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from aiohttp import web

from web3sentinel.core import SILENT_LOG
from web3sentinel.guard.launch import tls_context

Handler = Callable[[str | None, web.BaseRequest], Awaitable[web.StreamResponse]]
"""Given the origin of the tunnel that the request came through, if any."""

_TLS_HANDSHAKE = b"\x16"
_CONNECT = re.compile(rb"CONNECT ([\w.\[\]:-]+:\d+) HTTP/1\.[01]\r\n")
_MAX_HEAD_BYTES = 2**21 + 2**12  # Chromium's longest URL


class Listener:
    def __init__(self, handler: Handler) -> None:
        self._handler = handler
        self._socket = socket.create_server(("127.0.0.1", 0), backlog=512)
        self._socket.setblocking(False)
        self.url = f"http://127.0.0.1:{self._socket.getsockname()[1]}"
        self._loop = asyncio.get_running_loop()
        self._greetings: set[asyncio.Task[None]] = set()
        self._servers: dict[str | None, web.Server] = {}
        self._accepting = asyncio.create_task(self._accept())

    @property
    def alive(self) -> bool:
        return not self._accepting.done()

    async def aclose(self) -> None:
        tasks = [self._accepting, *self._greetings]
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        self._socket.close()
        for server in self._servers.values():
            for connection in server.connections:
                if connection.transport:
                    connection.transport.abort()

    async def _accept(self) -> None:
        while True:
            with contextlib.suppress(ConnectionError):
                connection, _ = await self._loop.sock_accept(self._socket)
                greeting = asyncio.create_task(self._greet(connection))
                self._greetings.add(greeting)
                greeting.add_done_callback(self._greetings.discard)

    async def _greet(self, connection: socket.socket) -> None:
        with contextlib.suppress(OSError), contextlib.ExitStack() as ours:
            ours.enter_context(connection)
            tunnel, tls = None, None
            if (await self._peek(connection)).startswith(b"CON"):
                authority = await self._open_tunnel(connection)
                tls = tls_context() if (await self._peek(connection)).startswith(_TLS_HANDSHAKE) else None
                tunnel = f"{'https' if tls else 'http'}://{authority}"
            # From here the transport closes it. If we did, the loop would go on watching its descriptor.
            ours.pop_all()
            await self._loop.connect_accepted_socket(self._server_for(tunnel), connection, ssl=tls)

    async def _open_tunnel(self, connection: socket.socket) -> str:
        head = b""
        while not head.endswith(b"\r\n\r\n"):
            chunk = await self._loop.sock_recv(connection, 4096)
            if not chunk or len(head := head + chunk) > 2**14:
                raise ConnectionError
        if not (request := _CONNECT.match(head)):
            raise ConnectionError
        await self._loop.sock_sendall(connection, b"HTTP/1.1 200 Connection established\r\n\r\n")
        return request[1].decode()

    async def _peek(self, connection: socket.socket) -> bytes:
        readable = asyncio.Event()
        self._loop.add_reader(connection, readable.set)
        try:
            await readable.wait()
        finally:
            self._loop.remove_reader(connection)
        return connection.recv(3, socket.MSG_PEEK)

    def _server_for(self, tunnel: str | None) -> Any:
        if tunnel not in self._servers:
            self._servers[tunnel] = web.Server(
                partial(self._handler, tunnel),
                handler_cancellation=True,
                auto_decompress=False,
                max_line_size=_MAX_HEAD_BYTES,
                max_field_size=_MAX_HEAD_BYTES,
                access_log=None,
                logger=SILENT_LOG,
            )
        return self._servers[tunnel]
