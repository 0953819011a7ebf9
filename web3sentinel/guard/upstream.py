"""Our side of the network: pooled connections, verified certificates, and the user's own proxy."""

from collections.abc import Iterable, Mapping, Sequence

import aiohttp
from multidict import CIMultiDict
from yarl import URL

from web3sentinel.process.hosts import Hosts
from web3sentinel.process.trust import verifying_context

NETWORK_ERRORS = (aiohttp.ClientError, TimeoutError, ConnectionError)
CONNECT_SECONDS = 15
_MAX_HEADER_BYTES = 2**18
_HOP_BY_HOP = {
    *("connection", "keep-alive", "proxy-authorization", "proxy-connection", "te", "trailer"),
    *("transfer-encoding", "upgrade", "host", "expect", "alt-svc"),
}


def end_to_end(headers: Mapping[str, str], *, without: Iterable[str] = ()) -> CIMultiDict[str]:
    """The headers that are meant for the far end. `without` holds lower-case prefixes."""
    prefixes = tuple(without)
    return CIMultiDict(
        (name, value)
        for name, value in headers.items()
        if name.lower() not in _HOP_BY_HOP and not name.lower().startswith(prefixes)
    )


class Upstream:
    """It follows no redirect and keeps no cookie: the browser does both, and comes back through us."""

    def __init__(self) -> None:
        self.hosts = Hosts()
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, resolver=self.hosts, ssl=verifying_context()),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS),
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
            auto_decompress=False,
            max_line_size=_MAX_HEADER_BYTES,
            max_field_size=_MAX_HEADER_BYTES,
            middlewares=[_refuse_websocket_redirects],
        )

    async def aclose(self) -> None:
        await self._session.close()

    async def request(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes, *, decompress: bool = False
    ) -> aiohttp.ClientResponse:
        return await self._session.request(
            method,
            URL(url, encoded=True),
            headers=headers,
            data=body or None,
            allow_redirects=False,
            auto_decompress=decompress,
            proxy=self.hosts.proxy_for(url),
        )

    async def websocket(
        self, url: str, headers: Mapping[str, str], protocols: Sequence[str] = ()
    ) -> aiohttp.ClientWebSocketResponse:
        return await self._session.ws_connect(
            URL(url, encoded=True),
            headers=end_to_end(headers, without=["sec-websocket-"]),
            protocols=protocols,
            max_msg_size=0,
            proxy=self.hosts.proxy_for(url),
        )


async def _refuse_websocket_redirects(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """aiohttp would follow one to a URL that we never judged. A browser does not."""
    response = await send(request)
    if "Upgrade" in request.headers and response.status in range(300, 400):
        response.close()
        raise aiohttp.ClientConnectionError("a WebSocket handshake was redirected")
    return response
