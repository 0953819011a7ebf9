"""The tools that a model is offered. Each class is one tool's arguments, and its docstring the description.

There is no shell and no file here: an action or a check becomes one of our steps, and so can be replayed.
"""

from typing import Any, ClassVar, Literal

from pydantic import ConfigDict, Field

from web3sentinel.records.check_steps import ControlState
from web3sentinel.records.findings import Severity
from web3sentinel.records.steps import Mishap, WalletVerb
from web3sentinel.records.strict import Strict
from web3sentinel.records.timeline import WalletOutcome


def _trimmed(schema: dict[str, Any]) -> None:
    for part in (schema, *schema["properties"].values()):
        part.pop("title", None)  # they only repeat the names, in every request
        part.pop("maxLength", None)  # Ollama makes a grammar of it, and crashes on a long one


class Call(Strict):
    model_config = ConfigDict(coerce_numbers_to_str=True, json_schema_extra=_trimmed)

    only_reads: ClassVar[bool] = False


class Action(Call):
    do: ClassVar[str]
    """The step that it becomes, with the same fields."""


class OnControl(Action):
    ref: int


class Snapshot(Call):
    """The whole page. With find, only the rows that hold that text."""

    only_reads = True
    find: str = ""


class Open(Action):
    """Go to a path of the app, such as /portfolio."""

    do = "open"
    url: str


class Reload(Action):
    """Reload the page."""

    do = "reload"


class ConnectWallet(Action):
    """Connect the wallet, through the app's own button and picker."""

    do = "connect"


class Click(OnControl):
    """Click a control once."""

    do = "click"


class Submit(OnControl):
    """See an action through: its button, any token approval and confirmation, and the wait for the result.
    Give the button or a field of its form. A mishap befalls the action itself, not its approval:
    with rival, another user makes the same trade first, and with front-run, a small one."""

    do = "submit"
    mishap: Mishap | None = None


class Type(OnControl):
    """Replace the text of a field."""

    do = "type"
    text: str = Field(max_length=10_000)


class Select(OnControl):
    """Choose an option of a list by its label."""

    do = "select"
    option: str


class Slide(OnControl):
    """Move a slider."""

    do = "slide"
    value: int | float


class Hover(OnControl):
    """Hover over a control."""

    do = "hover"


class Upload(OnControl):
    """Upload a file that you make up, by name and content. Or name one that you were offered."""

    do = "upload"
    file: str
    content: str | None = None


class Press(Action):
    """Press a key, such as Enter or Escape."""

    do = "press"
    key: str


class SwitchTab(Action):
    """Go to another tab: 0 is the first, and -1 the newest."""

    do = "switch_tab"
    index: int = -1


class Wallet(Action):
    """Act as the wallet's user. It approves everything until approve_manually; requests are then held
    for approve or reject. An action that ends in _next befalls the next request, or the next of the method
    named by when. value is an account's index, a chain's id or a delay's seconds. cap edits an approval."""

    do = "wallet"
    action: WalletVerb
    value: int | None = None
    when: str | None = None
    cap: str | None = None
    gas: int | None = None


class MoveTime(Action):
    """Let time pass, on the chain and in the page."""

    do = "move_time"
    seconds: int


class Mine(Action):
    """Mine blocks, for what is counted in blocks rather than in time."""

    do = "mine"
    blocks: int


class MovePrice(Action):
    """Move the price that the page shows, where the chain stores it, by a percentage such as -20."""

    do = "move_price"
    percent: str


class GiveTokens(Action):
    """Set the wallet's balance of a token, in whole tokens. Use the app's faucet if it has one."""

    do = "deal"
    token: str
    amount: str


class ApiRequest(Action):
    """Call the app's own API as the signed-in user, and see the answer. body is sent as JSON."""

    do = "api"
    url: str
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"] = "GET"
    body: dict[str, Any] | list[Any] | str | None = None


class OnFunction(Call):
    contract: str
    """An address, whole or as it was printed; a known name; or a token's symbol."""
    function: str
    """A name, or a signature such as "balanceOf(address) returns (uint256)"."""
    arguments: list[Any] = Field(default_factory=list)


class ListFunctions(Call):
    """The functions of a contract, by address or known name, as far as its ABI is known."""

    only_reads = True
    contract: str


class ReadChain(OnFunction):
    """Call a contract's view function."""

    only_reads = True


class ReadTimeline(Call):
    """The latest steps, wallet requests, writes, failed requests and page errors."""

    only_reads = True
    last: int = Field(30, ge=1, le=200)


class Check(Action):
    """It states what a correct app does, and gets a number that a bug report can cite."""


