"""The figures by which a form and its review say how much of a token the user will get or pay."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from web3sentinel.check.promises import Promises
from web3sentinel.page import wording
from web3sentinel.page.control import Control
from web3sentinel.page.fields import purpose_of
from web3sentinel.page.forms import form_of
from web3sentinel.page.terms import value_of
from web3sentinel.page.units import unit_of
from web3sentinel.records.intent import TokenAmount
from web3sentinel.records.numbers import Figure, numbers_in

_DERIVED = wording.listed("derived", "forecast")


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
        may_be_it = term.line.dialog or (is_exchange and amount.raw > 0 and not _DERIVED.search(term.label))
        if term.is_in(amount.symbol) and (is_named or (term.role == "other" and may_be_it)):
            promises.scene.count_promise(term.key, checked=True)
            claim = Claim(term.number, term.text, term.mark, is_named, term.line.live)
            places.setdefault(term.line.dialog, []).append(claim)
    return places


def _filled_in(promises: Promises, amount: TokenAmount, is_exchange: bool) -> Iterator[Claim]:
    """The fields in that token which the page has filled."""
    screen, size = promises.form, abs(amount.value)
    for field in amount_fields(promises):
        unit = unit_of(field, screen) or _unit_left_for(field, promises)
        if not (value := value_of(field)) or unit.casefold() != str(amount.symbol).casefold():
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


def _unit_left_for(field: Control, promises: Promises) -> str:
    """Of two fields, the one that was typed has paid, so the other is what a trade gives or a pool takes."""
    attempt, fields = promises.attempt, amount_fields(promises)
    sides = promises.trade or [amount for amount in attempt.moved if amount.raw < 0]
    if (
        not (entered := attempt.entered)
        or len(sides) != 2
        or [one.ref for one in fields] != [entered.field.ref, field.ref]
    ):
        return ""
    is_a_worth = re.search(r"(?i)\$|%|usd|value|worth", promises.form.label_of(field))
    others = [amount for amount in sides if -amount.value != entered.value]
    return str(others[0].symbol) if len(others) == 1 and not is_a_worth else ""


def amount_fields(promises: Promises) -> list[Control]:
    """With those that say nothing of their purpose, if the page has put a number in them."""
    screen, anchor = promises.form, promises.attempt.moment.control
    now = anchor and screen.again(anchor)
    form = now and form_of(screen, now)

    def is_a_quote(field: Control) -> bool:
        was_blank = any((old := m.before.at(field.ref)) and not old.value for m in promises.edits)
        return was_blank and bool(value_of(field)) and not promises.was_typed(field)

    purposes = {field: purpose_of(field, screen) for field in (form.fields if form else ())}
    return [
        f
        for f, purpose in purposes.items()
        if purpose == "amount" or (purpose == "unknown" and is_a_quote(f))
    ]
