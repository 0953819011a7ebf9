"""Find the price that a transaction reads, and move it, with no ABI: by the storage that holds it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Self

from web3sentinel.chain.node import Chain
from web3sentinel.chain.rpc import RpcError
from web3sentinel.core import either
from web3sentinel.errors import StepFailed
from web3sentinel.records.chain_steps import MovePrice
from web3sentinel.records.numbers import Figure

_CHAINLINK = {"0xfeaf968c": 1, "0x50d25bcd": 0}  # latestRoundData and latestAnswer, with the answer's word
_BALANCE_OF = "0x70a08231"
_DECIMALS = (6, 8, 18, 30)
_DRIFT = Decimal("0.002")
_MOST_WORDS = 6
_MOST_DIGITS_ADDED = 24


@dataclass(frozen=True)
class Feed:
    """A number that a call answers, and where it is stored."""

    price: int
    account: str
    slot: str
    content: int
    stored: int
    shift: int
    """Of the stored number in a slot that it shares."""

    @classmethod
    async def of(cls, chain: Chain, step: MovePrice, block: str = "latest") -> Self:
        call = {"to": await either(chain.address(step.contract)), "data": step.call}
        price = await _answer(chain, call, step.word, block, {})
        touched = await either(chain.rpc("debug_traceCall", call, block, {"tracer": "prestateTracer"}))
        for account, state in touched.items() if price else ():
            for slot, content in state.get("storage", {}).items():
                for stored, shift in _places_of(price, int(content, 16)):
                    feed = cls(price, account, slot, int(content, 16), stored, shift)
                    halved = await _answer(chain, call, step.word, block, feed.times(Decimal("0.5")))
                    if abs(halved * 2 - price) <= price * _DRIFT:
                        return feed
        raise StepFailed(
            f"No storage slot holds what {step.contract} answers to {step.call}. Use an override."
        )

    def content_times(self, factor: Decimal) -> str:
        return f"{self.content + (int(self.stored * factor) - self.stored << self.shift):#066x}"

    def times(self, factor: Decimal) -> dict[str, Any]:
        """As the state overrides of a call."""
        return {self.account: {"stateDiff": {self.slot: self.content_times(factor)}}}


async def move_price(chain: Chain, step: MovePrice) -> None:
    feed = await Feed.of(chain, step)
    await either(chain.rpc("anvil_setStorageAt", feed.account, feed.slot, feed.content_times(step.factor)))
    await either(chain.rpc("anvil_mine", 1))  # a page may read only when a block comes


async def price_move_for(
    chain: Chain, trace: dict[str, Any], shown: Collection[Figure], percent: str
) -> MovePrice | None:
    """For the first read in that trace of calls which answers one of those prices, or is Chainlink's."""
    for frame in frames_in(trace):
        if frame["type"] not in ("CALL", "STATICCALL") or frame["input"].startswith(_BALANCE_OF):
            continue
        for index, word in enumerate(_words(frame.get("output") or "0x")[:_MOST_WORDS]):
            values = [Decimal(word).scaleb(-decimals) for decimals in _DECIMALS]
            is_shown = any(abs(one.value - value) <= value * _DRIFT for one in shown for value in values)
            if word and (is_shown or _CHAINLINK.get(frame["input"]) == index):
                step = MovePrice(contract=frame["to"], call=frame["input"], word=index, percent=percent)
                try:
                    await Feed.of(chain, step)
                except (StepFailed, RpcError):
                    continue
                return step
    return None


async def call_trace(chain: Chain, transaction_hash: str) -> dict[str, Any]:
    return dict(await either(chain.rpc("debug_traceTransaction", transaction_hash, {"tracer": "callTracer"})))


def frames_in(frame: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The calls that it makes, the innermost first."""
    for inner in frame.get("calls") or ():
        yield from frames_in(inner)
        yield inner


async def _answer(
    chain: Chain, call: dict[str, str], word: int, block: str, overrides: dict[str, Any]
) -> int:
    try:
        return next(iter(_words(await either(chain.rpc("eth_call", call, block, overrides)))[word:]), 0)
    except RpcError:
        return 0


def _words(data: str) -> list[int]:
    return [int(data[start : start + 64], 16) for start in range(2, len(data) - 63, 64)]


def _places_of(price: int, content: int) -> Iterator[tuple[int, int]]:
    """A contract may add zeros to what it has stored, and may pack other numbers beside it."""
    for digits in range(_MOST_DIGITS_ADDED):
        stored, rest = divmod(price, 10**digits)
        if rest:
            return
        mask = (1 << stored.bit_length() + 4) - 1  # with room to grow
        yield from ((stored, shift) for shift in range(0, 256, 8) if content >> shift & mask == stored)
