"""The requests that a page has in flight, which say whether it is still waiting for something."""

import time
from typing import Any

from playwright.async_api import Request

from web3sentinel.page.routes import route_pattern

_CODE = ("document", "script", "stylesheet")
DATA = ("fetch", "xhr")
_SLOW_SECONDS = 1.0
_STREAM_SECONDS = 2.0
"""An answer that is still coming this long after its request is a stream."""
_LONG_POLL_SECONDS = 8.0
_NODE_SECONDS = 30.0


class Traffic:
    def __init__(self) -> None:
        self._started: dict[Request, float] = {}
        """The listeners of a page in another process change it from their own thread."""
        self._never_ending: set[str] = set()

    def start(self, request: Request) -> None:
        if request.resource_type in _CODE + DATA:
            self._started[request] = time.monotonic()

    def end(self, request: Any) -> None:
        self._started.pop(request, None)

    @property
    def is_loading_code(self) -> bool:
        return any(request.resource_type in _CODE for request in self._started.copy())

    def longest_wait(self, wallet_reads: list[float]) -> float | None:
        """The age of the oldest request whose answer is to be waited for. None if there is none."""
        now = time.monotonic()
        ages = [now - at for request, at in self._started.copy().items() if self._will_end(request, now - at)]
        return max([*ages, *(now - at for at in wallet_reads if now - at < _NODE_SECONDS)], default=None)

    def _will_end(self, request: Request, age: float) -> bool:
        if age < _SLOW_SECONDS and not self._never_ending:
            return True
        if request.resource_type in _CODE or b'"jsonrpc"' in (request.post_data_buffer or b""):
            return age < _NODE_SECONDS
        place = route_pattern(request.url.partition("?")[0])
        is_answered = request.timing["responseStart"] > 0
        if age > (_STREAM_SECONDS if is_answered else _LONG_POLL_SECONDS):
            self._never_ending.add(place)
        return place not in self._never_ending
