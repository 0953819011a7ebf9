"""Whether each of several amounts that were typed has moved in its own token."""

from web3sentinel.check.claims import amount_fields
from web3sentinel.check.promises import ROUNDING, Breach, Promises, is_near, size_of
from web3sentinel.check.request_numbers import numbers_carried
from web3sentinel.page.terms import unit_of, value_of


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
