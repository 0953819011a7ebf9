"""Steps that say what must hold: of the app's API, the page, and the last request to the wallet."""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from web3sentinel.records.names import quoted
from web3sentinel.records.redact import redact_json
from web3sentinel.records.strict import Strict
from web3sentinel.records.timeline import WalletOutcome

ControlState = Literal["enabled", "disabled", "on", "off", "invalid", "valid", "busy", "idle", "absent"]


class ApiRequest(Strict):
    """Call the app's own API from the page, with its cookies and under the guard."""

    do: Literal["api"] = "api"
    url: str
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"] = "GET"
    body: Any = None
    status: int | Literal["any"] | None = None
    """The status to expect. By default, any below 400."""
    contains: str | None = None
    lacks: str | None = None

    def __str__(self) -> str:
        body = "" if self.body is None else f" with {json.dumps(redact_json(self.body), default=str)}"
        claims = [
            f"has status {self.status}" if isinstance(self.status, int) else None,
            self.contains and f"holds {quoted(self.contains)}",
            self.lacks and f"lacks {quoted(self.lacks)}",
        ]
        expected = " and ".join(filter(None, claims))
        return f"request {self.method} {self.url}{body}" + (
            expected and f", and check that the answer {expected}"
        )


class Check(Strict):
    """Wait until everything given holds."""

    do: Literal["check"] = "check"
    text: str | None = None
    no_text: str | None = None
    never_said: str | None = None
    """A text that has not been shown since the last press, even for a moment."""
    in_controls: bool = False
    """Look for `text` and `no_text` in the names and values of controls too."""
    control: str | None = None
    """The name of one that is there, and is as `state` and `value` say."""
    state: ControlState | None = None
    value: str | None = None
    url: str | None = None
    """A part of the page's URL."""
    wallet: WalletOutcome | None = None
    """The outcome of the last wallet request."""
    readable: str | None = None
    """A text whose contrast meets WCAG AA."""
    reachable: str | None = None
    """The name of a control that a pointer can get to."""
    fits: bool = False
    """The page does not scroll sideways."""

    @model_validator(mode="after")
    def _checks_something(self) -> Self:
        if self.control is None and (self.state or self.value is not None):
            raise ValueError("state and value are of a control, so give its name")
        if self.control is None and not any(
            value for name, value in self if name not in ("do", "in_controls")
        ):
            raise ValueError(
                "give text, no_text, never_said, control, url, wallet, readable, reachable or fits"
            )
        return self

    def __str__(self) -> str:
        claims = [
            self.text and f"the page shows {quoted(self.text)}",
            self.no_text and f"the page does not show {quoted(self.no_text)}",
            self.never_said and f"the page has not said {quoted(self.never_said)}",
            None if self.control is None else f"{quoted(self.control)} is {self.state or 'there'}",
            None if self.value is None else f"holds {quoted(self.value)}",
            self.url and f"the URL holds {quoted(self.url)}",
            self.wallet and f"the last wallet request is {self.wallet}",
            self.readable and f"{quoted(self.readable)} has enough contrast",
            self.reachable and f"{quoted(self.reachable)} can be pressed",
            "the page does not scroll sideways" if self.fits else None,
        ]
        return "check that " + " and ".join(filter(None, claims))


class CheckRequest(Strict):
    """Wait until the last transaction or signature that the page has asked for is like this.

    A number may start with <, <=, > or >=.
    """

    model_config = ConfigDict(coerce_numbers_to_str=True)

    do: Literal["check_request"] = "check_request"
    none: bool = False
    """The last press has asked for none at all."""
    summary: str | None = None
    """A part of it, such as the function's name."""
    arguments: dict[str, bool | str] = Field(default_factory=dict)
    """By name, in base units. With no ABI, by place: "value", "word 1" and so on."""
    balance_changes: dict[str, str] = Field(default_factory=dict)
    """Of the wallet, gas apart: by token, in whole tokens."""
    tolerance: Annotated[str, Field(pattern=r"^\d{1,2}(\.\d+)?%$")] = "0%"

    @model_validator(mode="after")
    def _checks_something(self) -> Self:
        if self.none == bool(self.summary or self.arguments or self.balance_changes):
            raise ValueError("give either none, or any of summary, arguments and balance_changes")
        return self

    def __str__(self) -> str:
        if self.none:
            return "check that the wallet was asked for nothing"
        claims = [
            self.summary and f"is {quoted(self.summary)}",
            *(f"has {name} {value}" for name, value in self.arguments.items()),
            *(f"changes {token} by {change}" for token, change in self.balance_changes.items()),
        ]
        margin = "" if self.tolerance == "0%" else f", within {self.tolerance}"
        return f"check that the last request {' and '.join(filter(None, claims))}{margin}"
