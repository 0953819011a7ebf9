"""With no warning, an action costs the user rewards, a position, a gift to a pool or a fortune in gas."""

from collections.abc import AsyncIterator
from decimal import Decimal

from web3sentinel.check.pool_shares import excess_paid
from web3sentinel.check.promises import Promises
from web3sentinel.check.rule import Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.page import wording
from web3sentinel.page.terms import terms_on
from web3sentinel.records.steps import quoted
from web3sentinel.trace.questions import BaseFee, InAnotherTab

_EARNED, _WARNING = wording.listed("earned"), wording.listed("forfeit")
_GAS, _GWEI = wording.words("gas|gwei"), Decimal(10**9)
_FAR_ABOVE = 100


@rule("value-lost", "high", needs_a_request=True)
async def value_lost(scene: Scene) -> AsyncIterator[Violation]:
    promises = None if scene.has_switched_account else Promises.kept_by(scene)
    if promises and (violation := _ends_the_position(promises) or await _overpays_for_gas(promises)):
        yield violation
    if promises and (violation := await _gives_to_the_pool(promises)):
        yield violation
    if not promises or not (moved := promises.attempt.moved) or any(amount.raw > 0 for amount in moved):
        return
    attempt, entered = promises.attempt, promises.attempt.entered
    # Otherwise the rewards may have been set off against the payment.
    if not entered or not any(-amount.value == entered.value for amount in moved):
        return
    previews, before = {term.key for term in promises.previews}, terms_on(promises.form)
    blank = {term.key for term in terms_on(entered.moment.before) if term.number.value > 0}
    earned = [t for t in before if t.key in blank and t.unit != "%" and _EARNED.search(t.label)]
    if not earned or any(_WARNING.search(screen.text) for screen in promises.screens):
        return
    after = {term.key: term for term in terms_on(await scene.ask(InAnotherTab()))}
    rises = {t: after[t.key].number.value - t.number.value for t in before if t.key in after}
    # A figure that has risen by anything else than the entry may be where they went.
    others = [t for t, rise in rises.items() if rise > 0 and rise != entered.value and t.key not in previews]
    for term in (term for term in earned if term in rises):
        lost = -rises[term]
        if lost > term.number.value * 9 / 10 and not any(other.unit in (term.unit, "") for other in others):
            yield Violation(
                title=f"{quoted(attempt.name)} wipes out {quoted(term.label)}",
                expected=f"{term.text} is kept or paid out, or the page warns that it will be lost.",
                actual=f"It is {after[term.key].number.text} now, and the wallet got nothing.",
                control=attempt.name,
                mark=term.mark,
                requests=attempt.main,
                views=promises.views(term.text, f"{lost:f} {term.unit}".strip()),
            )
            return


def _ends_the_position(promises: Promises) -> Violation | None:
    """It speaks only of collecting, and pays back all that was put in."""
    attempt, earlier = promises.attempt, promises.scene.timeline.balance_changes()[:-1]
    beside = (
        c for c in promises.form.reachable if c.role == "button" and not c.disabled and c != attempt.button
    )
    gained = [amount for amount in attempt.moved if amount.raw > 0]
    has_rewards_apart = len(gained) > 1
    if not wording.COLLECTING.fullmatch(attempt.name):
        return None
    if not has_rewards_apart and not any(wording.UNDOING.search(c.name) for c in beside):
        return None
    # After any other action, such as a request to withdraw, it may rightly be due.
    if not earlier or not any(amount.raw < 0 for amount in earlier[-1]):
        return None
    earned = [term for term in terms_on(promises.form) if _EARNED.search(term.label) and term.unit != "%"]
    for got in gained if earned else ():
        put_in = -sum(min(one.raw, 0) for changes in earlier for one in changes if one.token == got.token)
        is_no_reward = has_rewards_apart or all(term.number.value < got.value / 2 for term in earned)
        if 0 < put_in <= got.raw < put_in * 2 and is_no_reward:
            return Violation(
                title=f"{quoted(attempt.name)} takes out the whole position",
                expected=f"It pays {earned[0].text}, and leaves the rest.",
                actual=f"The wallet got {got}, which is all that it had put in.",
                control=attempt.name,
                mark=earned[0].mark,
                subject="position",
                requests=attempt.main,
                views=promises.views(earned[0].text, "All that it would have earned"),
            )
    return None


async def _gives_to_the_pool(promises: Promises) -> Violation | None:
    if not (excess := await excess_paid(promises)):
        return None
    attempt, said = promises.attempt, "The amounts that the page has put together."
    return Violation(
        title=f"{quoted(attempt.name)} pays the pool more than it gets shares for",
        expected="The amount that the page fills in is in the pool's ratio.",
        actual=f"The pool kept {excess} for which it gave nothing.",
        control=attempt.name,
        mark=attempt.mark,
        subject="excess",
        requests=attempt.main,
        views=promises.views(said, excess),
    )


async def _overpays_for_gas(promises: Promises) -> Violation | None:
    attempt, effects = promises.attempt, promises.attempt.main[-1].effects
    if not (effects and effects.block and effects.gas_fee and effects.gas_used):
        return None
    paid = Decimal(effects.gas_fee) / effects.gas_used / _GWEI
    if paid < _FAR_ABOVE or any(_GAS.search(screen.text) for screen in promises.screens):
        return None
    usual = await promises.scene.ask(BaseFee(effects.block)) / _GWEI
    if not usual or paid < usual * _FAR_ABOVE:
        return None
    return Violation(
        title=f"{quoted(attempt.name)} sets a gas price far above the network's",
        expected=f"About {usual:.3g} gwei, or a page that says that it pays more.",
        actual=f"It paid {paid:,.0f} gwei, and the page does not speak of gas.",
        control=attempt.name,
        mark=attempt.mark,
        subject="gas price",
        scope="site",
        severity="medium",
        requests=attempt.main,
        views=promises.views("Nothing about gas.", f"{effects.gas_fee / _GWEI**2:.4g} in gas"),
    )
