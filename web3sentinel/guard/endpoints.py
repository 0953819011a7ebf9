"""Which URLs are RPC endpoints, and which of them stand for one of our anvils."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import urlsplit

from web3sentinel.chain.node import Chain
from web3sentinel.guard.content import RpcCall
from web3sentinel.guard.node_client import NodeClient
from web3sentinel.guard.upstream import NETWORK_ERRORS, Upstream
from web3sentinel.records.untrusted_json import load_json
from web3sentinel.records.urls import is_loopback, origin_of

_WAIT_SECONDS, _PROBE_SECONDS = 5, 60
_MAX_ENDPOINTS = 1_000
_CHAIN_ID = RpcCall("eth_chainId", [], 1, ())


class Endpoints:
    def __init__(
        self, chains: Sequence[Chain], pinned: Mapping[str, int], upstream: Upstream, client: NodeClient
    ) -> None:
        self._chains, self._pinned, self._upstream, self._client = chains, pinned, upstream, client
        self._anvils = [chain for chain in chains if chain.accepts_sends]
        self._known = {_place(url) for chain in chains for url in (chain.url, chain.upstream_url) if url}
        self._probes: dict[str, tuple[asyncio.Task[int | None], float]] = {}
        """Each with the time until which a request waits for it."""
        self.seen: dict[int, str] = {}
        """With no chain configured: the first HTTP endpoint that the page used for each chain id."""

    async def aclose(self) -> None:
        for probe, _ in self._probes.values():
            probe.cancel()

    def is_node(self, url: str) -> bool:
        return _place(url) in self._known or self._anvil_at(url) is not None

    def learn(self, url: str) -> None:
        if len(self._known) < _MAX_ENDPOINTS:
            self._known.add(_place(url))

    def chain_at(self, url: str) -> Chain | None:
        """The configured chain whose own URL this is."""
        return self._anvil_at(url) or next((c for c in self._chains if _place(c.url) == _place(url)), None)

    async def anvil_for(self, url: str, headers: Mapping[str, str], *, may_ask: bool) -> Chain | None:
        """The anvil that answers in this endpoint's place. One that cannot be asked gets the first."""
        if chain := self.chain_at(url):
            return chain if chain.accepts_sends else None
        if self._chains and not self._anvils:
            return None
        for anvil in self._anvils:
            if anvil.upstream_url and _place(anvil.upstream_url) == _place(url):
                return anvil
        chain_id = next((number for glob, number in self._pinned.items() if fnmatchcase(url, glob)), None)
        if chain_id is None and may_ask:
            chain_id = await self._chain_id_at(url, headers)
        if chain_id is not None and url.startswith("http") and not self._chains:
            self.seen.setdefault(chain_id, url)
        return next((anvil for anvil in self._anvils if chain_id in (None, anvil.chain_id)), None)

    async def _chain_id_at(self, url: str, headers: Mapping[str, str]) -> int | None:
        if url not in self._probes:
            if len(self._probes) >= _MAX_ENDPOINTS:
                del self._probes[next(iter(self._probes))]
            self._probes[url] = (
                asyncio.create_task(self._probe(url, headers)),
                time.monotonic() + _WAIT_SECONDS,
            )
        probe, deadline = self._probes[url]
        # It goes on after that, so that a slow node of another chain is not taken for the anvil's for good.
        if not probe.done() and (left := deadline - time.monotonic()) > 0:
            await asyncio.wait([probe], timeout=left)
        return probe.result() if probe.done() else None

    async def _probe(self, url: str, headers: Mapping[str, str]) -> int | None:
        try:
            async with asyncio.timeout(_PROBE_SECONDS):
                return int((await self._ask_chain_id(url, headers))["result"], 16)
        except (*NETWORK_ERRORS, LookupError, TypeError, ValueError):
            return None

    async def _ask_chain_id(self, url: str, headers: Mapping[str, str]) -> Any:
        if url.startswith("http"):
            return (await self._client.ask(url, headers, [_CHAIN_ID], batch=False)).by_position[0]
        async with await self._upstream.websocket(url, headers) as socket:
            await socket.send_json(_CHAIN_ID.rebuilt(1))
            return load_json((await socket.receive()).data)

    def _anvil_at(self, url: str) -> Chain | None:
        """By port, since an anvil answers on every path and every name for loopback."""
        parts = urlsplit(url)
        if is_loopback(url) or parts.hostname in ("0.0.0.0", "::"):
            return next((anvil for anvil in self._anvils if urlsplit(anvil.url).port == parts.port), None)
        return None


def _place(url: str) -> str:
    return origin_of(url) + urlsplit(url).path.rstrip("/")
