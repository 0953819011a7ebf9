"""Run Python when an event is mined, since a fork has no keeper to execute orders."""

import asyncio
import inspect
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from typing import Any

from web3sentinel.chain.effects import EffectsReader
from web3sentinel.chain.node import Chain
from web3sentinel.core import Resource
from web3sentinel.records.intent import Event

Handler = Callable[[Event], object]
_POLL_SECONDS = 0.1


class Keeper(Resource):
    """Handles events in order until it is closed. A handler's error stops it, and is raised on closing."""

    def __init__(self, chain: Chain, logs: dict[str, Any], handler: Handler) -> None:
        self._chain, self._logs, self._handler = chain, logs, handler
        self._reader = EffectsReader(chain.decoder.catalog, chain.decoder.directory)
        self.handled: list[Event] = []

    async def _open(self, cleanup: AsyncExitStack) -> None:
        # A filter, unlike a range of blocks, misses nothing when the chain is rolled back.
        log_filter = await self._chain.rpc("eth_newFilter", self._logs)
        cleanup.push_async_callback(self._chain.rpc, "eth_uninstallFilter", log_filter)
        closing = asyncio.Event()
        watching = asyncio.create_task(self._watch(log_filter, closing))
        cleanup.push_async_callback(asyncio.wait_for, watching, None)
        cleanup.callback(closing.set)

    async def _watch(self, log_filter: str, closing: asyncio.Event) -> None:
        last_round = False
        while not last_round:
            with suppress(TimeoutError):
                last_round = await asyncio.wait_for(closing.wait(), _POLL_SECONDS)
            for log in await self._chain.rpc("eth_getFilterChanges", log_filter):
                event = self._reader.event(log)
                # On a thread, where the sync API's verbs can wait for this loop.
                if inspect.isawaitable(result := await asyncio.to_thread(self._handler, event)):
                    await result
                self.handled.append(event)
