import pytest
from playwright.sync_api import expect

from web3sentinel import expect_figure, type_text

pytestmark = pytest.mark.slow


def test_a_keeper_fills_a_limit_order_once_the_price_reaches_it(trade, wallet, chain):
    def fill_orders(update):
        for order in chain.call("exchange", "limitOrdersOf", wallet.address):
            if update.arguments["price"] <= order["limitPrice"]:
                chain.transact("exchange", "executeLimitOrder", order["id"], sender="owner")

    trade.get_by_role("tab", name="Limit").click()
    type_text(trade.get_by_label("Collateral"), "100")
    type_text(trade.get_by_label("Limit price"), "1900")
    trade.get_by_role("button", name="Place limit order").click()
    open_orders = trade.get_by_role("table", name="Open orders")
    expect(open_orders).to_contain_text("$1,900.00")

    with chain.keeper("PriceUpdated", fill_orders):
        chain.transact("oracle", "setPrice", "1890e8", sender="owner")
        expect(open_orders).to_be_hidden()

    expect_figure(trade.locator("[data-column='Entry price']")).to_equal("1890")
