"""The page lets a transaction through to the wallet, and it reverts, whatever is entered."""

from collections.abc import AsyncIterator

from web3sentinel.check.rule import Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.records.requests import SENDING
from web3sentinel.records.steps import quoted
from web3sentinel.trace.questions import LackedGas


@rule("action-reverts", "low")
async def action_reverts(scene: Scene) -> AsyncIterator[Violation]:
    attempt = scene.attempt
    if not attempt or not attempt.is_fair:
        return
    for request in [ask for ask in attempt.asks if ask.outcome == "reverted" and not ask.injected][:1]:
        limit = request.params[0].get("gas") if request.method == SENDING[0] else None
        sent = request.transaction_hash
        is_starved = bool(limit and sent and await scene.ask(LackedGas(sent)))
        ending = "with too low a gas limit" if is_starved else "that reverts"
        yield Violation(
            title=f"{quoted(attempt.name)} sends a transaction {ending}",
            expected="It is mined, or the page says beforehand why it cannot be.",
            actual=request.describe(),
            control=attempt.name,
            mark=attempt.mark,
            requests=[request],
            severity="medium" if is_starved else None,
            unless_completed=not scene.has_just_worked,
        )
