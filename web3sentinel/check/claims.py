"""The figures by which a form and its review say how much of a token the user will get or pay."""

from collections.abc import Iterator
from dataclasses import dataclass

from web3sentinel.check.promises import Promises
from web3sentinel.page.fields import purpose_of
from web3sentinel.page.forms import form_of
from web3sentinel.page.screen import Control
from web3sentinel.page.terms import unit_of, value_of
from web3sentinel.records.intent import TokenAmount
from web3sentinel.records.numbers import Figure, numbers_in


@dataclass(frozen=True)
class Claim:
    number: Figure
    text: str
    mark: int | None
    is_sure: bool = True
    """Its label or its place says that it is this amount, rather than only its size and its unit."""
    live: bool = False
    unit: str = ""


def amounts_named(promises: Promises) -> list[Claim]:
    """Those in the form's fields, and those that the entries have brought up, in any token."""
    screen = promises.form
    fields = [(field, unit_of(field, screen)) for field in amount_fields(promises) if value_of(field)]
    return [
        *(
            Claim(numbers_in(f.value)[0], f"{screen.label_of(f)}: {f.value} {unit}", f.ref, unit=unit)
            for f, unit in fields
            if unit
        ),
        *(
            Claim(term.number, term.text, term.mark, term.role != "other", unit=term.unit)
            for term in promises.previews
            if term.role in ("gain", "cost", "other") and term.unit.isalnum()
        ),
    ]


def claims_about(amount: TokenAmount, promises: Promises, *, is_exchange: bool) -> dict[object, list[Claim]]:
    """By place: "fields", or the dialog that the text is in, if any."""
    places: dict[object, list[Claim]] = {"fields": list(_filled_in(promises, amount, is_exchange))}
    for term in promises.previews:
        is_named = term.role == ("gain" if amount.raw > 0 else "cost")
        if term.is_in(amount.symbol) and (is_named or (term.role == "other" and term.line.dialog)):
            promises.scene.count_promise(term.key, checked=True)
            claim = Claim(term.number, term.text, term.mark, is_named, term.line.live)
            places.setdefault(term.line.dialog, []).append(claim)
    return places


def _filled_in(promises: Promises, amount: TokenAmount, is_exchange: bool) -> Iterator[Claim]:
    """The fields in that token which the page has filled."""
    screen, size = promises.form, abs(amount.value)
    for field in amount_fields(promises):
        if (
            not (value := value_of(field))
            or unit_of(field, screen).casefold() != str(amount.symbol).casefold()
        ):
            continue
        is_typed = promises.was_typed(field)
        earlier = {value_of(old) or 0 for m in promises.edits if (old := m.before.at(field.ref))} - {value}
        number = numbers_in(field.value)[0]
        is_a_new_total = any(old and number.matches(old + sign * size) for old in earlier for sign in (1, -1))
        is_entered = promises.attempt.entered and promises.attempt.entered.field.ref == field.ref
        if earlier and not (is_typed or is_entered or is_a_new_total):
            promises.scene.count_promise(field.key, checked=True)
            text = f"{screen.label_of(field)}: {field.value} {amount.symbol}"
            yield Claim(number, text, field.ref, is_exchange)


def amount_fields(promises: Promises) -> list[Control]:
    screen, anchor = promises.form, promises.attempt.moment.control
    now = anchor and screen.again(anchor)
    form = now and form_of(screen, now)
    return [field for field in form.fields if purpose_of(field, screen) == "amount"] if form else []
