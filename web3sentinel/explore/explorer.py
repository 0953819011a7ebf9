"""The order of an exploration: crawl, survey, complete actions in rounds, and probe each."""

import asyncio
import contextlib
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterable, Sequence

from playwright.async_api import Error as PlaywrightError

from web3sentinel.confirm.findings import Findings
from web3sentinel.core import all_of, task_group
from web3sentinel.drive.page_actions import explain
from web3sentinel.errors import BrowserError, NotConnected, StepFailed
from web3sentinel.explore.atlas import Action, Atlas, in_order, key_of
from web3sentinel.explore.crawl import Crawl
from web3sentinel.explore.survey import Survey
from web3sentinel.explore.trials import Trial
from web3sentinel.explore.visitor import Visitor
from web3sentinel.page import wording
from web3sentinel.page.screen import route_of, route_pattern
from web3sentinel.records.steps import Submit, WalletAction, quoted

SURVEY_HEAD_START = 1 / 3
"""Of the budget. After that, the forms found so far no longer wait for a page with many controls."""
MAX_ROUNDS = 6
MAX_PREREQUISITES = 6
ROUTES_REVISITED = 4
"""After an action, beside its own: where what it made may show up."""
_PERSONAL = wording.words(
    "portfolio|positions?|account|dashboard|orders?|my|me|wallet|rewards?|claims?|profile"
)

Milestone = asyncio.Future[None]


