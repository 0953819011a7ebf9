"""Keep a context's pages on their anvil's clock: from the start, and after a rollback."""

from contextlib import ExitStack, suppress
from functools import partial
from typing import Any

from playwright.async_api import Error as PlaywrightError

from web3sentinel.chain.anvil import Anvil
from web3sentinel.chain.rewinds import Rewind, clock_ahead
from web3sentinel.core import block_on, either, on_core
from web3sentinel.drive.reader import READER
from web3sentinel.errors import NodeUnreachable
from web3sentinel.wallet.bridge import Bridge

_UNNOTICED_SECONDS = 5
"""Clocks that differ by no more are left alone, and so is the page's own `Date`."""


class PageClock:
    def __init__(self, context: Any, bridge: Bridge, *, blocking: bool) -> None:
        self._context, self._bridge, self._blocking = context, bridge, blocking
        self._ahead = 0

    async def share(self, chains: list[Anvil], cleanup: ExitStack) -> str:
        """That of the first. Returns the script that starts a page's clock."""
        for chain in chains:
            chain.page_clocks[self._context] = self._move
            cleanup.callback(chain.page_clocks.pop, self._context)
        for first in chains[:1]:
            with suppress(NodeUnreachable):  # the page's first read will meet the outage, and report it
                self._ahead = await self._on_core(_noticed_lead_of(first))
            cleanup.enter_context(first.rewinds.heard_by(partial(self._follow, first)))
        return f"{READER}.startClock({self._ahead})"

    async def _move(self, seconds: int) -> None:
        self._ahead += seconds
        await self._on_core(self._bridge.set_clock(self._ahead))
        for frame in (frame for page in self._context.pages for frame in page.frames):
            with suppress(PlaywrightError):  # for a context with no wallet, and so no bridge
                await either(frame.evaluate(f"{READER}?.setClock({self._ahead})"))

    async def _follow(self, chain: Anvil, rewind: Rewind) -> None:
        if rewind.sets_the_clock and abs((ahead := await _noticed_lead_of(chain)) - self._ahead) > 1:
            self._ahead = ahead
            await self._bridge.set_clock(ahead)

    async def _on_core(self, work: Any) -> Any:
        return block_on(work) if self._blocking else await on_core(work)


async def _noticed_lead_of(chain: Anvil) -> int:
    ahead = await clock_ahead(chain)
    return ahead if abs(ahead) > _UNNOTICED_SECONDS else 0
