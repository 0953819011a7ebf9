"""What a position would have paid at another price, and at which price the contract liquidates it."""

from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from itertools import product
from typing import Any

from eth_utils.crypto import keccak

from web3sentinel.chain.node import Chain
from web3sentinel.chain.prices import Feed, call_trace, frames_in
from web3sentinel.chain.rpc import RpcError
from web3sentinel.core import either
from web3sentinel.records.intent import TokenAmount

_LIQUIDATOR = "0x" + "4b" * 20
_NAMES = ("liquidate", "liquidatePosition", "liquidateAccount", "liquidateUser", "forceLiquidate")
_TYPES = ("address", "bool", "uint256", "bytes32")
_MOST_PARAMETERS = 3
_FAR = (Decimal("0.01"), Decimal(8))
_HALVINGS = 16


@dataclass(frozen=True)
class Position:
    """As it was just before the transaction that closed it, or took from it."""

    chain: Chain
    transaction: dict[str, Any]
    transaction_hash: str
    block: str
    feed: Feed

    async def payout_at(self, factor: Decimal, token: TokenAmount) -> Decimal | None:
        """With the price times `factor`. None if the transaction would have failed."""
        effects = await either(
            self.chain.simulate(self.transaction, block=self.block, state=self.feed.times(factor))
        )
        changes = effects.changes_of(self.transaction["from"]) if effects and effects.succeeded else []
        return next((change.value for change in changes if change.token == token.token), None)

    async def liquidation_price(self) -> Decimal | None:
        """In the feed's own units. None if no call is found that a price alone makes succeed."""
        async for call in self._liquidations():
            for far in _FAR if not await self._succeeds(call, Decimal(1)) else ():
                if await self._succeeds(call, far):
                    return await self._turning_point(call, Decimal(1), far) * self.feed.price
        return None

    async def _turning_point(self, call: dict[str, str], safe: Decimal, lost: Decimal) -> Decimal:
        for _ in range(_HALVINGS):
            middle = (safe * lost).sqrt()
            safe, lost = (safe, middle) if await self._succeeds(call, middle) else (middle, lost)
        return lost

    async def _succeeds(self, call: dict[str, str], factor: Decimal) -> bool:
        try:
            await either(self.chain.rpc("eth_call", call, self.block, self.feed.times(factor)))
        except RpcError:
            return False
        return True

    async def _liquidations(self) -> AsyncIterator[dict[str, str]]:
        """On each contract that the transaction reached, by the selectors that its code holds."""
        trace = await call_trace(self.chain, self.transaction_hash)
        for frame in {frame["to"]: frame for frame in [*frames_in(trace), trace] if frame.get("to")}.values():
            code = await either(self.chain.rpc("eth_getCode", frame["to"], self.block))
            contract = frame["from"] if frame["type"] == "DELEGATECALL" else frame["to"]
            for selector, types in _signatures().items():
                for words in self._arguments(types, trace["input"]) if f"63{selector}" in code else ():
                    yield {"from": _LIQUIDATOR, "to": contract, "data": f"0x{selector}{words}"}

    def _arguments(self, types: tuple[str, ...], calldata: str) -> Iterator[str]:
        """What names the position is the wallet, or one of the transaction's own first arguments."""
        own = [word for start in (10, 74) if len(word := calldata[start : start + 64]) == 64]
        wallet = self.transaction["from"][2:].rjust(64, "0")
        return map("".join, product(*([wallet, *own] if kind == "address" else own for kind in types)))


@cache
def _signatures() -> dict[str, tuple[str, ...]]:
    shapes = [types for count in range(_MOST_PARAMETERS) for types in product(_TYPES, repeat=count + 1)]
    return {keccak(text=f"{name}({','.join(types)})")[:4].hex(): types for name in _NAMES for types in shapes}
