import random

import pytest

from web3sentinel.audit.evidence import steady


def test_a_fresh_address_is_no_change_however_it_is_written():
    chance = random.Random(8)
    for form in ["Owner: 0x{}", "Owner: 0x{:.4}…{:.4}", "to=0x{:.6}...{:.4}", "Hello - 0x{:.4} … {:.4} !"]:
        addresses = (chance.randbytes(20).hex() for _ in range(200))
        assert len({steady(form.format(address, address[::-1].upper())) for address in addresses}) == 1


@pytest.mark.parametrize("price", ["$999.5", "-$1,000.25", "$-3", "▲ 1.234,50", "+0.1", "12:05:59"])
def test_a_ticking_figure_is_no_change(price):
    assert steady(f"Now {price} each.") == "now # each."
