"""The contents of report.json."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from web3sentinel.records.account_kinds import AccountKind
from web3sentinel.records.findings import Finding, Severity
from web3sentinel.records.steps import Step
from web3sentinel.records.strict import Strict
from web3sentinel.records.timeline import WalletOutcome

Verdict = Literal["pass", "fail", "incomplete"]
EXIT_CODES: dict[Verdict, int] = {"pass": 0, "fail": 1, "incomplete": 3}
REACHED = ("mined", "simulated", "signed")
"""The outcomes with which a contract function counts as reached."""


class Stage(BaseModel):
    status: Literal["complete", "incomplete", "skipped"] = "skipped"
    reason: str | None = None
    """A code, such as APP_UNREACHABLE."""
    detail: str | None = None
    seconds: float = 0
    gates: bool = True
    """Whether its being incomplete makes the whole run so."""


class RunTarget(Strict):
    """Which app and which chain, as the command line names them."""

    url: str | None = None
    rpc: str | None = None
    fork: str | None = None
    anvil: str | None = None
    fund: dict[str, str] = Field(default_factory=dict)
    account: AccountKind | None = None
    config: str | None = None
    withheld: list[str] = Field(default_factory=list)
    """The flags whose URL is not stored, since it may hold an API key."""


class WalletSummary(BaseModel):
    address: str | None = None
    connected: bool = False


class FlowResult(BaseModel):
    name: str
    status: Literal["passed", "failed", "incomplete"]
    steps: list[Step]
    steps_done: int
    error: str | None = None
    screenshot: str | None = None


class AgentAttempt(BaseModel):
    """One go at a flow. Its status is the model's word."""

    status: Literal["passed", "failed", "incomplete"]
    summary: str
    reason: str | None = None
    """A code, if it was cut short."""
    calls: int = 0
    tokens: int = 0
    dollars: float | None = None
    findings: list[str] = Field(default_factory=list)
    screenshot: str | None = None


class AgentFlow(BaseModel):
    """A flow that a model tested. It never gates."""

    name: str
    status: Literal["passed", "failed", "incomplete"] = "incomplete"
    """The worst of its attempts', or how its replay went."""
    attempts: list[AgentAttempt] = Field(default_factory=list)
    steps: list[Step] = Field(default_factory=list)
    """Of the longest attempt that was finished, which `replay` can rerun."""
    note: str | None = None
    completes: str | None = None
    """The id of the untested action that its steps complete."""


class ModelUse(BaseModel):
    model: str
    calls: int
    tokens: int
    dollars: float | None
    """None for a model with no prices."""
    estimated: bool


class RouteVisit(BaseModel):
    route: str
    title: str = ""
    screenshot: str | None = None
    error: str | None = None


LEFT_TO_OTHERS = "It is outside the part of the app that this run probes."


class ActionCoverage(BaseModel):
    """Something that a user can do in the app, and how far the run got with it."""

    id: str = ""
    """The same in every run."""
    route: str
    control: str
    form: str | None = None
    """What tells it from its namesakes: the control that opens it, or its fields."""
    status: Literal["tested", "partly tested", "untested"]
    """Completed and probed; completed; not completed."""
    reason: str | None = None
    """What was seen, if it is not fully tested."""
    accepted: bool = False
    """The baseline accepts that it is untested."""
    state: str | None = None
    """The id of the `AppState` that offers it."""
    to: str | None = None
    selector: str | None = None
    """Of its transaction, as in `wallet_requests`."""
    function: str | None = None
    """What it asks of the wallet: a function's name or selector, a typed-data type, "send" or "sign-in"."""
    steps: list[Step] = Field(default_factory=list)
    """A flow that completes it, which `replay` can rerun."""
    outcome: WalletOutcome | None = None
    """Of that flow's last wallet request."""

    @property
    def name(self) -> str:
        return f"{self.control} ({self.form})" if self.form else self.control

    @property
    def is_completed(self) -> bool:
        return self.status == "tested" or bool(self.steps)


class AppState(BaseModel):
    """A node of the app's graph: a page, or what a control or an action brings up on one."""

    id: str
    route: str
    parent: str | None = None
    """The state that it is reached from. None for a page that can be opened."""
    via: str = ""
    """What leads to it from there, such as 'click "Withdraw"' or 'after "Deposit"'."""


