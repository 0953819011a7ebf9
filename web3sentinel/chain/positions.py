"""What a position would have paid at another price, and at which price the contract liquidates it."""

import contextlib
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from itertools import product
from typing import Any

from eth_utils.crypto import keccak

from web3sentinel.chain.anvil import Anvil
from web3sentinel.chain.node import Chain
from web3sentinel.chain.prices import Feed, call_trace, frames_in
from web3sentinel.chain.rpc import RpcError
from web3sentinel.core import either
from web3sentinel.errors import ChainError
from web3sentinel.records.intent import TokenAmount

_LIQUIDATOR = "0x" + "4b" * 20
_NAMES = (
    "liquidate",
    "liquidatePosition",
    "liquidateAccount",
    "liquidateUser",
    "liquidateBorrow",
    "liquidationCall",
    "forceLiquidate",
)
_WITH_BOTH_ASSETS = (("address",) * 3 + ("uint256",), ("address",) * 3 + ("uint256", "bool"))
_TYPES = ("address", "bool", "uint256", "bytes32")
_MOST_PARAMETERS = 3
_FAR = (Decimal("0.01"), Decimal(8))
_HALVINGS = 16


@dataclass(frozen=True)
class Position:
    """As it was just before the transaction that closed it, or as a loan is after the one that took it."""

    chain: Chain
    transaction: dict[str, Any]
    transaction_hash: str
    block: str
    feed: Feed
    assets: Sequence[str] = ()
    """The tokens that a liquidation may name."""
    debt: TokenAmount | None = None
    """What a liquidator must repay, in part or in full."""

    async def payout_at(self, factor: Decimal, token: TokenAmount) -> Decimal | None:
        """With the price times `factor`. None if the transaction would have failed."""
        effects = await either(
            self.chain.simulate(self.transaction, block=self.block, state=self.feed.times(factor))
        )
        changes = effects.changes_of(self.transaction["from"]) if effects and effects.succeeded else []
        return next((change.value for change in changes if change.token == token.token), None)

    async def move_to_liquidation(self) -> Decimal | None:
        """The factor on the price. None if no call is found that a price alone makes succeed."""
        async for call in self._liquidations():
            for far in _FAR:
                if await self._succeeds(call, far) and not await self._succeeds(call, Decimal(1)):
                    return await self._turning_point(call, Decimal(1), far)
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
            held = {selector: types for selector, types in _signatures().items() if f"63{selector}" in code}
            for value in await self._equip_liquidator(contract) if held else ():
                for selector, types in held.items():
                    for words in self._arguments(types, trace["input"]):
                        yield {
                            "from": _LIQUIDATOR,
                            "to": contract,
                            "data": f"0x{selector}{words}",
                            "value": value,
                        }

    async def _equip_liquidator(self, contract: str) -> list[str]:
        """Returns the values that its call may have to carry."""
        if not self.debt or not isinstance(self.chain, Anvil):
            return ["0x0"]
        with contextlib.suppress(ChainError):  # then no call succeeds
            await either(self.chain.deal(self.debt.token or "native", _LIQUIDATOR, self.debt.raw * 1000))
            if self.debt.token:
                await either(self.chain.set_allowance(self.debt.token, _LIQUIDATOR, contract, "unlimited"))
        in_kind = [] if self.debt.token else [self.debt.raw // 100, self.debt.raw, self.debt.raw * 100]
        return list(map(hex, [0, *in_kind]))

    def _arguments(self, types: tuple[str, ...], calldata: str) -> Iterator[str]:
        """What names the position is the wallet, or one of the transaction's own first arguments."""
        own = [word for start in (10, 74) if len(word := calldata[start : start + 64]) == 64]
        known = [address[2:].lower().rjust(64, "0") for address in (self.transaction["from"], *self.assets)]
        amounts = [f"{self.debt.raw // 100:064x}"] if self.debt else []
        choices = {"address": [*known, *own], "uint256": [*own, *amounts], "bool": [*own, "0" * 64]}
        return map("".join, product(*(dict.fromkeys(choices.get(kind, own)) for kind in types)))


@cache
def _signatures() -> dict[str, tuple[str, ...]]:
    shapes = [types for count in range(_MOST_PARAMETERS) for types in product(_TYPES, repeat=count + 1)]
    functions = product(_NAMES, [*shapes, *_WITH_BOTH_ASSETS])
    return {keccak(text=f"{name}({','.join(types)})")[:4].hex(): types for name, types in functions}
