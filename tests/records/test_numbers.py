from decimal import Decimal

import pytest

from web3sentinel.records.numbers import numbers_in, without_numbers


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("Balance: 1,234.50 USDC", [["1234.5"]]),
        ("1.234,50 €", [["1234.5"]]),
        ("1\u202f234,5", [["1234.5"]]),
        ("1'234'567.5", [["1234567.5"]]),
        ("12,34,567.00", [["1234567"]]),
        ("1.2K and 3,4M", [["1200"], ["3400000"]]),
        ("5 MKR, 5MKR", [["5"], ["5"]]),
        ("1,234", [["1234", "1.234"]]),
        ("1.234", [["1.234", "1234"]]),
        ("0,123", [["0.123"]]),
        ("-$12.50 \u22123", [["-12.5"], ["-3"]]),
        ("from 1-5.", [["1"], ["5"]]),
        (".5", [["0.5"]]),
        ("0.0₄52 ETH", [["0.000052"]]),
        ("$1.2m in 5m", [["1200000"], ["5"]]),
        ("余额5,000.5 或 3万", [["5000.5"], ["30000"]]),
        ("0x12ab…9034 holds ERC20 since 1.2.2030", []),
    ],
)
def test_numbers_are_read_as_people_write_them(text, readings):
    expected = [[Decimal(reading) for reading in figure] for figure in readings]
    assert [list(figure.readings) for figure in numbers_in(text)] == expected


@pytest.mark.parametrize(
    ("text", "value", "matches"),
    [
        ("1.2K", "1249", True),
        ("1.2K", "1299", True),
        ("1.2K", "1300", False),
        ("10.00", "10.004", True),
        ("10.00", "10.01", False),
        ("1.234", "1234", True),
        ("<0.01", "0.00003", True),
        ("<$0.01", "0.015", False),
    ],
)
def test_a_figure_matches_what_rounds_or_cuts_to_it(text, value, matches):
    assert numbers_in(text)[0].matches(Decimal(value)) is matches


def test_masking_hides_prices_and_addresses():
    assert without_numbers("Buy at $2,001.5 as 0xAb12...9f") == "Buy at $# as #"
