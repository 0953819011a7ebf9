import pytest
from playwright.sync_api import expect

from web3sentinel import Market, expect_wallet, type_text
from web3sentinel.records.timeline import GuardDecision

pytestmark = pytest.mark.slow


def test_an_agent_keys_order_is_blocked_then_stubbed_and_filled(trade, wallet, sentinel, venue):
    def place_order():
        type_text(trade.get_by_label("Collateral"), "100")
        trade.get_by_label("Leverage").fill("5")
        trade.get_by_role("button", name="Place order").click()

    trade.get_by_role("tab", name="One-click").click()
    trade.get_by_role("button", name="Enable one-click trading").click()
    expect_wallet(wallet).to_have_last_request(action="ApproveAgent", outcome="signed")

    place_order()
    expect(trade.get_by_text("Order failed")).to_be_visible()
    (blocked,) = sentinel.timeline.of(GuardDecision)
    assert (blocked.action, blocked.allow_with) == ("blocked", None)
    assert blocked.intent.summary.startswith("long ETH-USD")

    Market(trade).answer_orders(venue.url, {"status": "filled", "filledSize": "500", "price": "2000.5"})
    place_order()
    expect(trade.get_by_text("Order filled: 500.00 USDC at $2,000.50")).to_be_visible()
    assert venue.received == []
