"""A position's profit, liquidation price or health on screen is not what the contract makes of it."""

from collections.abc import AsyncIterator, Iterator
from decimal import Decimal

from web3sentinel.check.loan_health import wrong_health
from web3sentinel.check.promises import Promises, written
from web3sentinel.check.rule import Recipe, Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.page.terms import Term, terms_on
from web3sentinel.records.chain_steps import MovePrice
from web3sentinel.records.findings import Views
from web3sentinel.records.intent import TokenAmount
from web3sentinel.records.steps import Step, Wait, quoted
from web3sentinel.trace.questions import GainFromMove, LiquidationPrice
from web3sentinel.trace.trace import Moment

_CURVATURE = Decimal("0.15")
"""Fees follow the price, and so does the worth of some collateral."""
_FEES_TO_CLOSE = Decimal("0.005")

_Breach = tuple[Term, str, str]
"""The figure, what the contract does, and what the user loses."""


def _after_a_move(recipe: Recipe) -> Iterator[list[Step]]:
    if recipe.price_move:
        yield recipe.confirming(recipe.price_move, Wait(seconds=4, poll=True), *recipe.entries)
    if recipe.loan_price_move:
        yield [*recipe.submitting(), Wait(seconds=2, poll=True), recipe.loan_price_move]


@rule("position-mismatch", "high", probes=_after_a_move, needs_a_request=True)
async def position_mismatch(scene: Scene) -> AsyncIterator[Violation]:
    if isinstance(step := scene.last.step, MovePrice) and (wrong := await wrong_health(scene, step)):
        yield _unhealthy(*wrong, scene)
    if not (promises := Promises.kept_by(scene)) or not promises.were_read_at_leisure:
        return
    attempt = promises.attempt
    for move in [moment for moment in promises.edits if isinstance(moment.step, MovePrice)][:1]:
        asked = str(attempt.main[-1].transaction_hash), move.step.model_dump_json()
        breaches = [await _wrong_profit(promises, move, asked), await _wrong_liquidation(promises, asked)]
        for term, actual, loss in filter(None, breaches):
            yield Violation(
                title=f"{quoted(term.label)} is not what the contract makes of the position",
                expected=f"What the page showed: {term.text}",
                actual=actual,
                control=attempt.name,
                mark=term.mark,
                subject=term.role,
                requests=attempt.main,
                views=promises.views(term.text, loss).model_copy(update={"chain": actual}),
            )


def _unhealthy(term: Term, truth: Decimal, scene: Scene) -> Violation:
    actual = f"By the price at which the contract liquidates, it is {truth:.3g}."
    loss = "The collateral, if they trust it" if term.number.value > truth else ""
    return Violation(
        title=f"{quoted(term.label)} is not what the contract makes of the position",
        expected=f"What the page showed: {term.text}",
        actual=actual,
        mark=next((here.mark for here in terms_on(scene.screen) if here.key == term.key), None),
        subject=term.role,
        scope="route",
        views=Views(screen=term.text, request="None.", chain=actual, loss=loss),
    )


async def _wrong_profit(promises: Promises, move: Moment, asked: tuple[str, str]) -> _Breach | None:
    """A move of the price changes the profit shown by as much as it changes what closing pays."""
    paid = [amount for amount in promises.attempt.moved if amount.raw > 0]
    if len(paid) != 1 or promises.attempt.entered:  # with an amount, it may close only a part
        return None
    before = {term.key: term.number.value for term in terms_on(move.before)}
    terms = [t for t in promises.terms if t.role == "profit" and t.key in before and _counts_in(t, paid[0])]
    for term in terms:
        promises.scene.count_promise(term.key)
    if not terms or not (gain := await promises.scene.ask(GainFromMove(*asked))):
        return None
    changes = {term: term.number.value - before[term.key] for term in terms}
    for term in terms:
        promises.scene.count_promise(term.key, checked=True)
    # A figure that has not moved follows another source, such as a feed of the app's own.
    if not any(changes.values()) or any(_agrees(term, change, gain) for term, change in changes.items()):
        return None
    term = max(terms, key=lambda one: abs(changes[one]))
    actual = f"The move changed what closing pays by {written(gain, paid[0])}, and this by {changes[term]:f}."
    return term, actual, written(changes[term] - gain, paid[0]) if changes[term] > gain else ""


def _agrees(term: Term, change: Decimal, gain: Decimal) -> bool:
    """A loss may be shown by its colour alone."""
    is_unsigned = term.number.value > 0 and "+" not in term.line.text
    return (
        abs(change - (abs(gain) if is_unsigned else gain))
        <= abs(gain) * _CURVATURE + term.number.precision * 2
    )


def _counts_in(term: Term, token: TokenAmount) -> bool:
    return term.is_in(token.symbol) or (term.unit in ("$", "USD", "") and "USD" in str(token.symbol))


async def _wrong_liquidation(promises: Promises, asked: tuple[str, str]) -> _Breach | None:
    terms = [term for term in terms_on(promises.form) if term.role == "liquidation" and term.number.value > 0]
    for term in terms:
        promises.scene.count_promise(term.key)
    if not terms or not (raw := await promises.scene.ask(LiquidationPrice(*asked))):
        return None
    prices = {term: raw.scaleb(round((term.number.value / raw).log10())) for term in terms}
    for term in terms:
        promises.scene.count_promise(term.key, checked=True)
    if any(term.number.matches(price, price * _FEES_TO_CLOSE) for term, price in prices.items()):
        return None
    term = min(terms, key=lambda one: abs(one.number.value / prices[one] - 1))
    return term, f"The contract liquidates it at {prices[term]:,.5g}.", "The collateral, if they trust it"
