"""Notify wallets and pages when a chain's history or clock has been rolled back."""

import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from web3sentinel.chain.node import Chain
from web3sentinel.chain.phrases import quantity

_SAVING = ("evm_snapshot", "anvil_snapshot")
_RESTORING = ("evm_revert", "anvil_revert")
_REWINDING = (*_RESTORING, "anvil_reorg", "anvil_rollback", "anvil_reset", "evm_setTime")


@dataclass(frozen=True)
class Rewind:
    last_block: int
    """The latest that is still what it was."""
    since: float
    """What was sent after this monotonic time is forgotten, even if it was not mined."""
    sets_the_clock: bool


Listener = Callable[[Rewind], Awaitable[None]]


class Rewinds:
    def __init__(self, chain: Chain) -> None:
        self._chain = chain
        self._saved_at: dict[int, float] = {}
        self._listeners: list[Listener] = []

    @contextmanager
    def heard_by(self, listener: Listener) -> Iterator[None]:
        self._listeners.append(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)

    async def note(self, method: str, params: Any, result: Any) -> None:
        """Of each request that the node has answered."""
        if method in _SAVING:
            self._saved_at[quantity(result)] = time.monotonic()
        if method not in _REWINDING:
            return
        saved_at = self._saved_at.pop(quantity(params[0]), None) if method in _RESTORING else None
        if self._listeners:
            replaced = _depth_in(params) if method == "anvil_reorg" else 0
            last_block = quantity(await self._chain.rpc("eth_blockNumber")) - replaced
            rewind = Rewind(last_block, saved_at or time.monotonic(), sets_the_clock=not replaced)
            for listener in self._listeners.copy():
                await listener(rewind)


def _depth_in(params: Any) -> int:
    return quantity(params[0]["depth"] if isinstance(params[0], dict) else params[0])


async def clock_ahead(chain: Chain) -> int:
    """Of the wall clock, in seconds."""
    next_block = await chain.rpc("eth_getBlockByNumber", "pending", False)
    return quantity(next_block["timestamp"]) - int(time.time())
