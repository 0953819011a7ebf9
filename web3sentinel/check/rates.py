"""Whether a rate such as "1 OAK = 2.5 DAI" agrees with the trade, or with the form that it stands in."""

from collections.abc import Collection
from decimal import Decimal
from itertools import permutations, takewhile

from web3sentinel.check.presets import filled_by
from web3sentinel.check.promises import TICKING, Breach, Promises, shows, written
from web3sentinel.page.screen import Screen
from web3sentinel.page.terms import Term, terms_on, value_of
from web3sentinel.page.units import unit_of
from web3sentinel.records.intent import TokenAmount
from web3sentinel.records.steps import Type, Wait

_NOTICEABLE, _FAR_OFF = Decimal("0.06"), 50
_FEES_AND_IMPACT = Decimal("0.25")


def upside_down(typed: Collection[str | None], screen: Screen) -> Breach | None:
    """By the form's own two amounts, unless the user has typed both. It needs no trade to go through."""
    terms = terms_on(screen)
    rates = [term for term in terms if term.role == "rate" and term.number.value > 0]
    fields = [control for control in screen.reachable if rates and control.is_field and value_of(control)]
    amounts = {term.unit: term.number.value for term in terms if term.role == "gain"}
    amounts |= {unit_of(field, screen): value_of(field) or Decimal(0) for field in fields}
    are_all_typed = len(fields) > 1 and all(field.value in typed for field in fields)
    for rate in rates if fields and not are_all_typed else ():
        priced, unit = amounts.get(rate.unit), amounts.get(rate.per)
        if not priced or not unit or shows(rate.number, priced / unit, _FEES_AND_IMPACT):
            continue
        if shows(rate.number, unit / priced, _NOTICEABLE):
            actual = (
                f"The form has {priced:f} {rate.unit} for {unit:f} {rate.per}, which is the other way round."
            )
            return Breach("rate", rate.text, rate.mark, actual)
    return None


def wrong_rate(promises: Promises, moved: list[TokenAmount]) -> Breach | None:
    """A rate may be the pool's rather than this trade's, so it must be upside down or far off to count."""
    since_entry = takewhile(
        lambda m: not (isinstance(m.step, Type) or filled_by(m)), reversed(promises.edits)
    )
    terms = [*promises.terms, *(term for moment in since_entry for term in terms_on(moment.after))]
    for term in (term for term in terms if term.role == "rate" and term.number.value > 0):
        for priced, unit in permutations(moved, 2):
            if term.is_in(priced.symbol) and term.per.casefold() == str(unit.symbol).casefold():
                promises.scene.count_promise(term.key, checked=True)
                rate = abs(priced.value / unit.value)
                off, off_inverted = (
                    min(abs((reading / truth).ln()) for reading in term.number.readings)
                    for truth in (rate, 1 / rate)
                )
                is_wrong = off > Decimal(_FAR_OFF).ln() or (off > _NOTICEABLE and off_inverted < off / 4)
                if (is_wrong or _misses_its_own_trade(term, off, promises)) and not shows(term.number, rate):
                    actual = f"It was {written(rate, priced)} for one {unit.symbol}."
                    return Breach("rate", term.text, term.mark, actual)
    return None


def _misses_its_own_trade(rate: Term, off: Decimal, promises: Promises) -> bool:
    """A rate that has followed the amount is this trade's, though perhaps before fees or after its impact."""
    waits = [moment.after for moment in promises.edits if isinstance(moment.step, Wait)]
    seen = {term.number for screen in waits for term in terms_on(screen) if term.key == rate.key}
    percents = {t.key: abs(t.number.value) for t in promises.terms if t.unit == "%" and t.role != "other"}
    allowed = TICKING + sum(percents.values()) * 2 / Decimal(100)
    return len(seen) > 1 and not rate.line.live and off > allowed
