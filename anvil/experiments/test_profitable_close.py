import pytest
from playwright.sync_api import expect

from web3sentinel import expect_wallet

pytestmark = pytest.mark.slow


def test_a_long_closes_at_a_profit_after_a_rise(position, page, wallet, chain):
    expect_wallet(wallet).to_have_balance_changes({"USDC": "-100"})

    chain.override("oracle", "price", returns="2200e8")
    expect(position).to_contain_text("+100.00 USDC")
    position.get_by_role("button", name="Close long").click()

    expect_wallet(wallet).to_have_emitted("PositionClosed", {"pnl": 100_000_000})
    # The collateral and the profit, less a fee of 1 USDC each way.
    expect_wallet(wallet).to_have_balance_changes({"USDC": "198"})
    expect(page.get_by_text("Position closed.")).to_be_visible()
