"""What web3sentinel.toml may hold. Secrets are named by environment variable, never stored."""

import os
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from web3sentinel.config.fleet import FleetConfig, TargetConfig, TargetName
from web3sentinel.errors import UsageError
from web3sentinel.guard.settings import GuardSettings
from web3sentinel.model.settings import ModelsConfig
from web3sentinel.process.services import Service, Setup
from web3sentinel.records.account_kinds import AccountKind
from web3sentinel.records.chain_steps import CheckFigure, HumanAmount
from web3sentinel.records.findings import Severity
from web3sentinel.records.steps import Flow, Step
from web3sentinel.records.strict import ChainId, Strict

MODEL_KEYS = {"QA_API_KEY", "VISION_API_KEY"}


class AppConfig(Strict):
    url: str | None = None
    routes: list[str] = Field(default_factory=list)
    """To visit, beside those that the app links to."""
    has_actions: bool = True
    """If not, a run that finds nothing to do in the app may pass."""
    local_storage: dict[str, str] = Field(default_factory=dict)
    login: list[Step] = Field(default_factory=list)
    """Steps that every fresh context takes first."""
    setup: list[Setup] = Field(default_factory=list)
    services: list[Service] = Field(default_factory=list)


class ChainConfig(Strict):
    """With none of `rpc`, `fork` and `anvil`, we start an empty anvil."""

    rpc: str | None = None
    fork: str | None = None
    anvil: str | None = None
    rpc_env: str | None = None
    fork_env: str | None = None
    fork_block: int | None = Field(None, ge=0)
    chain_id: ChainId | None = None
    port: int | None = Field(None, ge=1, le=65535)
    """For an anvil that we start, where the app's scripts expect one. By default, a free one."""
    fund: dict[str, HumanAmount] = Field(default_factory=dict)
    abis: list[str] = Field(default_factory=list)
    addresses: dict[str, str] = Field(default_factory=dict)
    deployments: list[str] = Field(default_factory=list)
    """JSON files, written by a set-up command, whose addresses are known by their keys."""

    @model_validator(mode="after")
    def _has_one_node(self) -> Self:
        given = [key for key in ("rpc", "rpc_env", "fork", "fork_env", "anvil") if getattr(self, key)]
        if len(given) > 1:
            raise ValueError(f"give only one of {' and '.join(given)}")
        return self


class WalletConfig(Strict):
    persona: Literal["metamask", "rabby"] = "metamask"
    private_key_env: str | None = None
    may_sign: list[str] = Field(default_factory=list)
    """Globs of what a supplied key may sign on a real chain id, beside a sign-in."""
    connected: bool = False
    account: AccountKind = "plain"


class Hints(Strict):
    """What the explorer cannot guess."""

    tokens: list[str] = Field(default_factory=list)
    """To deal, and to choose first in a picker: addresses, or configured names."""
    amounts: list[HumanAmount] = Field(default_factory=list)
    """To try first."""
    fields: dict[str, str] = Field(default_factory=dict)
    """What to enter, by a glob of the field's name or caption."""


class ExploreConfig(Strict):
    enabled: bool = True
    """If not, the routes are only visited."""
    seconds: float = Field(600, gt=0)
    """The budget for exploring. Verifying what it found has as much again."""
    contexts: int = Field(6, ge=1, le=32)
    max_routes: int = Field(30, ge=1)
    avoid: list[str] = Field(default_factory=list)
    """Globs of routes and control names to leave alone."""
    only: list[str] = Field(default_factory=list)
    """Globs of routes and action names. If there are any, other actions are completed but not probed."""
    shard: tuple[int, int] = (1, 1)
    """Probe only the actions of this part, of so many."""
    seed: int = 0
    shared_chain: bool | None = None
    """Whether all users act on the run's chain, rather than each on a fork of it. By default they do
    if the page talks to a server on this machine, which may be reading that chain."""
    hints: Hints = Hints()

    @model_validator(mode="after")
    def _is_one_of_its_shards(self) -> Self:
        if not 1 <= self.shard[0] <= self.shard[1]:
            raise ValueError("a shard is numbered from 1 to the number of shards")
        return self


class AuditConfig(Strict):
    max_screens: int = Field(8, ge=1)
    """How many distinct screens a run shows to the vision model."""
    cache: str = ".web3sentinel/audit"
    """Where its replies are kept, by fingerprint."""


class AgentConfig(Strict):
    flow_max: int = Field(5, ge=1, le=50)
    """How many of a plan's flows are tested."""
    flow_attempts: int = Field(2, ge=1, le=10)
    flow_steps: int = Field(90, ge=1, le=1000)
    """The tool calls of one attempt, after which it must finish."""
    uploads: list[str] = Field(default_factory=list)
    """The files that a model may upload. It can read none."""


class Invariant(CheckFigure):
    """A `check_figure` that holds after every step, wherever its label is on screen."""

    route: str = "*"
    tolerance: Annotated[HumanAmount, Field(pattern=r"^\d+(\.\d+)?%?$")] = "0"

    def margin(self, truth: Decimal) -> Decimal:
        margin = Decimal(self.tolerance.removesuffix("%"))
        return abs(truth) * margin / 100 if self.tolerance.endswith("%") else margin


class GateConfig(Strict):
    fail_on: Severity = "medium"
    baseline: str = "web3sentinel.baseline.json"
    rules: dict[str, Severity | Literal["off"]] = Field(default_factory=dict)
    custom_rules: list[str] = Field(default_factory=list)
    """Python files that each define a `Rule`."""
    invariants: list[Invariant] = Field(default_factory=list)


class Config(Strict):
    format: Literal[1] = 1
    browser: str | None = None
    app: AppConfig = AppConfig()
    chain: ChainConfig | None = None
    wallet: WalletConfig | None = WalletConfig()
    """`wallet = false` tests an app that has none."""
    guard: GuardSettings = GuardSettings()
    explore: ExploreConfig = ExploreConfig()
    audit: AuditConfig = AuditConfig()
    agent: AgentConfig = AgentConfig()
    gate: GateConfig = GateConfig()
    models: ModelsConfig = ModelsConfig()
    flows: list[Flow] = Field(default_factory=list)
    fleet: FleetConfig = FleetConfig()
    targets: dict[TargetName, TargetConfig] = Field(default_factory=dict)
    withheld: set[str] = Field(default_factory=set)
    """More variables that the app's commands must not inherit."""
    root: Path = Field(default_factory=Path.cwd)
    """What paths are relative to: by default, the config's folder."""

    @field_validator("wallet", mode="before")
    @classmethod
    def _switch(cls, given: Any) -> Any:
        return ({} if given else None) if isinstance(given, bool) else given

    @model_validator(mode="after")
    def _brains_have_a_repo(self) -> Self:
        for name, target in self.targets.items():
            if target.brain and not self.fleet.knowledge:
                raise ValueError(f"targets.{name}.brain needs a [fleet.knowledge] table")
        return self

    @property
    def secret_variables(self) -> set[str]:
        """The variables that the app's commands must not inherit."""
        return MODEL_KEYS | self.withheld | set(_named_variables(self.model_dump()))


def secret_from(variable: str) -> str:
    if not (value := os.environ.get(variable, "").strip()):
        raise UsageError(f"The config names the environment variable {variable}, which is not set.")
    return value


def _named_variables(value: Any) -> Iterator[str]:
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(item, dict | list | tuple) and key != "env":
            yield from _named_variables(item)
        elif item and str(key).endswith("_env"):
            yield item
