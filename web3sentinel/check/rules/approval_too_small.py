"""The page approves less than its own transaction may need."""

from collections.abc import AsyncIterator

from web3sentinel.check.promises import Promises
from web3sentinel.check.rule import Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.records.steps import quoted
from web3sentinel.trace.questions import BoundsOf


@rule("approval-too-small", "medium", needs_a_request=True)
async def approval_too_small(scene: Scene) -> AsyncIterator[Violation]:
    if not (promises := Promises.kept_by(scene)):
        return
    attempt = promises.attempt
    approvals = [ask.intent for ask in attempt.approvals if ask.intent and ask.intent.action == "approve"]
    approved = {amount.token: amount for intent in approvals for amount in intent.amounts}
    if all(amount.unlimited for amount in approved.values()):
        return
    bounds = await scene.ask(BoundsOf(attempt.main[-1].transaction_hash))
    for ceiling in (bound.amount for bound in bounds.amounts if bound.kind == "ceiling"):
        allowed = approved.get(ceiling.token)
        # Twice as much is no slippage, but a way of writing "no limit".
        if allowed and not allowed.unlimited and allowed.raw < ceiling.raw < allowed.raw * 2:
            yield Violation(
                title=f"{quoted(attempt.name)} approves less than it may spend",
                expected=f"An approval for {ceiling}, which is the most that the transaction may take.",
                actual=f"It approves {allowed}, so the transaction reverts if the price moves at all.",
                control=attempt.name,
                mark=attempt.mark,
                requests=attempt.asks,
                views=promises.views(f"At most {ceiling}", "The gas of a trade that should have held"),
            )
            return
