import pytest

from web3sentinel.drive.expected_values import fits


@pytest.mark.parametrize(
    ("actual", "right", "wrong", "tolerance"),
    [
        (1_933_994_137, ">= 1.9e9", ">=1970000000", "0%"),
        ("99.99", "<100", "<99.99", "0%"),
        (10**30 + 1, str(10**30 + 1), str(10**30), "0%"),
        (-100, "-101", "-102", "1%"),
        ("0xAbC1", "0xabc1", "0xabc2", "0%"),
        (["0xA1", 2], '["0xa1", 2]', "[2]", "0%"),
        (True, True, "1", "0%"),
        ("<0.01", "<0.01", "<5", "0%"),
    ],
)
def test_a_value_fits_what_is_right_and_not_what_is_wrong(actual, right, wrong, tolerance):
    assert (fits(actual, right, tolerance), fits(actual, wrong, tolerance)) == (True, False)
