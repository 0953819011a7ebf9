"""An exploration from start to end: find the way in, then work off the jobs that each discovery adds."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from playwright.async_api import Error as PlaywrightError

from web3sentinel.confirm.findings import Findings
from web3sentinel.drive.page_actions import explain
from web3sentinel.errors import BrowserError, NotConnected, SentinelError, StepFailed
from web3sentinel.explore.completing import Completer
from web3sentinel.explore.given_flows import complete_by, last_action_of
from web3sentinel.explore.jobs import Job, JobQueue, Urgency
from web3sentinel.explore.journey import Exploration
from web3sentinel.explore.sequences import wanting
from web3sentinel.explore.states import Episode
from web3sentinel.explore.wandering import Wanderers
from web3sentinel.explore.way_in import find_way_in
from web3sentinel.page.routes import route_of
from web3sentinel.records.steps import Flow, quoted


class Explorer:
    def __init__(
        self,
        findings: Findings,
        *,
        announce: Callable[[str], None] = lambda news: None,
        show_tally: Callable[[str], None] = lambda tally: None,
        earlier: Exploration | None = None,
    ) -> None:
        """It goes on with what an `earlier` exploration has learned."""
        self._environment, self._show_tally = findings.environment, show_tally
        config = self._environment.config.explore
        self.exploration = replace(earlier, findings=findings) if earlier else Exploration.of(findings)
        self.graph, self.queue = self.exploration.graph, JobQueue(config.seed)
        self._completer = Completer(self.exploration, self.queue, announce)
        self.crash: Exception | None = None
        """The first error that nobody foresaw. It has ended one job, and the others have gone on."""

    async def explore(self, routes: Iterable[str] = ()) -> None:
        config, mapper = self._environment.config, self._completer.mapper
        start, *others = [route_of(self._environment.url), *config.app.routes, *routes]
        await find_way_in(self.exploration, [start, *others])
        for route in [start, self.graph.entry or start, *others]:
            mapper.found_route(route, None)
        for flow in (flow for flow in config.flows if flow.explore and not last_action_of(flow, start)):
            mapper.start_from(Episode(quoted(flow.name), start, tuple(flow.steps), is_a_flow=True), start)
        resorts = self._last_resorts()
        await self.queue.run(self._do, self._environment.seats, lambda: next(resorts, False))

    async def go_on_from(self, flow: Flow) -> None:
        """Probe the action that it ends in, and whatever that leads to."""
        self._follow(flow)
        await self.queue.run(self._do, self._environment.seats, lambda: False)

    def _follow(self, flow: Flow) -> None:
        work = partial(complete_by, flow, route_of(self._environment.url), self.exploration, self._completer)
        self.queue.add(Job(Urgency.NEW_FORM, "", f"follow {quoted(flow.name)}", work))

    def _last_resorts(self) -> Iterator[bool]:
        """One each time that only probes are left. Twice over, since each may open the way for the other."""
        for flow in (flow for flow in self._environment.config.flows if flow.explore):
            self._follow(flow)
        yield True
        for _ in range(2):
            self._completer.try_after_all_that_provides()
            yield True
            self._completer.try_with_unearned_tokens()
            yield True
            self._completer.mapper.let_time_pass()
            yield True
        Wanderers(self.exploration, self.queue, self._completer.complete).set_off()

    async def _do(self, job: Job) -> None:
        """What stops one job is noted, and the others go on."""
        try:
            await job.work()
        except (StepFailed, NotConnected, PlaywrightError) as error:
            if not self._environment.browser.is_connected():
                raise BrowserError("The browser has closed.") from error
            job.on_obstacle(explain(error) if isinstance(error, PlaywrightError) else str(error))
        except SentinelError:
            raise
        except Exception as error:
            self.crash = self.crash or error
        if self._environment.failure:
            raise self._environment.failure
        done, left = len(self.graph.actions), len(wanting(self.graph))
        findings, jobs = len(self.exploration.findings), len(self.queue.unfinished) - 1
        self._show_tally(f"{done} of {done + left} actions completed, {findings} findings, {jobs} jobs left")
