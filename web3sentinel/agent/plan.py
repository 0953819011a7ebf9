"""The flows worth testing, as a model derives them from a repo. Users can edit the result."""

import hashlib
import json
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Self

from platformdirs import user_cache_path
from pydantic import Field, model_validator

from web3sentinel.errors import UsageError
from web3sentinel.model.client import ModelClient
from web3sentinel.model.prompts import untrusted
from web3sentinel.process.git import head_commit, repo_root
from web3sentinel.provenance.working_trees import WorkingTrees
from web3sentinel.recon.digest import digest
from web3sentinel.recon.items import Recon
from web3sentinel.records.atomic import write_atomically
from web3sentinel.records.files import read_model
from web3sentinel.records.report import ActionCoverage
from web3sentinel.records.strict import Strict

SYSTEM = """\
You are a QA engineer who plans the testing of a Web3 app from a digest of its code. List its business \
flows, the most important first: those that move money, then those that guard access, then the rest.
A tester will start each flow as a new user, with a browser and a fresh wallet that holds only gas money, \
so include what must come first, such as connecting or a faucet. The tester can also call the app's API and \
read its contracts. Name only pages, routes and functions that the digest has."""


class PlannedFlow(Strict):
    name: str = Field(min_length=1, max_length=120)
    goal: str = ""
    """What the user wants to achieve."""
    ui_steps: list[str] = Field(default_factory=list)
    backend_checks: list[str] = Field(default_factory=list)
    """What which API route must answer afterwards."""
    chain_checks: list[str] = Field(default_factory=list)
    """What must have changed on chain."""
    edge_cases: list[str] = Field(default_factory=list)

    @model_validator(mode="after")
    def _says_what_to_do(self) -> Self:
        if not (self.goal.strip() or self.ui_steps):
            raise ValueError("give a goal or ui_steps")
        return self

    def brief(self) -> str:
        return self.model_dump_json(exclude_defaults=True, indent=1)


class LeftUntested(PlannedFlow):
    """An action that the explorer could not complete."""

    action: str
    seen: str

    @classmethod
    def of(cls, action: ActionCoverage) -> Self:
        goal = (
            "Our explorer could not complete the action below. Find out what it needs, do that, and see it "
            "through with submit, by any way that works. Report a bug that stands in its way, but leave edge "
            "cases to the explorer. Finish with passed if it went through."
        )
        seen = f"Route: {action.route}\nAction: {action.name}\nWhat was tried and seen: {action.reason}"
        return cls(name=f"{action.name} on {action.route}"[:120], goal=goal, action=action.id, seen=seen)

    def brief(self) -> str:
        return f"{self.goal}\n{untrusted(self.seen)}"


class Plan(Strict):
    flows: list[PlannedFlow] = Field(min_length=1)
    """The most important first."""

    @model_validator(mode="after")
    def _has_distinct_names(self) -> Self:
        if len({flow.name for flow in self.flows}) < len(self.flows):
            raise ValueError("two flows have the same name")
        return self

    @classmethod
    def for_goal(cls, goal: str) -> Self:
        if not goal.strip():
            raise UsageError("--goal is empty. Say what to test, such as: Deposit, then withdraw it all.")
        return cls(flows=[PlannedFlow(name=" ".join(goal.split())[:120], goal=goal)])

    def save(self, file: Path) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(file, self.model_dump_json(indent=2) + "\n")


async def plan_for(
    repo: Path, recon: Recon, client: ModelClient, *, flows: int, out: Path
) -> tuple[Plan, bool]:
    """The plan, and whether it came from the cache. `out` is the run's folder: no change to the repo."""
    prompt = f"Plan at most {flows} flows.\n\n{untrusted(digest(recon), source='repo')}"
    model = [client.settings.base_url, client.settings.model]
    inputs = [_state_of(repo, out), SYSTEM, Plan.model_json_schema(), prompt, model]
    key = hashlib.sha256(json.dumps(inputs).encode()).hexdigest()
    cached = user_cache_path("web3sentinel") / "plans" / f"{key}.json"
    with suppress(UsageError):  # missing or damaged
        return read_model(Plan, cached), True
    plan = await client.ask(Plan, system=SYSTEM, prompt=prompt)
    with suppress(OSError):  # a read-only home must not cost a plan that is paid for
        plan.save(cached)
    return plan, False


def _state_of(repo: Path, out: Path) -> list[str | None]:
    """The commit, and the tree as it is now. Outside git, the digest alone stands for the code."""
    if not (root := repo_root(repo)):
        return []
    commit = head_commit(root)
    with tempfile.TemporaryDirectory() as store:
        return [commit, WorkingTrees(root, Path(store)).take(commit, [out.resolve()])]
