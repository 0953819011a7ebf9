import pytest
from playwright.sync_api import expect

from web3sentinel import Market

pytestmark = pytest.mark.slow

FEED = "*/ws/price"


def test_a_silent_feed_is_marked_stale_until_it_speaks_again(trade):
    market, prices = Market(trade), trade.get_by_role("region", name="Market")
    expect(prices).to_contain_text("Live")

    market.freeze(FEED)
    expect(prices.get_by_role("alert")).to_contain_text("The price feed is stale")

    market.resume(FEED)
    market.rewrite(FEED, {"price": "1500"})
    expect(prices).to_contain_text("$1,500.00")
    expect(prices.get_by_role("alert")).to_be_hidden()


def test_the_feed_comes_back_with_the_network(trade):
    market, prices = Market(trade), trade.get_by_role("region", name="Market")
    expect(prices).to_contain_text("Live")

    market.go_offline()
    market.rewrite(FEED, {"price": "1750"})
    market.go_online()

    expect(prices).to_contain_text("$1,750.00")
