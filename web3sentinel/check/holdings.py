"""Whether the position that a page shows is what the user has put in, or has borrowed."""

from collections import defaultdict
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import accumulate, pairwise

from web3sentinel.check.promises import Promises, shows, size_of
from web3sentinel.check.scene import Scene
from web3sentinel.page import wording
from web3sentinel.page.ownership import is_about_the_user, is_the_users
from web3sentinel.page.screen import Screen
from web3sentinel.page.terms import Term, changed_terms, terms_on
from web3sentinel.records.intent import TokenAmount
from web3sentinel.trace.questions import Balance, Supply, WordsRead

_PUT_IN, _OWED = wording.listed("put_in", "pooled", "reserves"), wording.listed("owed")
_DERIVED, _EVERYONES = wording.listed("derived"), wording.listed("everyones")
_OWN, _RESERVES = wording.listed("own"), wording.listed("reserves")
_SAME_SIZE = Decimal(3)
_ACCRUED = Decimal("0.002")
_REDRAWING_SECONDS = 2.0


@dataclass(frozen=True)
class _Doubt:
    term: Term
    totals: list[TokenAmount]
    """What it may stand for."""


async def misstated_position(scene: Scene) -> tuple[Term, str] | None:
    """The page has read just what was put in, and shows a figure that does not follow from its reads."""
    new = _risen_from_nothing(scene)
    if not _doubts(scene.screen, scene, new):
        return None
    answers = await _answers(scene)

    def misstated(screen: Screen) -> tuple[Term, str] | None:
        for doubt in _doubts(screen, scene, new):
            read = [answer.scaleb(-(doubt.totals[0].decimals or 0)) for answer in answers]
            for total in (total for total in doubt.totals if _is_among(abs(total.value), read)):
                if not _is_explained(doubt.term, abs(total.value), read, screen):
                    done = "put in" if total.raw < 0 else "taken out"
                    return doubt.term, f"The wallet has {done} {size_of(total)}, as the page's reads say."
        return None

    return await scene.lasting(misstated, _REDRAWING_SECONDS)


def _risen_from_nothing(scene: Scene) -> set[tuple[object, ...]]:
    """A figure that the user's action took from zero is theirs, whatever its label."""
    if not (promises := Promises.kept_by(scene)):
        return set()
    risen = {new.key for old, new in changed_terms(promises.form, scene.screen) if not old.number.value}
    return risen - {term.key for term in promises.previews}


def _doubts(screen: Screen, scene: Scene, new: set[tuple[object, ...]]) -> list[_Doubt]:
    """The positions in a token, if none of them is a sum that the user's transactions have come to."""
    doubts, accounts = [], _accounts(scene.timeline.balance_changes())
    positions = list(filter(_is_a_position, terms_on(screen) if accounts else ()))
    for term in positions:
        is_owed = bool(_OWED.search(term.label))
        fitting = [sums for sums in accounts if term.is_in(sums[0].symbol) and (sums[0].raw > 0) == is_owed]
        totals = [sums[-1] for sums in fitting if sums[-1].raw * sums[0].raw > 0]
        if term.key not in new and not is_the_users(term.label, term.line, screen):
            is_the_pools = _RESERVES.search(term.label) and not is_about_the_user(term.line, screen)
            totals = [total for total in totals if _may_be_meant(term, total) and not is_the_pools]
        if totals:
            scene.count_promise(term.key, checked=True)
            # An earlier sum is merely out of date, which is another rule's.
            known = [abs(total.value) for sums in fitting for total in sums]
            known += _steps_between(fitting) if _may_be_a_record(term) else []
            peers = [term] if _OWN.search(term.label) else [one for one in positions if one.unit == term.unit]
            if not any(shows(other.number, value, _ACCRUED) for other in peers for value in known):
                doubts.append(_Doubt(term, totals))
    return doubts


def _may_be_a_record(term: Term) -> bool:
    """As "Deposited 5 DAI" is, in a receipt or a history, and "Deposited: 5 DAI" is not."""
    return term.line.text.startswith(f"{term.label} ") and not _OWN.search(term.label)


def _steps_between(accounts: list[list[TokenAmount]]) -> list[Decimal]:
    return [abs(later.value - earlier.value) for sums in accounts for earlier, later in pairwise(sums)]


def _may_be_meant(term: Term, total: TokenAmount) -> bool:
    """With nothing to say whose it is, it takes a telling label and about the same size."""
    is_named = term.label != term.unit and not _EVERYONES.search(term.label)
    return is_named and 1 / _SAME_SIZE < term.number.value / abs(total.value) < _SAME_SIZE


def _accounts(transactions: list[list[TokenAmount]]) -> list[list[TokenAmount]]:
    """The running sums of each token, among transactions that move the same tokens, as in and out do."""
    moves: defaultdict[object, list[TokenAmount]] = defaultdict(list)
    for changes in transactions:
        for amount in (amount for amount in changes if amount.decimals is not None and amount.symbol):
            moves[frozenset(other.token for other in changes), amount.token].append(amount)
    return [
        list(accumulate(amounts, lambda total, amount: replace(total, raw=total.raw + amount.raw)))
        for amounts in moves.values()
    ]


def _is_a_position(term: Term) -> bool:
    is_named = _PUT_IN.search(term.label) or _OWED.search(term.label) or term.label == term.unit
    is_an_amount = term.number.value > 0 and not term.per
    return bool(is_named and is_an_amount and not _DERIVED.search(term.label))


async def _answers(scene: Scene) -> list[Decimal]:
    """Each number that the page has read, and the wallet's part of it by each token that it has gained."""
    gained = {a.token for changes in scene.timeline.balance_changes() for a in changes if a.raw > 0}
    parts = [Decimal(1)]
    for token in sorted(filter(None, gained)):
        if supply := await scene.ask(Supply(token)):
            parts.append(Decimal(await scene.ask(Balance(scene.last.accounts[0], token))) / supply)
    return [word * part for word in await scene.ask(WordsRead()) for part in parts]


def _is_among(value: Decimal, read: list[Decimal]) -> bool:
    return any(abs(answer - value) <= value * _ACCRUED / 10 for answer in read)


def _is_explained(term: Term, total: Decimal, read: list[Decimal], screen: Screen) -> bool:
    """As an answer itself, as the total with another answer, or with a percentage on screen."""
    rates = [other.number.value / 100 for other in terms_on(screen) if other.unit == "%"]
    extras = [*(answer for answer in read if answer != total), *(total * rate for rate in rates)]
    values = [*read, *(total + sign * extra for extra in extras for sign in (1, -1))]
    return not term.number.below and any(shows(term.number, value, _ACCRUED) for value in values)