class CheckPage(Check):
    """Check, waiting a few seconds, that a snapshot shows text, does not show no_text, has a control of
    that name in that state or with that value (or bound, as in "<100"), has url in its URL, or that the last
    wallet request had this outcome. no_text waits for a text to go, so for a passing (message) that should
    not have come since the last press, use never_said."""

    do = "check"
    only_reads = True
    text: str | None = None
    no_text: str | None = None
    never_said: str | None = None
    control: str | None = None
    state: ControlState | None = None
    value: str | None = None
    url: str | None = None
    wallet: WalletOutcome | None = None


class CheckRequest(Check):
    """Check the wallet request that the last press led to: that there was none, that its summary holds a
    text, its arguments (by the names shown, in base units), or the wallet's balance_changes (by token, in
    whole tokens, such as {"USDC": "-5"}). A number may start with <, <=, > or >=. tolerance is a share,
    such as "0.1%"."""

    do = "check_request"
    only_reads = True
    none: bool = False
    summary: str | None = None
    arguments: dict[str, bool | str] = Field(default_factory=dict)
    balance_changes: dict[str, str] = Field(default_factory=dict)
    tolerance: str = "0%"


class CheckApi(Check, ApiRequest):
    """Send a request and check its status (by default, below 400), and text that it contains or lacks."""

    status: int | None = None
    contains: str | None = None
    lacks: str | None = None


class CheckChain(Check, OnFunction):
    """Check that a contract returns this value, in base units or as "1.5 USDC"."""

    do = "check_call"
    only_reads = True
    returns: bool | int | str | list[Any] | dict[str, Any]


class CheckFigure(Check, OnFunction):
    """Check that the number after a label on the page agrees with a contract's answer."""

    do = "check_figure"
    only_reads = True
    label: str
    field: str | None = None
    """Which of several returned values."""
    decimals: int | str = 0
    """Of the answer: a number, or the token that has them."""
    tolerance: str = "0"


class ReportBug(Call):
    """Report a bug that a check has shown. Your steps up to that check are replayed as a new user."""

    title: str = Field(min_length=1, max_length=200)
    severity: Severity
    expected: str = Field(max_length=1000)
    evidence: list[str] = Field(min_length=1, max_length=5)
    """Short passages, copied exactly from tool results."""
    check: int
    """The number of the check that fails because of the bug."""


class Finish(Call):
    """End the flow: passed, failed if it has a bug, or incomplete if you could not test it."""

    status: Literal["passed", "failed", "incomplete"]
    summary: str = Field(max_length=2000)


TOOLS: dict[str, type[Call]] = {
    "snapshot": Snapshot,
    "open": Open,
    "reload": Reload,
    "connect_wallet": ConnectWallet,
    "click": Click,
    "submit": Submit,
    "type": Type,
    "select": Select,
    "slide": Slide,
    "hover": Hover,
    "upload": Upload,
    "press": Press,
    "switch_tab": SwitchTab,
    "wallet": Wallet,
    "give_tokens": GiveTokens,
    "move_time": MoveTime,
    "mine": Mine,
    "move_price": MovePrice,
    "api_request": ApiRequest,
    "list_functions": ListFunctions,
    "read_chain": ReadChain,
    "read_timeline": ReadTimeline,
    "check_page": CheckPage,
    "check_request": CheckRequest,
    "check_api": CheckApi,
    "check_chain": CheckChain,
    "check_figure": CheckFigure,
    "report_bug": ReportBug,
    "finish": Finish,
}

MANUAL = """\
You have a browser on the app, and a fresh wallet with test money.
The page comes as rows: text, and controls as [ref] role "name" with their states. A dialog comes first.
After an action you get only what changed: + is new, ~ has changed, - is gone. Other refs still hold.
Use submit for whatever sends a transaction, a signature or a form, since it waits for the result. \
Use click for a button that only reads, such as one that gets a quote.
Built-in rules judge each step. What one finds is filed for you, so do not report it again.
A success message or a 200 reply proves nothing. After each write, compare the screen with the server \
(api_request, check_api) and the chain (list_functions, read_chain, check_chain, check_figure), and what \
the page promised with the request's arguments (check_request).
A check states what a correct app does. To report a bug, run a check that fails because of it, then call \
report_bug with that check's number. It is replayed with another wallet, so write $wallet for the current \
account, and check nothing that varies between runs, such as a time, an id or a ticking price. The check \
becomes a test, which must hold once this bug alone is fixed: prefer a bound or a tolerance to an exact \
figure that you have worked out.
End with finish."""


def description_of(tool: type[Call]) -> str:
    return " ".join((tool.__doc__ or "").split())
