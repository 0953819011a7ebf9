"""Find a transaction's limits with no ABI: change one word of it, and see whether the contract objects."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from web3sentinel.chain.node import Chain
from web3sentinel.chain.phrases import quantity
from web3sentinel.chain.rpc import RpcError
from web3sentinel.core import either
from web3sentinel.records.bounds import Bound, Bounds
from web3sentinel.records.intent import TokenAmount

_WORD = 32
_STARTS = (4, 8)
"""Words follow the selector, and those of a call inside a multicall follow a second one."""
_MOST_BYTES = 2_048
_DAY = 86_400
_MARGIN = 1_000
"""One part in so many, since interest may accrue between two blocks."""


async def bounds_of(
    chain: Chain, transaction: dict[str, Any], block: int | None, moved: Sequence[TokenAmount]
) -> Bounds:
    """`block` is the one that it was mined in, and `moved` what it did to its sender."""
    header = await either(chain.rpc("eth_getBlockByNumber", hex(block) if block else "latest", False))
    trial = _Trial(chain, transaction, hex(block - 1) if block else "latest")
    fungible = [amount for amount in moved if amount.decimals is not None]
    found = [bound for amount in fungible async for bound in _bounds_on(amount, trial, fungible)]
    return Bounds(tuple(found), await _seconds_left(trial, quantity(header["timestamp"])))


@dataclass(frozen=True)
class _Trial:
    chain: Chain
    transaction: dict[str, Any]
    block: str

    @property
    def data(self) -> bytes:
        return bytes.fromhex((self.transaction.get("data") or self.transaction.get("input") or "0x")[2:])

    @property
    def words(self) -> list[tuple[int, int]]:
        """Each with its offset."""
        data = self.data[:_MOST_BYTES]
        offsets = (offset for start in _STARTS for offset in range(start, len(data) - _WORD + 1, _WORD))
        return [(offset, int.from_bytes(data[offset : offset + _WORD])) for offset in offsets]

    def _call_with(self, offset: int, word: int) -> dict[str, Any]:
        data = self.data[:offset] + word.to_bytes(_WORD) + self.data[offset + _WORD :]
        names = (name for name in ("from", "to", "value") if self.transaction.get(name))
        return {name: self.transaction[name] for name in names} | {"data": f"0x{data.hex()}"}

    async def succeeds_with(self, offset: int, word: int) -> bool:
        try:
            await either(self.chain.rpc("eth_call", self._call_with(offset, word), self.block))
        except RpcError:
            return False
        return True

    async def still_gives(self, offset: int, word: int, amount: TokenAmount) -> bool:
        call = self._call_with(offset, word)
        effects = await either(self.chain.simulate(call, block=self.block))
        changes = effects.changes_of(call["from"]) if effects and effects.succeeded else []
        return any(one.token == amount.token and one.raw > word for one in changes)

    async def turns(self, offset: int, *, allowed: int, refused: int) -> bool:
        return await self.succeeds_with(offset, allowed) and not await self.succeeds_with(offset, refused)


async def _bounds_on(
    amount: TokenAmount, trial: _Trial, moved: Sequence[TokenAmount]
) -> AsyncIterator[Bound]:
    size, exact = abs(amount.raw), {abs(other.raw) for other in moved}
    less, more = size - size // _MARGIN - 1, size + size // _MARGIN + 1
    if amount.token is None and 0 < -amount.raw < (paid := quantity(trial.transaction.get("value"))):
        yield Bound("ceiling", replace(amount, raw=paid))  # the rest was refunded
    for offset, word in trial.words:
        bound = replace(amount, raw=word)
        if word in exact:
            # What was got may have been asked for, or be a floor that leaves no room at all.
            allows_no_more = word == amount.raw and not await trial.succeeds_with(offset, more)
            if allows_no_more and await trial.still_gives(offset, less, amount):
                yield Bound("floor", bound)
            continue
        if amount.raw < 0 and word > size and await trial.turns(offset, allowed=more, refused=less):
            yield Bound("ceiling", bound)
        elif word < size and await trial.succeeds_with(offset, less):
            if not await trial.succeeds_with(offset, more):
                yield Bound("floor", bound)
            elif amount.raw > 0 and word > size // 2:
                yield Bound("ignored floor", bound)


async def _seconds_left(trial: _Trial, now: int) -> int | None:
    for offset, word in trial.words:
        if word > now // 2 and await trial.turns(offset, allowed=now + _DAY, refused=now - _DAY):
            return word - now
    return None
