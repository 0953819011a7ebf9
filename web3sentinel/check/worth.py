"""Whether the dollar figures on one screen agree about what a token is worth."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise

from web3sentinel.page.screen import Screen
from web3sentinel.page.terms import Term, terms_on, value_of
from web3sentinel.page.units import unit_of
from web3sentinel.records.numbers import Figure, numbers_in

_APART = Decimal("1.25")
"""A page may take one price from a feed and another from its pool."""
_ABOUT = re.compile(r"[(≈≃≅~]\s*\$\s*$")
_BESIDE = re.compile(r"[\s(≈≃≅~]*\$\s*")
_PRICE_OF = re.compile(r"(?:1\s*)?(\w+?)(?: [Pp]rice:?|\s*=)\s*\$?")


@dataclass(frozen=True)
class _Price:
    symbol: str
    term: Term
    ranges: list[tuple[Decimal, Decimal]]
    """In dollars for one, as far as the digits tell. One for each thing that the figure may mean."""
    is_a_worth: bool = False

    def allows(self, other: "_Price") -> bool:
        return any(
            low < other_high * _APART and other_low < high * _APART
            for low, high in self.ranges
            for other_low, other_high in other.ranges
        )


def contradicted_worth(screen: Screen) -> tuple[Term, str] | None:
    """The worth of an amount, where all else on the screen gives that token quite another price."""
    prices = list(_prices(screen)) if "$" in screen.text else []
    for one in (price for price in prices if price.is_a_worth):
        others = [other for other in prices if other.symbol == one.symbol and other.term.key != one.term.key]
        if others and not any(map(one.allows, others)):
            dollars = sum(others[0].ranges[0]) / 2
            return one.term, f"By {others[0].term.line.text}, one {one.symbol} is worth ${dollars:,.4g}."
    return None


def _prices(screen: Screen) -> Iterator[_Price]:
    terms = [term for term in terms_on(screen) if term.number.value > 0 and not term.number.below]
    dollars = [term for term in terms if term.unit == "$"]
    for term in dollars:
        before = term.line.text.rpartition(term.number.text)[0]
        if named := _PRICE_OF.fullmatch(term.label if before.strip() == "$" else before):
            yield _Price(named[1], term, [_range(term.number)])
    for amount, worth in pairwise(terms):
        if worth in dollars and amount.unit.isalnum() and not amount.per:
            start = screen.index_of(amount.line) + 1
            between = worth.before if worth.line is amount.line else _text_up_to(worth, start, screen)
            if amount.line.column == worth.line.column:
                yield from _worth(amount.number, amount.unit, replace(worth, label=amount.label), between)
    for field in (control for control in screen.reachable if control.is_field and value_of(control)):
        for worth in [term for term in dollars if screen.index_of(term.line) >= field.after_lines][:1]:
            between, labelled = (
                _text_up_to(worth, field.after_lines, screen),
                replace(worth, label=screen.label_of(field)),
            )
            yield from _worth(
                numbers_in(field.value)[0], unit_of(field, screen), labelled, between, is_typed=True
            )


def _worth(
    amount: Figure, symbol: str, worth: Term, between: str, *, is_typed: bool = False
) -> Iterator[_Price]:
    """With no "about" sign before it, a dollar figure may as well be the price of one."""
    slack = 0 if is_typed else amount.precision
    if symbol and amount.value > slack and _BESIDE.fullmatch(between.replace(symbol, "", 1)):
        (low, high), is_sure = _range(worth.number), bool(_ABOUT.search(between))
        for_one = low / (amount.value + slack), high / (amount.value - slack)
        yield _Price(symbol, worth, [for_one] if is_sure else [for_one, (low, high)], is_sure)


def _text_up_to(term: Term, start: int, screen: Screen) -> str:
    return " ".join([*(line.text for line in screen.lines[start : screen.index_of(term.line)]), term.before])


def _range(dollars: Figure) -> tuple[Decimal, Decimal]:
    return dollars.value - dollars.precision, dollars.value + dollars.precision
