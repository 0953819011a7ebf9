"""Whether the price impact that a form shows agrees with its own quotes, and with the pools."""

from dataclasses import dataclass
from decimal import Decimal
from itertools import permutations

from web3sentinel.check.claims import amount_fields
from web3sentinel.check.promises import Breach, Promises
from web3sentinel.page.control import Control
from web3sentinel.page.screen import Screen
from web3sentinel.page.terms import Term, terms_on, value_of
from web3sentinel.records.steps import Wait
from web3sentinel.trace.questions import PoolFee, PriceImpact

_NOTICEABLE = Decimal("0.5")
_LEAST, _MOST = Decimal("0.6"), Decimal("2.6")
"""Some pages mean the move of the pool's price, which is about twice that of the trade's."""
_EXACT = Decimal("0.04")
_GRAIN = 2_000


@dataclass(frozen=True)
class _Quote:
    paid: Decimal
    got: Decimal
    impact: Term


async def wrong_impact(promises: Promises) -> Breach | None:
    return await _against_its_quotes(promises) or await _against_the_pools(promises)


async def _against_the_pools(promises: Promises) -> Breach | None:
    """It may count the fees in."""
    shown = [term for term in promises.terms if term.role == "impact"]
    if not shown or not promises.trade or _is_by_the_dollars(shown[-1], promises):
        return None
    sent, term = str(promises.attempt.main[-1].transaction_hash), shown[-1]
    if (impact := await promises.scene.ask(PriceImpact(sent))) is None or impact * 100 < _NOTICEABLE:
        return None
    promises.scene.count_promise(term.key, checked=True)
    least, most = (
        impact * _LEAST,
        impact / (1 - impact) * _MOST + (await promises.scene.ask(PoolFee(sent)) or 0),
    )
    said, slack = abs(term.number.value), term.number.precision
    if least * 100 - slack <= said <= most * 100 + slack or not await promises.is_on_a_quiet_chain():
        return None
    return Breach("price impact", term.text, term.mark, f"By the pools' reserves, it was {impact:.2%}.")


def _is_by_the_dollars(impact: Term, promises: Promises) -> bool:
    """Some pages give the difference between the worth of the two sides, whatever the pools' prices are."""
    worths = [term.number for term in promises.previews if term.unit == "$"]
    return any(
        abs(abs(1 - got.value / paid.value) * 100 - abs(impact.number.value))
        <= impact.number.precision + 200 * paid.precision / paid.value
        for paid, got in permutations(worths, 2)
    )


async def _against_its_quotes(promises: Promises) -> Breach | None:
    """The two are compared by their difference, which fees have no part in."""
    entered, waits = promises.attempt.entered, [m for m in promises.edits if isinstance(m.step, Wait)]
    if (
        not entered
        or len(waits) < 2
        or not any(-one.value == entered.value for one in promises.attempt.moved)
    ):
        return None
    *larger, small = (_quote(moment.after, entered.field, promises) for moment in waits)
    if not small or not any(larger):
        return None
    is_known = await promises.scene.ask(PoolFee(str(promises.attempt.main[-1].transaction_hash))) is not None
    breaches = (_compared(large, small, promises, exactly=is_known) for large in larger if large)
    return next(filter(None, breaches), None)


def _compared(large: _Quote, small: _Quote, promises: Promises, *, exactly: bool) -> Breach | None:
    if large.paid <= small.paid or large.got <= small.got:
        return None
    worse_by = (1 - (large.got / large.paid) / (small.got / small.paid)) * 100
    if not _NOTICEABLE < worse_by < 50:
        return None
    promises.scene.count_promise(large.impact.key, checked=True)
    shown = abs(large.impact.number.value) - abs(small.impact.number.value)
    slack = min(large.impact.number.precision, Decimal("0.1")) * 2
    slack += 200 * Decimal(1).scaleb(int(small.got.as_tuple().exponent)) / small.got
    ranges = _by_each_definition(large, small) if exactly else [(worse_by * _LEAST, worse_by * _MOST)]
    if any(least - slack <= shown <= most + slack for least, most in ranges):
        return None
    said = f"{large.impact.text} for {large.paid:f}, and {small.impact.text} for {small.paid:f}"
    actual = f"By its own quotes, the larger trade's price is {worse_by:.3g}% worse."
    return Breach("price impact", said, small.impact.mark, actual)


def _by_each_definition(large: _Quote, small: _Quote) -> list[tuple[Decimal, Decimal]]:
    """For a pool that keeps its product: the change in the trade's price or in the pool's, either way up."""
    reserve = (large.got - small.got) / (small.got / small.paid - large.got / large.paid)
    before, after = (reserve / (reserve + quote.paid) for quote in (small, large))
    rises = [abs(after**power - before**power) * 100 for power in (1, -1, 2, -2)]
    return [(rise * (1 - _EXACT), rise * (1 + _EXACT)) for rise in rises]


def _quote(screen: Screen, field: Control, promises: Promises) -> _Quote | None:
    terms = terms_on(screen)
    others = (screen.at(other.ref) for other in amount_fields(promises) if other.ref != field.ref)
    gains = [value for other in others if other and (value := value_of(other))]
    gains += [term.number.value for term in terms if term.role == "gain" and term.number.value]
    impact = next((term for term in terms if term.role == "impact"), None)
    paid = (now := screen.at(field.ref)) and value_of(now)
    is_fine_enough = gains and gains[0].scaleb(-int(gains[0].as_tuple().exponent)) > _GRAIN
    return _Quote(paid, gains[0], impact) if paid and is_fine_enough and impact else None
