"""Figures on screens that are written out here, with no browser."""

from dataclasses import replace
from decimal import Decimal

import pytest

from web3sentinel.check.past_amounts import garbled
from web3sentinel.check.promises import shows
from web3sentinel.page.labels import labelled_figures
from web3sentinel.page.ownership import is_about_the_user
from web3sentinel.page.screen import Line, Screen
from web3sentinel.page.texts import without_initials
from web3sentinel.records.intent import TokenAmount
from web3sentinel.records.numbers import numbers_in

SWAP = [
    TokenAmount(raw=-12 * 10**17, symbol="ETH", decimals=18),
    TokenAmount(raw=2_391_456_789, token="0x" + "7e" * 20, symbol="USDC", decimals=6),
]


def screen_of(*texts):
    plain = {"live": False, "dialog": False, "announced": False, "control": None, "code": False}
    return Screen("", "", [], [Line(text=text, path=[1, n], **plain) for n, text in enumerate(texts, 2)])


@pytest.mark.parametrize(
    ("lines", "wrong"),
    [
        (["Sold 1.2 ETH", "Bought 2,391.45 USDC"], []),
        (["Sold 2,391.45 ETH", "Bought 1.2 USDC"], ["2,391.45", "1.2"]),
        (["Balloons in: 2391.4567", "ETH out: 1.2"], []),
        (["ETH in: 2391.4567", "Dollars out: 1.2"], ["2391.4567"]),
        (["Bought 0.000000002391 USDC"], ["0.000000002391"]),
        (["Fee 1.2 USDC", "Sold 1.2 ETH", "Bought 2,391.45 USDC"], []),
        (["Volume 1200000 ETH"], []),
    ],
)
def test_a_past_trade(lines, wrong):
    assert [term.number.text for term, _ in garbled(screen_of(*lines), [SWAP])] == wrong


def test_a_label_does_not_depend_on_the_letters_of_an_address():
    labels = [
        labelled_figures(screen_of(address, "🎈 5"))[0].label for address in ("0x1234…5678", "0xAbcd…efAB")
    ]
    assert labels == ["", ""]


@pytest.mark.parametrize(("value", "is_shown"), [("102283", True), ("102.2801", True), ("100", False)])
def test_a_rounded_figure_with_a_comma(value, is_shown):
    assert shows(numbers_in("102,280")[0], Decimal(value)) == is_shown


@pytest.mark.parametrize(("path", "is_over_it"), [([1, 2, 3], True), ([1, 2, 3, 4, 5, 6], False)])
def test_a_heading_deep_in_another_card_says_nothing_of_a_figure(path, is_over_it):
    heading, line = screen_of("Your positions", "Liquidity: 5 OAK").lines
    screen = Screen("", "", [], [replace(heading, path=path), line := replace(line, path=[1, 8, 9])])
    assert is_about_the_user(line, screen) == is_over_it


@pytest.mark.parametrize(
    ("name", "plain"),
    [("US USDC", "USDC"), ("W WETH Wrapped", "WETH Wrapped"), ("ETH Ethereum",) * 2, ("OP Optimism",) * 2],
)
def test_a_symbol_is_not_taken_for_the_initials_of_a_logo(name, plain):
    assert without_initials(name) == plain
