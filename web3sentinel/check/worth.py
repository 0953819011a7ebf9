"""Whether the dollar figures on one screen agree about what a token is worth."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise, permutations

from web3sentinel.page.screen import Screen
from web3sentinel.page.terms import Term, terms_on, unit_of, value_of

_APART = Decimal("1.25")
"""A page may take one price from a feed and another from its pool."""
_GRAIN = 50
_ABOUT = re.compile(r"[(≈~]\s*\$\s*$")
_PRICE_OF = re.compile(r"(?:1\s*)?(\w+?)(?: [Pp]rice:?|\s*=)\s*\$?")


@dataclass(frozen=True)
class _Price:
    symbol: str
    dollars: Decimal
    term: Term
    is_stated: bool = False
    """As a price, rather than as the worth of an amount."""


def contradicted_worth(screen: Screen) -> tuple[Term, str] | None:
    """The worth of an amount, and another figure by which that token has quite another price."""
    prices = [price for price in _prices(screen) if _is_fine(price.term)] if "$" in screen.text else []
    for one, other in permutations(prices, 2):
        is_apart = not 1 / _APART < one.dollars / other.dollars < _APART
        if one.symbol == other.symbol and is_apart and not one.is_stated:
            by = f"By {other.term.line.text}, one {one.symbol} is worth ${other.dollars:,.4g}."
            return replace(one.term, label=one.term.label or one.symbol), by
    return None


def _prices(screen: Screen) -> Iterator[_Price]:
    terms = terms_on(screen)
    for term in (term for term in terms if term.unit == "$"):
        before = term.line.text[: term.line.text.rindex(term.number.text)]
        if named := _PRICE_OF.fullmatch(before) or (
            before.strip() == "$" and _PRICE_OF.fullmatch(term.label)
        ):
            yield _Price(named[1], term.number.value, term, is_stated=True)
    for amount, worth in pairwise(terms):
        is_beside = worth.line is amount.line or _follows(worth, screen.lines.index(amount.line) + 1, screen)
        if _is_a_worth(worth) and is_beside and amount.unit.isalnum() and not amount.per and _is_fine(amount):
            yield _Price(
                amount.unit, worth.number.value / amount.number.value, replace(worth, label=amount.label)
            )
    for field in (control for control in screen.reachable if control.is_field):
        for worth in (
            term for term in terms if _is_a_worth(term) and _follows(term, field.after_lines, screen)
        ):
            if (value := value_of(field)) and value > 0 and (unit := unit_of(field, screen)):
                yield _Price(unit, worth.number.value / value, replace(worth, label=screen.label_of(field)))


def _is_a_worth(term: Term) -> bool:
    return bool(_ABOUT.search(term.before))


def _follows(worth: Term, index: int, screen: Screen) -> bool:
    """Whether it has a line to itself from that one on, with no more than a token's symbol in between."""
    lines = screen.lines[index : index + 2]
    is_next = any(line is worth.line for line in lines[: 1 + bool(lines and lines[0].text.isalnum())])
    return is_next and worth.line.text[0] in "(≈~"


def _is_fine(term: Term) -> bool:
    return term.number.value >= term.number.precision * _GRAIN and not term.number.below
