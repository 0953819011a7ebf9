"""Put the guard's decisions on a context's timeline, with no secrets in them."""

import re
from collections.abc import Mapping
from typing import Literal
from urllib.parse import urlsplit

from aiohttp import web

from web3sentinel.chain.orders import order_intent
from web3sentinel.guard.content import Content, RpcCall
from web3sentinel.guard.judge import Ruling
from web3sentinel.guard.replies import is_preflight
from web3sentinel.records.timeline import FailedRequest, GuardDecision, Timeline
from web3sentinel.records.urls import node_label

Action = Literal["blocked", "allowed", "stubbed", "rerouted"]
_KEY_LIKE = re.compile(r"(?=[\w-]*\d)[\w-]{8,}|[\w-]{16,}")
_MAX_URL = 500


class DecisionLog:
    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self._nodes: set[str] = set()

    def count(self, what: str) -> None:
        self.timeline.counts[what] += 1

    def request(
        self, action: Action, method: str, url: str, content: Content | None, ruling: Ruling
    ) -> GuardDecision:
        # A signed transaction is left out: whoever reads the report could broadcast it.
        body = content.shown if content and content.raw and not (content.is_garbled or content.send) else None
        return self.timeline.add(
            GuardDecision(
                action=action,
                method=method,
                url=url.partition("?")[0][:_MAX_URL],
                reason=ruling.reason,
                body=body,
                intent=order_intent(content.json) if content else None,
                allow_with=ruling.allow_with,
                is_read=ruling.kind == "read",
            )
        )

    def call(self, action: Action, method: str, url: str, call: RpcCall, ruling: Ruling) -> None:
        params = Content.of_json(call.params)
        self.timeline.add(
            GuardDecision(
                action=action,
                method=method,
                url=node_label(url),
                rpc_method=(call.method or call.send or "")[:80],
                reason=ruling.reason,
                body=None if call.send or params.send or call.params is None else params.shown,
                intent=order_intent(call.params),
                allow_with=ruling.allow_with,
            )
        )

    def answer(self, request: web.BaseRequest, url: str, status: int) -> None:
        """Note an error status that a server has given the page. The browser asks for the icon by itself."""
        if status >= 400 and request.path != "/favicon.ico" and not is_preflight(request):
            page_url = request.headers.get("Referer", "")
            self.timeline.add(FailedRequest(method=request.method, url=url, status=status, page_url=page_url))

    def hide_key_in(self, node_url: str, headers: Mapping[str, str] | None = None) -> None:
        """Libraries quote a node's URL in their errors, and providers put the API key in it."""
        if node_url in self._nodes or len(self._nodes) > 1_000:
            return
        self._nodes.add(node_url)
        parts = urlsplit(node_url)
        credentials = (headers or {}).get("Authorization", "")
        for key in _KEY_LIKE.findall(f"{parts.password or ''} {parts.path} {parts.query} {credentials}"):
            self.timeline.keep_secret(key)
