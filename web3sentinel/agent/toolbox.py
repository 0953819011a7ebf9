"""Carry out a model's tool calls in one browser context. The agent and the MCP server share this."""

import json
import os
import re
from dataclasses import dataclass
from typing import Any

from playwright.async_api import Error as PlaywrightError
from pydantic import TypeAdapter, ValidationError

from web3sentinel.agent import reading, tools
from web3sentinel.agent.event_digest import News, told
from web3sentinel.agent.findings import AgentFindings, Checked
from web3sentinel.agent.snapshots import Snapshots
from web3sentinel.drive.driver import Driver
from web3sentinel.drive.environment import Environment
from web3sentinel.drive.page_actions import explain, own_url
from web3sentinel.errors import BrowserError, SentinelError, StepFailed, UsageError
from web3sentinel.model.prompts import untrusted
from web3sentinel.records import steps
from web3sentinel.records.chain_steps import WALLET
from web3sentinel.records.steps import Step
from web3sentinel.records.timeline import Entry, GuardDecision, Timeline
from web3sentinel.records.urls import origin_of

_STEP: TypeAdapter[Step] = TypeAdapter(Step)
_MAX_ANSWER = 4_000
_SHORTEST_COOKIE = 16


@dataclass(frozen=True)
class Result:
    text: str
    failed: bool = False


