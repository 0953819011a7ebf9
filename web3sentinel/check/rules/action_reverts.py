"""The page lets a transaction through to the wallet, and it reverts, whatever is entered."""

from collections.abc import AsyncIterator

from web3sentinel.check.rule import Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.records.steps import quoted


@rule("action-reverts", "low")
async def action_reverts(scene: Scene) -> AsyncIterator[Violation]:
    attempt = scene.attempt
    if not attempt or not attempt.is_fair:
        return
    for request in [ask for ask in attempt.asks if ask.outcome == "reverted" and not ask.injected][:1]:
        yield Violation(
            title=f"{quoted(attempt.name)} sends a transaction that reverts",
            expected="It is mined, or the page says beforehand why it cannot be.",
            actual=request.describe(),
            control=attempt.name,
            mark=attempt.mark,
            requests=[request],
            unless_completed=True,
        )
