"""What a request means, and what it did, in a person's terms."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, kw_only=True)
class TokenAmount:
    raw: int
    """In base units. Negative in a balance change that is a loss."""
    token: str | None = None
    """The token's address; None for the chain's own currency."""
    symbol: str | None = None
    decimals: int | None = None
    unlimited: bool = False


@dataclass(frozen=True, kw_only=True)
class Intent:
    summary: str
    """For example "approve 100 USDC to 0x12…"."""
    action: str
    """A function's name (its selector, if unknown), a typed-data type, "send", "deploy" or "sign-in"."""
    to: str | None = None
    arguments: dict[str, Any] = field(default_factory=dict)
    amounts: tuple[TokenAmount, ...] = ()
    calls: tuple["Intent", ...] = ()
    """The parts of a multicall or a batch."""


@dataclass(frozen=True, kw_only=True)
class Event:
    name: str
    address: str
    arguments: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class BalanceChange:
    holder: str
    amount: TokenAmount


@dataclass(frozen=True, kw_only=True)
class Effects:
    """The result of a mined transaction, or of a blocked one's simulation."""

    succeeded: bool
    simulated: bool = False
    block: int | None = None
    gas_used: int | None = None
    revert_reason: str | None = None
    events: tuple[Event, ...] = ()
    balance_changes: tuple[BalanceChange, ...] = ()
