"""Whether what a page says of a pool is what the pool holds: its reserves, its price and its fee."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise, permutations

from web3sentinel.chain.pool_fees import basis_points_kept
from web3sentinel.check.promises import DECIMALS_APART, shows, written
from web3sentinel.check.scene import Scene
from web3sentinel.page import wording
from web3sentinel.page.forms import forms_on
from web3sentinel.page.screen import Screen
from web3sentinel.page.terms import Term, terms_on
from web3sentinel.page.texts import plain_name
from web3sentinel.records.intent import TokenAmount, is_one_for_another, wraps
from web3sentinel.records.pools import Pool
from web3sentinel.trace.questions import PoolsRead

_POOLED, _POOL_FEE = wording.listed("pooled", "reserves"), wording.listed("pool_fee")
_DUST, _FEES_SET_ASIDE, _SPREAD = Decimal("1e-5"), Decimal("0.03"), Decimal("0.01")
_VAST = 10**11
_REDRAWING_SECONDS = 2.0

Misstatement = tuple[Term, str]
"""A figure, and the truth."""


async def misstated_pool(scene: Scene) -> Misstatement | None:
    fees = _fees_on(scene.screen) if _last_trade(scene) else []
    terms = [term for pair in _pairs_on(scene.screen) for term in pair]
    terms += [*_rates_on(scene.screen), *_vast_on(scene.screen), *fees]
    if not terms or not scene.last.accounts or not scene.is_new("pools", *(term.text for term in terms)):
        return None
    pools = await scene.ask(PoolsRead())

    def misstated(screen: Screen) -> Misstatement | None:
        wrong = [
            *(_wrong_reserve(*pair, pools, scene) for pair in _pairs_on(screen)),
            *(_in_wrong_decimals(term, pools) for term in _vast_on(screen)),
            *(_wrong_price(rate, pools, scene) for rate in _rates_on(screen)),
            *(_wrong_fee(fee, pools, scene) for fee in _fees_on(screen)),
        ]
        return next(filter(None, wrong), None)

    return await scene.lasting(misstated, _REDRAWING_SECONDS)


def _pairs_on(screen: Screen) -> Iterator[tuple[Term, Term]]:
    """Neighbours in two tokens that are labelled alike, as "Pooled DAI" and "Pooled OAK" are."""
    terms = [term for term in terms_on(screen) if term.unit.isalnum() and term.role in ("standing", "other")]
    depths = [0, *(len(set(one.line.path) & set(other.line.path)) for one, other in pairwise(terms)), 0]
    for index, (one, other) in enumerate(pairwise(terms), 1):
        if depths[index] < max(depths[index - 1], depths[index + 1]):  # they are in two cards
            continue
        labels = {plain_name(f"a {term.label}".replace(term.unit, "")) for term in (one, other)}
        is_alike = len(labels) == 1 or one.line is other.line
        if one.unit != other.unit and is_alike and not wording.WALLET_BALANCE.search(one.label):
            yield one, other


def _wrong_reserve(one: Term, other: Term, pools: list[Pool], scene: Scene) -> Misstatement | None:
    """One figure that is right tells the pool, and whether all of it is meant or the user's part."""
    readings = [
        (first, second, part)
        for pool in pools
        for first, second in permutations(pool.reserves)
        if _is_in(one, first) and _is_in(other, second)
        for part in filter(None, (Decimal(1), pool.share))
    ]
    if any(_is_near(one, x.value * part) and _is_near(other, y.value * part) for x, y, part in readings):
        scene.count_promise(one.key, checked=True)
        scene.count_promise(other.key, checked=True)
        return None
    # They may be the last figure of one pool and the first of the next.
    if all(_is_some_pools(term, pools) for term in (one, other)):
        return None
    for first, second, part in readings:
        whose = "The pool holds" if part == 1 else "The wallet's part of the pool is"
        truth = f"{whose} {written(first.value * part, first)} and {written(second.value * part, second)}."
        for (term, own), (beside, its) in permutations([(one, first), (other, second)]):
            if _tells(beside, its.value * part):
                return term, truth
            # In the other's place, it may have that one's decimals or its own.
            misplaced = (its.value, Decimal(its.raw).scaleb(-(own.decimals or 0)))
            if any(_tells(term, value * part) for value in misplaced):
                return term, truth
    return None


