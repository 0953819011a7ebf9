"""What the fleet remembers: one JSON file for each target."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field

from web3sentinel.config.fleet import AgentName
from web3sentinel.errors import SentinelError, UsageError
from web3sentinel.model.budget import Usage
from web3sentinel.records.atomic import write_atomically
from web3sentinel.records.files import read_data, validated
from web3sentinel.records.findings import Severity
from web3sentinel.records.redact import redact

FORMAT = 1


def _with_zone(moment: datetime) -> datetime:
    if not 1970 <= moment.year < 9000:  # adding a wait to it, or a zone, must not overflow
        raise ValueError(f"the year {moment.year} is out of range")
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


Moment = Annotated[datetime, AfterValidator(_with_zone)]
"""We write UTC, so that is what a date with no time zone means."""


class Remark(BaseModel):
    """A finding of any agent."""

    id: str
    severity: Severity
    place: str
    title: str
    detail: str = ""
    found_by: list[str]
    """"rule", or the models."""


class Run(BaseModel):
    agent: AgentName
    started: Moment
    base: str
    commit: str
    verdict: Literal["running", "incomplete", "pass", "fail", "proposed", "unchanged"] = "running"
    reason: str | None = None
    summary: str = ""
    notes: list[str] = Field(default_factory=list)
    findings: list[Remark] = Field(default_factory=list)
    pull_request: str | None = None
    usage: Usage = Usage()

    @property
    def name(self) -> str:
        return f"{self.started:%Y%m%dT%H%M%S.%f}-{self.agent}"

    def give_up(self, error: Exception) -> None:
        expected = isinstance(error, SentinelError)
        self.verdict, self.reason = (
            "incomplete",
            error.reason if isinstance(error, SentinelError) else "ERROR",
        )
        self.summary = redact(str(error) if expected else f"{type(error).__name__}: {error}")


class Progress(BaseModel):
    """How far one agent has come."""

    baseline: str | None = None
    """All up to this commit has been dealt with."""
    completed: Moment | None = None
    """When its last complete run started."""
    failures: int = 0
    """Since then."""
    runs: list[Run] = Field(default_factory=list)


class TargetState(BaseModel):
    format: Literal[1] = 1
    agents: dict[AgentName, Progress] = Field(default_factory=dict)
    announced: list[str] = Field(default_factory=list)
    unannounced: dict[str, Remark] = Field(default_factory=dict)

    def of(self, agent: AgentName) -> Progress:
        return self.agents.setdefault(agent, Progress())


def read_state(path: Path) -> TargetState:
    if not path.exists():
        return TargetState()
    match data := read_data(path):
        case {"format": int(version)} if version > FORMAT:
            raise UsageError(f"{path} has format {version}, which needs a newer web3sentinel.")
    return validated(TargetState, data, source=str(path))


def write_state(state: TargetState, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, state.model_dump_json(indent=2) + "\n")
