"""A JSON-RPC client."""

import itertools
from typing import Any

import aiohttp

from web3sentinel.errors import ChainError, NodeUnreachable
from web3sentinel.records.urls import is_loopback, node_label

TIMEOUT_SECONDS = 30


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


class RpcClient:
    """Sends whatever it is given: the callers hold the policy. For use on the core loop."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._ids = itertools.count(1)
        self._session = aiohttp.ClientSession(
            timeout=aiohttp.ClientTimeout(total=TIMEOUT_SECONDS), trust_env=not is_loopback(url)
        )

    async def close(self) -> None:
        await self._session.close()

    async def call(self, method: str, params: Any) -> Any:
        request = {"jsonrpc": "2.0", "id": next(self._ids), "method": method, "params": params}
        try:
            async with self._session.post(self._url, json=request, allow_redirects=False) as response:
                status = response.status
                reply = await response.json(content_type=None)
        except (aiohttp.ClientError, TimeoutError) as error:
            # aiohttp's own text can hold the whole URL, API key included.
            raise self._unreachable(f"does not answer ({type(error).__name__})") from None
        except ValueError:
            reply = None
        match reply:
            case {"error": {"code": int(code), "message": str(message)} as error}:
                raise RpcError(code, message, error.get("data"))
            case {"result": result}:
                return result
        raise self._unreachable(f"did not answer {method} with JSON-RPC (HTTP {status})")

    def _unreachable(self, problem: str) -> NodeUnreachable:
        return NodeUnreachable(f"The node at {node_label(self._url)} {problem}.")
