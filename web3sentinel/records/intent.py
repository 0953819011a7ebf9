"""What a request means, and what it did, in a person's terms."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any


def short_address(address: str) -> str:
    return f"{address[:6]}…{address[-4:]}"


@dataclass(frozen=True, kw_only=True)
class TokenAmount:
    raw: int
    """In base units. Negative in a balance change that is a loss."""
    token: str | None = None
    """The token's address; None for the chain's own currency."""
    symbol: str | None = None
    decimals: int | None = None
    unlimited: bool = False
    token_id: int | None = None
    """Of an ERC-721 or ERC-1155 token. Then `raw` is a count, and there are no decimals."""

    @property
    def value(self) -> Decimal:
        """In human units, or in base units if the decimals are not known."""
        # Built from text, since Decimal arithmetic would round at 28 digits.
        decimals = self.decimals or 0
        whole, fraction = divmod(abs(self.raw), 10**decimals)
        text = f"{whole}.{fraction:0{decimals}}".rstrip("0").removesuffix(".")
        return Decimal(f"-{text}" if self.raw < 0 else text)

    def __str__(self) -> str:
        name = self.symbol or short_address(self.token or "")
        if self.unlimited:
            return f"unlimited {name}"
        if self.token_id is not None:
            return f"{'' if self.raw == 1 else f'{self.raw} of '}{name} #{self.token_id}"
        return f"{self.value:f} {'base units of ' if self.decimals is None else ''}{name}"


def wraps(symbol: str | None, other: str | None) -> bool:
    """As WETH wraps ETH."""
    return bool(symbol and other and symbol.casefold() == f"w{other}".casefold())


def is_one_for_another(changes: Iterable[TokenAmount]) -> bool:
    """Whether they are just one loss and one gain."""
    return sorted(change.raw > 0 for change in changes) == [False, True]


@dataclass(frozen=True, kw_only=True)
class Intent:
    summary: str
    """For example "approve 100 USDC to 0x12…"."""
    action: str
    """A function's name (its selector, if unknown), a typed-data type, "send", "deploy" or "sign-in"."""
    to: str | None = None
    arguments: dict[str, Any] = field(default_factory=dict)
    amounts: tuple[TokenAmount, ...] = ()
    """Those whose token is certain. In a swap, what is paid comes first."""
    calls: tuple["Intent", ...] = ()
    """The parts of a multicall or a batch."""


@dataclass(frozen=True, kw_only=True)
class Event:
    name: str
    """Its first topic, if it is unknown."""
    address: str
    arguments: dict[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"{self.name}({', '.join(f'{name}={value}' for name, value in self.arguments.items())})"


@dataclass(frozen=True, kw_only=True)
class BalanceChange:
    holder: str
    """In checksum case, as every address here is."""
    amount: TokenAmount


@dataclass(frozen=True, kw_only=True)
class Effects:
    """The result of a mined transaction, or of a blocked one's simulation."""

    succeeded: bool
    simulated: bool = False
    block: int | None = None
    gas_used: int | None = None
    gas_fee: int | None = None
    """What the sender paid for gas, in wei. It is no part of the balance changes."""
    revert_reason: str | None = None
    events: tuple[Event, ...] = ()
    balance_changes: tuple[BalanceChange, ...] = ()
    """Net, for each holder and token."""

    def changes_of(self, holder: str) -> list[TokenAmount]:
        return [change.amount for change in self.balance_changes if change.holder.lower() == holder.lower()]
