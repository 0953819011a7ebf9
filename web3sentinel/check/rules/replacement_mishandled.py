"""The page misreports a transaction that is pending, or that the user has cancelled or sped up."""

from collections.abc import AsyncIterator, Iterator
from dataclasses import replace

from web3sentinel.check.promises import views_of
from web3sentinel.check.rule import Recipe, Violation, rule
from web3sentinel.check.rules.false_success import claims_success
from web3sentinel.check.scene import Scene
from web3sentinel.page import wording
from web3sentinel.page.progress import is_working
from web3sentinel.page.screen import Line
from web3sentinel.records.findings import Severity
from web3sentinel.records.steps import Step, quoted
from web3sentinel.trace.attempt import Attempt

_RECOVERY_SECONDS = 5.0
_REPLACED = wording.words(r"replaced|repriced|sped up|speed[- ]?up")

_Breach = tuple[str, str, str, Severity | None]
"""The subject, the title's end, what was seen, and its severity if that is milder."""


def _replaced_in_the_wallet(recipe: Recipe) -> Iterator[list[Step]]:
    if not recipe.prepares:
        yield recipe.submitting(mishap="cancel")
        yield recipe.submitting(mishap="speed-up")


@rule("replacement-mishandled", "medium", probes=_replaced_in_the_wallet, needs_a_request=True)
async def replacement_mishandled(scene: Scene) -> AsyncIterator[Violation]:
    attempt = scene.attempt
    if not attempt or (replaced_at := attempt.moment.replaced_at) is None:
        return
    press = attempt.moment.presses[-1]
    is_stuck = await scene.lasting(
        lambda seen: is_working(press.before, seen, press.button), _RECOVERY_SECONDS
    )
    attempt = replace(attempt, screens=[one for one in scene.trace.readings if one[0] >= attempt.moment.at])
    if breach := _false_claim(attempt, replaced_at) or (is_stuck and _never_recovers()):
        subject, ending, actual, severity = breach
        yield Violation(
            title=f"{quoted(attempt.name)} {ending}",
            expected="The page claims nothing that the chain has not done, and lets the user go on.",
            actual=actual,
            control=attempt.name,
            mark=attempt.mark,
            subject=subject,
            scope="site",  # one piece of code follows all of an app's transactions, as a rule
            severity=severity,
            requests=attempt.main,
            views=views_of(attempt, actual) if attempt.step.mishap == "cancel" else None,
        )


def _false_claim(attempt: Attempt, replaced_at: float) -> _Breach | None:
    while_pending = replace(attempt, screens=[one for one in attempt.screens if one[0] < replaced_at])
    early = [] if attempt.approvals else while_pending.messages(since=attempt.main[-1].at)
    afterwards = attempt.messages(since=replaced_at)
    failures = [line for line in afterwards if wording.FAILURE.search(line.text)]
    if claim := next((x for x in early if claims_success(x) and wording.PLAIN_SUCCESS.search(x.text)), None):
        return "pending", "claims success while its transaction is pending", _saying(claim), None
    if attempt.step.mishap == "cancel":
        if not failures and (claim := next(filter(claims_success, afterwards), None)):
            return "cancelled", "claims success for a transaction that was cancelled", _saying(claim), None
    elif failures and not any(claims_success(line) or _REPLACED.search(line.text) for line in afterwards):
        return "sped up", "reports a failure for a transaction that was sped up", _saying(failures[0]), "low"
    return None


def _never_recovers() -> _Breach:
    return "stuck", "waits for ever for a transaction that was replaced", "The page stays busy.", "low"


def _saying(line: Line) -> str:
    return f"It says {quoted(line.text)}."
