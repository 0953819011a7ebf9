"""The agent's tools, for a model that is not ours: the app stays up, and flows follow one another."""

import asyncio
from contextlib import AsyncExitStack
from typing import Self

from web3sentinel.agent import tools
from web3sentinel.agent.confinement import confined, verify_advice
from web3sentinel.agent.toolbox import Result, Toolbox
from web3sentinel.check.rulebook import Rulebook
from web3sentinel.drive.environment import Environment
from web3sentinel.errors import SentinelError, UsageError
from web3sentinel.model.prompts import untrusted
from web3sentinel.recon.scan import scan
from web3sentinel.records.crashes import UNEXPECTED, record_crash
from web3sentinel.records.credentials import hidden, restored
from web3sentinel.records.findings import Finding
from web3sentinel.records.redact import redact
from web3sentinel.records.report import AgentAttempt, AgentFlow, Stage
from web3sentinel.report.files import write_reports
from web3sentinel.report.folder import claimed
from web3sentinel.report.outline import cause_of
from web3sentinel.run.agent import enter
from web3sentinel.run.environment import opened_environment
from web3sentinel.run.pipeline import RunOptions, baseline_of, conclude, new_stages
from web3sentinel.run.stages import Halted, Progress, leave_incomplete, note_that_no_rule_ran
from web3sentinel.run.traffic import record_traffic


class Start(tools.Call):
    """Begin a flow as a new user, with a fresh browser context and wallet. The first call boots the app."""

    name: str
    """What the flow is to be called in the report, such as "Deposit and withdraw"."""


class McpSession:
    def __init__(self, options: RunOptions, progress: Progress) -> None:
        config = options.config
        self._options = options
        self._rulebook, self._baseline = Rulebook(config.gate, config.root), baseline_of(config)
        self._stage = new_stages(options, progress, [])
        note_that_no_rule_ran(
            self._stage.report, "A model drove the app through MCP. Use `run` for a verdict."
        )
        self._has_folder = False
        self._environment: Environment | None = None
        self._toolbox: Toolbox | None = None
        self._name, self._calls = "", 0
        self._app, self._visit = AsyncExitStack(), AsyncExitStack()
        self._one_at_a_time = asyncio.Lock()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        async with self._app:
            await self._abandon()

    async def call(self, call: tools.Call) -> Result:
        async with self._one_at_a_time:
            try:
                result = await self._answer(call)
            except SentinelError as error:
                return Result(redact(str(error)), failed=True)
            except Exception as error:
                detail = record_crash(error, self._options.out if self._has_folder else None)
                leave_incomplete(self._stage.report.stages.setdefault("run", Stage()), UNEXPECTED, detail)
                return Result(f"web3sentinel met an unexpected error. {detail}", failed=True)
            return Result(hidden(result.text), result.failed)

    async def _answer(self, call: tools.Call) -> Result:
        if isinstance(call, Start):
            return Result(await self._start(call.name))
        if not (self._environment and self._toolbox):
            raise UsageError("No flow is under way. Call start.")
        self._calls += 1
        if isinstance(call, tools.Finish):
            return Result(await self._finish(call, self._environment, self._toolbox))
        return await self._toolbox.call(restored(call, self._environment.url))

    async def _start(self, name: str) -> str:
        await self._abandon()
        environment = self._environment = self._environment or await self._boot()
        driver = await self._visit.enter_async_context(environment.visit(f"agent {name}"))
        toolbox = Toolbox(environment, driver)
        opening = await toolbox.begin()
        self._toolbox, self._name, self._calls = toolbox, name, 0
        return opening

    async def _boot(self) -> Environment:
        options, stages = self._options, self._stage.report.stages
        if not self._has_folder:
            self._app.enter_context(claimed(options.out))
            self._has_folder = True
        recon = scan(options.repo) if options.repo else None
        try:
            environment = await self._app.enter_async_context(
                opened_environment(options.config, options.out, self._stage)
            )
        except Halted:
            *_, last = (stage for stage in stages.values() if stage.status == "incomplete")
            raise SentinelError(f"The app did not start. {cause_of(last)}") from None
        self._app.enter_context(confined(environment))
        if recon:
            for chain in environment.chains:
                recon.teach(chain.decoder)
        stages["agent"] = Stage(status="complete", gates=False, detail="Driven through MCP.")
        return environment

    async def _finish(self, ending: tools.Finish, environment: Environment, toolbox: Toolbox) -> str:
        record = AgentAttempt(status=ending.status, summary=ending.summary)
        record.screenshot = await toolbox.screenshot()
        await verify_advice(await self._close_flow(record, environment, toolbox), environment, self._rulebook)
        self._write(environment)
        reported = (finding for finding in self._stage.report.findings if finding.id in record.findings)
        fates = "\n".join(f"{f.id} is {f.status}: {f.note or f.actual}" for f in reported)
        saved = f"The report is in {self._options.out.resolve()}. Call start for another flow."
        return f"{untrusted(fates, source='replay')}\n{saved}" if fates else saved

    async def _abandon(self) -> None:
        """What an unfinished flow has reported is kept, though it is not replayed."""
        if self._environment and self._toolbox:
            record = AgentAttempt(status="incomplete", summary="It was not finished.")
            await self._close_flow(record, self._environment, self._toolbox)
        await self._visit.aclose()

    async def _close_flow(
        self, record: AgentAttempt, environment: Environment, toolbox: Toolbox
    ) -> list[Finding]:
        self._toolbox, record.calls, report = None, self._calls, self._stage.report
        if not (flow := next((flow for flow in report.agent_flows if flow.name == self._name), None)):
            report.agent_flows.append(flow := AgentFlow(name=self._name))
        unverified = enter(record, toolbox.notes, flow, report)
        self._write(environment)  # first, since a client that leaves gives us little time
        await self._visit.aclose()
        return unverified

    def _write(self, environment: Environment) -> None:
        report = self._stage.report.model_copy(deep=True)
        record_traffic(environment, report)
        if failure := environment.failure:
            report.stages["safety"] = Stage(status="incomplete", reason=failure.reason, detail=str(failure))
        write_reports(conclude(report, self._options.config, self._baseline), self._options.out)
