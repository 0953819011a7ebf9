"""A double click asks twice."""

from collections.abc import AsyncIterator, Iterator
from itertools import pairwise

from web3sentinel.check.rule import Recipe, Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.records.steps import DOUBLE_CLICK_HOLD_SECONDS, Step, quoted
from web3sentinel.records.timeline import GuardDecision, WalletRequest


def _double_click(recipe: Recipe) -> Iterator[list[Step]]:
    if not recipe.prepares:
        yield recipe.submitting(mishap="double-click")


@rule("double-submit", "medium", probes=_double_click)
async def double_submit(scene: Scene) -> AsyncIterator[Violation]:
    attempt = scene.attempt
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


def _purpose(request: WalletRequest | GuardDecision) -> object:
    if isinstance(request, GuardDecision):
        return request.method, request.url, request.body
    return request.method, request.intent and (request.intent.action, request.intent.to)
