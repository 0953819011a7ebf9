"""Which hosts are on this machine or its network, and how to reach the others."""

import asyncio
import socket
from ipaddress import ip_address
from urllib.parse import urlsplit
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]

from aiohttp.abc import AbstractResolver, ResolveResult

from web3sentinel.records.urls import is_loopback, origin_of


class Hosts(AbstractResolver):
    """A name keeps its first addresses, so a host that was judged public cannot turn local."""

    def __init__(self) -> None:
        self._addresses: dict[str, list[str]] = {}
        self._proxies = getproxies_environment()

    def proxy_for(self, url: str) -> str | None:
        """The user's own proxy, from HTTPS_PROXY, HTTP_PROXY and NO_PROXY."""
        if not self._proxies or is_loopback(url):
            return None
        scheme, _, host = origin_of(url).partition("://")
        proxy = None if proxy_bypass_environment(host, self._proxies) else self._proxies.get(scheme)
        return proxy and (proxy if "://" in proxy else f"http://{proxy}")

    async def is_local(self, url: str) -> bool:
        if is_loopback(url):
            return True
        host = urlsplit(url).hostname or ""
        try:
            return _is_private(host)
        except ValueError:
            if not host or self.proxy_for(url):
                return False
        try:
            return any(map(_is_private, await self._lookup(host)))
        except (OSError, UnicodeError):
            return False

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for address in await self._lookup(host)
        ]

    async def close(self) -> None:
        self._addresses.clear()

    async def _lookup(self, host: str) -> list[str]:
        if is_loopback(f"//{host}"):  # a browser resolves app.localhost itself
            return ["127.0.0.1", "::1"]
        if host not in self._addresses:
            found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
            self._addresses.setdefault(host, [str(address[0]) for *_, address in found])
        return self._addresses[host]


def _is_private(address: str) -> bool:
    parsed = ip_address(address)
    return not (getattr(parsed, "ipv4_mapped", None) or parsed).is_global
