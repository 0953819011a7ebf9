"""Run one flow or finding as `run` and `replay` do, and make their verdict the test's."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import AsyncExitStack
from pathlib import Path

import pytest
from playwright.async_api import Browser, async_playwright

from web3sentinel.agent.plan import Plan, PlannedFlow
from web3sentinel.check.rulebook import Rulebook
from web3sentinel.config.load import load_config
from web3sentinel.config.schema import Config
from web3sentinel.confirm.findings import Findings
from web3sentinel.core import Resource, block_on
from web3sentinel.drive.environment import Environment
from web3sentinel.drive.recording import Recording
from web3sentinel.drive.sentinel import launch_guarded
from web3sentinel.errors import SentinelError, UsageError
from web3sentinel.explore.journey import Exploration
from web3sentinel.model.budget import Budget
from web3sentinel.pytest_plugin.reporting import tail
from web3sentinel.records.files import read_model
from web3sentinel.records.findings import Finding
from web3sentinel.records.log_text import fit_for_a_log
from web3sentinel.records.report import Report, RunTarget
from web3sentinel.report.files import read_report
from web3sentinel.run.agent import Agent
from web3sentinel.run.boot import RunningApp
from web3sentinel.run.environment import environment_of
from web3sentinel.run.pipeline import baseline_of, conclude
from web3sentinel.run.replaying import Recorded, recorded_in, replay_on
from web3sentinel.run.stages import Stages
from web3sentinel.run.target import fit_to_store

Case = Recorded | PlannedFlow
_ARTIFACTS = {
    "trace": ("--tracing", "*.zip"),
    "video": ("--video", "*.webm"),
    "screenshot": ("--screenshot", "*.png"),
}
"""pytest-playwright's flag for each, and its files."""


def cases_in(file: Path) -> tuple[RunTarget, Sequence[Case]]:
    cases: Sequence[Case]
    if file.suffix == ".toml":
        target, cases = RunTarget(config=str(file)), load_config(file).flows
    elif file.match("*plan.json"):
        target, cases = fit_to_store(RunTarget()), read_model(Plan, file).flows
    else:
        report = read_report(file)
        target, cases = report.aim, recorded_in(report)
    if not cases:
        raise UsageError(f"{file} has no flow to test.")
    return target, cases


def name_of(case: Case) -> str:
    """One line that can be given to pytest again, which reads "::" and "[" as its own."""
    name = case.id if isinstance(case, Finding) else case.name
    return fit_for_a_log(" ".join(name.replace("::", ":").replace("[", "(").replace("]", ")").split()))


class Runner(Resource):
    """A worker's browser and model budget, which its cases share."""

    def __init__(self, app_for: Callable[[RunTarget], RunningApp], *, headed: bool) -> None:
        self._app_for, self._headed = app_for, headed
        self._browsers: dict[str | None, Browser] = {}
        self._budget: Budget | None = None

    async def _open(self, cleanup: AsyncExitStack) -> None:
        self._chromium = (await cleanup.enter_async_context(async_playwright())).chromium
        self._closing = cleanup.enter_async_context

    def test(self, case: Case, target: RunTarget, item: pytest.Item, out: Path, artifacts: Path) -> None:
        """What would not fail a run, as a model's word or an accepted finding, is an expected failure."""
        modes = {kind: item.config.getoption(flag) for kind, (flag, _) in _ARTIFACTS.items()}
        recording = Recording(out / "artifacts", **{kind: mode != "off" for kind, mode in modes.items()})
        try:
            report = block_on(self._run(case, self._app_for(target), item, out, recording))
        except SentinelError as error:
            raise pytest.fail.Exception(f"{error.reason}: {error}", pytrace=False) from None
        for kind, (_, pattern) in _ARTIFACTS.items():
            for file in (
                recording.folder.glob(pattern) if modes[kind] == "on" or report.verdict != "pass" else ()
            ):
                artifacts.mkdir(parents=True, exist_ok=True)
                shutil.move(file, artifacts / file.name)
        problems = "\n".join(_problems_in(report))
        if report.verdict != "pass":
            pytest.fail("\n".join([problems, *map(str, sorted(out.glob("screens/*")))]), pytrace=False)
        if problems:
            pytest.xfail(problems)

    async def _run(
        self, case: Case, app: RunningApp, item: pytest.Item, out: Path, recording: Recording
    ) -> Report:
        config, stage = app.config, Stages(out=out)
        with stage.catching():
            async with environment_of(app, await self._browser(config.browser), out, stage) as environment:
                environment.recording = recording
                await self._follow(case, environment, stage)
            for visit in environment.visits:
                item.add_report_section("call", f"timeline of {visit.name}", tail(str(visit.timeline)))
        return conclude(stage.report, config, baseline_of(config))

    async def _follow(self, case: Case, environment: Environment, stage: Stages) -> None:
        config = environment.config
        rulebook = Rulebook(config.gate, config.root)
        if not isinstance(case, PlannedFlow):
            await replay_on(environment, [case], rulebook, stage)
        else:
            await self._agent(config, case).run(
                Exploration.of(Findings(environment, rulebook)), None, None, stage
            )

    def _agent(self, config: Config, flow: PlannedFlow) -> Agent:
        models = config.models
        if not models.settings("agent"):
            raise UsageError("A planned flow needs a model. Set QA_MODEL, and QA_BASE_URL or QA_PROVIDER.")
        self._budget = self._budget or Budget(max_tokens=models.max_tokens, max_dollars=models.max_dollars)
        return Agent.of(config, self._budget, Plan(flows=[flow]))

    async def _browser(self, path: str | None) -> Browser:
        if path not in self._browsers or not self._browsers[path].is_connected():
            self._browsers[path] = await self._closing(
                await launch_guarded(
                    self._chromium, executable_path=path, headless=not self._headed, handle_sigint=False
                )
            )
        return self._browsers[path]


def _problems_in(report: Report) -> Iterator[str]:
    for flow in report.flows:
        if flow.status == "failed":
            yield f"Step {flow.steps_done + 1} of {len(flow.steps)}: {flow.error}"
    for tested in report.agent_flows:
        if tested.status != "passed":
            said = tested.note or " ".join(one.summary for one in tested.attempts if one.status != "passed")
            yield f"A model's flow is {tested.status}: {said}"
    for finding in report.findings:
        if finding.status != "refuted":
            yield f"{finding.id} is {finding.status}: {finding.title}"
            yield f"  expected: {finding.expected}\n  actual:   {finding.actual}"
    for stage in report.stages.values():
        if stage.status == "incomplete":
            yield f"{stage.reason}: {stage.detail}"
