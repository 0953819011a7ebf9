"""A form takes an amount that is no number."""

from collections.abc import AsyncIterator, Iterator

from web3sentinel.check.bad_amounts import taken
from web3sentinel.check.rule import Recipe, Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.records.steps import Step

_FINE_PLACES = 6
"""From here on, a page that drops the digit sends the same amount."""


def _mistyped(recipe: Recipe) -> Iterator[list[Step]]:
    # Both start as the valid amount does, so that a lenient parser ends up with one that is affordable.
    if recipe.amount and (valid := recipe.amount.text):
        point = "," if "," in valid else "."
        yield recipe.submitting(f"{valid}{'' if point in valid else point + '2'}{point}3")
        yield recipe.submitting(f"{valid}abc")
        if recipe.smaller and recipe.places >= _FINE_PLACES:  # a library throws at one decimal too many
            whole, _, part = recipe.smaller.partition(point)
            yield recipe.submitting(f"{whole}{point}{part:0<{recipe.places}}1")


@rule("malformed-amount", "medium", probes=_mistyped)
async def malformed_amount(scene: Scene) -> AsyncIterator[Violation]:
    if not (attempt := scene.attempt) or not (entered := attempt.entered):
        return
    if entered.value is None and (
        violation := taken(scene, attempt, entered, kind="an amount that is no number")
    ):
        yield violation
