"""Steps that act on the chain. An address may be a known name, or `$wallet` for the wallet's own."""

import json
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from web3sentinel.records.strict import Strict

WALLET = "$wallet"


def _human_amount(given: Any) -> Any:
    # In a file, as on the command line, 1000 means 1000 tokens.
    if isinstance(given, float):
        raise ValueError(f'write it in quotes, "{given}", so that it stays exact')
    return str(given) if type(given) is int else given


HumanAmount = Annotated[str, BeforeValidator(_human_amount)]


def _who(address: str) -> str:
    return "the wallet" if address == WALLET else address


class Fund(Strict):
    do: Literal["fund"] = "fund"
    amount: HumanAmount
    address: str = WALLET

    def __str__(self) -> str:
        return f"add {self.amount} to the native balance of {_who(self.address)}"


class Deal(Strict):
    do: Literal["deal"] = "deal"
    token: str
    amount: HumanAmount
    address: str = WALLET

    def __str__(self) -> str:
        return f"set the balance of {_who(self.address)} to {self.amount} {self.token}"


class Allowance(Strict):
    do: Literal["allowance"] = "allowance"
    token: str
    spender: str
    amount: HumanAmount
    """Or "unlimited"."""
    owner: str = WALLET

    def __str__(self) -> str:
        return f"let {self.spender} spend {self.amount} {self.token} of {_who(self.owner)}"


class Mine(Strict):
    do: Literal["mine"] = "mine"
    blocks: int = Field(1, ge=1, le=100_000)

    def __str__(self) -> str:
        return f"mine {self.blocks} block{'s' * (self.blocks > 1)}"


class Reorg(Strict):
    do: Literal["reorg"] = "reorg"
    blocks: int = Field(1, ge=1)

    def __str__(self) -> str:
        return f"undo the last {self.blocks} block{'s' * (self.blocks > 1)} by a reorg"


class SwitchMining(Strict):
    do: Literal["pause_mining", "resume_mining"]

    def __str__(self) -> str:
        return self.do.replace("_", " ")


class MoveTime(Strict):
    do: Literal["move_time"] = "move_time"
    seconds: int = Field(gt=0)
    page_clock: bool = False
    """Move the browser's clock too."""

    def __str__(self) -> str:
        return f"move time {self.seconds} seconds on" + (", in the page too" if self.page_clock else "")


class MovePrice(Strict):
    """Change a number that a contract answers, where it is stored, so that every reader sees it."""

    do: Literal["move_price"] = "move_price"
    contract: str
    call: str = Field(pattern=r"^0x([0-9a-fA-F]{2})+$")
    """The calldata to which it answers with the price."""
    word: int = Field(0, ge=0)
    """Which 32 bytes of the answer hold it."""
    percent: Annotated[HumanAmount, Field(pattern=r"^[-+]?\d{1,2}(\.\d+)?$")]

    @property
    def factor(self) -> Decimal:
        return 1 + Decimal(self.percent) / 100

    def __str__(self) -> str:
        return f"move the price of {self.contract} by {self.percent}%"


class OnFunction(Strict):
    contract: str
    function: str
    """A name from a known ABI, or a signature."""
    arguments: list[Any] = Field(default_factory=list)

    @property
    def written(self) -> str:
        arguments = ", ".join(a if isinstance(a, str) else json.dumps(a, default=str) for a in self.arguments)
        return f"{self.contract}.{self.function.partition('(')[0]}({arguments})"


class Override(OnFunction):
    """With `arguments`, only calls that have them are answered."""

    do: Literal["override"] = "override"
    returns: Any

    def __str__(self) -> str:
        return f"make {self.written} answer {self.returns}"


class ClearOverrides(Strict):
    do: Literal["clear_overrides"] = "clear_overrides"
    contract: str

    def __str__(self) -> str:
        return f"let {self.contract} give its own answers again"


class Transact(OnFunction):
    do: Literal["transact"] = "transact"
    sender: str = WALLET
    value: HumanAmount = "0"

    def __str__(self) -> str:
        return f"send {self.written} as {_who(self.sender)}"


class StartKeeper(OnFunction):
    """Until the flow ends, send this transaction whenever the event is mined.

    An argument such as `$id` stands for the event's argument of that name.
    """

    do: Literal["keeper"] = "keeper"
    on: str
    sender: str = "0x" + "4b" * 20
    """By default, an account that nobody else uses."""

    def __str__(self) -> str:
        return f"on each {self.on}, send {self.written}"


class CheckCall(OnFunction):
    """Wait until a contract gives this answer."""

    do: Literal["check_call"] = "check_call"
    returns: Any
    sender: str | None = None

    def __str__(self) -> str:
        return f"check that {self.written} answers {self.returns}"


class CheckFigure(OnFunction):
    """Wait until the number at a label on the page agrees with a contract's answer."""

    do: Literal["check_figure"] = "check_figure"
    label: str
    """The text before the number, or the heading of its column."""
    nth: int = Field(0, ge=0)
    field: str | None = None
    """Which of several returned values."""
    decimals: int | str = 0
    """Of the answer: a number, or the token that has them."""
    tolerance: HumanAmount = "0"
    """Beyond the screen's rounding: an amount, or a share such as "0.1%"."""

    def __str__(self) -> str:
        return f'check that "{self.label}" agrees with {self.written}'


ChainStep = (
    (Fund | Deal | Allowance)
    | (Mine | Reorg | SwitchMining | MoveTime | MovePrice)
    | (Override | ClearOverrides | Transact | StartKeeper)
    | (CheckCall | CheckFigure)
)
