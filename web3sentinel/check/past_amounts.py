"""Whether a screen, such as a history or a position, has garbled the amounts of an earlier transaction."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise, permutations

from web3sentinel.check.promises import DECIMALS_APART, shows, size_of
from web3sentinel.page import wording
from web3sentinel.page.screen import Screen
from web3sentinel.page.terms import Term, terms_on, value_of
from web3sentinel.records.intent import TokenAmount

_DUST = Decimal("1e-5")
"""A pool rounds in its own favour, so that 500 put in shows as 499.999999."""
_NEIGHBOURS = 2
_SLIPPAGE = Decimal("0.05")
"""A history may keep the quote, or the limit."""
_FOR, _SWAP = re.compile(r"\s*\w+\s*(for|to|→)\s*"), wording.words("swap(ped)?")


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


def misreported_trades(screen: Screen, transactions: list[list[TokenAmount]]) -> Iterator[tuple[Term, str]]:
    """Each line such as "Swap 5 A for 9 B" that has one amount of a trade, and not its other."""
    trades = [sorted(changes, key=lambda one: one.raw) for changes in transactions if len(changes) == 2]
    trades = [[paid, got] for paid, got in trades if paid.raw < 0 < got.raw]
    typed = {value_of(control) for control in screen.controls if control.is_field}
    for first, second in pairwise(terms_on(screen) if trades else ()):
        is_a_quote = second.per or {first.number.value, second.number.value} & typed
        if first.line is not second.line or is_a_quote or not _FOR.fullmatch(second.before):
            continue
        is_in_order = "→" in second.before or _SWAP.search(first.line.text)
        ways = [
            (one, other)
            for trade in trades
            for one, other in permutations(trade)
            if first.is_in(one.symbol) and second.is_in(other.symbol)
        ]
        is_right = any(
            _is_near(first, one) and _is_near(second, other) and (one.raw < 0 or not is_in_order)
            for one, other in ways
        )
        for one, other in ways if not is_right else ():
            if _is(first, one) or _is(second, other):
                paid, got = sorted((one, other), key=lambda amount: amount.raw)
                yield second if _is(first, one) else first, f"The wallet paid {size_of(paid)} for {got}."


def _is_near(term: Term, amount: TokenAmount) -> bool:
    return shows(term.number, abs(amount.value), _SLIPPAGE, digits=3)


def _are_swapped(term: Term, near: list[Term], own: TokenAmount, other: TokenAmount) -> bool:
    if own.symbol == other.symbol or not term.is_in(own.symbol) or _is(term, own) or not _is(term, other):
        return False
    misplaced = [one for one in near if _is(one, own) and not _is(one, other)]
    return any(one.number.is_telling or term.number.is_telling for one in misplaced) and not any(
        one.is_in(own.symbol) for one in misplaced
    )


def _has_a_misplaced_point(term: Term, amount: TokenAmount) -> bool:
    if not term.is_in(amount.symbol) or not term.number.is_telling:
        return False
    return any(shows(term.number, abs(amount.value).scaleb(power)) for power in DECIMALS_APART)


def _is(term: Term, amount: TokenAmount) -> bool:
    size = abs(amount.value)
    return shows(term.number, size, _DUST) and abs(term.number.value - size) < size * Decimal("0.002")
