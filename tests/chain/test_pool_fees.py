"""The fee and the price impact of a trade, worked out from what its pools held."""

from decimal import Decimal
from itertools import pairwise
from random import Random

import pytest

from tests.support.contracts import DEPLOYER
from tests.support.deployment import Deployment
from web3sentinel.chain.pool_fees import basis_points_kept, pool_fee_of, price_impact_of
from web3sentinel.core import finish

FOREVER = 2**40


def trades():
    lot = Random(1)
    for _ in range(200):
        first, second = (lot.randrange(10**12, 10 ** lot.randint(13, 25)) for _ in range(2))
        yield first // lot.randint(3, 1000), first, second


@pytest.mark.parametrize("fee", [0, 5, 25, 30, 100])
def test_a_fee_is_read_from_the_reserves(fee):
    for paid, first, second in trades():
        net = paid * (10_000 - fee)
        assert basis_points_kept(paid, net * second // (first * 10_000 + net), [first, second]) == fee


def test_a_pool_with_a_fixed_price_has_none():
    for paid, first, second in trades():
        assert basis_points_kept(paid, paid * second * 9_999 // (first * 10_000), [first, second]) is None


@pytest.mark.parametrize(("pools", "fee", "impact"), [(1, "0.003", "0.0196"), (2, "0.005991", "0.0383")])
def test_each_pool_of_a_route_adds_to_both(node, pools, fee, impact):
    on = Deployment(node)
    route = [on.token(symbol) for symbol in ("ASH", "ELM", "FIR")[: pools + 1]]
    factory = on.deploy("@uniswap/v2-core/build/UniswapV2Factory", DEPLOYER)
    router = on.deploy("@uniswap/v2-periphery/build/UniswapV2Router02", factory.address, DEPLOYER)
    for token in route:
        on.send(token.functions.approve(router.address, 2**255))
    path = [token.address for token in route]
    for pair in pairwise(path):
        on.send(router.functions.addLiquidity(*pair, 1000 * 10**18, 1000 * 10**18, 0, 0, DEPLOYER, FOREVER))
    swap = [20 * 10**18, 0, path, DEPLOYER, FOREVER]
    effects = node.transact(router.address, "swapExactTokensForTokens", *swap, sender=DEPLOYER)

    assert finish(pool_fee_of(node, effects, DEPLOYER)) == Decimal(fee)
    assert round(finish(price_impact_of(node, effects, DEPLOYER)), 4) == Decimal(impact)
