"""The stages that find bugs with no model: explore, and verify."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import Iterable
from functools import partial

from web3sentinel.confirm.findings import Findings
from web3sentinel.confirm.gate import Baseline
from web3sentinel.confirm.replay import shrink, verify
from web3sentinel.core import all_of
from web3sentinel.explore.coverage import coverage_of, is_completed, same_place
from web3sentinel.explore.explorer import Explorer
from web3sentinel.explore.jobs import Urgency
from web3sentinel.explore.journey import Exploration
from web3sentinel.records.findings import Finding
from web3sentinel.records.report import PromiseCount, Stage
from web3sentinel.run.stages import STATUS, Stages, leave_incomplete

_LEAST_SECONDS = 120
_SHRINKING_SECONDS = 120


async def explore(
    findings: Findings, routes: Iterable[str], baseline: Baseline, stage: Stages
) -> tuple[Exploration, list[Finding]]:
    explorer, report, config = (
        Explorer(
            findings, announce=partial(stage.progress, "explore"), show_tally=partial(stage.progress, STATUS)
        ),
        stage.report,
        findings.environment.config,
    )
    graph = explorer.graph
    with stage("explore") as exploring:
        try:
            async with asyncio.timeout(config.explore.seconds):
                await explorer.explore(routes)
        except TimeoutError:
            if explorer.queue.due or not explorer.queue.unfinished:
                leave_incomplete(exploring, "BUDGET_EXHAUSTED", _what_is_left(explorer))
        finally:
            report.seed, report.routes = config.explore.seed, list(graph.routes.values())
            report.actions, report.states = coverage_of(explorer.exploration)
            report.promises = PromiseCount(
                seen=len(findings.promises), checked=sum(findings.promises.values())
            )
            found = findings.merged(
                baseline, same_place=partial(same_place, graph), is_completed=partial(is_completed, graph)
            )
            report.findings += found
        if explorer.crash:
            raise explorer.crash
        findings.raise_for_a_failed_rule()
        if exploring.status == "complete":
            _note_missed_routes(explorer, exploring)
    return explorer.exploration, found


async def confirm(found: list[Finding], findings: Findings, stage: Stages) -> None:
    """Replay each finding, and then shrink it for a while."""
    environment, rulebook = findings.environment, findings.rulebook
    seconds = max(environment.config.explore.seconds, _LEAST_SECONDS)

    def announce(finding: Finding) -> None:
        stage.progress("verify", f"confirmed, {finding.severity}: {finding.title}")

    with stage("verify") as verifying:
        stage.progress("verify", f"{len(found)} findings, each as a new user")
        try:
            async with asyncio.timeout(seconds):
                await verify(found, environment, rulebook, findings.plots, announce)
        except TimeoutError:
            leave_incomplete(verifying, "BUDGET_EXHAUSTED", f"The {seconds:g} s ran out.")
            return
        for guess in [one for one in found if one.id in findings.guesses and one.status == "refuted"]:
            stage.report.findings.remove(guess)
        confirmed = [finding for finding in found if finding.status == "confirmed"]
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_SHRINKING_SECONDS):
                await all_of(
                    shrink(finding, findings.plots[finding.id], environment, rulebook)
                    for finding in confirmed
                )


def _what_is_left(explorer: Explorer) -> str:
    due = sorted(explorer.queue.due, key=lambda job: job.order)
    left = Counter(job.urgency >= Urgency.PROBE for job in due)
    names = ", ".join(list(dict.fromkeys(job.name for job in due))[:5])
    work = f"{left[False]} jobs of finding and completing actions, and {left[True]} of probing them"
    advice = "Raise explore.seconds, or leave parts of the app out with explore.avoid."
    return f"The {explorer.graph.config.seconds:g} s ran out with {work}, left to do ({names}). {advice}"


def _note_missed_routes(explorer: Explorer, exploring: Stage) -> None:
    graph = explorer.graph
    if missed := [visit for visit in graph.routes.values() if visit.error]:
        leave_incomplete(
            exploring, "APP_UNREACHABLE", f"{missed[0].route} was not reached. {missed[0].error}"
        )
    elif graph.left_out and graph.config.enabled:
        detail = (
            f"{len(graph.left_out)} more routes are past explore.max_routes, such as {min(graph.left_out)}."
        )
        leave_incomplete(exploring, "BUDGET_EXHAUSTED", f"{detail} Raise it, or name them in explore.avoid.")
