"""What the proxies of a Sentinel's contexts share."""

from collections.abc import Sequence
from contextlib import AsyncExitStack, aclosing

from web3sentinel.chain.node import Chain
from web3sentinel.core import Resource
from web3sentinel.errors import NodeUnreachable, SafetyError, SentinelError
from web3sentinel.guard.decision_log import DecisionLog
from web3sentinel.guard.endpoints import Endpoints
from web3sentinel.guard.guarded_context import Bridge, GuardedContext
from web3sentinel.guard.judge import Judge
from web3sentinel.guard.network_faults import NetworkFaults
from web3sentinel.guard.node_client import NodeClient
from web3sentinel.guard.origins import Origins
from web3sentinel.guard.proxy import Proxy
from web3sentinel.guard.settings import GuardSettings
from web3sentinel.guard.upstream import Upstream
from web3sentinel.records.timeline import Timeline
from web3sentinel.records.urls import node_label


class Guard(Resource):
    def __init__(self, chains: Sequence[Chain], settings: GuardSettings) -> None:
        self._chains, self.settings = chains, settings
        self._judge = Judge(settings)
        self.policy = self._judge.policy
        self._proxies: set[Proxy] = set()
        self._failure: SentinelError | None = None

    async def _open(self, cleanup: AsyncExitStack) -> None:
        for chain in self._chains:  # the wallet asks them directly
            chain.outage_listeners.append(self._fail)
            cleanup.callback(chain.outage_listeners.remove, self._fail)
        self._upstream = await cleanup.enter_async_context(aclosing(Upstream()))
        self._client = await cleanup.enter_async_context(aclosing(NodeClient(self._upstream)))
        endpoints = Endpoints(self._chains, self.settings.endpoints, self._upstream, self._client)
        self._endpoints = await cleanup.enter_async_context(aclosing(endpoints))
        cleanup.push_async_callback(self._close_proxies)

    @property
    def seen_endpoints(self) -> dict[int, str]:
        """With no chain configured, the RPC endpoints that pages have used, by chain id."""
        return dict(self._endpoints.seen)

    @property
    def failure(self) -> SentinelError | None:
        """Why what was seen through this guard cannot be trusted, if it cannot."""
        # Any thread may ask. A proxy leaves the set before it is closed, so the set is looked at last.
        if any(not proxy.alive and proxy in self._proxies for proxy in self._proxies.copy()):
            self._failure = SafetyError("The guard's proxy stopped, so the browser lost its network.")
        return self._failure

    async def open_proxy(self, timeline: Timeline, bridge: Bridge) -> Proxy:
        log = DecisionLog(timeline)
        for chain in self._chains:
            log.hide_key_in(chain.upstream_url or chain.url)
        guarded = GuardedContext(
            settings=self.settings,
            judge=self._judge,
            upstream=self._upstream,
            client=self._client,
            endpoints=self._endpoints,
            origins=Origins(self.settings, self._upstream.hosts),
            log=log,
            faults=NetworkFaults(log, self._fail),
            bridge=bridge,
            on_node_lost=self._note_node_lost,
        )
        self._proxies.add(proxy := Proxy(guarded))
        return proxy

    def proxy_of(self, timeline: Timeline) -> Proxy:
        """The proxy of the open context that has this timeline."""
        return next(proxy for proxy in self._proxies.copy() if proxy.timeline is timeline)

    async def close_proxy(self, proxy: Proxy) -> None:
        self._failure = self.failure
        self._proxies.discard(proxy)
        await proxy.aclose()

    async def _close_proxies(self) -> None:
        for proxy in self._proxies.copy():
            await self.close_proxy(proxy)

    def _note_node_lost(self, chain: Chain, error_text: str) -> None:
        stopped = NodeUnreachable(f"The node at {node_label(chain.url)} stopped answering.")
        self._fail(chain.outage_in(error_text) or stopped)

    def _fail(self, failure: SentinelError) -> None:
        self._failure = self._failure or failure
