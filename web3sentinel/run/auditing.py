"""The stages of the visual audit: evidence and measured rules in every run, then the vision models."""

import asyncio
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING

from web3sentinel.audit.bundles import write_bundle
from web3sentinel.audit.evidence import Evidence
from web3sentinel.audit.tour import Tour
from web3sentinel.config.schema import Config
from web3sentinel.confirm.findings import Findings
from web3sentinel.confirm.gate import Baseline
from web3sentinel.confirm.replay import verify
from web3sentinel.errors import UsageError
from web3sentinel.explore.journey import Exploration
from web3sentinel.model.budget import Budget
from web3sentinel.model.settings import ModelSettings
from web3sentinel.model.settings import Stage as ModelStage
from web3sentinel.records.findings import Finding, rank
from web3sentinel.records.redact import redact
from web3sentinel.records.report import ScreenAudit, Stage
from web3sentinel.run.stages import Stages, leave_incomplete

if TYPE_CHECKING:
    from web3sentinel.audit.adviser import Adviser

VisionModels = dict[ModelStage, ModelSettings]
_ROLES: list[ModelStage] = ["auditor", "proposer"]


def vision_models(config: Config) -> VisionModels:
    return {role: settings for role in _ROLES if (settings := config.models.settings(role))}


class VisualAudit:
    def __init__(
        self, explored: Exploration, baseline: Baseline, models: VisionModels, stage: Stages
    ) -> None:
        self._environment, self._rulebook = explored.findings.environment, explored.findings.rulebook
        self._graph, self._baseline, self._models, self._stage = explored.graph, baseline, models, stage
        self._findings = Findings(self._environment, self._rulebook, visual=True)
        self._tour = Tour(replace(explored, findings=self._findings), for_model=bool(models))
        self._seconds = max(self._environment.config.explore.seconds, 120)
        self._entries: list[tuple[Evidence, ScreenAudit]] = []

    async def measure(self) -> None:
        """Collect the evidence, and verify what the measured rules find in it."""
        if not self._tour.routes or not (self._findings.rules or self._models):
            return
        gates, found = self._can_fail_the_run(), list[Finding]()
        with self._stage("evidence", gates=gates) as collecting:
            try:
                async with asyncio.timeout(self._seconds):
                    await self._tour.walk()
                    found += self._findings.merged(self._baseline)
                    await verify(found, self._environment, self._rulebook, self._findings.plots)
                    self._findings.raise_for_a_failed_rule()
            except TimeoutError:
                self._out_of_time(collecting, gates=gates)
            finally:
                self._stage.report.findings += found or self._findings.merged(self._baseline)
                self._file(collecting, gates=gates)
            self._stage.progress("evidence", f"measured {len(self._entries)} screens in three views")

    async def consult(self, budget: Budget, *, full: bool) -> None:
        """Ask the models, and replay what they say. It moves the chain, so the rules must have finished."""
        if not self._tour.routes or not self._models:
            return
        from web3sentinel.audit.vision_review import VisionReview  # it imports openai

        with self._stage("audit", gates=False) as auditing:
            if (collected := self._stage.report.stages["evidence"]).status == "incomplete":
                leave_incomplete(auditing, collected.reason or "", collected.detail or "", gates=False)
            await self._tour.stall_transactions()
            self._file(auditing, gates=False)
            panel = VisionReview(
                advisers := self._advisers(budget), self._graph, self._environment.config, full=full
            )
            with ExitStack() as recording:
                for one in advisers:
                    recording.enter_context(self._stage.using(one.client, one.role.name, one.role.prompt))
                await panel.review(self._entries)
            self._stage.report.findings += (findings := list(panel.findings.values()))
            self._stage.progress("audit", f"replaying {sum(bool(f.steps) for f in findings)} proposals")
            await self._replay(findings, auditing)
            if panel.failures:
                raise panel.failures[0]

    def _advisers(self, budget: Budget) -> list["Adviser"]:
        from web3sentinel.audit.adviser import ROLES, Adviser
        from web3sentinel.model.client import ModelClient

        cache = self._environment.config.root / self._environment.config.audit.cache
        return [
            Adviser(role, ModelClient(settings, budget=budget), cache)
            for role in ROLES
            if (settings := self._models.get(role.name))
        ]

    async def _replay(self, findings: list[Finding], auditing: Stage) -> None:
        try:
            async with asyncio.timeout(self._seconds):
                await verify(findings, self._environment, self._rulebook)
        except TimeoutError:
            self._out_of_time(auditing, gates=False)
        except UsageError as error:  # the steps are a model's, so this is not the user's mistake
            leave_incomplete(auditing, "AI_OUTPUT_INVALID", str(error), gates=False)

    def _can_fail_the_run(self) -> bool:
        gate = self._environment.config.gate
        ranks = (gate.rules.get(rule.name, rule.severity) for rule in self._findings.rules)
        return any(ranked != "off" and rank(ranked) >= rank(gate.fail_on) for ranked in ranks)

    def _file(self, stage: Stage, *, gates: bool) -> None:
        """Put the screens that have come in since the last time into the report."""
        report, tour = self._stage.report, self._tour
        for evidence in tour.screens[len(self._entries) :]:
            record = write_bundle(evidence, self._environment.out, len(self._entries) + 1)
            self._entries.append((evidence, record))
            report.screens.append(record)
        for missed in tour.missed:
            missed.detail = redact(missed.detail or "", ())
            detail = f"{missed.route}, {missed.state}: {missed.detail}"
            leave_incomplete(stage, "SCREEN_NOT_REACHED", detail, gates=gates)
        report.screens += tour.missed
        tour.missed = []

    def _out_of_time(self, stage: Stage, *, gates: bool) -> None:
        leave_incomplete(stage, "BUDGET_EXHAUSTED", f"The {self._seconds:g} s ran out.", gates=gates)
