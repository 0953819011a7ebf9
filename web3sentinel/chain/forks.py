"""Forks of the run's anvil, so that each user has their own chain and the run's is never rolled back."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from web3sentinel.chain.anvil import Anvil
from web3sentinel.chain.node import Chain
from web3sentinel.chain.phrases import quantity
from web3sentinel.chain.rewinds import clock_ahead


@dataclass(frozen=True)
class SavedState:
    dump: str
    clock_ahead: int
    """Of the wall clock, in seconds."""
    saved_at: float | None
    """None if its clock goes on, as it must beside the live services of a real network."""

    @property
    def time_stood_still(self) -> int:
        """For so many seconds. A vote that lasts two minutes is still open for a user who comes later."""
        return int(time.time() - self.saved_at) if self.saved_at else 0


class Fork(Anvil):
    _is_furnished = False  # it must behave as the chain that it stands for

    def __init__(self, base: Anvil, block: int) -> None:
        super().__init__(fork_url=base.url, fork_block=block, chain_id=base.chain_id, fund=base.funding)
        self._base = base
        self.decoder.learn_from(base.decoder)

    @property
    def upstream_url(self) -> str | None:
        """The real network's node stays the one whose place this takes, and whose key is hidden."""
        return self._base.upstream_url or self._base.url

    @property
    def provider(self) -> Chain | None:
        return self._base.provider

    async def give_gas_money(self, address: str) -> None:
        # An account that has acted comes from a saved state, and keeps what it has.
        if not quantity(await self.rpc("eth_getTransactionCount", address, "latest")):
            await super().give_gas_money(address)

    async def saved(self) -> SavedState:
        saved_at = None if self._base.upstream_url else time.time()
        return SavedState(await self.rpc("anvil_dumpState"), await clock_ahead(self), saved_at)


class Forks:
    """All start at one block. Each is lent again and again, so that it keeps what it has fetched."""

    def __init__(self, base: Anvil) -> None:
        self._base = base
        self._start: asyncio.Task[tuple[int, int]] | None = None
        self._idle: list[Fork] = []
        self._cleanup = AsyncExitStack()

    async def aclose(self) -> None:
        await self._cleanup.aclose()

    @asynccontextmanager
    async def lent(self, state: SavedState | None) -> AsyncIterator[Fork]:
        self._start = self._start or asyncio.create_task(self._block_and_clock())
        block, ahead = await asyncio.shield(self._start)
        fork = (
            self._idle.pop()
            if self._idle
            else await self._cleanup.enter_async_context(Fork(self._base, block))
        )
        async with fork.snapshot():
            if state:
                await fork.rpc("anvil_loadState", state.dump)
                ahead = state.clock_ahead - state.time_stood_still
            await fork.rpc("evm_setTime", int(time.time()) + ahead + 1)
            # Pages take the time from the latest block, and a loaded one has no state to read at its number.
            await fork.mine()
            yield fork
        self._idle.append(fork)

    async def _block_and_clock(self) -> tuple[int, int]:
        return quantity(await self._base.rpc("eth_blockNumber")), await clock_ahead(self._base)
