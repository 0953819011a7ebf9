"""Whether a screen, such as a history or a position, has garbled the amounts of an earlier transaction."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import permutations

from web3sentinel.check.promises import shows
from web3sentinel.page.screen import Screen
from web3sentinel.page.terms import Term, terms_on
from web3sentinel.records.intent import TokenAmount

_TELLING_DIGITS = 4
"""With so many, a figure is not that amount by chance."""
_NEIGHBOURS = 2
_DECIMALS_APART = (-18, -12, -10, -9, -6, 6, 9, 10, 12, 18)


def garbled(screen: Screen, transactions: list[list[TokenAmount]]) -> Iterator[tuple[Term, str]]:
    """Each figure that has another's place or a misplaced point, with the truth."""
    terms = [
        term for term in terms_on(screen) if not term.per and term.number.value and not term.number.below
    ]
    for changes in transactions:
        amounts = [amount for amount in changes if amount.decimals is not None and amount.symbol]
        truth = f"The transaction moved {' and '.join(str(amount).lstrip('-') for amount in amounts)}."
        for index, term in enumerate(terms):
            near = terms[max(index - _NEIGHBOURS, 0) : index + _NEIGHBOURS + 1]
            is_swapped = any(_are_swapped(term, near, own, other) for own, other in permutations(amounts, 2))
            if is_swapped or any(_has_a_misplaced_point(term, amount) for amount in amounts):
                yield term, truth


def _are_swapped(term: Term, near: list[Term], own: TokenAmount, other: TokenAmount) -> bool:
    if not term.is_in(own.symbol) or _is(term, own) or not _is(term, other):
        return False
    misplaced = [one for one in near if _is(one, own) and not _is(one, other)]
    return any(_is_telling(one) or _is_telling(term) for one in misplaced) and not any(
        one.is_in(own.symbol) for one in misplaced
    )


def _has_a_misplaced_point(term: Term, amount: TokenAmount) -> bool:
    if not term.is_in(amount.symbol) or not _is_telling(term):
        return False
    return any(shows(term.number, abs(amount.value).scaleb(power)) for power in _DECIMALS_APART)


def _is(term: Term, amount: TokenAmount) -> bool:
    size = abs(amount.value)
    return shows(term.number, size) and abs(term.number.value - size) < size * Decimal("0.002")


def _is_telling(term: Term) -> bool:
    return len(term.number.value.normalize().as_tuple().digits) >= _TELLING_DIGITS
