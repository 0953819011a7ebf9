"""An exploration from start to end: find the way in, then work off the jobs that each discovery adds."""

from collections.abc import Callable, Iterable, Iterator

from playwright.async_api import Error as PlaywrightError

from web3sentinel.confirm.findings import Findings
from web3sentinel.drive.page_actions import explain
from web3sentinel.errors import BrowserError, NotConnected, SentinelError, StepFailed
from web3sentinel.explore.completing import Completer
from web3sentinel.explore.funds import Funds
from web3sentinel.explore.graph import AppGraph, Episode
from web3sentinel.explore.jobs import Job, JobQueue
from web3sentinel.explore.journey import Exploration
from web3sentinel.explore.sequences import wanting
from web3sentinel.explore.wandering import Wanderers
from web3sentinel.explore.way_in import find_way_in
from web3sentinel.page.routes import route_of
from web3sentinel.records.steps import quoted


class Explorer:
    def __init__(
        self,
        findings: Findings,
        *,
        announce: Callable[[str], None] = lambda news: None,
        show_tally: Callable[[str], None] = lambda tally: None,
    ) -> None:
        self._environment, self._show_tally = findings.environment, show_tally
        config = self._environment.config.explore
        self.graph, self.queue = AppGraph(config), JobQueue(config.seed)
        self.exploration = Exploration(
            findings, self.graph, Funds(config.hints.tokens, self._environment.chains)
        )
        self._completer = Completer(self.exploration, self.queue, announce)
        self.crash: Exception | None = None
        """The first error that nobody foresaw. It has ended one job, and the others have gone on."""

    async def explore(self, routes: Iterable[str] = ()) -> None:
        config, mapper = self._environment.config, self._completer.mapper
        start, *others = [route_of(self._environment.url), *config.app.routes, *routes]
        await find_way_in(self.exploration, [start, *others])
        for route in [start, self.graph.entry or start, *others]:
            mapper.found_route(route, None)
        for flow in (flow for flow in config.flows if flow.name in config.explore.hints.flows):
            mapper.start_from(Episode(quoted(flow.name), start, tuple(flow.steps), is_a_flow=True), start)
        resorts = self._last_resorts()
        await self.queue.run(self._do, self._environment.seats, lambda: next(resorts, False))

    def _last_resorts(self) -> Iterator[bool]:
        """One each time that only probes are left. Twice over, since each may open the way for the other."""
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
