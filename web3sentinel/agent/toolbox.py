"""Carry out a model's tool calls in one browser context. The agent and the MCP server share this."""

import os
from dataclasses import dataclass
from itertools import takewhile

from playwright.async_api import Error as PlaywrightError
from pydantic import ValidationError

from web3sentinel.agent import reading, tools
from web3sentinel.agent.event_digest import EventDigest, reviews_in, told
from web3sentinel.agent.findings import AgentFindings, Checked
from web3sentinel.agent.page_text import UNCHANGED, PageText
from web3sentinel.agent.stepping import step_for, understood
from web3sentinel.agent.watching import Watch
from web3sentinel.check.rulebook import Rulebook
from web3sentinel.drive.driver import Driver
from web3sentinel.drive.environment import Environment
from web3sentinel.drive.page_actions import explain, own_url
from web3sentinel.errors import BrowserError, SentinelError, StepFailed, UsageError
from web3sentinel.model.prompts import untrusted
from web3sentinel.records import steps
from web3sentinel.records.chain_steps import WALLET
from web3sentinel.records.steps import Step
from web3sentinel.records.timeline import Entry, GuardDecision, StepTaken, Timeline
from web3sentinel.trace.attempt import Attempt

_MAX_ANSWER = 4_000
_MAX_RULING = 400
_SHORTEST_COOKIE = 16
_ENTERING = steps.Type | steps.Select | steps.Slide


@dataclass(frozen=True)
class Result:
    text: str
    failed: bool = False
    image: bytes | None = None
    """A JPEG."""


class Toolbox:
    def __init__(self, environment: Environment, rulebook: Rulebook, driver: Driver) -> None:
        self._environment, self._driver = environment, driver
        self._watch = Watch(environment, rulebook, driver)
        self.notes = AgentFindings()
        self._page_text, self._events = PageText(self._timeline.redact), EventDigest()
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
            return await self._answer(await understood(call, self._driver.tab, self._environment))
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
        return Result(f"Not done.\n{untrusted(self._timeline.redact(problem))}", failed=True)

    async def screenshot(self) -> str | None:
        return await self._environment.screenshot(self._driver)

    async def picture(self) -> bytes:
        return bytes(await self._driver.tab.page.screenshot(type="jpeg", quality=70))

    async def _answer(self, call: tools.Call) -> Result:
        match call:
            case tools.Snapshot():
                return Result(self._fenced(await self._page(whole=True, find=call.find)))
            case tools.ReadTimeline():
                entries = self._own_entries()[-call.last :]
                return Result(self._fenced(*(told(entry, self._timeline) for entry in entries)))
            case tools.ReadChain():
                return Result(self._fenced(_cut(await reading.answer_to(call, self._driver.tab.user))))
            case tools.ListFunctions():
                return Result(self._fenced(_cut(await reading.functions_of(call, self._driver.tab.user))))
            case tools.ReportBug():
                return self._report(call)
            case tools.Check():
                await self._require_a_subject(call)
                return await self._check(await self._step_for(call))
            case tools.Action():
                return await self._act(await self._step_for(call))
        raise UsageError(f"{type(call).__name__} is not for the toolbox to answer.")

    async def _step_for(self, call: tools.Action) -> Step:
        return await step_for(call, self._page_text, self._driver.tab, self._environment)

    async def _take(self, step: Step) -> str:
        """The answer, if it is a request."""
        moment = await self._driver.perform(step)
        self.notes.steps.append(step)
        return moment.reply or ""

    async def _act(self, step: Step) -> Result:
        since = self._timeline.now()
        try:
            if isinstance(step, steps.Submit) and self._has_filled_a_form():
                # The model has had time to read the quote, and so must a replay.
                await self._take(steps.Wait())
            reply = await self._take(step)
        except StepFailed as error:
            return Result(self._fenced(_cut(str(error)), await self._page(since=since)), failed=True)
        if isinstance(step, steps.Submit):
            self._note_submission(step)
        page = await self._page(since=since)
        return Result(
            self._fenced(_cut(reply), *reviews_in(self._driver.moments[-1]), page, *await self._judge())
        )

    def _own_entries(self) -> list[Entry]:
        """Without the steps that a rule has taken in another tab."""
        own = {moment.at for moment in self._driver.moments}
        entries = self._timeline.of(Entry)
        return [one for one in entries if not isinstance(one, StepTaken) or one.at in own or one.error]

    def _has_filled_a_form(self) -> bool:
        since = takewhile(
            lambda step: not isinstance(step, steps.Submit | steps.Open), reversed(self.notes.steps)
        )
        return any(isinstance(step, _ENTERING) for step in since)

    def _note_submission(self, step: steps.Submit) -> None:
        attempt = Attempt.of(self._driver.trace)
        if attempt.went_through and not step.mishap:
            self.notes.completing = list(self.notes.steps)
        elif not attempt.evidence:  # no later step can rest on it
            self.notes.steps[-1] = step.model_copy(update={"optional": True})

    async def _judge(self) -> list[str]:
        """What the rules have found, and what they have changed in looking."""
        found = await self._watch.news(self.notes.steps)
        self.notes.by_rules += found
        self._events.skip_repeats(self._timeline)  # a rule may have loaded the page in another tab
        said = [
            f"rule {one.rule} has filed {one.id}: {one.title}. {one.expected} | {one.actual}"[:_MAX_RULING]
            for one in found
        ]
        if self._page_text.screen.dialog_controls and not (await self._driver.tab.read()).dialog_controls:
            self.notes.steps.append(steps.CloseDialog())
            said += ["The dialog has been closed.", await self._page()]
        return said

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
        route = self._timeline.redact(self._page_text.screen.route)
        self.notes.checks.append(Checked([*before, step], route, not problem, screenshot))
        outcome = f"Check {len(self.notes.checks)} {'failed' if problem else 'holds'}."
        return Result(f"{outcome}\n{self._fenced(problem, page if page != UNCHANGED else '')}".strip())

    async def _require_a_subject(self, call: tools.Check) -> None:
        """A wrong function or label would make a check fail, and so pass for a bug."""
        tab = self._driver.tab
        if isinstance(call, tools.OnFunction):
            await reading.answer_to(call, tab.user)
        if isinstance(call, tools.CheckPage) and '" = "' in f"{call.text} {call.no_text}":
            raise UsageError("That is how a snapshot writes a field. To check one, give control and value.")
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
        news = self._events.of(tab, screen, self._timeline.now() if since is None else since)
        page = self._page_text.whole(screen, find=find) if whole else self._page_text.changes(screen)
        return "\n".join([*news, page])

    async def _learn_secrets(self) -> None:
        for cookie in await self._driver.tab.page.context.cookies():
            if cookie.get("httpOnly") and len(value := cookie.get("value", "")) >= _SHORTEST_COOKIE:
                self._timeline.keep_secret(value)

    def _fenced(self, *parts: str) -> str:
        text = self._timeline.redact("\n".join(filter(None, parts)))
        self.notes.saw(text)
        return untrusted(text) if text else ""


def _cut(text: str) -> str:
    return text if len(text) <= _MAX_ANSWER else f"{text[:_MAX_ANSWER]}… (cut)"
