"""What a go at an action teaches the atlas."""

from web3sentinel.check.attempt import Attempt
from web3sentinel.explore.atlas import Action
from web3sentinel.explore.visitor import Visitor
from web3sentinel.page import wording
from web3sentinel.records.steps import quoted


def record(action: Action, visitor: Visitor) -> None:
    """The visitor's last step submitted this action."""
    attempt, faucets = Attempt.of(visitor.driver), visitor.atlas.faucets
    action.tried_after.append(visitor.needs)
    action.done = attempt.went_through
    action.name = attempt.name if attempt.main or action.done else action.name
    action.obstacle = visitor.driver.tab.timeline.redact(_obstacle(action, attempt))
    if action.done:
        action.needs, action.outcome = visitor.needs, attempt.asks[-1].outcome if attempt.asks else None
        # A token need not emit an event when it is minted.
        is_named_so = attempt.main and wording.FAUCET.search(action.name)
        only_gives = all(amount.raw > 0 for amount in attempt.moved) and (attempt.moved or is_named_so)
        comes_first = all(need in faucets or need.signs_in for need in action.needs)
        if only_gives and comes_first and action not in faucets:
            action.is_faucet = True
            faucets.append(action)


def _obstacle(action: Action, attempt: Attempt) -> str:
    if action.done:
        return "Exploring ended before it was probed."
    if action.hangs:
        return "It hangs."
    if attempt.is_a_dry_faucet:
        return "It seems to pay from the node's unlocked accounts, which the guard hides."
    if requests := [*attempt.evidence, *attempt.refusals]:
        return f"It did not go through: {requests[-1].describe()}"
    said = f" The page says {quoted(attempt.complaints[-1].text)}." if attempt.complaints else ""
    return f"It took none of the entries that were tried.{said}"
