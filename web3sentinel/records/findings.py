"""A bug that was seen, and how to see it again."""

import hashlib
from typing import Any, Literal, get_args

from pydantic import BaseModel, Field

from web3sentinel.records.steps import Step

Severity = Literal["info", "low", "medium", "high", "critical"]
TRACE_TITLE = "web3sentinel replay"
"""By which a run knows its own traces from a user's."""


def rank(severity: Severity) -> int:
    return get_args(Severity).index(severity)


def finding_id(rule: str, *place: str) -> str:
    """The same in every run: `place` must hold no port, price or address."""
    digest = hashlib.sha256("\n".join(place).encode(errors="replace")).hexdigest()
    return f"{rule}-{digest[:8]}"


class Reasoning(BaseModel):
    """Why a model proposed a finding."""

    observed: str
    matters: str
    uncertain: str
    confidence: float
    evidence: list[str]
    """The recorded facts that it cites."""


class Views(BaseModel):
    """One deal as the screen, the request and the chain each have it."""

    screen: str
    request: str
    chain: str
    loss: str = ""
    """What it costs the user."""

    @property
    def by_name(self) -> dict[str, str]:
        views = {"Screen": self.screen, "Request": self.request, "Chain": self.chain}
        return views | ({"The user loses": self.loss} if self.loss else {})


class Location(BaseModel):
    """Where in the repo to look."""

    file: str
    """From the top of the checkout."""
    line: int
    by: Literal["stack", "text"]
    """What led to it: the stack of an error or a request, or the words on screen."""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Finding(BaseModel):
    id: str
    rule: str
    source: Literal["rule", "model"] = "rule"
    status: Literal["confirmed", "suspected", "refuted"] = "suspected"
    severity: Severity
    route: str
    control: str | None = None
    title: str
    expected: str = ""
    actual: str = ""
    views: Views | None = None
    steps: list[Step] = Field(default_factory=list)
    subject: str = ""
    """Tells it from the rule's other findings after the same steps: an error's text, a figure's label."""
    count: int = 1
    sightings: list[str] = Field(default_factory=list)
    """Each distinct thing that was seen under this id. A baseline accepts these and no others."""
    requests: list[dict[str, Any]] = Field(default_factory=list)
    """The wallet requests and writes behind it, as the timeline has them."""
    screenshot: str | None = None
    trace: str | None = None
    """Playwright's, of the replay that confirmed it. Like the screenshot, it is in the run's folder."""
    location: Location | None = None
    note: str | None = None
    """Why it is not confirmed."""
    quotes: list[str] = Field(default_factory=list)
    """The passages of its tools' results that the agent cited."""
    reasoning: Reasoning | None = None
    accepted: bool = False
    """It is in the baseline."""
