"""Empty blocks for a page that waits for confirmations, which a chain that mines on demand would not make."""

import asyncio
import time
from collections import deque

from web3sentinel.chain.node import Chain

MOST_BLOCKS = 64
"""After one transaction."""
BLOCK_SECONDS = 12
_SAME_POLL_SECONDS = 0.2
_SUBSCRIBED_BLOCK_SECONDS = 0.5


class Confirmations:
    """A page that begins to watch for blocks after a send is waiting, and gets one each time it looks.

    One that was watching anyway may be waiting or not, and gets them at a real network's pace.
    """

    def __init__(self, chain: Chain) -> None:
        self._chain = chain
        self._polls: deque[float] = deque(maxlen=2)
        self._was_watching = False
        self._blocks_left = 0
        self._sent_at = self._mined_at = 0.0
        self._for_a_subscriber: asyncio.Task[None] | None = None

    def stop(self) -> None:
        """Until the next send, as the test has taken charge of the blocks."""
        self._blocks_left = 0
        if self._for_a_subscriber:
            self._for_a_subscriber.cancel()

    def note_send(self) -> None:
        now = time.monotonic()
        is_from_a_wait = self._mined_at > self._sent_at and not self._was_watching
        is_polling = sum(now - at < BLOCK_SECONDS * 3 for at in self._polls) == self._polls.maxlen
        self._was_watching = is_polling and not is_from_a_wait
        self._blocks_left, self._sent_at, self._mined_at = MOST_BLOCKS, now, now

    async def note_read(self, method: str, params: object) -> None:
        """Of a page's, before it is answered."""
        match method, params:
            case "eth_blockNumber", _:
                await self._note_poll()
            case "eth_subscribe", ["newHeads", *_] if self._blocks_left:
                if not self._for_a_subscriber or self._for_a_subscriber.done():
                    self._for_a_subscriber = asyncio.create_task(self._keep_mining())
            case "eth_unsubscribe", _ if self._for_a_subscriber:
                self._for_a_subscriber.cancel()

    async def _note_poll(self) -> None:
        now, last = time.monotonic(), self._polls[-1] if self._polls else 0.0
        if now - last < _SAME_POLL_SECONDS:
            return
        self._polls.append(now)
        # Libraries look once after any send, so it is the second look that tells.
        is_looking_again = last > self._sent_at and now - last < BLOCK_SECONDS * 2
        if is_looking_again and (not self._was_watching or now - self._mined_at >= BLOCK_SECONDS):
            await self._mine()

    async def _keep_mining(self) -> None:
        while self._blocks_left:
            await asyncio.sleep(_SUBSCRIBED_BLOCK_SECONDS)
            await self._mine()

    async def _mine(self) -> None:
        if self._blocks_left:
            self._blocks_left, self._mined_at = self._blocks_left - 1, time.monotonic()
            if await self._chain.rpc("anvil_getAutomine"):
                await self._chain.rpc("anvil_mine", 1)
