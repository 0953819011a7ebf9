"""A chain as the wallet lists it."""

import asyncio
import time
from collections import defaultdict, deque
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from web3sentinel.chain.anvil import Anvil
from web3sentinel.chain.decoder import Decoder
from web3sentinel.chain.node import Chain
from web3sentinel.errors import NodeUnreachable, UsageError
from web3sentinel.records.timeline import MAX_ENTRIES_OF_A_KIND, WalletRequest
from web3sentinel.wallet.keys import Account


@dataclass
class Withheld:
    """A transaction that was signed and not broadcast, so that it stays pending or is lost."""

    transaction: dict[str, Any]
    """As `eth_getTransactionByHash` gives it."""
    signed: bytes
    dropped: bool
    released: asyncio.Event = field(default_factory=asyncio.Event)


@dataclass(eq=False)
class Sent:
    """A transaction that has a hash."""

    entry: WalletRequest
    hash: str
    """Its own, or that of the one which has taken its place."""
    transaction: dict[str, Any] = field(default_factory=dict)
    """As it was signed. Empty if the page signed it."""
    signer: Account | None = None
    """None if anvil acts as the account."""
    upgrades: bool = False
    """The account is a smart one only by this."""
    at: float = field(default_factory=time.monotonic)
    receipt: dict[str, Any] | None = None
    following: asyncio.Task[None] | None = None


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
        self.sent: deque[Sent] = deque(maxlen=MAX_ENTRIES_OF_A_KIND)
        self.safe_hashes: dict[str, WalletRequest] = {}
        """What a Safe has given pages in place of a transaction's hash."""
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

    async def anvil(self) -> Anvil:
        """Of a network that accepts sends."""
        chain = await self.node()
        assert isinstance(chain, Anvil)
        return chain

    @cached_property
    def decoder(self) -> Decoder:
        return self.chain.decoder if self.chain and self.chain.started else Decoder(self._read)

    async def _read(self, method: str, params: Any = ()) -> Any:
        return await (await self.node()).read(method, params)

    @property
    def pending(self) -> list[Sent]:
        return [sent for sent in self.sent if sent.entry.outcome == "pending"]

    def is_stalled(self, address: str) -> bool:
        return any(w.transaction["from"] == address.lower() and not w.dropped for w in self.withheld.values())
