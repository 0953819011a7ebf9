"""A double click asks twice, or even a single one does."""

from collections.abc import AsyncIterator, Iterator
from itertools import pairwise

from web3sentinel.check.request_numbers import words_of
from web3sentinel.check.rule import Recipe, Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.records.destinations import destination_of
from web3sentinel.records.requests import SENDING
from web3sentinel.records.steps import DOUBLE_CLICK_HOLD_SECONDS, Step, quoted
from web3sentinel.records.timeline import GuardDecision, WalletRequest
from web3sentinel.trace.attempt import Attempt

_AT_ONCE_SECONDS = 0.1


def _double_click(recipe: Recipe) -> Iterator[list[Step]]:
    if not recipe.prepares:
        yield recipe.submitting(mishap="double-click")


@rule("double-submit", "medium", probes=_double_click)
async def double_submit(scene: Scene) -> AsyncIterator[Violation]:
    attempt = scene.attempt
    if attempt and attempt.step.mishap is None and (violation := _asks_twice_by_itself(attempt)):
        yield violation
    if not attempt or attempt.step.mishap != "double-click":
        return
    requests: list[WalletRequest | GuardDecision] = [*(attempt.asks or attempt.writes)]
    for first, second in pairwise(requests):
        # The second came while the first was open, so it is no next step of the same action.
        if _purpose(first) == _purpose(second) and second.at - first.at < DOUBLE_CLICK_HOLD_SECONDS:
            yield Violation(
                title=f"A double click on {quoted(attempt.name)} asks twice",
                expected="One request: the button is off while the first is open.",
                actual=f"Two requests, {(second.at - first.at) * 1000:.0f} ms apart.",
                control=attempt.name,
                mark=attempt.mark,
                requests=[first, second],
            )
            return


def _asks_twice_by_itself(attempt: Attempt) -> Violation | None:
    """After one that failed, the same again may be a retry."""
    presses = attempt.moment.presses
    sent = [ask for ask in attempt.main if ask.method == SENDING[0] and presses and ask.at >= presses[-1].at]
    for first, second in pairwise(sent):
        is_the_same = (destination_of(first), words_of(first)) == (destination_of(second), words_of(second))
        if is_the_same and (first.outcome == "mined" or second.at - first.at < _AT_ONCE_SECONDS):
            return Violation(
                title=f"One click on {quoted(attempt.name)} asks twice",
                expected="One request.",
                actual=f"Two that are the same: {second.describe()}",
                control=attempt.name,
                mark=attempt.mark,
                subject="one click",
                requests=[first, second],
            )
    return None


def _purpose(request: WalletRequest | GuardDecision) -> object:
    if isinstance(request, GuardDecision):
        return request.method, request.url, request.body
    return request.method, request.intent and (request.intent.action, request.intent.to)
