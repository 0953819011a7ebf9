"""Once another user has moved the price, the page shows one quote and sends another."""

from collections.abc import AsyncIterator, Iterator
from decimal import Decimal

from web3sentinel.check.claims import Claim, claims_about
from web3sentinel.check.promises import Breach, Promises, size_of, written
from web3sentinel.check.rule import Recipe, Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.page.screen import Screen
from web3sentinel.records.findings import Severity
from web3sentinel.records.intent import TokenAmount
from web3sentinel.records.numbers import numbers_in
from web3sentinel.records.steps import Step, quoted

_ROUNDING = Decimal("0.005")


def _behind_a_rival(recipe: Recipe) -> Iterator[list[Step]]:
    """The first trade shows the rival how it is done."""
    if recipe.is_a_trade and recipe.amount:
        yield recipe.confirming(*recipe.submitting(), *recipe.entries, mishap="rival")


@rule("stale-quote", "high", probes=_behind_a_rival, needs_a_request=True)
async def stale_quote(scene: Scene) -> AsyncIterator[Violation]:
    attempt, earlier = scene.attempt, scene.earlier_attempt
    if not attempt or attempt.step.mishap != "rival" or attempt.moment.upset_at is None:
        return
    if not attempt.main or not earlier:
        return
    promises = Promises(scene, attempt)
    severity: Severity | None
    if attempt.went_through:
        gained = [amount for amount in attempt.moved if amount.raw > 0]
        breach = next(filter(None, (_gave_less(promises, amount) for amount in gained)), None)
        severity = None if promises.stated("tolerance") else "low"
    else:
        gained = [amount for amount in earlier.moved if amount.raw > 0]
        breach = next(filter(None, (_reverted(promises, amount) for amount in gained)), None)
        severity = "medium"
    if breach:
        yield Violation(
            title=f"{quoted(attempt.name)} {breach.subject} once the price has moved",
            expected=f"What the page showed: {breach.said}",
            actual=breach.actual,
            control=attempt.name,
            mark=breach.mark,
            subject=breach.subject,
            severity=severity,
            requests=attempt.main,
            views=promises.views(breach.said, breach.loss),
        )


def _last_read(promises: Promises, token: TokenAmount) -> list[Claim]:
    """In the review, if there is one."""
    places, presses = claims_about(token, promises, is_exchange=True), promises.attempt.moment.presses
    if presses[-1].button.dialog != presses[0].button.dialog:
        return places.get(presses[-1].button.dialog, [])
    return [claim for claims in places.values() for claim in claims if claim.is_sure]


def _gave_less(promises: Promises, got: TokenAmount) -> Breach | None:
    stated = promises.stated("tolerance")
    slack = _ROUNDING + (stated[0] / 100 if stated else 0)
    claims = _last_read(promises, got)
    if not claims or any(
        claim.number.value * (1 - slack) <= got.value + claim.number.precision for claim in claims
    ):
        return None
    claim = min(claims, key=lambda one: one.number.value)
    said = claim.text + (f" ({stated[1]})" if stated else "")
    loss = written(claim.number.value - got.value, got)
    return Breach("gives less than it shows", said, claim.mark, f"The wallet got {size_of(got)}.", loss)


def _reverted(promises: Promises, token: TokenAmount) -> Breach | None:
    """An old quote may revert, as its limit is meant to. One that is up to date should not."""
    moment = promises.attempt.moment
    before = [screen for at, screen in promises.scene.trace.readings if at < (moment.upset_at or 0)]
    claims = _last_read(promises, token)
    if promises.attempt.main[-1].outcome != "reverted" or not before or not claims:
        return None
    if any(claim.number.value in _numbers_on(before[-1]) for claim in claims):
        return None
    actual = "The page had caught up with the price, and the transaction reverted all the same."
    return Breach("reverts", claims[0].text, claims[0].mark, actual, "The gas")


def _numbers_on(screen: Screen) -> set[Decimal]:
    texts = [*(line.text for line in screen.lines), *(control.value for control in screen.controls)]
    return {figure.value for text in texts for figure in numbers_in(text)}
