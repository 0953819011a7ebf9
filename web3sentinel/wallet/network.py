"""A chain as the wallet lists it."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from web3sentinel.chain.decoder import Decoder
from web3sentinel.chain.node import Chain
from web3sentinel.errors import NodeUnreachable, UsageError


@dataclass
class Withheld:
    """A transaction that was signed and not broadcast, so that it stays pending or is lost."""

    transaction: dict[str, Any]
    """As `eth_getTransactionByHash` gives it."""
    signed: bytes
    dropped: bool
    released: asyncio.Event = field(default_factory=asyncio.Event)


class Network:
    def __init__(
        self, chain_id: int, chain: Chain | None, *, configured: bool, symbol: str | None = None
    ) -> None:
        self.chain_id, self.symbol, self.configured = chain_id, symbol, configured
        self.accepts_sends = configured and chain is not None and chain.accepts_sends
        self.reachable = True
        self.withheld: dict[str, Withheld] = {}
        self.nonce_locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self.last_nonces: dict[str, int] = {}
        self.following: set[asyncio.Task[None]] = set()
        """One for each transaction or batch that has not settled."""
        self.chain = chain
        self._starting = asyncio.Lock()

    async def node(self) -> Chain:
        """A node that the page named is first contacted when it is first needed."""
        if self.chain is None:
            raise NodeUnreachable(f"The wallet has no node for chain {self.chain_id}.")
        if not self.chain.started and not self.configured:
            async with self._starting:
                try:
                    await self.chain.start()
                except UsageError as error:  # the page's mistake, not the user's
                    raise NodeUnreachable(str(error)) from None
        return self.chain

    @cached_property
    def decoder(self) -> Decoder:
        return self.chain.decoder if self.chain and self.chain.started else Decoder(self._read)

    async def _read(self, method: str, params: Any = ()) -> Any:
        return await (await self.node()).read(method, params)

    def is_stalled(self, address: str) -> bool:
        return any(w.transaction["from"] == address.lower() and not w.dropped for w in self.withheld.values())
