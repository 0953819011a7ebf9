"""Replay a finding's steps as a new user. Only what happens again is confirmed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

from playwright.async_api import Error as PlaywrightError

from web3sentinel.check.attempt import Attempt
from web3sentinel.check.rule import Rule, Violation
from web3sentinel.check.rulebook import Rulebook, judged
from web3sentinel.check.scene import Scene
from web3sentinel.confirm.findings import describe
from web3sentinel.core import all_of
from web3sentinel.drive.driver import Driver
from web3sentinel.drive.environment import Environment
from web3sentinel.drive.page_actions import explain
from web3sentinel.errors import NotConnected, StepFailed
from web3sentinel.records.findings import Finding
from web3sentinel.records.steps import Assertion, Step, Submit

LATE_SECONDS = 2.5
"""For an error that comes from a timer, or a figure that is still loading."""
_LONGEST_HISTORY = 60


async def verify(
    findings: Iterable[Finding],
    environment: Environment,
    rulebook: Rulebook,
    histories: Mapping[str, Sequence[Step]] = {},
) -> None:
    """Set each finding's status. Where its few steps do not reproduce it, its whole history is tried."""
    groups = by_steps(findings)
    for finding in chain.from_iterable(groups):
        finding.status, finding.note = "suspected", "There was no time to verify it."

    async def settle(group: list[Finding]) -> None:
        await _replay(group, group[0].steps, environment, rulebook)
        for finding in group:
            history = histories.get(finding.id, ())
            if finding.status != "confirmed" and 0 < len(history) <= _LONGEST_HISTORY:
                await _replay([finding], history, environment, rulebook)

    await all_of(map(settle, groups))


def by_steps(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Those that one replay settles. The longest first, so that none starts as the others are ending."""
    groups: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in (finding for finding in findings if finding.steps):
        groups["".join(step.model_dump_json() for step in finding.steps)].append(finding)
    return sorted(groups.values(), key=lambda group: -len(group[0].steps))


async def violation_of(driver: Driver, rule: Rule, subject: str | None) -> Violation | None:
    """What the rule has against the last step, if it is about `subject`."""
    for wait in [0] if isinstance(driver.moments[-1].step, Submit) else [0, LATE_SECONDS]:
        if wait:
            await driver.tab.pause(wait)
            driver.moments[-1].after = await driver.tab.read()
        for violation in await judged(Scene(driver), rule):
            if subject in (None, violation.subject):
                return violation
    return None


async def _replay(
    findings: list[Finding], steps: Sequence[Step], environment: Environment, rulebook: Rulebook
) -> None:
    async with environment.visit(f"verify {findings[0].id}") as driver:
        try:
            failed_check = await _follow(driver, steps)
            for finding in findings:
                if isinstance(steps[-1], Assertion):
                    violation = failed_check and _as_violation(finding, _why(failed_check, driver))
                else:
                    violation = await violation_of(driver, rulebook.named(finding.rule), finding.subject)
                if outage := driver.tab.user.guard.failure:  # what follows from it is not the app's fault
                    finding.status, finding.note = "suspected", str(outage)
                elif violation:
                    finding.status, finding.note, finding.steps = "confirmed", None, list(steps)
                    await describe(finding, violation, environment, driver)
                elif reason := _untried(driver):
                    finding.status, finding.note = "suspected", reason
                else:
                    finding.status, finding.note = "refuted", "It did not happen again in a fresh context."
        except (StepFailed, NotConnected, PlaywrightError) as error:
            reason = explain(error) if isinstance(error, PlaywrightError) else str(error)
            for finding in findings:
                if finding.status != "confirmed":
                    finding.status, finding.note = "suspected", driver.tab.timeline.redact(reason)


async def _follow(driver: Driver, steps: Sequence[Step]) -> StepFailed | None:
    """Take the steps. If the last is a check, its failure is the result rather than an obstacle."""
    for step in steps[:-1]:
        await driver.perform(step)
        if isinstance(step, Submit) and not step.optional and not step.mishap:
            attempt = Attempt.of(driver)
            if attempt.evidence and attempt.main and not attempt.went_through:
                raise StepFailed(f"A prerequisite failed: {step}: {attempt.main[-1].describe()}")
    try:
        await driver.perform(steps[-1])
    except StepFailed as error:
        # A request that never got an answer has checked nothing.
        if not isinstance(steps[-1], Assertion) or isinstance(error.__cause__, PlaywrightError):
            raise
        return error
    return None


def _untried(driver: Driver) -> str | None:
    """An optional step that found nothing to act on has refuted nothing."""
    last = driver.moments[-1]
    return (
        f"Could not {last.step}: it is not there."
        if isinstance(last.step, Submit) and not last.control
        else None
    )


def _why(failed_check: StepFailed, driver: Driver) -> str:
    """The driver's own words would read as if the check had not been made."""
    return str(driver.tab.timeline.redact(str(failed_check).replace("Could not ", "This step failed: ", 1)))


def _as_violation(finding: Finding, actual: str) -> Violation:
    return Violation(title=finding.title, expected=finding.expected, actual=actual, control=finding.control)
