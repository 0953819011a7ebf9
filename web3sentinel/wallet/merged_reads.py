"""Identical reads that a page asks for together go to the node once."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from typing import Any


class MergedReads:
    """A read is joined only until it leaves, so no answer is older than its question."""

    def __init__(self) -> None:
        self._waiting: dict[Hashable, asyncio.Future[Any]] = {}

    async def once(self, key: Hashable, read: Callable[[], Awaitable[Any]]) -> Any:
        if (shared := self._waiting.get(key)) is None:
            shared = self._waiting[key] = asyncio.create_task(self._leave(key, read))
        return await shared

    async def _leave(self, key: Hashable, read: Callable[[], Awaitable[Any]]) -> Any:
        del self._waiting[key]
        return await read()
