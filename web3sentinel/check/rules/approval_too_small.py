"""The page's approval does not cover its own transaction: too little, or for another token or spender."""

from collections.abc import AsyncIterator, Iterator

from web3sentinel.check.promises import Promises, views_of
from web3sentinel.check.rule import Recipe, Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.page.forms import form_of
from web3sentinel.records.requests import asks_of, is_approval
from web3sentinel.records.steps import Reload, Step, quoted
from web3sentinel.records.timeline import WalletRequest
from web3sentinel.trace.attempt import Attempt
from web3sentinel.trace.questions import AllowanceLacking, BoundsOf


def _with_a_smaller_allowance(recipe: Recipe) -> Iterator[list[Step]]:
    if recipe.needs_approval and recipe.smaller:
        refused = recipe.submitting(recipe.smaller, mishap="reject")
        yield recipe.confirming(*refused, Reload(), *recipe.fill)


@rule("approval-too-small", "medium", probes=_with_a_smaller_allowance, needs_a_request=True)
async def approval_too_small(scene: Scene) -> AsyncIterator[Violation]:
    if promises := Promises.kept_by(scene):
        violation = await _leaves_no_room(promises)
    else:
        violation = await _falls_short(scene, scene.attempt) if scene.attempt else None
    if violation:
        yield violation


async def _falls_short(scene: Scene, attempt: Attempt) -> Violation | None:
    """Only in a form that asks for approvals itself, and with none of them left to press."""
    moment, reverted = attempt.moment, [ask for ask in attempt.main if ask.outcome == "reverted"]
    if not attempt.is_fair or not moment.presses or not (reverted or moment.failed_estimate):
        return None

    def is_this_forms(ask: WalletRequest) -> bool:
        step = next(one.step for one in reversed(scene.trace.moments) if one.at <= ask.at)
        return getattr(step, "target", None) == attempt.step.target

    mined = (ask for ask in asks_of(scene.timeline, 0) if ask.outcome == "mined" and is_approval(ask))
    granted = [ask for ask in mined if ask.account == moment.accounts[0] and is_this_forms(ask)]
    last = moment.presses[-1]
    form = form_of(last.before, last.button)
    is_on_offer = form and any(not button.disabled for button in form.approvals) and not attempt.approvals
    if not granted or is_on_offer or any(ask.injected or ask.edited for ask in attempt.asks):
        return None
    lack = await scene.ask(AllowanceLacking(reverted[-1].transaction_hash if reverted else None))
    if not lack:
        return None
    done = f"It asked for {granted[-1].describe()}" if attempt.approvals else "It asks for no new approval"
    return Violation(
        title=f"{quoted(attempt.name)} fails for want of an approval",
        expected=f"An approval of {lack.needed} for {lack.spender}, which takes that much.",
        actual=f"{done}, and the allowance is {lack.allowed}.",
        control=attempt.name,
        mark=attempt.mark,
        subject="lacking",
        requests=attempt.asks,
        views=views_of(attempt, "The action is on offer.", "The gas" * bool(reverted)),
    )


async def _leaves_no_room(promises: Promises) -> Violation | None:
    scene, attempt = promises.scene, promises.attempt
    approvals = [ask.intent for ask in attempt.approvals if ask.intent and ask.intent.action == "approve"]
    approved = {amount.token: amount for intent in approvals for amount in intent.amounts}
    if all(amount.unlimited for amount in approved.values()):
        return None
    bounds = await scene.ask(BoundsOf(attempt.main[-1].transaction_hash))
    for ceiling in (bound.amount for bound in bounds.amounts if bound.kind == "ceiling"):
        allowed = approved.get(ceiling.token)
        # Twice as much is no slippage, but a way of writing "no limit".
        if allowed and not allowed.unlimited and allowed.raw < ceiling.raw < allowed.raw * 2:
            return Violation(
                title=f"{quoted(attempt.name)} approves less than it may spend",
                expected=f"An approval for {ceiling}, which is the most that the transaction may take.",
                actual=f"It approves {allowed}, so the transaction reverts if the price moves at all.",
                control=attempt.name,
                mark=attempt.mark,
                requests=attempt.asks,
                views=promises.views(f"At most {ceiling}", "The gas of a trade that should have held"),
            )
    return None
