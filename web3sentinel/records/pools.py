"""A pool of two tokens, as the chain has it."""

from dataclasses import dataclass
from decimal import Decimal

from web3sentinel.records.intent import TokenAmount


@dataclass(frozen=True)
class Pool:
    reserves: tuple[TokenAmount, TokenAmount]
    share: Decimal
    """The wallet's, from 0 to 1, if the pool is its own token."""
