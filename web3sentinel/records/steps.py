"""The one vocabulary of things to do. Flows, the explorer, replay and generated tests all speak it."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from web3sentinel.records.chain_steps import ChainStep, CheckCall, CheckFigure, HumanAmount
from web3sentinel.records.check_steps import ApiRequest as ApiRequest
from web3sentinel.records.check_steps import Check as Check
from web3sentinel.records.check_steps import CheckRequest as CheckRequest
from web3sentinel.records.market_steps import MarketStep
from web3sentinel.records.names import quoted as quoted
from web3sentinel.records.strict import Integer, Strict


class Target(Strict):
    """A control, as a person would point it out. Numbers in its name may differ, as prices tick."""

    name: str
    role: str | None = None
    within: str | None = None
    """The heading or label of the section that holds it."""
    nth: int = Field(0, ge=0)

    def __str__(self) -> str:
        name = quoted(self.name) if self.name else f"the unnamed {self.role or 'control'}"
        place = f" in {quoted(self.within)}" if self.within else ""
        return name + place + (f" (no. {self.nth + 1})" if self.nth else "")


Named = Annotated[Target, BeforeValidator(lambda given: {"name": given} if isinstance(given, str) else given)]


class Open(Strict):
    do: Literal["open"] = "open"
    url: str
    """A path in the app, or a whole URL."""

    def __str__(self) -> str:
        return f"open {self.url or 'the app'}"


class Reload(Strict):
    do: Literal["reload"] = "reload"

    def __str__(self) -> str:
        return "reload the page"


class Connect(Strict):
    """Find the connect button and the wallet's entry in the picker."""

    do: Literal["connect"] = "connect"

    def __str__(self) -> str:
        return "connect the wallet"


class OnControl(Strict):
    target: Named
    optional: bool = False
    """Go on if the control is missing or disabled, or does not take the input."""


class Click(OnControl):
    do: Literal["click"] = "click"

    def __str__(self) -> str:
        return f"click {self.target}"


class Type(OnControl):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    do: Literal["type"] = "type"
    text: str | None = None
    text_env: str | None = None
    """The environment variable that holds the text, for a password."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.text is None) == (self.text_env is None):
            raise ValueError("give either text or text_env")
        return self

    def __str__(self) -> str:
        return f"type {f'${self.text_env}' if self.text is None else quoted(self.text)} into {self.target}"


class Select(OnControl):
    do: Literal["select"] = "select"
    option: str

    def __str__(self) -> str:
        return f"select {quoted(self.option)} in {self.target}"


class Slide(OnControl):
    do: Literal["slide"] = "slide"
    value: int | float

    def __str__(self) -> str:
        return f"slide {self.target} to {self.value}"


class Hover(OnControl):
    do: Literal["hover"] = "hover"

    def __str__(self) -> str:
        return f"hover over {self.target}"


class Upload(OnControl):
    do: Literal["upload"] = "upload"
    file: str
    content: str | None = None
    """The file's text. With it, `file` is only a name, and nothing is read from disk."""
    sample: bool = False
    """Make a small file of the kind that the name says, and read nothing from disk."""

    def __str__(self) -> str:
        return f"upload {self.file} to {self.target}"


DOUBLE_CLICK_HOLD_SECONDS = 0.8
"""How long the wallet keeps each prompt of a double click open, as it is while a person reads it."""
Mishap = Literal[
    "double-click",
    "reject",
    "fail",
    "revert",
    "cancel",
    "speed-up",
    "drop",
    "reload",
    "reorg",
    "rival",
    "front-run",
]
AFTER_THE_HASH: tuple[Mishap, ...] = ("cancel", "speed-up", "drop", "reload", "reorg")
"""The mishaps that befall a transaction once the page has its hash."""
_MISHAPS: dict[Mishap | None, str] = {
    None: "",
    "double-click": " with a double click",
    "reject": ", and reject it in the wallet",
    "fail": ", and let the wallet fail",
    "revert": ", and let the transaction revert",
    "cancel": ", and cancel the transaction while it is pending",
    "speed-up": ", and speed the transaction up while it is pending",
    "drop": ", and let the network drop the transaction",
    "reload": ", and reload the page while the transaction is pending",
    "reorg": ", and let a reorg undo the transaction",
    "rival": ", while another user makes the same trade first",
    "front-run": ", and let a small trade of another user's be mined before it",
}


