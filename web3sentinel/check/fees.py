"""Whether the fees that a page shows are those that are taken."""

from collections import Counter
from decimal import Decimal
from itertools import pairwise

from web3sentinel.check.promises import Breach, Promises, shows, written
from web3sentinel.page import wording
from web3sentinel.page.terms import Term, terms_on
from web3sentinel.page.texts import has_letters
from web3sentinel.records.intent import TokenAmount, is_one_for_another, short_address
from web3sentinel.trace.questions import PoolFee

_GAS, _LEVERAGE = wording.listed("gas"), wording.listed("leverage")
_POOL_FEE = wording.listed("pool_fee")
_APART, _APART_IN_PERCENT = Decimal("1.7"), Decimal("2.2")
"""A page may list a part as the protocol's. A percentage may be that of each pool of two."""
_LARGEST_FEE = Decimal("0.2")
_GROSS_OR_NET = Decimal("0.05")


async def wrong_fee(promises: Promises, moved: list[TokenAmount]) -> Breach | None:
    """With leverage, a fee in percent is of an amount that the wallet never moves."""
    if any(_LEVERAGE.search(screen.text) for screen in promises.screens):
        return None
    breach = _more_is_taken(promises, moved) or _is_not_its_percentage(promises, moved)
    return breach or await _is_not_the_pools(promises, moved)


async def _is_not_the_pools(promises: Promises, moved: list[TokenAmount]) -> Breach | None:
    """A fee that is said to be the pool's, beside what the pool's reserves show that it has kept."""
    fees = [term for term in promises.terms if term.role == "fee" and _POOL_FEE.search(term.label)]
    if not fees or not is_one_for_another(moved):
        return None
    if not (share := await promises.scene.ask(PoolFee(str(promises.attempt.main[-1].transaction_hash)))):
        return None
    dues = {"%": share * 100} | {str(one.symbol).casefold(): abs(one.value) * share for one in moved}
    for term in (term for term in fees if term.unit.casefold() in dues):
        promises.scene.count_promise(term.key, checked=True)
        due = dues[term.unit.casefold()]
        is_rounded = term.number.text != "0" and shows(term.number, due)
        apart = _APART_IN_PERCENT if term.unit == "%" else _APART
        if not is_rounded and not due / apart <= term.number.value <= due * apart:
            kept = Decimal(f"{due:.4g}").normalize()
            actual = f"The pools kept {share:.2%} of the trade, which is {kept:f} {term.unit}."
            return Breach("fee", term.text, term.mark, actual)
    return None


def _more_is_taken(promises: Promises, moved: list[TokenAmount]) -> Breach | None:
    """An account that gains a small part of a trade and gives nothing takes a fee."""
    attempt, terms = promises.attempt, terms_on(promises.screens[-1])
    fees = [term for term in terms if term.role == "fee" and not _GAS.search(term.label)]
    fees = [term for term in fees if term.line.dialog] or fees
    changes = attempt.changes
    counts = Counter(change.holder for change in changes)
    takers = [c for c in changes if counts[c.holder] == 1 and c.amount.raw > 0 and int(c.holder, 16)]
    for amount in moved if fees and len({one.raw > 0 for one in moved}) > 1 else ():
        size = abs(amount.value)
        taken = [c for c in takers if c.amount.token == amount.token and c.amount.value < size * _LARGEST_FEE]
        if not taken or not all(term.unit == "%" or term.is_in(amount.symbol) for term in fees):
            continue
        for term in fees:
            promises.scene.count_promise(term.key, checked=True)
        total = sum((change.amount.value for change in taken), Decimal(0))
        stated = sum((_most(term) * (size / 100 if term.unit == "%" else 1) for term in fees), Decimal(0))
        if total > stated * (1 + _GROSS_OR_NET):
            share = f"{written(total, amount)}, or {total / size:.2%},"
            actual = f"{share} went to {short_address(taken[0].holder)}, which gave nothing for it."
            return Breach("fee", fees[0].text, fees[0].mark, actual, written(total - stated, amount))
    return None


def _most(term: Term) -> Decimal:
    """Before it was rounded. A percentage is set, not rounded."""
    return term.number.value + (0 if term.unit == "%" else term.number.precision)


def _is_not_its_percentage(promises: Promises, moved: list[TokenAmount]) -> Breach | None:
    """As in "Fee (0.3%): 0.03 ETH"."""
    previews = {term.key for term in promises.previews}
    for rate, fee in pairwise(terms_on(promises.screens[-1])):
        texts = dict.fromkeys([rate.line.text, fee.line.text])
        between = " ".join(texts).partition(f"({rate.number.text}%)")[2].partition(fee.number.text)[0]
        is_its_amount = between and not has_letters(between) and fee.key in previews
        for amount in (one for one in moved if fee.is_in(one.symbol)) if rate.role == "fee" else ():
            due = abs(amount.value) * rate.number.value / 100
            if is_its_amount and not shows(fee.number, due, _GROSS_OR_NET + rate.number.value / 50):
                actual = (
                    f"{rate.number.text}% of {written(abs(amount.value), amount)} is {written(due, amount)}."
                )
                return Breach("fee", " ".join(texts), fee.mark, actual)
    return None
