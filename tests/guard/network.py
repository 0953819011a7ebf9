"""An internet on loopback: one recording server that plays every host, and the proxy that leads to it."""

import asyncio
import json
import ssl
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from urllib.parse import unquote_plus

from aiohttp import WSMsgType, web
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from eth_account import Account

CHAIN_ID = 42161
HOSTS = ["app.test", "api.test", "node.test", "venue.test", "localhost"]
CORS = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Headers": "*, authorization",
    "Access-Control-Allow-Methods": "*",
}


def signed_transaction(key="0x" + "11" * 32, **fields):
    transfer = {"to": "0x" + "22" * 20, "value": 1, "gas": 21_000, "nonce": 0, "chainId": CHAIN_ID}
    price = {} if "gasPrice" in fields else {"maxFeePerGas": 10**10, "maxPriorityFeePerGas": 1}
    return Account.sign_transaction(transfer | price | fields, key).raw_transaction.to_0x_hex()


def rpc(method, *params, id=1):
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": list(params)}


@dataclass
class Arrival:
    method: str
    url: str
    text: str
    request: web.Request


class Server:
    """Beside its `routes`, it answers JSON-RPC as a node, serves a page at `/`, and echoes the rest."""

    def __init__(self):
        self.reset()

    def reset(self):
        self.arrivals, self.routes = [], {}

    def got(self, text):
        return [arrival for arrival in self.arrivals if text in f"{arrival.url} {arrival.text}"]

    def app(self):
        return web.Application(client_max_size=2**26, middlewares=[self._handle])

    @web.middleware
    async def _handle(self, request, handler):
        text = (await request.read()).decode(errors="replace")
        self.arrivals.append(Arrival(request.method, unquote_plus(str(request.url)), text, request))
        if request.path in self.routes:
            return await self.routes[request.path](request)
        if request.headers.get("Upgrade") == "websocket":
            return await self._socket(request)
        if request.path == "/" and request.method == "GET":
            return web.Response(text="<title>app</title><body>", content_type="text/html")
        return web.json_response(answer(text), headers=CORS)

    async def _socket(self, request):
        socket = web.WebSocketResponse(protocols=["vite-hmr"], max_msg_size=0)
        await socket.prepare(request)
        async for frame in socket:
            text = frame.data if frame.type is WSMsgType.TEXT else frame.data.decode(errors="replace")
            self.arrivals.append(Arrival("WS", str(request.url), text, request))
            await socket.send_json(answer(text))
        return socket


async def hung_up(request):
    while request.transport:
        await asyncio.sleep(0.02)


def answer(text):
    def result(call):
        value = hex(CHAIN_ID) if call["method"] == "eth_chainId" else "0x2a"
        return {"jsonrpc": "2.0", "id": call["id"], "result": value}

    try:
        message = json.loads(text)
        return [result(call) for call in message] if isinstance(message, list) else result(message)
    except (ValueError, TypeError, KeyError):
        return {"echo": text[:200]}


def user_proxy(plain_port, tls_port):
    """An application that opens a proxy as it starts, and a list for its port. Every host leads to ours."""

    async def pipe(reader, writer):
        with suppress(ConnectionError):
            while chunk := await reader.read(2**16):
                writer.write(chunk)
                await writer.drain()
        writer.close()

    async def lead(reader, writer):
        head = await reader.readuntil(b"\r\n\r\n")
        is_tunnel = head.startswith(b"CONNECT")
        far_reader, far_writer = await asyncio.open_connection(
            "127.0.0.1", tls_port if is_tunnel else plain_port
        )
        if is_tunnel:
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        else:
            far_writer.write(head)
        await asyncio.gather(pipe(reader, far_writer), pipe(far_reader, writer))

    async def listening(app):
        server = await asyncio.start_server(lead, "127.0.0.1", 0)
        ports.append(server.sockets[0].getsockname()[1])
        yield
        server.close()
        for task in asyncio.all_tasks() - {asyncio.current_task()}:
            task.cancel()
        await asyncio.sleep(0)

    app, ports = web.Application(), []
    app.cleanup_ctx.append(listening)
    return app, ports


def tls_for(hosts, file):
    """A server's context. Its certificate is left in `file`, for a client to trust."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string(f"CN={file.stem}")
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
        .add_extension(x509.SubjectAlternativeName(list(map(x509.DNSName, hosts))), critical=False)
        .sign(key, hashes.SHA256())
    )
    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    file.write_bytes(certificate.public_bytes(Encoding.PEM) + private)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file)
    return context
