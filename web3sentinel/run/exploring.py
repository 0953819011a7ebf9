"""The stages that find bugs with no model: explore, then verify."""

import asyncio
from collections.abc import Iterable

from web3sentinel.browser.site import Site
from web3sentinel.errors import AppUnreachable, NotConnected
from web3sentinel.explore.explorer import Explorer
from web3sentinel.run.stages import Stages, leave_incomplete
from web3sentinel.verdict.notebook import Notebook
from web3sentinel.verdict.verify import verify


async def explore(notebook: Notebook, routes: Iterable[str], stage: Stages) -> Explorer:
    site, report = notebook.site, stage.report
    explorer = Explorer(notebook, lambda news: stage.progress("explore", news))
    with stage("explore") as exploring:
        try:
            async with asyncio.timeout(seconds := site.config.explore.seconds):
                await explorer.crawl(routes)
                _require_a_start(explorer, site)
                if site.config.explore.enabled:
                    await explorer.explore()
        except TimeoutError:
            _require_a_start(explorer, site)
            leave_incomplete(exploring, "BUDGET_EXHAUSTED", f"The {seconds:g} s ran out.", gates=False)
        finally:
            report.routes, report.actions = list(explorer.atlas.routes.values()), explorer.atlas.coverage()
        if explorer.atlas.left_out:
            exploring.detail = f"{len(explorer.atlas.left_out)} more routes are past explore.max_routes."
    return explorer


async def verify_findings(notebook: Notebook, stage: Stages) -> None:
    findings = list(notebook.findings.values())
    stage.report.findings += findings
    with stage("verify") as verifying:
        stage.progress("verify", f"replaying {len(findings)} findings, each as a new user")
        try:
            async with asyncio.timeout(seconds := max(notebook.site.config.explore.seconds, 60)):
                await verify(findings, notebook.site, notebook.rulebook, notebook.histories)
        except TimeoutError:
            leave_incomplete(verifying, "BUDGET_EXHAUSTED", f"The {seconds:g} s ran out.")


def _require_a_start(explorer: Explorer, site: Site) -> None:
    visits = list(explorer.atlas.routes.values())
    if all(visit.error for visit in visits):
        raise AppUnreachable(
            f"No page was reached. {visits[0].error if visits else 'All are to be avoided.'}"
        )
    if site.config.wallet and not explorer.atlas.connectable:
        hint = "If the app has no wallet, set `wallet = false` in the config."
        raise NotConnected(f"{explorer.refusal or 'The wallet was never connected.'} {hint}")
