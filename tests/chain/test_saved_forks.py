"""The explorer's forks, as a later user gets them."""

from dataclasses import replace

import pytest

from web3sentinel import async_api
from web3sentinel.chain.forks import Forks
from web3sentinel.core import block_on

HOUR = 3600


@pytest.mark.slow
def test_the_clock_of_a_saved_fork_stands_still():
    async def now(fork):
        return int((await fork.rpc("eth_getBlockByNumber", "latest", False))["timestamp"], 16)

    async def times():
        async with async_api.Anvil() as base:
            forks = Forks(base)
            try:
                async with forks.lent(None) as fork:
                    saved, then = await fork.saved(), await now(fork)
                # As if it had been saved an hour ago, when its clock was that much further ahead.
                old = replace(saved, saved_at=saved.saved_at - HOUR, clock_ahead=saved.clock_ahead + HOUR)
                async with forks.lent(old) as fork:
                    return then, await now(fork)
            finally:
                await forks.aclose()

    then, later = block_on(times())
    assert 0 <= later - then < HOUR / 10