class Submit(OnControl):
    """See an action through: its button, any approval, any confirmation dialog, and the wait for the result.

    The target is the button, or a field of its form.
    """

    do: Literal["submit"] = "submit"
    mishap: Mishap | None = None
    """What goes wrong with the action itself. An approval before it is left alone."""
    first_request: bool = False
    """Go no further than the first request, be it an approval or a sign-in, which the mishap befalls."""

    @property
    def upsets_the_chain(self) -> bool:
        return self.mishap in (*AFTER_THE_HASH, "rival", "front-run")

    def __str__(self) -> str:
        extent = " as far as its first request" if self.first_request else ""
        return f"submit {self.target}{extent}{_MISHAPS[self.mishap]}"


class Scroll(Strict):
    """To the end of the page, and of each list in it that scrolls."""

    do: Literal["scroll"] = "scroll"

    def __str__(self) -> str:
        return "scroll to the end"


class Wait(Strict):
    """Leave the page to itself, as a user does who reads it."""

    do: Literal["wait"] = "wait"
    seconds: float = Field(1.5, ge=0, le=600)
    poll: bool = False
    """Wait for the page's slowest timer too."""

    def __str__(self) -> str:
        return "wait for the page to poll" if self.poll else f"wait {self.seconds:g} s"


class CloseDialog(Strict):
    """If one is open: by its own button, by Escape, or by a press beside it."""

    do: Literal["close_dialog"] = "close_dialog"

    def __str__(self) -> str:
        return "close any dialog"


class Press(Strict):
    do: Literal["press"] = "press"
    key: str

    def __str__(self) -> str:
        return f"press {self.key}"


class SwitchTab(Strict):
    do: Literal["switch_tab"] = "switch_tab"
    index: int = -1
    """In the order they were opened. The default is the newest."""

    def __str__(self) -> str:
        return "switch to the newest tab" if self.index == -1 else f"switch to tab {self.index}"


class View(Strict):
    """Resize the window and set the preferred colour scheme. The page is not reloaded."""

    do: Literal["view"] = "view"
    device: Literal["desktop", "mobile"] = "desktop"
    theme: Literal["light", "dark"] = "light"

    def __str__(self) -> str:
        return f"view the page on {self.device}, in the {self.theme} theme"


WalletVerb = Literal[
    "lock",
    "unlock",
    "disconnect",
    "switch_account",
    "switch_chain",
    "reject_next",
    "fail_next",
    "delay_next",
    "revert_next",
    "stall_next",
    "drop_next",
    "edit_next",
    "release_stalled",
    "speed_up",
    "cancel",
    "cosign",
    "refuse_upgrades",
    "approve_manually",
    "approve_automatically",
    "approve",
    "reject",
]


class WalletAction(Strict):
    do: Literal["wallet"] = "wallet"
    action: WalletVerb
    value: Integer | None = None
    """The account's index, the chain's id, or the delay in seconds."""
    when: str | None = None
    """For an action that ends in `_next`: a method's name, or "sign-in"."""
    cap: HumanAmount | None = None
    gas: Integer | None = None
    max_fee: Integer | None = None
    """These three are the edits of `edit_next` and `approve`."""

    @property
    def options(self) -> dict[str, Any]:
        return self.model_dump(include={"when", "cap", "gas", "max_fee"}, exclude_none=True)

    @model_validator(mode="after")
    def _has_what_it_takes(self) -> Self:
        needed = self.action in ("switch_account", "switch_chain", "delay_next")
        if needed != (self.value is not None):
            raise ValueError(f"{self.action} {'needs a' if needed else 'takes no'} value")
        for name in self.options:
            if not (
                self.action.endswith("_next") if name == "when" else self.action in ("edit_next", "approve")
            ):
                raise ValueError(f"{self.action} takes no {name}")
        return self

    def __str__(self) -> str:
        value = "" if self.value is None else f" {self.value}"
        options = "".join(f", {name.replace('_', ' ')} {given}" for name, given in self.options.items())
        return f"in the wallet, {self.action.replace('_', ' ')}{value}{options}"


PageStep = (
    (Open | Reload | Connect | SwitchTab)
    | (Click | Type | Select | Slide | Hover | Upload | Submit)
    | (Press | Scroll | Wait | CloseDialog)
)
Step = Annotated[
    PageStep | View | WalletAction | ApiRequest | Check | CheckRequest | ChainStep | MarketStep,
    Field(discriminator="do"),
]


Assertion = Check | CheckRequest | ApiRequest | CheckCall | CheckFigure
"""The steps that say what must hold. A finding that ends in one is real if that step fails."""


class Flow(Strict):
    name: str
    steps: list[Step] = Field(min_length=1)
    explore: bool = False
    """Have the explorer probe the action that it ends in, and go on from there."""
