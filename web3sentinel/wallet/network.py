"""A chain as the wallet lists it."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from web3sentinel.chain.decoder import Decoder
from web3sentinel.chain.node import Chain
from web3sentinel.errors import NodeUnreachable


async def _no_node(*_: Any) -> Any:
    raise NodeUnreachable("There is no node to ask.")


_OFFLINE_DECODER = Decoder(_no_node)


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
        self.nonces_behind_stall: defaultdict[str, list[int]] = defaultdict(list)
        """The node does not count these, since they wait for one that it has not seen."""
        self.chain = chain
        self._starting = asyncio.Lock()

    async def node(self) -> Chain:
        """A node that the page named is first contacted when it is first needed."""
        if self.chain is None:
            raise NodeUnreachable(f"The wallet has no node for chain {self.chain_id}.")
        if not self.chain.started and not self.configured:
            async with self._starting:
                await self.chain.start()
        return self.chain

    @property
    def decoder(self) -> Decoder:
        return self.chain.decoder if self.chain else _OFFLINE_DECODER
