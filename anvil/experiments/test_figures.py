"""The page works its figures out by itself. The contract has the last word."""

import pytest

from web3sentinel import expect_figure

pytestmark = pytest.mark.slow


def test_the_preview_agrees_with_the_contracts_quote(ticket, chain):
    chain.override("oracle", "price", returns="1987.654321e8")
    quote = ("exchange", "quoteOpen", True, "100 USDC", 10)

    def shown(label):
        return expect_figure(ticket.locator(f"dt:text-is('{label}') + dd"))

    shown("Fee").to_match_call(*quote, field="fee", decimals="USDC")
    shown("Liquidation price").to_match_call(*quote, field="liquidatesAt", decimals=8)


def test_a_positions_figures_agree_with_the_contract_as_the_price_moves(position, wallet, chain):
    pnl = expect_figure(position.locator("[data-column='PnL']"))
    for price in "2123.45e8", "1876.54e8":
        chain.override("oracle", "price", returns=price)
        pnl.to_match_call("exchange", "unrealizedPnl", wallet.address, True, decimals="USDC")

    liquidation = expect_figure(position.locator("[data-column='Liquidation price']"))
    liquidation.to_match_call("exchange", "liquidationPrice", wallet.address, True, decimals=8)