class Explorer:
    def __init__(self, notebook: Findings, progress: Callable[[str], None] = lambda _: None) -> None:
        self._notebook, self._environment, self._progress = notebook, notebook.environment, progress
        self.atlas = Atlas(notebook.environment.config.explore)
        self.refusal: NotConnected | None = None
        """Why the wallet was never connected."""
        self.is_mapped = False
        """Whether only probes are left, which find no new routes or actions."""
        self._followed_up: set[Action] = set()
        self._probing: set[Action] = set()

    async def crawl(self, routes: Iterable[str] = ()) -> None:
        async with Visitor.after([], "crawl", self.atlas, self._notebook) as visitor:
            crawl = Crawl(visitor)
            await crawl.walk([route_of(self._environment.url), *self._environment.config.app.routes, *routes])
            self.refusal = crawl.refusal
        self._progress(f"found {', '.join(self.atlas.routes)}")

    async def explore(self) -> None:
        """After the crawl. Probes run beside the later rounds."""
        patterns = {route_pattern(route): route for route in reversed(self._reached())}
        async with task_group() as group:
            surveys = group.create_task(all_of(map(self._survey, reversed(patterns.values()))))
            await self._head_start(surveys, set(patterns.values()))
            if not surveys.done():
                await self._rounds(group)
            await asyncio.wait([surveys])
            await self._rounds(group)
            self._start_probes(group, lambda action: True)
            self.is_mapped = True

    async def _head_start(self, surveys: asyncio.Task[list[None]], routes: set[str]) -> None:
        """Forms wait for the surveys mainly so that a faucet is found first."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(self._environment.config.explore.seconds * SURVEY_HEAD_START):
                while not surveys.done() and not (self.atlas.faucets and self.atlas.looked_at >= routes):
                    await asyncio.wait([surveys], timeout=0.25)

    async def _rounds(self, group: asyncio.TaskGroup) -> None:
        for _ in range(MAX_ROUNDS):
            if not (trials := self._start_trials(group)):
                break
            await self._probe_until(trials.values(), group)
            # A second go at a form need not wait for the surveys that follow each success.
            trials |= self._start_trials(group)
            await self._probe_until([*trials, *trials.values()], group)
        self._start_probes(group, lambda action: action.done)

    def _start_trials(self, group: asyncio.TaskGroup) -> dict[Milestone, Milestone]:
        """Each trial, with the earlier point at which it is known whether its action went through."""

        def start(action: Action, needs: Sequence[Action]) -> tuple[Milestone, Milestone]:
            decided: Milestone = asyncio.Future()
            trial = group.create_task(self._complete(action, needs, decided))
            trial.add_done_callback(lambda _: decided.cancel())  # its end decides it too
            return trial, decided

        plans = {action: self._next(action) for action in self.atlas.actions.values()}
        return dict(start(action, needs) for action, needs in plans.items() if needs is not None)

    async def _probe_until(self, milestones: Iterable[Milestone], group: asyncio.TaskGroup) -> None:
        """Wait for them all, and meanwhile probe each action as soon as it is done."""
        ahead = set(milestones)
        while ahead:
            self._start_probes(group, lambda action: action.done)
            _, ahead = await asyncio.wait(ahead, return_when=asyncio.FIRST_COMPLETED)

    def _reached(self) -> list[str]:
        return [route for route, visit in self.atlas.routes.items() if not visit.error]

    async def _survey(self, route: str) -> None:
        async with (
            self._obstacles(),
            Visitor.after([], f"survey {route}", self.atlas, self._notebook) as visitor,
        ):
            await self._survey_all(visitor, [route])
            if self.atlas.connectable and not self._has_found("account-change-ignored"):
                await visitor.arrive(route, [WalletAction(action="switch_account", value=1)])
                await visitor.judge()

    async def _survey_all(self, visitor: Visitor, routes: list[str], survey: Survey | None = None) -> None:
        survey = survey or Survey(visitor)
        while routes or survey.new_routes:
            visit = self.atlas.routes[(routes or survey.new_routes).pop(0)]
            is_new = visit.error is not None
            try:
                await survey.of(visit.route)
            except StepFailed as error:
                visit.error = str(error) if is_new else None
            else:
                visit.error, visit.title = None, visit.title or visitor.screen.title

    def _next(self, action: Action) -> Sequence[Action] | None:
        """What to do before the next go at an action, or None if there is nothing left to try."""
        if action.done:  # a survey has pressed it, but has not looked at what it leads to
            return action.needs if action.provides and action not in self._followed_up else None
        if action.hangs:
            return None
        providers = [a for a in self.atlas.actions.values() if a.provides and a is not action]
        base = [*self.atlas.faucets, *action.needs]
        for extra in ([], [a for a in providers if a.route == action.route], providers):
            needs = in_order([*base, *extra[:MAX_PREREQUISITES]])
            if not any(set(needs) <= set(earlier) for earlier in action.tried_after):
                return needs
        return None

    async def _complete(self, action: Action, needs: Sequence[Action], decided: Milestone) -> None:
        action.tried_after.append(needs)
        if action.done:
            self._followed_up.add(action)
            decided.set_result(None)
            async with self._obstacles(), self._visitor("after", action, [*needs, action]) as visitor:
                await self._survey_all(visitor, self._routes_after(action))
            return
        async with self._obstacles(action), self._visitor("complete", action, needs) as visitor:
            trial = Trial(visitor, action)
            await trial.complete()
            survey, before = Survey(visitor), set(map(key_of, trial.blank.controls))
            if action.done:
                self._progress(f"completed {quoted(action.name)} on {action.route}")
            elif (attempt := visitor.attempt) and attempt.moment.presses and not attempt.evidence:
                visitor.here[-1] = Submit(target=action.target)  # perhaps the first page of a longer form
                await survey.look(before)
            if action.provides:
                self._followed_up.add(action)
                decided.set_result(None)
                visitor.needs = [*needs, action]
                await self._survey_all(visitor, self._routes_after(action), survey)

    def _routes_after(self, action: Action) -> list[str]:
        others = [route for route in self._reached() if route != action.route]
        others.sort(key=lambda route: not _PERSONAL.search(f"{route} {self.atlas.routes[route].title}"))
        return [action.route, *others[:ROUTES_REVISITED]]

    def _start_probes(self, group: asyncio.TaskGroup, is_ready: Callable[[Action], bool]) -> None:
        for action in self.atlas.actions.values():
            if action.recipe and is_ready(action) and action not in self._probing:
                self._probing.add(action)
                group.create_task(self._probe(action))

    async def _probe(self, action: Action) -> None:
        assert action.recipe
        asked = (steps for rule in self._notebook.rulebook for steps in rule.probes(action.recipe))
        probes = deque(s for s in asked if self.atlas.connectable or not any(map(_takes_a_wallet, s)))
        async with self._obstacles(action):
            problems: list[str] = []
            while probes:
                async with self._visitor("probe", action, action.needs) as visitor:
                    problems += await Trial(visitor, action).probe(probes)
            action.probed = not problems
            action.obstacle = problems[0] if problems else action.obstacle
        self._progress(f"probed {quoted(action.name)} on {action.route}")

    def _visitor(
        self, purpose: str, action: Action, needs: Sequence[Action]
    ) -> contextlib.AbstractAsyncContextManager[Visitor]:
        return Visitor.after(needs, f"{purpose} {quoted(action.name)}", self.atlas, self._notebook)

    def _has_found(self, rule: str) -> bool:
        return any(finding.rule == rule for finding in self._notebook.findings.values())

    @contextlib.asynccontextmanager
    async def _obstacles(self, action: Action | None = None) -> AsyncIterator[None]:
        """What stops one job is noted, and the others go on."""
        try:
            yield
        except (StepFailed, NotConnected, PlaywrightError) as error:
            if not self._environment.browser.is_connected():
                raise BrowserError("The browser has closed.") from error
            if action:
                action.obstacle = explain(error) if isinstance(error, PlaywrightError) else str(error)
        if self._environment.failure:
            raise self._environment.failure


def _takes_a_wallet(step: object) -> bool:
    return isinstance(step, WalletAction) or (
        isinstance(step, Submit) and step.mishap not in (None, "double-click")
    )
