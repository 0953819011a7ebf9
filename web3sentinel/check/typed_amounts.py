"""Whether each amount that was typed has moved in its own token."""

from web3sentinel.check.balances import balance_of
from web3sentinel.check.claims import amount_fields
from web3sentinel.check.promises import ROUNDING, Breach, Promises, is_near, shows, size_of
from web3sentinel.check.request_numbers import numbers_carried
from web3sentinel.page import wording
from web3sentinel.page.fields import balances_for
from web3sentinel.page.labels import labelled_figures
from web3sentinel.page.terms import value_of
from web3sentinel.page.units import unit_of
from web3sentinel.trace.attempt import Entered

_SHARES = wording.listed("shares")


def mixed_up(promises: Promises) -> Breach | None:
    """A pool may take less than it is offered, so an amount that the request carries can be excused."""
    attempt, form = promises.attempt, promises.form
    typed = {f: value for f in amount_fields(promises) if promises.was_typed(f) and (value := value_of(f))}
    units = {field: unit_of(field, form).casefold() for field in typed}
    if len(typed) < 2 or len(set(units.values()) - {""}) < len(typed):
        return None
    carried = {number.value for request in attempt.main for number in numbers_carried(request)}
    for field, value in typed.items():
        for amount in (one for one in attempt.moved if str(one.symbol).casefold() == units[field]):
            promises.scene.count_promise(field.key, checked=True)
            size, is_carried = abs(amount.value), value.scaleb(amount.decimals or 0) in carried
            is_anothers = any(is_near(size, other, ROUNDING) for other in typed.values())
            is_excused = (is_carried and not is_anothers) or promises.fees_explain(
                abs(size - value), amount, [value]
            )
            if amount.decimals is not None and not is_near(size, value, ROUNDING) and not is_excused:
                said = f"{form.label_of(field)}: {field.value} {amount.symbol}"
                return Breach(
                    f"{field.value} {amount.symbol}", said, field.ref, f"It is for {size_of(amount)}."
                )
    return None


async def other_shares_spent(promises: Promises, entered: Entered) -> str | None:
    """A field for "LP" or "shares" counts in the token whose balance is beside it, or under that word."""
    screen, attempt = entered.moment.before, promises.attempt
    if not entered.value or not (word := _SHARES.search(screen.label_of(entered.field))):
        return None
    named = wording.words(word[0])
    beside = balances_for(entered.field, entered.form, screen)[:1]
    figures = [
        figure.number
        for figure in labelled_figures(screen)
        if named.search(str(figure)) or figure.number.value in beside
    ]
    for spent in (one for one in attempt.moved if one.raw < 0 and figures):
        if is_near(-spent.value, entered.value, ROUNDING) or spent.decimals is None:
            continue
        held = (await balance_of(promises.scene, str(attempt.main[0].account), spent)).value - spent.value
        if entered.value <= held and any(figure.value and shows(figure, held) for figure in figures):
            promises.scene.count_promise(entered.field.key, checked=True)
            return f"The wallet paid {size_of(spent)}."
    return None
