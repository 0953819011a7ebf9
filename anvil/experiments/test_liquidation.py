import pytest
from playwright.sync_api import expect

from web3sentinel import expect_chain, expect_figure
from web3sentinel.chain.rpc import Reverted

pytestmark = pytest.mark.slow


def test_a_long_is_liquidated_at_the_price_shown_and_not_before(position, wallet, chain):
    def liquidate_at(price):
        chain.transact("oracle", "setPrice", price, sender="owner")
        chain.transact("exchange", "liquidate", wallet.address, True, sender="owner")

    expect_figure(position.locator("[data-column='Liquidation price']")).to_equal("1822")
    with pytest.raises(Reverted, match="NotLiquidatable"):
        liquidate_at("1822.01e8")
    liquidate_at("1822e8")

    expect_chain(chain).to_have_emitted("PositionLiquidated", {"trader": wallet.address})
    expect_chain(chain).to_have_balance(wallet.address, "900", "USDC")
    expect(position).to_be_hidden()
