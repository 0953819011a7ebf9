"""The contracts that apps take for granted, one clock for page and chain, and other kinds of node."""

from datetime import timedelta

import pytest
from eth_abi import encode
from eth_utils import keccak

from tests.support.contracts import logged_node
from web3sentinel import Anvil, Sentinel
from web3sentinel.chain.well_known import MULTICALL3, PERMIT2
from web3sentinel.errors import UsageError

MONTH = timedelta(days=30).total_seconds()


def test_an_empty_chain_has_multicall3_and_permit2():
    with Anvil(chain_id=8453) as base:
        assert base.call(MULTICALL3, "getChainId() returns (uint256)") == 8453
        kind = keccak(text="EIP712Domain(string name,uint256 chainId,address verifyingContract)")
        domain = encode(
            ["bytes32", "bytes32", "uint256", "address"], [kind, keccak(text="Permit2"), 8453, PERMIT2]
        )
        assert base.rpc("eth_call", {"to": PERMIT2, "data": "0x3644e515"}) == "0x" + keccak(domain).hex()
        assert base.web3.eth.block_number == 0


def test_a_node_that_is_no_anvil_is_forked(chain):
    with logged_node(chain.url, lacks=["anvil_metadata", "anvil_nodeInfo"]) as (url, _):
        with pytest.raises(UsageError, match="--fork"), Anvil.attach(url):
            pass
        with Anvil(fork_url=url) as fork:
            assert fork.chain_id == chain.chain_id


def test_a_reorg_on_a_fork_undoes_what_its_blocks_first_touched(chain):
    keeps_the_value, payer = "0x" + "22" * 20, "0x" + "11" * 20
    chain.rpc("anvil_setCode", keeps_the_value, "0x34600055")
    chain.mine()
    with Anvil(fork_url=chain.url) as fork:
        fork.mine()
        with pytest.raises(UsageError, match="first block of a fork"):
            fork.reorg()
        fork.transact(keeps_the_value, "keep()", sender=payer, value=5)
        fork.reorg()
        kept = int(fork.rpc("eth_getStorageAt", keeps_the_value, "0x0", "latest"), 16)
        assert (kept, fork.balance(keeps_the_value), fork.web3.eth.get_transaction_count(payer)) == (0, 0, 0)


@pytest.mark.slow
def test_page_and_chain_share_a_clock(chromium, site, cleanup):
    old = cleanup.enter_context(Anvil())
    old.rpc("evm_setTime", old.web3.eth.get_block("latest").timestamp + int(MONTH))
    old.mine()
    fork = cleanup.enter_context(Anvil(fork_url=old.url))
    page = cleanup.enter_context(Sentinel(fork)).new_page(chromium)
    cleanup.callback(page.context.close)
    page.goto(site())

    def lead():
        return (page.evaluate("Date.now()") / 1000 - old.web3.eth.get_block("pending").timestamp) / MONTH

    assert round(lead(), 2) == 0
    with fork.snapshot():
        fork.move_time(timedelta(days=30), page=page)
        assert round(lead(), 2) == 1
        page.reload()
        assert round(lead(), 2) == 1
    assert round(lead(), 2) == 0
    page.reload()
    assert round(lead(), 2) == 0