class Toolbox:
    def __init__(self, environment: Environment, driver: Driver) -> None:
        self._environment, self._driver = environment, driver
        self.notes = AgentFindings()
        self._snapshots, self._news = Snapshots(self._timeline.redact), News()
        for variable in environment.config.secret_variables:
            self._timeline.keep_secret(os.environ.get(variable, "").strip())

    @property
    def _timeline(self) -> Timeline:
        return self._driver.tab.timeline

    async def begin(self) -> str:
        """Open the app, and say what there is to work with."""
        user, uploads = self._driver.tab.user, self._environment.config.agent.uploads
        await self._take(steps.Open(url=""))
        facts = [f"The wallet is {wallet.address}." for wallet in user.wallets] or ["There is no wallet."]
        for chain in user.chains:
            facts.append(
                f"Chain {chain.chain_id} {'takes' if chain.accepts_sends else 'blocks'} transactions."
            )
            if names := chain.decoder.directory.names:
                facts.append(f"Known addresses: {', '.join(names[:40])}.")
        if uploads:
            facts.append(f"Files that you may upload: {', '.join(uploads)}.")
        return self._fenced(" ".join(facts), await self._page(whole=True))

    async def call(self, call: tools.Call) -> Result:
        """Whatever a model asks for, only a browser that has gone raises."""
        try:
            return await self._answer(call)
        except ValidationError as error:
            problem = error.errors()[0]["msg"].removeprefix("Value error, ")
        except PlaywrightError as error:
            problem = explain(error)
        except (SentinelError, ValueError, TypeError) as error:  # the last two, from arguments of any shape
            problem = str(error)
        if not self._environment.browser.is_connected():
            raise BrowserError("The browser has closed.")
        if self._driver.tab.page.is_closed():
            problem = "This tab has closed. Use switch_tab."
        return Result(f"Not done.\n{untrusted(self._timeline.redact(problem), source='error')}", failed=True)

    async def screenshot(self) -> str | None:
        return await self._environment.screenshot(self._driver)

    async def _answer(self, call: tools.Call) -> Result:
        match call:
            case tools.Snapshot():
                return Result(self._fenced(await self._page(whole=True, find=call.find)))
            case tools.ReadTimeline():
                entries = self._timeline.of(Entry)[-call.last :]
                return Result(self._fenced(*(told(entry, self._timeline) for entry in entries)))
            case tools.ReadChain():
                return Result(self._fenced(_cut(await reading.answer_to(call, self._driver.tab.user))))
            case tools.ListFunctions():
                return Result(self._fenced(_cut(await reading.functions_of(call, self._driver.tab.user))))
            case tools.ReportBug():
                return self._report(call)
            case tools.Check():
                await self._require_a_subject(call)
                return await self._check(self._step_for(call))
            case tools.Action():
                return await self._act(self._step_for(call))
        raise UsageError(f"{type(call).__name__} is not for the toolbox to answer.")

    def _step_for(self, call: tools.Action) -> Step:
        """One that holds for another wallet, on another port, in a page whose references differ."""
        fields: dict[str, Any] = json.loads(self._for_any_wallet(call.model_dump_json(exclude={"ref"})))
        if isinstance(call, tools.OnControl):
            screen = self._snapshots.screen
            if not (control := next((c for c in screen.controls if c.ref == call.ref), None)):
                raise UsageError(f"The page has no control [{call.ref}]. Take a snapshot.")
            fields["target"] = screen.target_for(control)
        if isinstance(call, tools.Open | tools.ApiRequest):
            url = own_url(self._driver.tab, fields["url"], self._environment.url)
            path = url.removeprefix(origin_of(self._environment.url))
            fields["url"] = path if re.match(r"/(?![/\\\s])", path) else url
        if type(call) is tools.ApiRequest:
            fields["status"] = "any"
        offered = self._environment.config.agent.uploads
        if isinstance(call, tools.Upload) and call.content is None and call.file not in offered:
            raise UsageError("That file is not one of those offered. Give its content.")
        return _STEP.validate_python({"do": call.do, **fields})

    def _for_any_wallet(self, text: str) -> str:
        wallets = self._driver.tab.user.wallets
        return re.sub(wallets[0].address, WALLET, text, flags=re.IGNORECASE) if wallets else text

    async def _take(self, step: Step) -> str:
        """The answer, if it is a request."""
        moment = await self._driver.perform(step)
        self.notes.steps.append(step)
        return moment.reply or ""

    async def _act(self, step: Step) -> Result:
        since = self._timeline.now()
        try:
            reply, failed = await self._take(step), False
        except StepFailed as error:
            reply, failed = str(error), True
        return Result(self._fenced(_cut(reply), await self._page(since=since)), failed)

    async def _check(self, step: Step) -> Result:
        since, before, problem = self._timeline.now(), list(self.notes.steps), ""
        try:
            await self._driver.perform(step)
        except StepFailed as error:
            if isinstance(error.__cause__, PlaywrightError):
                raise
            problem = str(error).removeprefix(f"Could not {step}: ")
        if isinstance(step, steps.ApiRequest):
            self._require_delivery(step, since)
        if not problem:
            self.notes.steps.append(step)
        elif (
            isinstance(step, steps.ApiRequest) and step.method != "GET"
        ):  # later steps may rest on its effect
            self.notes.steps.append(
                step.model_copy(update={"status": "any", "contains": None, "lacks": None})
            )
        page = await self._page(since=since)
        screenshot = await self.screenshot() if problem else None
        route = self._timeline.redact(self._snapshots.screen.route)
        self.notes.checks.append(Checked([*before, step], route, not problem, screenshot))
        outcome = f"Check {len(self.notes.checks)} {'failed' if problem else 'holds'}."
        return Result(f"{outcome}\n{self._fenced(problem, page)}")

    async def _require_a_subject(self, call: tools.Check) -> None:
        """A wrong function or label would make a check fail, and so pass for a bug."""
        tab = self._driver.tab
        if isinstance(call, tools.OnFunction):
            await reading.answer_to(call, tab.user)
        if isinstance(call, tools.CheckFigure) and not (await tab.read()).shows(call.label):
            raise UsageError(f"The page has no label {steps.quoted(call.label)}.")

    def _require_delivery(self, step: steps.ApiRequest, since: float) -> None:
        url = (
            own_url(self._driver.tab, step.url, self._environment.url).partition("?")[0].partition(WALLET)[0]
        )
        for decision in self._timeline.of(GuardDecision, since=since):
            if (
                decision.action == "blocked"
                and decision.method == step.method
                and decision.url.startswith(url)
            ):
                raise UsageError(
                    f"The app never saw that request, so it checks nothing: {decision.describe()}"
                )

    def _report(self, call: tools.ReportBug) -> Result:
        finding = self.notes.file(call)
        held = self.notes.checks[call.check - 1].held
        doubt = " Its check held, so expect the replay to refute it." if held else ""
        return Result(f"Filed as {finding.id}.{doubt}")

    async def _page(self, *, whole: bool = False, find: str = "", since: float | None = None) -> str:
        tab = self._driver.tab
        await self._learn_secrets()
        screen = await tab.read()
        news = self._news.of(tab, screen, self._timeline.now() if since is None else since)
        page = self._snapshots.whole(screen, find=find) if whole else self._snapshots.changes(screen)
        return "\n".join([*news, page])

    async def _learn_secrets(self) -> None:
        for cookie in await self._driver.tab.page.context.cookies():
            if cookie.get("httpOnly") and len(value := cookie.get("value", "")) >= _SHORTEST_COOKIE:
                self._timeline.keep_secret(value)

    def _fenced(self, *parts: str) -> str:
        text = self._timeline.redact("\n".join(filter(None, parts)))
        self.notes.saw(text)
        return untrusted(text, source="app")


def _cut(text: str) -> str:
    return text if len(text) <= _MAX_ANSWER else f"{text[:_MAX_ANSWER]}… (cut)"
