"""The parts of the guard that one browser context's traffic goes through."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from aiohttp import web

from web3sentinel.chain.node import Chain
from web3sentinel.guard.content import Content
from web3sentinel.guard.decision_log import DecisionLog
from web3sentinel.guard.endpoints import Endpoints
from web3sentinel.guard.judge import Judge, Ruling
from web3sentinel.guard.network_faults import NetworkFaults
from web3sentinel.guard.node_client import NodeClient
from web3sentinel.guard.origins import Origins
from web3sentinel.guard.settings import GuardSettings
from web3sentinel.guard.upstream import Upstream

KEPT_FROM_LOCAL = Ruling("refuse", "a deployed page may not reach local services")


class Bridge(Protocol):
    """The wallet's WebSocket, which the guard answers at `path` on every host."""

    path: str
    clock_ahead: int | None

    @property
    def address(self) -> str: ...

    async def serve(self, request: web.BaseRequest) -> web.StreamResponse: ...


@dataclass(frozen=True, kw_only=True)
class GuardedContext:
    settings: GuardSettings
    judge: Judge
    upstream: Upstream
    client: NodeClient
    endpoints: Endpoints
    origins: Origins
    log: DecisionLog
    faults: NetworkFaults
    bridge: Bridge
    on_node_lost: Callable[[Chain, str], None]

    def rule(self, method: str, url: str, content: Content) -> Ruling:
        at_node, own = self.endpoints.is_node(url), self.origins.is_own(url)
        ruling = self.judge.rule(method, url, content, at_node=at_node, own=own)
        if ruling.kind == "rpc" and any(self.judge.policy.is_read(call.method) for call in content.calls):
            self.endpoints.learn(url)
        return ruling
