"""One run, from a config to a report."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from web3sentinel.agent.plan import Plan
from web3sentinel.check.rulebook import Rulebook
from web3sentinel.config.schema import Config
from web3sentinel.confirm.comparison import compare
from web3sentinel.confirm.findings import Findings
from web3sentinel.confirm.gate import Baseline, read_baseline, shortfall, verdict_of
from web3sentinel.core import all_of
from web3sentinel.errors import UsageError
from web3sentinel.explore.journey import Exploration
from web3sentinel.model.budget import Budget
from web3sentinel.recon.items import Recon
from web3sentinel.recon.scan import scan
from web3sentinel.records.crashes import UNEXPECTED
from web3sentinel.records.credentials import hidden
from web3sentinel.records.findings import rank
from web3sentinel.records.report import Report, RunTarget, Stage
from web3sentinel.report.files import ReportNotWritten, salvage_reports, write_reports
from web3sentinel.report.folder import claimed
from web3sentinel.run.agent import PLAN_FILE, Agent
from web3sentinel.run.attesting import attest_run
from web3sentinel.run.auditing import VisionModels, VisualAudit, vision_models
from web3sentinel.run.environment import opened_environment
from web3sentinel.run.exploring import confirm, explore
from web3sentinel.run.flows import follow_all
from web3sentinel.run.functions import function_coverage, named_functions
from web3sentinel.run.locating import locate
from web3sentinel.run.stages import Progress, Stages, leave_incomplete, note_that_no_rule_ran
from web3sentinel.run.target import fit_to_store

_STAGES = [
    "chain",
    "app",
    "browser",
    "recon",
    "flows",
    "explore",
    "verify",
    "evidence",
    "audit",
    "functions",
    "plan",
    "agent",
    "source",
    "safety",
]


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """What a run is asked to do."""

    config: Config
    out: Path
    target: RunTarget
    """The command line that the config was made from, for `replay` and `promote`."""
    repo: Path | None = None
    use_models: bool = True
    plan: Plan | None = None
    """The flows for the agent, in place of those that a model would plan."""
    full: bool = False
    """Show the vision model unchanged screens too."""
    headed: bool = False
    earlier: Report | None = None
    """To compare this run's report with."""

    @property
    def source_folder(self) -> Path | None:
        """A config stands in its app's repo, as a rule."""
        return self.repo or (self.config.root if self.config.app.services else None)


async def run(options: RunOptions, progress: Progress = lambda stage, news: None) -> Report:
    """Writes the reports to `options.out`. Only wrong usage raises: all else is in the report."""
    config = options.config
    rulebook, baseline = Rulebook(config.gate, config.root), baseline_of(config)
    vision = vision_models(config) if options.use_models else {}
    budget = Budget(max_tokens=config.models.max_tokens, max_dollars=config.models.max_dollars)
    agent = Agent.of(config, budget, options.plan) if options.use_models else None
    stage = new_stages(options, progress, _STAGES)
    if not (list(rulebook) or config.flows):
        note_that_no_rule_ran(stage.report, "Every rule is switched off, and no flow is configured.")
    plans = agent and agent.planner and options.repo and not options.plan
    with claimed(options.out, plan=options.out / PLAN_FILE if plans else None):
        named: dict[str, str] = {}
        with _reporting_an_interruption(stage, options, baseline), stage.catching():
            recon = _read_repo(options.repo, stage) if options.repo else None
            async with opened_environment(config, options.out, stage, headed=options.headed) as environment:
                exploration = await _test(
                    options, Findings(environment, rulebook), recon, vision, budget, stage
                )
                named = await named_functions(environment, recon, stage)
                if agent:  # last, so that no rule meets what a model has done to the chain or the server
                    await agent.run(exploration, options.repo, recon, stage)
                if options.source_folder and stage.report.findings:
                    with stage("source", gates=False):
                        await locate(stage.report.findings, options.source_folder, environment)
        with stage.catching("report"):
            stage.report.functions = function_coverage(stage.report.wallet_requests, named)
            if options.repo or stage.report.aim.config:
                _attest(conclude(stage.report, config, baseline), options, stage)
        return publish(stage, options, baseline)


