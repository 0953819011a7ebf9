import pytest
from playwright.sync_api import expect

from web3sentinel import expect_chain, expect_wallet

pytestmark = pytest.mark.slow


def test_an_order_reverts_when_the_price_moves_before_it_is_mined(ticket, wallet, chain):
    chain.pause_mining()
    ticket.get_by_role("button", name="Open position").click()
    expect_wallet(wallet).to_have_last_request(action="openPosition", outcome="pending")

    chain.override("oracle", "price", returns="2100e8")
    chain.resume_mining()

    expect_wallet(wallet).to_have_last_request(outcome="reverted", revert_reason="SlippageExceeded")
    expect(ticket.get_by_role("alert")).to_contain_text("The price moved to $2,100.00")
    expect_chain(chain).to_have_balance(wallet.address, "1000", "USDC")
