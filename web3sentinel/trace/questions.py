"""What a rule may ask beyond the screens and the timeline. Each answer becomes a part of the trace."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Generic, Protocol, TypeVar

from web3sentinel.page.measurements import AxeViolation, Ink, Layout, Obstacle
from web3sentinel.page.screen import Screen
from web3sentinel.records.bounds import Bounds, Shortfall
from web3sentinel.records.intent import TokenAmount
from web3sentinel.records.pools import Pool

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Question(Generic[Answer]):
    """Its `repr` is its key in the trace, and its type argument is the type of its answer."""


@dataclass(frozen=True)
class Balance(Question[int]):
    """In base units, on the chain."""

    address: str
    token: str | None


@dataclass(frozen=True)
class Holding(Question[TokenAmount]):
    """A balance, with the token's symbol and decimals."""

    address: str
    token: str


@dataclass(frozen=True)
class Holdings(Question[list[TokenAmount]]):
    """The wallet's balances: of the chain's own currency, and of each token that the page's reads name."""


@dataclass(frozen=True)
class AllowanceBefore(Question[int | None]):
    """What the spender of a plain approval was allowed already."""

    transaction_hash: str


@dataclass(frozen=True)
class Supply(Question[int]):
    token: str


@dataclass(frozen=True)
class SupplyOfSymbol(Question[TokenAmount | None]):
    """All there is of the token with that symbol, among those that the page's reads name."""

    symbol: str


@dataclass(frozen=True)
class IsAsset(Question[bool]):
    """Whether it is the symbol of the chain's own currency, or of a token that the page's reads name."""

    symbol: str


@dataclass(frozen=True)
class IsContract(Question[bool]):
    address: str


@dataclass(frozen=True)
class ContractAnswer(Question[Decimal]):
    """In human units."""

    call: str
    """A `check_figure` step, as JSON."""
    again: bool = False


@dataclass(frozen=True)
class OthersActed(Question[bool]):
    """Whether any other account has a transaction after the one block, up to the other or the latest."""

    account: str
    after_block: int
    last_block: int | None


@dataclass(frozen=True)
class BoundsOf(Question[Bounds]):
    transaction_hash: str | None
    """None for the transaction that the page has just tried out by itself."""


@dataclass(frozen=True)
class PoolFee(Question[Decimal | None]):
    """The share of a trade that its pools have kept, if that can be told."""

    transaction_hash: str


@dataclass(frozen=True)
class PriceImpact(Question[Decimal | None]):
    """By what share a trade's size has made its price worse, if that can be told."""

    transaction_hash: str


@dataclass(frozen=True)
class PoolsRead(Question[list[Pool]]):
    """Those that the page's reads name, as they are now."""


@dataclass(frozen=True)
class AllowanceLacking(Question[Shortfall | None]):
    transaction_hash: str | None
    """Of one that has just reverted. None for the one that the page has tried out by itself."""


@dataclass(frozen=True)
class HasCalled(Question[bool]):
    """Whether one contract has called the other within the transaction."""

    transaction_hash: str
    caller: str
    called: str


@dataclass(frozen=True)
class BaseFee(Question[int]):
    """In wei. Zero on a chain that has none."""

    block: int


@dataclass(frozen=True)
class LackedGas(Question[bool]):
    """Whether a transaction that has just reverted would succeed with no gas limit."""

    transaction_hash: str


@dataclass(frozen=True)
class WordsRead(Question[list[int]]):
    """Each number in the chain's answers to the page's reads."""


@dataclass(frozen=True)
class TimesSet(Question[tuple[int, list[int]]]):
    """The time of its block, and how many seconds later each time lies that it has set and the page reads."""

    transaction_hash: str


@dataclass(frozen=True)
class GainFromMove(Question[Decimal | None]):
    """How much more the transaction pays out for such a move of the price, if that can be told."""

    transaction_hash: str
    move: str
    """A `move_price` step, as JSON."""


@dataclass(frozen=True)
class LiquidationPrice(Question[Decimal | None]):
    """Of the position that the transaction closed, in the units of that step's feed."""

    transaction_hash: str
    move: str


@dataclass(frozen=True)
class MoveToLiquidation(Question[Decimal | None]):
    """By what factor that step's price must yet move for the loan that the transaction took to be lost."""

    transaction_hash: str
    move: str


@dataclass(frozen=True)
class InAnotherTab(Question[Screen]):
    """The same page, loaded afresh. The first tab is left as it is, for it is the evidence."""


@dataclass(frozen=True)
class AnswersAnotherPress(Question[bool]):
    """Whether a button does anything when it is pressed again. The wallet rejects what it asks."""

    ref: int


@dataclass(frozen=True)
class DialogCloses(Question[bool]):
    """Whether Escape, a press beside the open dialog, or a button that is named so, takes it away."""


@dataclass(frozen=True)
class AxeResults(Question[list[AxeViolation]]):
    rules: tuple[str, ...]


@dataclass(frozen=True)
class Inks(Question[list[Ink]]):
    """Each text with its colours."""


@dataclass(frozen=True)
class PaintedContrast(Question[float | None]):
    ink: Ink


@dataclass(frozen=True)
class PageLayout(Question[Layout]):
    """Its width against the screen's."""


@dataclass(frozen=True)
class StrayObstacles(Question[list[Obstacle]]):
    """What keeps a pointer from the main buttons for that many seconds, and is not there on purpose."""

    seconds: float


class Witness(Protocol):
    """The live page, as far as rules may use it."""

    async def answer(self, question: Question[Any]) -> Any: ...

    async def watch(self, holds: Callable[[Screen], object], seconds: float, *, paced: bool) -> Screen: ...
