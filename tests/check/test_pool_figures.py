"""A list of pools, in which neighbouring figures may be of different ones."""

from decimal import Decimal

import pytest

from web3sentinel.check.pool_figures import misstated_pool
from web3sentinel.check.scene import Scene
from web3sentinel.core import finish
from web3sentinel.page.screen import Line, Screen
from web3sentinel.records.intent import TokenAmount
from web3sentinel.records.pools import Pool
from web3sentinel.records.steps import Wait
from web3sentinel.records.timeline import Timeline
from web3sentinel.trace.trace import Moment, Trace

RESERVES = [{"ELM": 2_001, "ASH": 91_341}, {"OAK": 2_361, "FIR": 7_007}, {"ASH": 91_341, "OAK": 15_271}]


PLAIN = {"live": False, "dialog": False, "announced": False, "control": None, "code": False}


class Witness:
    def __init__(self, screen, pools):
        self.screen, self.pools = screen, pools

    async def answer(self, question):
        return self.pools

    async def watch(self, holds, seconds, *, paced):
        return self.screen


def misstated_on(lines, pools):
    screen = Screen("http://127.0.0.1/", "", [], lines)
    trace = Trace([], [], [Moment(Wait(), 0, screen, screen, accounts=["0x1"])], [], Timeline())
    return finish(misstated_pool(Scene(trace, witness=Witness(screen, pools))))


def misstated(pools, *, in_cards):
    lines = [
        Line(text=f"Reserve {name}: {raw}", path=[1, *[10 + card] * in_cards, raw + card], **PLAIN)
        for card, pool in enumerate(pools)
        for name, raw in pool.items()
    ]
    amounts = (
        tuple(TokenAmount(raw=raw, token=name, symbol=name, decimals=0) for name, raw in pool.items())
        for pool in RESERVES
    )
    return misstated_on(lines, [Pool(reserves, Decimal(0)) for reserves in amounts])


@pytest.mark.parametrize("in_cards", [True, False])
def test_two_pools_are_not_taken_for_one(in_cards):
    assert misstated(RESERVES, in_cards=in_cards) is None


def test_a_wrong_reserve_is_found_among_them():
    term, truth = misstated([*RESERVES[:2], {"ASH": 91_341, "OAK": 15}], in_cards=True)
    assert (term.text, truth) == ("Reserve OAK: 15", "The pool holds 91341 ASH and 15271 OAK.")


@pytest.mark.parametrize(
    ("shown", "truth"),
    [
        ("8,200,000,000,000,000", "The pool holds 8200 ELM."),
        ("8200000000000000000000", None),
        ("9" * 16, None),
    ],
)
def test_a_bare_figure_is_a_reserve_in_the_other_tokens_decimals(shown, truth):
    usd = TokenAmount(raw=30_750 * 10**6, token="USD", symbol="USD", decimals=6)
    elm = TokenAmount(raw=8_200 * 10**18, token="ELM", symbol="ELM", decimals=18)
    found = misstated_on([Line(text=shown, path=[1], **PLAIN)], [Pool((usd, elm), Decimal(0))])
    assert (found and found[1]) == truth
