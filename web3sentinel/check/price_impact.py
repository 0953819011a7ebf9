"""Whether the price impact that a form shows agrees with how its own quote worsens for a larger trade."""

from dataclasses import dataclass
from decimal import Decimal

from web3sentinel.check.claims import amount_fields
from web3sentinel.check.promises import Breach, Promises
from web3sentinel.page.screen import Control, Screen
from web3sentinel.page.terms import Term, terms_on, value_of
from web3sentinel.records.steps import Wait

_NOTICEABLE = Decimal("0.5")
_LEAST, _MOST = Decimal("0.6"), Decimal("2.6")
"""Some pages mean the move of the pool's price, which is about twice that of the trade's."""
_GRAIN = 2_000


@dataclass(frozen=True)
class _Quote:
    paid: Decimal
    got: Decimal
    impact: Term


def wrong_impact(promises: Promises) -> Breach | None:
    """The two are compared by their difference, which fees have no part in."""
    entered, waits = promises.attempt.entered, [m for m in promises.edits if isinstance(m.step, Wait)]
    if (
        not entered
        or len(waits) < 2
        or not any(-one.value == entered.value for one in promises.attempt.moved)
    ):
        return None
    *larger, small = (_quote(moment.after, entered.field, promises) for moment in waits)
    breaches = (_compared(large, small, promises) for large in larger if large and small)
    return next(filter(None, breaches), None)


def _compared(large: _Quote, small: _Quote, promises: Promises) -> Breach | None:
    if large.paid <= small.paid or large.got <= small.got:
        return None
    worse_by = (1 - (large.got / large.paid) / (small.got / small.paid)) * 100
    if not _NOTICEABLE < worse_by < 50:
        return None
    promises.scene.count_promise(large.impact.key, checked=True)
    shown = abs(large.impact.number.value) - abs(small.impact.number.value)
    slack = min(large.impact.number.precision, Decimal("0.1")) * 2
    if worse_by * _LEAST - slack <= shown <= worse_by * _MOST + slack:
        return None
    said = f"{large.impact.text} for {large.paid:f}, and {small.impact.text} for {small.paid:f}"
    actual = f"By its own quotes, the larger trade's price is {worse_by:.3g}% worse."
    return Breach("price impact", said, small.impact.mark, actual)


def _quote(screen: Screen, field: Control, promises: Promises) -> _Quote | None:
    terms = terms_on(screen)
    others = (screen.at(other.ref) for other in amount_fields(promises) if other.ref != field.ref)
    gains = [value for other in others if other and (value := value_of(other))]
    gains += [term.number.value for term in terms if term.role == "gain" and term.number.value]
    impact = next((term for term in terms if term.role == "impact"), None)
    paid = (now := screen.at(field.ref)) and value_of(now)
    is_fine_enough = gains and gains[0].scaleb(-int(gains[0].as_tuple().exponent)) > _GRAIN
    return _Quote(paid, gains[0], impact) if paid and is_fine_enough and impact else None
