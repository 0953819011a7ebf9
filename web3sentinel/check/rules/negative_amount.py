"""A form takes a negative amount."""

from collections.abc import AsyncIterator, Iterator

from web3sentinel.check.bad_amounts import taken
from web3sentinel.check.rule import Recipe, Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.records.steps import Step


def _with_a_minus(recipe: Recipe) -> Iterator[list[Step]]:
    if recipe.amount:
        yield recipe.submitting(f"-{recipe.amount.text}")


@rule("negative-amount", "medium", probes=_with_a_minus)
async def negative_amount(scene: Scene) -> AsyncIterator[Violation]:
    if not (attempt := scene.attempt) or not (entered := attempt.entered):
        return
    if (entered.value or 0) < 0 and (violation := taken(attempt, entered, kind="a negative amount")):
        yield violation
