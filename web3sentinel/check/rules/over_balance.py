"""A form takes more than the account has."""

from collections.abc import AsyncIterator, Iterator

from web3sentinel.check.bad_amounts import taken
from web3sentinel.check.rule import Recipe, Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.records.requests import SENDING
from web3sentinel.records.steps import Step
from web3sentinel.trace.attempt import FORTUNE


def _too_much(recipe: Recipe) -> Iterator[list[Step]]:
    # A little too much passes a cap on size. Far too much is beyond any leverage, in any unit.
    if recipe.amount and recipe.balance and recipe.balance < FORTUNE:
        yield recipe.submitting(str(int(recipe.balance * 2) + 1))
    if recipe.amount and (recipe.balance or 0) < FORTUNE:
        yield recipe.submitting(str(FORTUNE))


@rule("over-balance", "medium", probes=_too_much)
async def over_balance(scene: Scene) -> AsyncIterator[Violation]:
    if not (attempt := scene.attempt) or not (entered := attempt.entered) or not entered.exceeds_balance:
        return
    if attempt.went_through:
        # A chain that took it proves that the account could pay. A signature proves nothing.
        signed_only = attempt.main and not any(
            r.method in SENDING or r in attempt.approvals for r in attempt.main
        )
        if not (signed_only and entered.balance is not None and entered.value == FORTUNE):
            return
    if violation := taken(scene, attempt, entered, kind="more than the balance"):
        yield violation
