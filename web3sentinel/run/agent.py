"""The stages in which a model plans flows and tests them. Neither gates."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from web3sentinel.agent import following, plan
from web3sentinel.agent.confinement import confined, verify_advice
from web3sentinel.agent.findings import AgentFindings, merge
from web3sentinel.agent.plan import LeftUntested, Plan, PlannedFlow
from web3sentinel.check.rulebook import Rulebook
from web3sentinel.config.schema import AgentConfig, Config
from web3sentinel.drive.environment import Environment
from web3sentinel.errors import SentinelError, UsageError
from web3sentinel.explore.journey import Exploration
from web3sentinel.model.budget import Budget
from web3sentinel.model.client import ModelClient
from web3sentinel.model.errors import BudgetExhausted, ProviderUnavailable
from web3sentinel.recon.items import Recon
from web3sentinel.records.files import validated
from web3sentinel.records.findings import Finding
from web3sentinel.records.redact import redact
from web3sentinel.records.report import AgentAttempt, AgentFlow, Report, Stage
from web3sentinel.records.steps import Flow
from web3sentinel.run.flows import follow
from web3sentinel.run.handing_over import hand_back
from web3sentinel.run.stages import Stages, leave_incomplete

PLAN_FILE = "plan.json"
_LIMITS = ("flow_max", "flow_attempts", "flow_steps")


@dataclass(frozen=True)
class Agent:
    planner: ModelClient | None
    tester: ModelClient | None
    limits: AgentConfig
    given: Plan | None

    @classmethod
    def of(cls, config: Config, budget: Budget, given: Plan | None) -> Self:
        """Raises on wrong settings, and so is called before anything boots."""
        secrets = [os.environ.get(variable, "").strip() for variable in config.secret_variables]
        planner, tester = (
            ModelClient(settings, budget=budget, secrets=secrets) if settings else None
            for settings in (config.models.settings("plan"), config.models.settings("agent"))
        )
        if given and not tester:
            raise UsageError("--goal and --plan need a model. Set QA_MODEL, and QA_BASE_URL or QA_PROVIDER.")
        from_environment = {name: value for name in _LIMITS if (value := os.environ.get(name.upper()))}
        limits = from_environment | config.agent.model_dump(exclude_unset=True)
        source = "One of FLOW_MAX, FLOW_ATTEMPTS and FLOW_STEPS"
        return cls(planner, tester, validated(AgentConfig, limits, source=source), given)

    async def run(
        self,
        exploration: Exploration,
        repo: Path | None,
        recon: Recon | None,
        stage: Stages,
    ) -> None:
        environment, planned = exploration.findings.environment, self.given
        if not planned and self.planner and repo and recon:
            planned = await self._plan(self.planner, repo, recon, environment.out, stage)
        if not self.tester:
            return
        untested = [
            action for action in stage.report.actions if action.status == "untested" and not self.given
        ]
        left = [LeftUntested.of(action) for action in untested[: self.limits.flow_max]]
        if planned or left:
            with confined(environment):
                await self._test(self.tester, left, planned.flows if planned else [], exploration, stage)
        if reason := stage.report.stages.get("plan", Stage()).reason:
            leave_incomplete(stage.report.stages["agent"], reason, "There is no plan.", gates=False)
        elif not (planned or left):
            stage.skip("agent", "To give the model flows to test, use --repo, --goal or --plan.")

    async def _plan(
        self, client: ModelClient, repo: Path, recon: Recon, out: Path, stage: Stages
    ) -> Plan | None:
        with stage("plan", gates=False) as planning, stage.using(client, "plan", plan.SYSTEM):
            planned, cached = await plan.plan_for(repo, recon, client, flows=self.limits.flow_max, out=out)
            planned.save(out / PLAN_FILE)
            planning.detail = f"{'From the cache' if cached else 'New'}. See {PLAN_FILE}."
            stage.progress("plan", ", ".join(flow.name for flow in planned.flows))
            return planned
        return None

    async def _test(
        self,
        client: ModelClient,
        left: list[LeftUntested],
        planned: list[PlannedFlow],
        exploration: Exploration,
        stage: Stages,
    ) -> None:
        environment, rulebook = exploration.findings.environment, exploration.findings.rulebook
        flows = [*left, *planned[: self.limits.flow_max]]
        results = [AgentFlow(name=flow.name, note="It was not attempted.") for flow in flows]
        stage.report.agent_flows = results
        with stage("agent", gates=False) as testing, stage.using(client, "agent", following.SYSTEM):
            if left_out := len(planned[self.limits.flow_max :]):
                testing.detail = f"FLOW_MAX leaves out {left_out} of the plan's flows."
            # Each flow once before any has a second go, in case the budget ends first.
            turns: list[tuple[PlannedFlow, AgentFlow]] = list(zip(flows, results, strict=True))
            for flow, result in turns * self.limits.flow_attempts:
                if result.completes:
                    continue
                limit = self.limits.flow_steps
                outcome = await following.attempt(
                    flow, environment, rulebook, client, max_calls=limit, filed=stage.report.findings
                )
                record, notes = outcome.record, outcome.notes
                await verify_advice(enter(record, notes, result, stage.report), environment, rulebook)
                stage.progress("agent", f"{flow.name}: {record.status}. {record.summary}")
                if isinstance(flow, LeftUntested) and notes.completing:
                    await hand_back(flow.action, notes.completing, result, exploration, stage)
                if isinstance(outcome.error, ProviderUnavailable | BudgetExhausted):
                    raise outcome.error
                if record.reason:
                    leave_incomplete(testing, record.reason, f"{flow.name}: {record.summary}", gates=False)


def enter(record: AgentAttempt, notes: AgentFindings, flow: AgentFlow, report: Report) -> list[Finding]:
    """Put an attempt into the report, and return the findings that need a replay."""
    unverified = merge(found := [*notes.findings, *notes.by_rules], report.findings)
    record.findings = [one.id for one in found if any(one.id == known.id for known in report.findings)]
    flow.attempts.append(record)
    flow.status, flow.note = following.worst_of(flow.attempts), None
    if record.status != "incomplete" and len(notes.steps) > len(flow.steps):
        flow.steps = notes.steps
    return unverified


async def replay_advice(
    flows: Sequence[AgentFlow],
    findings: Sequence[Finding],
    environment: Environment,
    rulebook: Rulebook,
    stage: Stages,
) -> None:
    """Rerun what models have left, with no model. However it goes, the verdict stays as it is."""
    with stage("agent", gates=False), confined(environment):
        for flow in flows:
            stage.report.agent_flows.append(again := AgentFlow(name=flow.name, steps=flow.steps))
            try:
                result, _ = await follow(Flow(name=flow.name, steps=flow.steps), environment)
                again.status, again.note = result.status, result.error
            except SentinelError as error:
                again.note = redact(str(error))
            stage.progress("agent", f"{flow.name}: {again.status}")
        stage.report.findings += findings
        await verify_advice(findings, environment, rulebook, is_new=False)
