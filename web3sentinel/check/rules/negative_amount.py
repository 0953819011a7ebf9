"""A form takes a negative amount, or zero."""

from collections.abc import AsyncIterator, Iterator
from dataclasses import replace

from web3sentinel.check.bad_amounts import taken
from web3sentinel.check.rule import Recipe, Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.records.steps import Step


def _nothing_or_less(recipe: Recipe) -> Iterator[list[Step]]:
    if recipe.amount:
        yield recipe.submitting(f"-{recipe.amount.text}")
    if recipe.amount and not recipe.first_request:  # an approval of zero revokes
        yield recipe.submitting("0")


@rule("negative-amount", "medium", probes=_nothing_or_less)
async def negative_amount(scene: Scene) -> AsyncIterator[Violation]:
    if not (attempt := scene.attempt) or not (entered := attempt.entered):
        return
    if (entered.value or 0) < 0 and (violation := taken(scene, attempt, entered, kind="a negative amount")):
        yield violation
    is_for_nothing = (
        entered.value == 0 and attempt.main and not attempt.moved and not attempt.step.first_request
    )
    if is_for_nothing and (violation := taken(scene, attempt, entered, kind="an amount of zero")):
        yield replace(violation, subject="zero", severity="low")
