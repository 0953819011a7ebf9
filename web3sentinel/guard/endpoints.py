"""Which URLs are RPC endpoints, and which of them stand for one of our anvils."""

import asyncio
import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import urlsplit

from web3sentinel.chain.node import Chain
from web3sentinel.chain.rpc import RpcError
from web3sentinel.errors import ChainError, NodeUnreachable
from web3sentinel.guard.content import RpcCall
from web3sentinel.guard.judge import Ruling
from web3sentinel.guard.node_client import NodeClient
from web3sentinel.guard.upstream import NETWORK_ERRORS, Upstream
from web3sentinel.records.untrusted_json import load_json
from web3sentinel.records.urls import is_loopback, origin_of

_WAIT_SECONDS, _WAIT_AGAIN_SECONDS, _PROBE_SECONDS, _RETRY_SECONDS = 5, 0.3, 60, 1
_MAX_ENDPOINTS = 1_000
_CHAIN_ID = RpcCall("eth_chainId", [], 1, ())


class Undecided(Exception):
    """The endpoint is there, but in trouble, so there is no telling which chain it is for."""

    def __init__(self, url: str, trouble: str) -> None:
        line = f"endpoints = {{ {json.dumps(origin_of(url) + '/*')} = CHAIN_ID }}"
        self.ruling = Ruling("refuse", f"it answered {trouble} when it was asked for its chain id", line)


class _Busy(NodeUnreachable):
    pass


@dataclass(frozen=True)
class _Probe:
    task: "asyncio.Task[int | _Busy | None]"
    patience: float
    """For so many seconds a request waits for it."""
    started: float = field(default_factory=time.monotonic)

    @property
    def was_busy(self) -> bool:
        return self.task.done() and isinstance(self.task.result(), _Busy)

    @property
    def is_due_again(self) -> bool:
        has_failed = self.task.done() and self.task.result() is None
        return self.was_busy or (has_failed and time.monotonic() - self.started > _RETRY_SECONDS)


class Endpoints:
    def __init__(
        self, chains: Sequence[Chain], pinned: Mapping[str, int], upstream: Upstream, client: NodeClient
    ) -> None:
        self._chains, self._pinned, self._upstream, self._client = chains, pinned, upstream, client
        self._anvils = [chain for chain in chains if chain.accepts_sends]
        self._known = {_place(url) for chain in chains for url in (chain.url, chain.upstream_url) if url}
        self._probes: dict[str, _Probe] = {}
        self.seen: dict[int, str] = {}
        """With no chain configured: the first HTTP endpoint that the page used for each chain id."""

    async def aclose(self) -> None:
        for probe in self._probes.values():
            probe.task.cancel()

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
        if self._chains and not self._anvils:
            return None
        chain_id = next((number for glob, number in self._pinned.items() if fnmatchcase(url, glob)), None)
        if chain_id is None and (chain := self.chain_at(url) or self._anvil_forked_from(url)):
            return chain if chain.accepts_sends else None
        if chain_id is None and may_ask:
            chain_id = await self._chain_id_at(url, headers)
        if chain_id is not None and url.startswith("http") and not self._chains:
            self.seen.setdefault(chain_id, url)
        # Whatever is pinned, an anvil's own port is no node to pass a request on to.
        return next((a for a in self._anvils if chain_id in (None, a.chain_id)), self._anvil_at(url))

    async def ask(self, url: str, headers: Mapping[str, str], call: RpcCall) -> Any:
        """The result of one read, from the endpoint itself."""
        if url.startswith("http"):
            reply = await self._client.ask(url, headers, [call], batch=False)
            if reply.status == 429 or reply.status >= 500:
                raise _Busy(f"HTTP {reply.status}")
            response = reply.by_position.get(0)
        else:
            async with (
                await self._upstream.websocket(url, headers) as socket,
                asyncio.timeout(_PROBE_SECONDS),
            ):
                await socket.send_json(call.rebuilt(1))
                response = await socket.receive_json(loads=load_json)
        match response:
            case {"error": {"code": int(code), "message": str(message)} as error}:
                raise RpcError(code, message, error.get("data"))
            case {"result": result}:
                return result
        raise NodeUnreachable("Its answer is no JSON-RPC.")

    async def _chain_id_at(self, url: str, headers: Mapping[str, str]) -> int | None:
        probe = self._probes.get(url)
        if probe is None or probe.is_due_again:
            if len(self._probes) >= _MAX_ENDPOINTS:
                del self._probes[next(iter(self._probes))]
            patience = _WAIT_SECONDS if probe is None or probe.was_busy else _WAIT_AGAIN_SECONDS
            probe = self._probes[url] = _Probe(asyncio.create_task(self._probe(url, headers)), patience)
        # It goes on after that, so that a slow node of another chain is not taken for the anvil's for good.
        if not probe.task.done() and (left := probe.started + probe.patience - time.monotonic()) > 0:
            await asyncio.wait([probe.task], timeout=left)
        answer = probe.task.result() if probe.task.done() else None
        if isinstance(answer, _Busy) and self._anvils:
            raise Undecided(url, str(answer))
        return answer if isinstance(answer, int) else None

    async def _probe(self, url: str, headers: Mapping[str, str]) -> "int | _Busy | None":
        try:
            async with asyncio.timeout(_PROBE_SECONDS):
                return int(await self.ask(url, headers, _CHAIN_ID), 16)
        except _Busy as busy:
            return busy
        except (*NETWORK_ERRORS, ChainError, TypeError, ValueError):
            return None

    def _anvil_forked_from(self, url: str) -> Chain | None:
        return next(
            (a for a in self._anvils if a.upstream_url and _place(a.upstream_url) == _place(url)), None
        )

    def _anvil_at(self, url: str) -> Chain | None:
        """By port, since an anvil answers on every path and every name for loopback."""
        parts = urlsplit(url)
        if is_loopback(url) or parts.hostname in ("0.0.0.0", "::"):
            return next((anvil for anvil in self._anvils if urlsplit(anvil.url).port == parts.port), None)
        return None


def _place(url: str) -> str:
    return origin_of(url) + urlsplit(url).path.rstrip("/")
