"""Reads on their way to a node: merged while in flight, and retried when the node is busy."""

import asyncio
import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import Any

from multidict import CIMultiDict

from web3sentinel.chain.node_failures import Failure, failure_in
from web3sentinel.guard.content import RpcCall
from web3sentinel.guard.upstream import Upstream, end_to_end
from web3sentinel.records.untrusted_json import load_json

TIMEOUT_SECONDS = 30
ATTEMPTS = 4
MAX_RETRY_SECONDS = 10
_BODY_HEADERS = ["content-", "accept-encoding"]


@dataclass(frozen=True)
class NodeReply:
    status: int
    headers: CIMultiDict[str]
    body: bytes

    @cached_property
    def by_position(self) -> dict[int, dict[str, Any]]:
        """The JSON-RPC responses in it, by the position of their call."""
        try:
            parsed = load_json(self.body)
        except (ValueError, RecursionError):
            return {}
        responses = parsed if isinstance(parsed, list) else [parsed]
        return {r["id"] - 1: r for r in responses if isinstance(r, dict) and type(r.get("id")) is int}


class NodeClient:
    def __init__(self, upstream: Upstream) -> None:
        self._upstream = upstream
        self._in_flight: dict[object, asyncio.Task[NodeReply]] = {}

    async def aclose(self) -> None:
        for task in self._in_flight.values():
            task.cancel()

    async def ask(
        self, url: str, headers: Mapping[str, str], calls: Sequence[RpcCall], *, batch: bool
    ) -> NodeReply:
        requests = [call.rebuilt(number) for number, call in enumerate(calls, start=1)]
        body = json.dumps(requests if batch else requests[0]).encode()
        sent = end_to_end(headers, without=_BODY_HEADERS)
        sent.update({"Content-Type": "application/json", "Accept-Encoding": "gzip"})
        # Each call to a filter or a send counts, however alike they are.
        if any("Filter" in call.method or call.send for call in calls):
            return await self._guarded(url, sent, body)
        key = (url, body, *sent.items())
        if (task := self._in_flight.get(key)) is None:
            task = self._in_flight[key] = asyncio.create_task(self._guarded(url, sent, body))
            task.add_done_callback(lambda done: self._forget(key, done))
        return await asyncio.shield(task)

    def _forget(self, key: object, task: asyncio.Task[NodeReply]) -> None:
        del self._in_flight[key]
        if not task.cancelled():
            task.exception()  # all who waited may have left

    async def _guarded(self, url: str, headers: Mapping[str, str], body: bytes) -> NodeReply:
        for attempt in range(1, ATTEMPTS + 1):
            async with (
                asyncio.timeout(TIMEOUT_SECONDS),
                await self._upstream.request("POST", url, headers, body, decompress=True) as response,
            ):
                kept = end_to_end(response.headers, without=["content-length", "content-encoding"])
                reply = NodeReply(response.status, kept, await response.read())
            is_busy = reply.status == 429 or (reply.status >= 500 and b"revert" not in reply.body.lower())
            errors = (str(response.get("error")) for response in reply.by_position.values())
            is_busy = is_busy or Failure.RATE_LIMIT in map(failure_in, errors)
            wait = _retry_after(reply.headers.get("Retry-After", ""), attempt)
            if not is_busy or attempt == ATTEMPTS or wait > MAX_RETRY_SECONDS:
                break
            await asyncio.sleep(wait)
        return reply


def _retry_after(header: str, attempt: int) -> float:
    try:
        return (
            float(header) if header[:1].isdigit() else parsedate_to_datetime(header).timestamp() - time.time()
        )
    except ValueError:
        return 0.1 * 2.0**attempt
