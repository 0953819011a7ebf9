"""What the page said that the user would get or pay is not what the chain did."""

from collections.abc import AsyncIterator, Iterator
from decimal import Decimal
from functools import partial

from web3sentinel.check.assets import wrong_token
from web3sentinel.check.claims import Claim, claims_about
from web3sentinel.check.fees import wrong_fee
from web3sentinel.check.forecasts import forecast_missed, review_differs
from web3sentinel.check.near_misses import near_miss
from web3sentinel.check.pool_shares import wrong_share
from web3sentinel.check.price_impact import wrong_impact
from web3sentinel.check.promises import ROUNDING, TICKING, Breach, Promises, shows, size_of, written
from web3sentinel.check.rates import upside_down, wrong_rate
from web3sentinel.check.rewards import a_day_later, wrong_rewards
from web3sentinel.check.rule import Recipe, Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.check.times import wrong_time
from web3sentinel.page.units import unit_of
from web3sentinel.records.findings import Views
from web3sentinel.records.intent import TokenAmount
from web3sentinel.records.steps import Step, Type, Wait, quoted

_CAUTION = Decimal("0.06")
"""A page may promise so much less than it expects."""
_TRADED_AGAINST = Decimal("0.5")
_QUOTE_SECONDS = 2.0
_MUCH_MORE = (8, 150, 3_000)
"""However deep the pool is, the price impact shows for one of them."""


def _other_ways(recipe: Recipe) -> Iterator[list[Step]]:
    if not recipe.fill and not recipe.prepares:
        yield recipe.confirming()
        yield from a_day_later(recipe)
    if recipe.amount and (linked := recipe.controls.linked):
        yield recipe.confirming(*recipe.others, linked, *recipe.controls.details)
    if recipe.value and recipe.controls.linked and not recipe.is_a_trade:  # a small share hides its errors
        yield recipe.confirming(*recipe.typing(f"{recipe.value * _MUCH_MORE[0]:f}"), *recipe.controls.details)
    if recipe.amount and recipe.value and recipe.is_a_trade and "," not in (recipe.amount.text or ""):
        larger = (recipe.amount.model_copy(update={"text": f"{recipe.value * n:f}"}) for n in _MUCH_MORE)
        quoting: list[Step] = [step for entry in larger for step in (entry, Wait())]
        unfolding = [recipe.amount, *details] if (details := recipe.controls.details) else []
        yield recipe.confirming(*recipe.others, *unfolding, *quoting, recipe.amount)
    if len(recipe.controls.presets) > 1:
        yield recipe.confirming(*recipe.fill, *recipe.controls.presets)
    for other, _ in recipe.controls.choices[-1:]:
        yield recipe.confirming(*recipe.fill, other)
    yield from (recipe.confirming(other, *recipe.entries) for other in recipe.controls.other_tokens)
    if switches := recipe.controls.detours[::2]:
        yield recipe.confirming(*recipe.fill, *switches)
    for other, back in recipe.controls.choices[:2]:
        yield recipe.confirming(other, *recipe.entries, back)


@rule("preview-mismatch", "high", probes=_other_ways, needs_a_request=True)
async def preview_mismatch(scene: Scene) -> AsyncIterator[Violation]:
    typed = {moment.step.text for moment in scene.trace.moments if isinstance(moment.step, Type)}
    wrong_on = partial(upside_down, typed)
    if isinstance(scene.last.step, Wait) and (rate := await scene.lasting(wrong_on, _QUOTE_SECONDS)):
        yield Violation(
            title="The form does not keep to the rate that it shows",
            expected=f"What the page showed: {rate.said}",
            actual=rate.actual,
            mark=rate.mark,
            subject=rate.subject,
            views=Views(screen=rate.said, request="None.", chain="Nothing changed."),
        )
    if not (promises := Promises.kept_by(scene)) or not promises.were_read_at_leisure:
        return
    attempt = promises.attempt
    moved = [amount for amount in attempt.moved if amount.decimals is not None and amount.symbol]
    for term in promises.previews:
        scene.count_promise(term.key)
    breaches = [await _wrong_amount(promises, amount, moved) for amount in moved]
    breaches += [await wrong_token(promises, moved), wrong_rate(promises, moved)]
    breaches += [await wrong_share(promises), await wrong_impact(promises), await wrong_time(promises)]
    breaches += [await wrong_rewards(promises)]
    if not any(breaches):  # or these may only follow from it
        breaches = [
            await wrong_fee(promises, moved) or review_differs(promises),
            await forecast_missed(promises),
        ]
    for breach in {breach.subject: breach for breach in breaches if breach}.values():
        yield Violation(
            title=f"{quoted(attempt.name)} does not keep to the {breach.subject} that it shows",
            expected=f"What the page showed: {breach.said}",
            actual=breach.actual,
            control=attempt.name,
            mark=breach.mark,
            subject=breach.subject,
            requests=attempt.main,
            views=promises.views(breach.said, breach.loss),
        )


async def _wrong_amount(promises: Promises, amount: TokenAmount, moved: list[TokenAmount]) -> Breach | None:
    """The form and the review must each be right. Of the figures in one of them, one may be the amount."""
    size, is_exchange = abs(amount.value), len({other.raw > 0 for other in moved}) > 1
    for claims in claims_about(amount, promises, is_exchange=is_exchange).values():
        if not claims:
            continue
        if any(_holds(claim, amount, promises, ROUNDING) for claim in claims):
            if breach := await near_miss(claims, amount, promises):
                return breach
            continue
        claim = min(claims, key=lambda one: (not one.is_sure, abs(one.number.value - size)))
        shortfall = (claim.number.value - size) * (1 if amount.raw > 0 else -1)
        is_plain = claim.is_sure or 0 < shortfall < size
        if (
            not is_plain
            or _was_typed(claim, amount, promises)
            or _holds(claim, amount, promises, ROUNDING + TICKING * claim.live)
        ):
            continue
        if not _holds(claim, amount, promises, _TRADED_AGAINST) or await promises.is_on_a_quiet_chain():
            actual = f"The wallet {'got' if amount.raw > 0 else 'paid'} {size_of(amount)}."
            loss = written(shortfall, amount) if shortfall > 0 else ""
            return Breach("amount", claim.text, claim.mark, actual, loss)
    return None


def _was_typed(claim: Claim, amount: TokenAmount, promises: Promises) -> bool:
    """Then the review only repeats it, and `amount-mismatch` has the finding."""
    entered = promises.attempt.entered
    unit = unit_of(entered.field, entered.moment.before) if entered else ""
    return bool(entered and entered.value == claim.number.value and unit == amount.symbol)


def _holds(claim: Claim, amount: TokenAmount, promises: Promises, slack: Decimal) -> bool:
    size, said = abs(amount.value), claim.number.value
    if (said < size) == (amount.raw > 0):
        slack = max(slack, _CAUTION)
    if tolerance := promises.stated("tolerance"):
        slack += tolerance[0] / 100
    return shows(claim.number, size, slack) or promises.fees_explain(abs(said - size), amount, [said, size])
