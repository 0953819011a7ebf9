"""Replay a finding's steps as a new user, in real time. Only what happens again is confirmed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain

from playwright.async_api import Error as PlaywrightError

from web3sentinel.check.rule import Rule, Violation
from web3sentinel.check.rulebook import Rulebook, judged
from web3sentinel.check.scene import Scene
from web3sentinel.confirm.findings import describe
from web3sentinel.confirm.shrinking import Plot
from web3sentinel.core import all_of
from web3sentinel.drive.driver import Driver
from web3sentinel.drive.environment import Environment
from web3sentinel.drive.page_actions import explain
from web3sentinel.drive.witness import LivePage
from web3sentinel.errors import NotConnected, StepFailed, Unresponsive
from web3sentinel.page.texts import shape
from web3sentinel.records.findings import Finding, rank
from web3sentinel.records.steps import Assertion, OnControl, Open, Step, Submit, Type
from web3sentinel.records.timeline import FailedRequest
from web3sentinel.trace.attempt import Attempt

LATE_SECONDS = 2.5
"""For an error that comes from a timer, or a figure that is still loading."""
_LONGEST_HISTORY = 60
_TRIES_AT_SHRINKING = 4


async def verify(
    findings: Iterable[Finding],
    environment: Environment,
    rulebook: Rulebook,
    plots: Mapping[str, Plot] | None = None,
    on_confirmed: Callable[[Finding], None] = lambda finding: None,
) -> None:
    """Set each finding's status. With `plots`, each replay has a fork to itself where the app allows.

    On a shared chain, a replay that the others have disturbed is made again on its own.
    """
    groups = by_steps(findings)
    _await_their_turn(chain.from_iterable(groups))

    async def settle(group: list[Finding], *, is_alone: bool) -> bool:
        plot = (plots or {}).get(group[0].id) or Plot.of(group[0].steps)
        ways = [plot.likely.with_a_plain_amount.steps, plot.likely.steps, plot.steps, *plot.others]
        ways += [list(plot.whole)] if 0 < len(plot.whole) <= _LONGEST_HISTORY else []
        for steps in (steps for index, steps in enumerate(ways) if steps not in ways[:index]):
            if not (left := [finding for finding in group if finding.status != "confirmed"]):
                break
            met_others = await replay_once(left, steps, environment, rulebook, may_fork=plots is not None)
            for finding in (finding for finding in left if finding.status == "confirmed"):
                on_confirmed(finding)
            if met_others and not is_alone:
                _await_their_turn(finding for finding in left if finding.status != "confirmed")
                return False
        return True

    are_settled = await all_of(settle(group, is_alone=False) for group in groups)
    for group in (group for group, is_settled in zip(groups, are_settled, strict=True) if not is_settled):
        await settle(group, is_alone=True)


def _await_their_turn(findings: Iterable[Finding]) -> None:
    for finding in findings:
        finding.status, finding.note = "suspected", "There was no time to verify it."


async def shrink(finding: Finding, plot: Plot, environment: Environment, rulebook: Rulebook) -> None:
    """Leave out each part of a confirmed finding's steps without which it is confirmed again."""
    versions = (plot.likely.with_a_plain_amount, plot.likely, plot)
    if (current := next((version for version in versions if version.steps == finding.steps), None)) is None:
        return
    tried: list[object] = []
    while len(tried) < _TRIES_AT_SHRINKING:
        untried = ((part, rest) for part, rest in current.without_one_part() if part not in tried)
        if (shorter := next(untried, None)) is None:
            return
        tried.append(shorter[0])
        trial = finding.model_copy(update={"status": "suspected"})
        await replay_once([trial], shorter[1].steps, environment, rulebook, may_fork=True, hurried=True)
        if trial.status == "confirmed" and trial.severity == finding.severity:
            trial.status = "suspected"
            await replay_once([trial], shorter[1].steps, environment, rulebook, may_fork=True)
        if trial.status == "confirmed" and shape(trial.title) == shape(finding.title):
            current = shorter[1]
            vars(finding).update(vars(trial))