class FunctionCoverage(BaseModel):
    """A contract function that the page asked the wallet for, or that the front end's code names."""

    name: str
    """Its selector, if no ABI has it. For a signature, the typed data's type."""
    to: str | None = None
    selector: str | None = None
    reached: bool = False
    outcome: str | None = None
    """One of `REACHED`, or else the first request's outcome. None if it was never asked for."""
    requests: int = 0
    named_in: str | None = None
    """A file and line of the repo, or the path of a script that the app serves."""


class Write(BaseModel):
    """Writes to one place with one outcome."""

    action: str
    method: str
    url: str
    rpc_method: str | None = None
    count: int = 1
    reason: str = ""
    body: Any = None
    allow_with: str | None = None


class ContextTimeline(BaseModel):
    name: str
    entries: list[dict[str, Any]]


class ScreenAudit(BaseModel):
    """A route in one state, and what the visual audit did with it."""

    route: str
    state: str
    status: Literal["measured", "audited", "unchanged", "duplicate", "left out", "incomplete"] = "measured"
    detail: str | None = None
    evidence: str | None = None
    """The path of its bundle in the run's folder."""
    screenshots: dict[str, str] = Field(default_factory=dict)
    promises: list[str] = Field(default_factory=list)
    rejected: list[str] = Field(default_factory=list)
    """The models' claims that the evidence does not bear out, each with the reason."""


class PromiseCount(BaseModel):
    """Of the figures in previews, settings and receipts, and of those that follow a balance."""

    seen: int = 0
    checked: int = 0
    """Those that could be held against the chain."""


class Change(BaseModel):
    id: str
    title: str
    route: str


class Comparison(BaseModel):
    """With an earlier report: the findings that a rule has confirmed in either, and the actions lost."""

    new: list[Change] = Field(default_factory=list)
    fixed: list[Change] = Field(default_factory=list)
    unchanged: list[Change] = Field(default_factory=list)
    not_rechecked: list[Change] = Field(default_factory=list)
    """They are gone, but this run did not get as far as the earlier one."""
    no_longer_completed: list[Change] = Field(default_factory=list)

    @property
    def by_name(self) -> dict[str, list[Change]]:
        """Those that have any."""
        return {name.replace("_", " "): changes for name, changes in self if changes}


class Report(BaseModel):
    format: Literal[1] = 1
    verdict: Verdict = "incomplete"
    url: str = ""
    chain: str | None = None
    started: str = ""
    seconds: float = 0
    fail_on: Severity = "medium"
    aim: RunTarget = Field(default_factory=RunTarget)
    stages: dict[str, Stage] = Field(default_factory=dict)
    wallet: WalletSummary = Field(default_factory=WalletSummary)
    findings: list[Finding] = Field(default_factory=list)
    comparison: Comparison | None = None
    flows: list[FlowResult] = Field(default_factory=list)
    agent_flows: list[AgentFlow] = Field(default_factory=list)
    model_use: dict[str, ModelUse] = Field(default_factory=dict)
    """By stage."""
    routes: list[RouteVisit] = Field(default_factory=list)
    unused_baseline: dict[str, str] = Field(default_factory=dict)
    """The baseline's entries, by id, that no longer occur. Only a finished exploration can tell."""
    seed: int = 0
    shard: tuple[int, int] = (1, 1)
    """Which part of a run it is, of how many."""
    states: list[AppState] = Field(default_factory=list)
    actions: list[ActionCoverage] = Field(default_factory=list)
    functions: list[FunctionCoverage] = Field(default_factory=list)
    promises: PromiseCount = Field(default_factory=PromiseCount)
    screens: list[ScreenAudit] = Field(default_factory=list)
    wallet_requests: list[dict[str, Any]] = Field(default_factory=list)
    writes: list[Write] = Field(default_factory=list)
    provider_reads: list[str] = Field(default_factory=list)
    """The methods that the real network's node answered. Their answers miss what the fork has changed."""
    timelines: list[ContextTimeline] = Field(default_factory=list)
