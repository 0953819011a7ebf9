"""The limits that a transaction sets itself."""

from dataclasses import dataclass
from typing import Literal

from web3sentinel.records.intent import TokenAmount


@dataclass(frozen=True)
class Bound:
    kind: Literal["floor", "ceiling", "ignored floor"]
    """The least that it must move, the most that it may take, or a floor that nothing enforces."""
    amount: TokenAmount

    def describe(self) -> str:
        return f"The contract is told: at {'most' if self.kind == 'ceiling' else 'least'} {self.amount}."


@dataclass(frozen=True)
class Bounds:
    amounts: tuple[Bound, ...] = ()
    seconds_left: int | None = None
    """Until its deadline, as it was mined. Negative if that had passed."""


@dataclass(frozen=True)
class Shortfall:
    """What a contract tried to take from the wallet, beside what it was allowed."""

    spender: str
    needed: TokenAmount
    allowed: TokenAmount
