"""A price is moved where it is stored, however the contract has packed and scaled it."""

import pytest
from eth_utils import keccak

from tests.support.contracts import deploy
from web3sentinel import Anvil, async_api
from web3sentinel.chain.prices import move_price
from web3sentinel.core import block_on
from web3sentinel.errors import StepFailed
from web3sentinel.records.chain_steps import MovePrice

ROUND = "latestRoundData() returns (uint80,int256,uint256,uint256,uint80)"


@pytest.fixture(scope="module")
def anvil():
    with Anvil() as chain:
        yield chain


def move(anvil, contract, signature, **settings):
    async def run():
        async with async_api.Anvil.attach(anvil.url) as chain:
            call = f"0x{keccak(text=signature)[:4].hex()}"
            await move_price(chain, MovePrice(contract=contract, call=call, **settings))

    block_on(run())


@pytest.mark.parametrize(("percent", "price"), [("2", 2040), ("-37.5", 1250)])
def test_the_price_moves_and_its_neighbours_stay(anvil, percent, price):
    feed = deploy(anvil, "PackedFeed")
    move(anvil, feed, "latestRoundData()", word=1, percent=percent)
    answer = anvil.call(feed, ROUND)
    assert list(answer.values() if isinstance(answer, dict) else answer) == [
        7,
        price * 10**18,
        1_700_000_000,
        1_700_000_060,
        7,
    ]


@pytest.mark.parametrize("signature", ["computed()", "missing()"])
def test_a_number_that_is_stored_nowhere_is_refused(anvil, signature):
    with pytest.raises(StepFailed, match="No storage slot holds"):
        move(anvil, deploy(anvil, "PackedFeed"), signature, percent="2")
