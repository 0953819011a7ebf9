"""A JSON-RPC client."""

import asyncio
import itertools
import math
import re
from collections.abc import Sequence
from typing import Any

import aiohttp

from web3sentinel.chain.node_failures import Failure, failure_in
from web3sentinel.errors import ChainError, NodeUnreachable
from web3sentinel.process.trust import client_for
from web3sentinel.records.urls import node_label

TIMEOUT_SECONDS = 30
_SHORT_WAITS, _LONG_WAITS = (0.2, 0.4, 0.8, 1.6), (0.25, 0.5, 1, 2, 4, 8)
_LONGEST_WAIT_SECONDS = 20
"""In all. Whoever asks a fork gives up after `TIMEOUT_SECONDS`, and should hear the cause before that."""


class RpcError(ChainError):
    """The node answered with an error."""

    def __init__(self, code: int, message: str, data: Any = None) -> None:
        super().__init__(message)
        self.code, self.message, self.data = code, message, data

    @property
    def is_revert(self) -> bool:
        return self.code == 3 or "revert" in self.message.lower()

    def to_json(self) -> dict[str, Any]:
        data = {} if self.data is None else {"data": self.data}
        return {"code": self.code, "message": self.message, **data}


class Reverted(ChainError):
    """A tester's own call or transaction reverted."""


class _PassingFailure(NodeUnreachable):
    """Asking again may help, after each of these waits."""

    def __init__(self, message: str, waits: Sequence[float], retry_after: str = "") -> None:
        super().__init__(message)
        self.waits = waits
        self.retry_after = int(retry_after) if re.fullmatch(r"[0-9]{1,9}", retry_after) else 0


class RpcClient:
    """Sends whatever it is given: the callers hold the policy. For use on the core loop."""

    def __init__(self, url: str, *, retries: bool = False) -> None:
        """`retries` is for a client that only reads."""
        self._url, self._retries = url, retries
        self._is_down = False
        self._ids = itertools.count(1)
        self._session = client_for(url, TIMEOUT_SECONDS)

    async def close(self) -> None:
        await self._session.close()

    async def call(self, method: str, params: Any) -> Any:
        attempt, waited = 0, 0.0
        while True:
            try:
                result = await self._call_once(method, params)
            except _PassingFailure as failure:
                can_retry = self._retries and not self._is_down and attempt < len(failure.waits)
                wait = max(failure.waits[attempt], failure.retry_after) if can_retry else math.inf
                attempt, waited = attempt + 1, waited + wait
                if waited > _LONGEST_WAIT_SECONDS:
                    self._is_down = True  # until it answers again, nobody else need sit through the waits
                    raise NodeUnreachable(str(failure)) from None
                await asyncio.sleep(wait)
            else:
                self._is_down = False
                return result

    async def _call_once(self, method: str, params: Any) -> Any:
        request = {"jsonrpc": "2.0", "id": next(self._ids), "method": method, "params": params}
        try:
            async with self._session.post(self._url, json=request, allow_redirects=False) as response:
                status, retry_after = response.status, response.headers.get("Retry-After", "")
                reply = await response.json(content_type=None)
        except (aiohttp.ClientError, TimeoutError) as error:
            # aiohttp's own text can hold the whole URL, API key included.
            waits: Sequence[float] = () if isinstance(error, TimeoutError) else _SHORT_WAITS
            raise _PassingFailure(self._saying(f"does not answer ({type(error).__name__})"), waits) from None
        except ValueError:
            reply = None
        if isinstance(reply, dict) and "result" in reply and not reply.get("error"):
            return reply["result"]
        # Nor are the node's own words repeated, since they may quote the key.
        if failure := Failure.RATE_LIMIT if status == 429 else failure_in(str(reply)):
            waits = _LONG_WAITS if failure is Failure.RATE_LIMIT else _SHORT_WAITS
            raise _PassingFailure(self._saying(failure.problem), waits, retry_after)
        match reply:
            case {"error": {"code": int(code), "message": str(message)} as error}:
                raise RpcError(code, message, error.get("data"))
        problem = self._saying(f"did not answer {method} with JSON-RPC (HTTP {status})")
        raise _PassingFailure(problem, _SHORT_WAITS if status >= 500 else (), retry_after)

    def _saying(self, problem: str) -> str:
        return f"The node at {node_label(self._url)} {problem}."
