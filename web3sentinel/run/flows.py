"""Follow flows, each as a new user."""

from collections.abc import Sequence

from web3sentinel.drive.environment import Environment
from web3sentinel.errors import NotConnected, StepFailed
from web3sentinel.records.report import FlowResult
from web3sentinel.records.requests import SENDING
from web3sentinel.records.steps import Flow, Open, Step
from web3sentinel.records.timeline import Timeline, WalletRequest
from web3sentinel.run.stages import Stages, leave_incomplete


class CompletedAction(Flow):
    """Its steps are the explorer's, and not what the user has asked for."""


async def follow_all(flows: Sequence[Flow], environment: Environment, stage: Stages) -> None:
    # One at a time, since a flow may move the price or the clock.
    with stage("flows") as following:
        for flow in flows:
            result, reason = await follow(flow, environment)
            stage.report.flows.append(result)
            stage.progress("flows", f"{flow.name}: {result.status}")
            if reason:
                leave_incomplete(following, reason, f"{flow.name}: {result.error}")


async def follow(flow: Flow, environment: Environment) -> tuple[FlowResult, str | None]:
    """The result, and a reason code if it is incomplete."""
    result, reason = FlowResult(name=flow.name, status="passed", steps=flow.steps, steps_done=0), None
    fork = (flow.explore or isinstance(flow, CompletedAction)) and environment.forks_for(flow.steps)
    async with environment.visit(f"flow {flow.name}", fork=fork) as driver:
        try:
            await driver.perform_all(opening(flow, environment.url))
            for step in flow.steps:
                await driver.perform(step)
                result.steps_done += 1
        except (StepFailed, NotConnected) as error:
            cause = driver.tab.user.guard.failure or error
            reason, text = (None if isinstance(cause, StepFailed) else cause.reason), str(cause)
            if not reason and (blocked := _blocked_send(driver.tab.timeline)):
                reason, text = "SEND_BLOCKED", f"The chain is read-only: {blocked.describe()}"
            result.status, result.error = (
                "incomplete" if reason else "failed",
                driver.tab.timeline.redact(text),
            )
        result.screenshot = await environment.screenshot(driver)
    return result, reason


def opening(flow: Flow, url: str) -> list[Step]:
    """A flow that opens no page starts at the app's URL."""
    return [] if any(isinstance(step, Open) for step in flow.steps) else [Open(url=url)]


def _blocked_send(timeline: Timeline) -> WalletRequest | None:
    return next(
        (r for r in timeline.of(WalletRequest) if r.method in SENDING and r.outcome == "blocked"), None
    )
