"""The same verbs as steps, as a flow in web3sentinel.toml has them."""

import tomllib

import pytest

from web3sentinel.core import finish
from web3sentinel.drive.driver import Driver
from web3sentinel.records.steps import Flow

pytestmark = pytest.mark.slow

FLOW = """
name = "A keeper fills a limit order at the mark price"
steps = [
  { do = "keeper", on = "LimitOrderPlaced", contract = "exchange", arguments = [
    "$id"], function = "executeLimitOrder" },
  { do = "click", target = "Limit" },
  { do = "type", target = "Collateral", text = "100" },
  { do = "submit", target = "Place limit order" },
  { do = "check", text = "Close long" },
  { do = "override", contract = "oracle", function = "price", returns = "2200e8" },
  { do = "check_figure", label = "Mark price", contract = "oracle", function = "price", decimals = 8 },
  { do = "check_figure", label = "PnL", contract = "exchange", function = "unrealizedPnl", arguments = [
    "$wallet", true], decimals = "USDC" },
]
"""


def test_a_flow_with_a_keeper_and_a_price_move(trade, app, wallet, chain):
    finish(Driver(trade, app.url).perform_all(Flow(**tomllib.loads(FLOW)).steps))
    assert chain.call("exchange", "unrealizedPnl", wallet.address, True) > 0