@contextmanager
def _reporting_an_interruption(stage: Stages, options: RunOptions, baseline: Baseline) -> Iterator[None]:
    try:
        yield
    except (asyncio.CancelledError, KeyboardInterrupt):
        leave_incomplete(
            stage.report.stages.setdefault("run", Stage()), "INTERRUPTED", "The run was stopped."
        )
        publish(stage, options, baseline)
        stage.progress("report", f"what was done so far is in {options.out}")
        raise


async def _test(
    options: RunOptions,
    findings: Findings,
    recon: Recon | None,
    vision: VisionModels,
    budget: Budget,
    stage: Stages,
) -> Exploration:
    environment, baseline = findings.environment, baseline_of(options.config)
    if recon:
        for chain in environment.chains:
            recon.teach(chain.decoder)
    if environment.config.flows:
        await follow_all(environment.config.flows, environment, stage)
    exploration, found = await explore(findings, recon.static_routes if recon else (), baseline, stage)
    audit = VisualAudit(exploration, baseline, vision, stage)
    await all_of([confirm(found, findings, stage), audit.measure()])
    await audit.consult(budget, full=options.full)
    return exploration


def new_stages(options: RunOptions, progress: Progress, names: list[str]) -> Stages:
    config = options.config
    report = Report(aim=fit_to_store(options.target), fail_on=config.gate.fail_on, seed=config.explore.seed)
    report.shard = config.explore.shard
    stage = Stages(report, progress, options.out)
    for name in names:
        stage.skip(name)
    return stage


def baseline_of(config: Config) -> Baseline:
    return read_baseline(config.root / config.gate.baseline)


def conclude(report: Report, config: Config, baseline: Baseline) -> Report:
    """The report with its verdict, and without the app's credentials."""
    for finding in report.findings:
        finding.accepted = baseline.accepts(finding)
    for action in report.actions:
        action.accepted = not action.is_completed and action.id in baseline.untested
    exploring = report.stages.get("explore")
    if exploring and exploring.status == "complete":
        if config.explore.enabled and config.explore.shard == (1, 1) and not config.explore.only:
            report.unused_baseline = baseline.unused(report.findings, report.actions)
        if gap := shortfall(report, config):
            leave_incomplete(exploring, *gap)
    report.findings.sort(key=lambda finding: (-rank(finding.severity), not finding.requests, finding.id))
    report.verdict = verdict_of(report, config.gate.fail_on)
    if any(stage.reason in (UNEXPECTED, ReportNotWritten.reason) for stage in report.stages.values()):
        report.verdict = "incomplete"  # even beside a confirmed bug, so that exit 1 never stands for a crash
    return hidden(report)


def publish(stage: Stages, options: RunOptions, baseline: Baseline) -> Report:
    """Conclude, and write every format. If one cannot be written, the others say so."""

    def concluded() -> Report:
        report = conclude(stage.report, options.config, baseline)
        report.comparison = compare(options.earlier, report) if options.earlier else None
        return report

    with stage.catching("report"):
        write_reports(report := concluded(), options.out)
        return report
    salvage_reports(report := concluded(), options.out)
    return report


def _read_repo(repo: Path, stage: Stages) -> Recon | None:
    with stage("recon", gates=False):
        recon = scan(repo)
        hint = "" if recon.abis else ". With no ABI, calls are named by selector: see chain.abis in config"
        stage.progress(
            "recon", f"{len(recon.names('pages'))} routes and {len(recon.abis)} ABIs in the code{hint}"
        )
        return recon
    return None


def _attest(report: Report, options: RunOptions, stage: Stages) -> None:
    repo, config = options.repo or options.config.root, Path(report.aim.config) if report.aim.config else None
    models = ", ".join(sorted({use.model for use in report.model_use.values()})) or None
    try:
        attest_run(report, repo, config=config, model=models, prompts=stage.prompts, out=options.out)
    except UsageError as error:  # a damaged record must not cost the run its result
        stage.progress("attest", f"not recorded: {error}")
