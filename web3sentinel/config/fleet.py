"""The `[fleet]` and `[targets.NAME]` tables."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from web3sentinel.records.strict import Strict

AgentName = Literal["qa", "review", "docs", "brain"]
AGENTS: tuple[AgentName, ...] = ("review", "docs", "brain", "qa")
"""In the order they run: the slowest is last."""
TARGET_NAME = r"^[A-Za-z0-9][A-Za-z0-9._-]*$"
TargetName = Annotated[str, Field(pattern=TARGET_NAME, max_length=100)]
GitName = Annotated[str, Field(pattern=r"^[^-+\s:*?\[][^\s:*?\[]*$")]
Delivery = Literal["patch", "pr"]


class Source(Strict):
    repo: str
    """A local git repo."""
    remote: GitName | None = None
    """Follow this remote of the repo, and not its local commits."""
    branch: GitName | None = None
    """By default, HEAD."""

    def _require_remote_for(self, deliver: Delivery) -> None:
        if deliver == "pr" and not self.remote:  # or its branch could publish commits that were never pushed
            raise ValueError('deliver = "pr" needs a remote, such as remote = "origin"')


class Agent(Strict):
    every_hours: float | None = Field(None, gt=0, le=24 * 366)
    """By default, it runs on each new commit."""


class QaAgent(Agent):
    config: str | None = None
    """By default, the repo's web3sentinel.toml."""
    branch: GitName | None = None
    """In place of the target's."""


class DocsAgent(Agent):
    paths: list[str] = Field(default_factory=lambda: ["*.md", "!**/.*/**", "!AGENTS.md", "!CLAUDE.md"])
    """The Markdown that it may edit, as .gitignore patterns."""
    deliver: Delivery = "patch"


class TargetConfig(Source):
    allow_models: bool = False
    qa: QaAgent | None = None
    review: Agent | None = None
    docs: DocsAgent | None = None
    brain: Agent | None = None

    @field_validator(*AGENTS, mode="before")
    @classmethod
    def _switch(cls, given: Any) -> Any:
        return ({} if given else None) if isinstance(given, bool) else given

    @model_validator(mode="after")
    def _can_run(self) -> Self:
        if (self.docs or self.brain) and not self.allow_models:
            raise ValueError("docs and brain send code to a model, so they need allow_models = true")
        if self.docs:
            self._require_remote_for(self.docs.deliver)
        return self

    @property
    def agents(self) -> dict[AgentName, Agent]:
        return {name: agent for name in AGENTS if (agent := getattr(self, name))}

    def source_for(self, agent: AgentName) -> Source:
        branch = self.qa.branch if agent == "qa" and self.qa else None
        return Source(repo=self.repo, remote=self.remote, branch=branch or self.branch)


class Knowledge(Source):
    """The shared repo that brain-sync writes to."""

    folder: str = "repos"
    deliver: Delivery = "patch"

    @model_validator(mode="after")
    def _can_deliver(self) -> Self:
        self._require_remote_for(self.deliver)
        return self


class FleetConfig(Strict):
    state: str = ".web3sentinel/fleet"
    webhook_env: str | None = None
    knowledge: Knowledge | None = None
