"""The fee and the price impact of a trade whose pools hold the product of their reserves constant."""

import contextlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from math import prod

from web3sentinel.chain.node import Chain
from web3sentinel.core import either
from web3sentinel.errors import ChainError
from web3sentinel.records.intent import Effects, TokenAmount

_BASIS_POINTS, _MOST = 10_000, 1_000
_EXACT = Fraction(1, 1_000)
"""Of a basis point. A pool of another kind comes so near to a whole number only by chance."""


@dataclass(frozen=True)
class _Hop:
    token_in: str | None
    fee: Decimal
    impact: Decimal


async def pool_fee_of(chain: Chain, effects: Effects, trader: str) -> Decimal | None:
    """As a share of the trade."""
    hops = await _hops(chain, effects, trader)
    return 1 - prod((1 - hop.fee for hop in hops), start=Decimal(1)) if hops else None


async def price_impact_of(chain: Chain, effects: Effects, trader: str) -> Decimal | None:
    """By what share the trade's size has made its price worse, fees aside. None if it was split."""
    hops = await _hops(chain, effects, trader)
    is_one_path = hops and len({hop.token_in for hop in hops}) == len(hops)
    return 1 - prod((1 - hop.impact for hop in hops), start=Decimal(1)) if is_one_path else None


async def _hops(chain: Chain, effects: Effects, trader: str) -> list[_Hop]:
    """None of them unless each pool's fee is a whole number of basis points."""
    changes: defaultdict[str, list[TokenAmount]] = defaultdict(list)
    for change in (change for change in effects.balance_changes if change.holder.lower() != trader.lower()):
        changes[change.holder].append(change.amount)
    hops = []
    for pool, amounts in changes.items():
        gave, took = min(amounts, key=lambda one: one.raw), max(amounts, key=lambda one: one.raw)
        is_an_exchange = len(amounts) == 2 and gave.raw < 0 < took.raw
        if is_an_exchange and None not in (gave.decimals, took.decimals):
            reserves = [await _held_before(chain, pool, one, effects.block or 1) for one in (took, gave)]
            if (fee := basis_points_kept(took.raw, -gave.raw, reserves)) is None:
                return []
            hops.append(_Hop(took.token, Decimal(fee) / _BASIS_POINTS, Decimal(-gave.raw) / reserves[1]))
    return hops


def basis_points_kept(paid: int, got: int, reserves: Sequence[int]) -> int | None:
    """It is taken from what comes in, or from what goes out."""
    first, second = reserves
    if not first or second <= got:
        return None
    shares = Fraction(got * first, (second - got) * paid), Fraction(got * (first + paid), second * paid)
    for fee in ((1 - share) * _BASIS_POINTS for share in shares):
        slack = _EXACT + Fraction(2 * _BASIS_POINTS, min(paid, got))
        most_slack = _EXACT * (20 if round(fee) % 5 else 100)  # chance gives a round number less often
        if 0 <= round(fee) <= _MOST and abs(fee - round(fee)) <= slack < most_slack:
            return round(fee)
    return None


async def _held_before(chain: Chain, pool: str, amount: TokenAmount, block: int) -> int:
    if amount.token is None:
        return int(await either(chain.rpc("eth_getBalance", pool, hex(block - 1))), 16)
    call = {"to": amount.token, "data": f"0x70a08231{pool[2:]:0>64}"}
    with contextlib.suppress(ChainError, ValueError):
        return int(await either(chain.rpc("eth_call", call, hex(block - 1))), 16)
    return 0
