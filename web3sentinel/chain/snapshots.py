"""Rolling back, including what `evm_revert` leaves out: the clock, the pool and the way blocks are mined."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Self

from web3sentinel.chain.node import Chain
from web3sentinel.chain.rewinds import clock_ahead
from web3sentinel.errors import ChainError


@dataclass(frozen=True)
class Mining:
    """When blocks are mined. By default, only when asked for."""

    at_once: bool = False
    every_seconds: int = 0

    @classmethod
    async def of(cls, chain: Chain) -> Self:
        return cls(await chain.rpc("anvil_getAutomine"), await chain.rpc("anvil_getIntervalMining") or 0)

    async def apply_to(self, chain: Chain) -> None:
        if self.at_once:
            await chain.rpc("evm_setAutomine", True)
        else:
            await chain.rpc("evm_setIntervalMining", self.every_seconds)


PAUSED = Mining()


class Snapshots:
    def __init__(self, chain: Chain) -> None:
        self._chain = chain
        self._open: list[str] = []

    @asynccontextmanager
    async def taken(self) -> AsyncIterator[None]:
        chain = self._chain
        clock_offset = await clock_ahead(chain)
        mining, waiting = await Mining.of(chain), await self._pool()
        self._open.append(snapshot := await chain.rpc("evm_snapshot"))
        try:
            yield
        finally:
            # Reverting to a snapshot that an outer rollback has passed would break the node.
            if snapshot in self._open:
                del self._open[self._open.index(snapshot) :]
                await PAUSED.apply_to(chain)
                try:
                    await self._revert(snapshot, waiting, clock_offset)
                finally:
                    await mining.apply_to(chain)

    async def _revert(self, snapshot: str, waiting: set[str], clock_offset: int) -> None:
        chain = self._chain
        for transaction_hash in await self._pool() - waiting:
            await chain.rpc("anvil_dropTransaction", transaction_hash)
        if not await chain.rpc("evm_revert", snapshot):
            raise ChainError("The chain could not be rolled back: someone else has reverted or reset it.")
        await chain.rpc("evm_setTime", int(time.time()) + clock_offset)
        chain.decoder.directory.forget_tokens()

    async def _pool(self) -> set[str]:
        pool = await self._chain.rpc("txpool_content")
        return {sent["hash"] for part in pool.values() for own in part.values() for sent in own.values()}