def _is_some_pools(term: Term, pools: list[Pool]) -> bool:
    own = ((amount, pool) for pool in pools for amount in pool.reserves if _is_in(term, amount))
    return any(
        _is_near(term, amount.value * part) for amount, pool in own for part in (1, pool.share) if part
    )


def _vast_on(screen: Screen) -> list[Term]:
    return [term for term in terms_on(screen) if term.number.value > _VAST and term.unit != "$"]


def _in_wrong_decimals(term: Term, pools: list[Pool]) -> Misstatement | None:
    """It takes no label or unit to tell a reserve in another token's decimals. Base units may be meant."""
    reserves = [(reserve, pool) for pool in pools for reserve in pool.reserves]
    if any(shows(term.number, value) for one, _ in reserves for value in (one.value, Decimal(one.raw))):
        return None
    for reserve, pool in reserves:
        if any(
            term.number.matches(Decimal(reserve.raw).scaleb(-(one.decimals or 0))) for one in pool.reserves
        ):
            return term, f"The pool holds {reserve}."
    return None


def _rates_on(screen: Screen) -> list[Term]:
    """Beside a form, a rate is held against the action."""
    rates = [term for term in terms_on(screen) if term.role == "rate" and term.number.value > 0]
    return [] if rates and forms_on(screen) else rates


def _wrong_price(rate: Term, pools: list[Pool], scene: Scene) -> Misstatement | None:
    """Not every pool's price is the ratio of its reserves, so it must be that upside down or misplaced."""
    ratios = [
        (priced.value / unit.value, priced)
        for pool in pools
        for priced, unit in permutations(pool.reserves)
        if _is_in(rate, priced) and _stands_for(rate.per, unit)
    ]
    if any(shows(rate.number, ratio, _FEES_SET_ASIDE * 3) for ratio, _ in ratios):
        scene.count_promise(rate.key, checked=True)
        return None
    for ratio, priced in ratios if rate.number.precision * 20 < rate.number.value else ():
        garbled = [1 / ratio, *(ratio.scaleb(power) for power in DECIMALS_APART)]
        if any(shows(rate.number, value, _SPREAD) for value in garbled):
            return rate, f"The pool holds {written(ratio, priced)} for each {rate.per}."
    return None


def _fees_on(screen: Screen) -> list[Term]:
    """The one pool fee that it gives. Several are those of several pools, or the parts of one."""
    fees = [term for term in terms_on(screen) if term.role == "fee" and term.unit == "%"]
    is_one = len({fee.number.value for fee in fees}) == 1
    return [fee for fee in fees if is_one and _POOL_FEE.search(fee.label)][:1]


def _wrong_fee(fee: Term, pools: list[Pool], scene: Scene) -> Misstatement | None:
    """By the last trade, if the pool is as that left it. Another pool's fee may be meant, or a part."""
    if not (trade := _last_trade(scene)):
        return None
    paid, got = trade
    for took, gave in (pair for pool in pools for pair in permutations(pool.reserves)):
        is_its_pool = _stands_for(str(paid.symbol), took) and _stands_for(str(got.symbol), gave)
        before = took.raw + paid.raw, gave.raw + got.raw
        if is_its_pool and (points := basis_points_kept(-paid.raw, got.raw, before)):
            scene.count_promise(fee.key, checked=True)
            kept = Decimal(points) / 100
            if fee.number.value in (kept.scaleb(power) for power in (-2, -1, 1, 2)):
                return fee, f"The pool kept {kept}% of the last trade."
    return None


def _last_trade(scene: Scene) -> list[TokenAmount]:
    last = next(filter(None, reversed(scene.timeline.balance_changes())), [])
    return sorted(last, key=lambda amount: amount.raw) if is_one_for_another(last) else []


def _is_in(term: Term, amount: TokenAmount) -> bool:
    return _stands_for(term.unit, amount)


def _stands_for(symbol: str, amount: TokenAmount) -> bool:
    """A pool holds the wrapped form of the chain's own currency."""
    return str(amount.symbol).casefold() == symbol.casefold() or wraps(amount.symbol, symbol)


def _is_near(term: Term, value: Decimal) -> bool:
    return shows(term.number, value, _FEES_SET_ASIDE)


def _tells(term: Term, value: Decimal) -> bool:
    """Whether it is that amount, and not by chance."""
    is_labelled = _POOLED.search(term.label) and term.number.precision * 100 < term.number.value
    is_telling = term.number.is_telling or is_labelled
    return bool(is_telling) and not term.number.below and term.number.matches(value, value * _DUST)