def by_steps(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Those that one replay settles. The worst first, since the user is waiting for it."""
    groups: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in (finding for finding in findings if finding.steps):
        groups["".join(step.model_dump_json() for step in finding.steps)].append(finding)
    return sorted(
        groups.values(), key=lambda group: (-max(rank(one.severity) for one in group), -len(group[0].steps))
    )


async def violation_of(driver: Driver, rule: Rule, subject: str | None) -> Violation | None:
    """What the rule has against the last step, if it is about `subject`.

    Raises `StepFailed` if the steps never brought the page to where the rule could have objected.
    """
    last = driver.moments[-1]
    for wait in [0] if isinstance(last.step, Submit) or last.unresponsive else [0, LATE_SECONDS]:
        if wait:
            await driver.look_again(wait)
        for violation in await judged(Scene(driver.trace, witness=LivePage(driver)), rule):
            if subject in (None, violation.subject):
                return violation
    if missed := _missed(driver, rule):
        raise StepFailed(f"{rule.name} could not be checked. {missed}")
    return None


def _missed(driver: Driver, rule: Rule) -> str | None:
    """Why the rule's silence proves nothing, if it does not."""
    moments, last = driver.moments, driver.moments[-1]
    start = max((index for index, moment in enumerate(moments) if isinstance(moment.step, Open)), default=0)
    opened = moments[start].after
    for request in driver.tab.timeline.of(FailedRequest, since=moments[start].at):
        if request.method == "GET" and request.url.partition("#")[0] == opened.url.partition("#")[0]:
            return f"The page itself fails: {request.describe()}"
    if last.unresponsive:
        return last.unresponsive
    if not last.after.lines and not last.after.controls:
        return "The page is blank."
    for moment in [*(moment for moment in moments[start:] if isinstance(moment.step, Type)), last]:
        # A page may well take a form away from a user who is on the wrong chain, but it must have had it.
        if isinstance(step := moment.step, OnControl) and not moment.control:  # noqa: SIM102
            if not any(earlier.after.find(step.target) for earlier in moments[start:]):
                return f"Could not {step}: it is not there."
    attempt = Attempt.of(driver.trace) if isinstance(last.step, Submit) else None
    if attempt and not attempt.evidence and (attempt.step.mishap or rule.needs_a_request):
        return f"Could not {last.step}: it led to no request."
    return None


async def replay_once(
    findings: list[Finding],
    steps: Sequence[Step],
    environment: Environment,
    rulebook: Rulebook,
    *,
    may_fork: bool,
    hurried: bool = False,
) -> bool:
    """Whether other users of a shared chain may have kept a rule from objecting."""
    fork = (may_fork and environment.forks_by_default) or environment.forks_for(steps)
    recording = environment.new_trace() if not hurried else None
    async with environment.visit(f"verify {findings[0].id}", fork=fork, recording=recording) as driver:
        driver.tab.hurried = hurried
        driver.tab.pictures = [] if not hurried and any(finding.views for finding in findings) else None
        await _see_again(findings, steps, driver, environment, rulebook)
        if recording:
            recording.is_wanted = any(finding.status == "confirmed" for finding in findings)
    for file in recording.traces if recording else ():
        for finding in (finding for finding in findings if finding.status == "confirmed"):
            finding.trace = file.relative_to(environment.out).as_posix()
    return not fork and any(moment.met_others for moment in driver.moments[-1:])


async def _see_again(
    findings: list[Finding],
    steps: Sequence[Step],
    driver: Driver,
    environment: Environment,
    rulebook: Rulebook,
) -> None:
    try:
        failed_check = await _follow(driver, steps)
    except (StepFailed, NotConnected, PlaywrightError) as error:
        for finding in findings:
            _suspect(finding, error, driver)
        return
    for finding in findings:
        try:
            if isinstance(steps[-1], Assertion):
                violation = failed_check and _as_violation(finding, _why(failed_check, driver))
            else:
                violation = await violation_of(driver, rulebook.named(finding.rule), finding.subject)
        except (StepFailed, PlaywrightError) as error:
            _suspect(finding, error, driver)
            continue
        if outage := driver.tab.user.guard.failure:  # what follows from it is not the app's fault
            finding.status, finding.note = "suspected", str(outage)
        elif violation:
            finding.status, finding.note, finding.steps = "confirmed", None, list(steps)
            if finding.source == "rule":
                finding.severity = rulebook.severity_of(rulebook.named(finding.rule), violation)
            await describe(finding, violation, environment, driver)
        else:
            finding.status, finding.note = "refuted", "It did not happen again in a fresh context."


def _suspect(finding: Finding, error: Exception, driver: Driver) -> None:
    reason = explain(error) if isinstance(error, PlaywrightError) else str(error)
    finding.status, finding.note = (
        "suspected",
        driver.tab.timeline.redact(str(driver.tab.user.guard.failure or reason)),
    )


async def _follow(driver: Driver, steps: Sequence[Step]) -> StepFailed | None:
    """Take the steps. If the last is a check, its failure is the result rather than an obstacle."""
    for step in steps[:-1]:
        await driver.perform(step)
        if isinstance(step, Submit) and not step.optional and not step.mishap:
            attempt = Attempt.of(driver.trace)
            if attempt.main and not attempt.went_through and not attempt.main[-1].injected:
                raise StepFailed(f"A prerequisite failed: {step}: {attempt.main[-1].describe()}")
    try:
        await driver.perform(steps[-1])
    except Unresponsive:
        if isinstance(steps[-1], Assertion):
            raise
    except StepFailed as error:
        # A request that never got an answer has checked nothing.
        if not isinstance(steps[-1], Assertion) or isinstance(error.__cause__, PlaywrightError):
            raise
        return error
    return None


def _why(failed_check: StepFailed, driver: Driver) -> str:
    """The driver's own words would read as if the check had not been made."""
    return str(driver.tab.timeline.redact(str(failed_check).replace("Could not ", "This step failed: ", 1)))


def _as_violation(finding: Finding, actual: str) -> Violation:
    return Violation(title=finding.title, expected=finding.expected, actual=actual, control=finding.control)
