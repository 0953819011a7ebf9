"""A pool's token is told from a plain one by how it came to be."""

import pytest

from tests.support.contracts import DEPLOYER
from tests.support.exchange import exchange_app
from web3sentinel import Anvil, async_api
from web3sentinel.chain.allowances import shortfall_of
from web3sentinel.chain.transfers import is_minted_for_deposits, recent_transfers
from web3sentinel.core import block_on

pytestmark = pytest.mark.slow


def test_only_a_pools_token_is_minted_for_deposits():
    async def shares(url, tokens):
        async with async_api.Anvil.attach(url) as chain:
            found = {}
            for token in tokens:
                supply = await chain.call(token, "totalSupply() returns (uint256)")
                transfers = await recent_transfers(chain, [token])
                symbol = (await chain.amount(0, token)).symbol
                found[symbol] = [await is_minted_for_deposits(chain, transfers, supply * n) for n in (1, 2)]
            return found

    with Anvil() as node, exchange_app("swap", node):
        logs = node.web3.eth.get_logs({"fromBlock": 0})
        tokens = {log.address for log in logs if log.topics[0].hex().startswith("ddf252ad")}
        found = block_on(shares(node.url, tokens))
    # With twice the supply, the recent mints no longer account for it.
    assert found == {"USDT": [False, False], "OAK": [False, False], "UNI-V2": [True, False]}


def test_a_call_that_pays_more_than_its_sender_has_lacks_no_allowance():
    async def shortfall():
        async with async_api.Anvil() as chain:
            return await shortfall_of(chain, {"from": DEPLOYER, "to": DEPLOYER, "value": hex(10**40)})

    assert block_on(shortfall()) is None
