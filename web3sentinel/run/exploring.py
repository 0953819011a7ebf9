"""The stages that find bugs with no model: explore, and verify."""

import asyncio
from collections.abc import Callable, Iterable

from web3sentinel.confirm.findings import Findings
from web3sentinel.confirm.replay import by_steps, verify
from web3sentinel.core import task_group
from web3sentinel.drive.environment import Environment
from web3sentinel.errors import AppUnreachable, NotConnected
from web3sentinel.explore.explorer import Explorer
from web3sentinel.records.findings import Finding
from web3sentinel.run.stages import Stages, leave_incomplete

_GLANCE_SECONDS = 0.25


class Exploration:
    """Its methods run side by side. Exploring comes first: the rest gets the contexts that it leaves free."""

    def __init__(self, notebook: Findings, stage: Stages) -> None:
        self._notebook, self._environment, self._stage = notebook, notebook.environment, stage
        self._explorer = Explorer(notebook, lambda news: stage.progress("explore", news))
        self.atlas = self._explorer.atlas
        self._is_over = False

    async def explore(self, routes: Iterable[str]) -> None:
        explorer, environment, report = self._explorer, self._environment, self._stage.report
        with self._stage("explore") as exploring:
            try:
                async with asyncio.timeout(seconds := environment.config.explore.seconds):
                    await explorer.crawl(routes)
                    _require_a_start(explorer, environment)
                    if environment.config.explore.enabled:
                        await explorer.explore()
            except TimeoutError:
                _require_a_start(explorer, environment)
                leave_incomplete(exploring, "BUDGET_EXHAUSTED", f"The {seconds:g} s ran out.")
            finally:
                report.routes, report.actions = list(self.atlas.routes.values()), self.atlas.coverage()
                report.findings += self._notebook.findings.values()
                self._is_over = True
            if self.atlas.left_out:
                detail = f"{len(self.atlas.left_out)} more routes are past explore.max_routes."
                leave_incomplete(exploring, "BUDGET_EXHAUSTED", detail)
            elif missed := [v for v in report.routes if v.error and "another site" not in v.error]:
                leave_incomplete(exploring, "APP_UNREACHABLE", f"{missed[0].route}: {missed[0].error}")

    async def verify(self) -> None:
        """Replay each finding. The time limit starts when exploring ends."""
        notebook, taken = self._notebook, dict[str, Finding]()

        def waiting() -> list[Finding]:  # a sighting with fewer steps takes the place of the one before
            return [finding for finding in notebook.findings.values() if taken.get(finding.id) is not finding]

        def replay(findings: list[Finding]) -> None:
            taken.update({finding.id: finding for finding in findings})
            group.create_task(verify(findings, self._environment, notebook.rulebook, notebook.histories))

        seconds = max(self._environment.config.explore.seconds, 60)
        with self._stage("verify") as verifying:
            try:
                async with asyncio.timeout(None) as limit, task_group() as group:
                    while await self._lull(waiting):
                        replay(by_steps(waiting())[0])
                    limit.reschedule(asyncio.get_running_loop().time() + seconds)
                    self._stage.progress("verify", f"{len(notebook.findings)} findings, each as a new user")
                    replay(waiting())
            except TimeoutError:
                leave_incomplete(verifying, "BUDGET_EXHAUSTED", f"The {seconds:g} s ran out.")

    async def mapped(self) -> None:
        """Wait until the atlas has all its routes and actions, and there is a context to spare."""
        await self._lull(lambda: self._explorer.is_mapped)

    async def _lull(self, has_work: Callable[[], object]) -> bool:
        """Wait until there is work and a context for it. False, once exploring is over."""
        while not self._is_over:
            await asyncio.sleep(_GLANCE_SECONDS)
            kept_free = 0 if self._explorer.is_mapped else 1  # for a trial, on which others may wait
            if self._environment.vacancies > kept_free and has_work():
                return True
        return False


def _require_a_start(explorer: Explorer, environment: Environment) -> None:
    visits = list(explorer.atlas.routes.values())
    if all(visit.error for visit in visits):
        raise AppUnreachable(
            f"No page was reached. {visits[0].error if visits else 'All are to be avoided.'}"
        )
    if environment.config.wallet and not explorer.atlas.connectable:
        hint = "If the app has no wallet, set `wallet = false` in the config."
        raise NotConnected(f"{explorer.refusal or 'The wallet was never connected.'} {hint}")
