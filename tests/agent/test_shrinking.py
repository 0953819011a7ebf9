from pydantic import TypeAdapter

from web3sentinel.agent.shrinking import shorter_ways
from web3sentinel.records.steps import Step

START = [{"do": "open", "url": ""}, {"do": "connect"}]
DEPOSIT = [{"do": "type", "target": "Deposit", "text": "5"}, {"do": "submit", "target": "Deposit"}]
REJECTED = [DEPOSIT[0], DEPOSIT[1] | {"mishap": "reject"}, {"do": "check", "text": "Declined"}]
BORROW = [{"do": "type", "target": "Borrow", "text": "2"}, {"do": "submit", "target": "Borrow"}]


def ways(*given):
    steps = TypeAdapter(list[Step]).validate_python(given)
    return [[given[at] for at in way] for way in shorter_ways(steps, list(range(len(steps))))]


def test_the_boldest_way_is_the_last_action_alone():
    check = {"do": "check", "no_text": "NaN"}
    assert ways(*START, *REJECTED, *DEPOSIT, *BORROW, check)[0] == [*START, *BORROW, check]


def test_a_check_of_a_figure_keeps_every_action_that_went_through():
    check = {"do": "check", "text": "Left: 3"}
    found = ways(*START, *REJECTED, *DEPOSIT, *BORROW, check)
    assert found[0] == [*START, *DEPOSIT, *BORROW, check]
    assert all(DEPOSIT[1] in way and BORROW[1] in way for way in found)


def test_a_page_that_is_left_at_once_is_not_opened():
    steps = [*START, {"do": "open", "url": "/a"}, {"do": "open", "url": "/b"}, {"do": "check", "text": "B"}]
    assert ways(*steps)[0] == [*START, *steps[-2:]]


def test_of_presets_in_a_row_the_last_stays_since_the_figure_rests_on_it():
    presets = [{"do": "click", "target": name} for name in ("25%", "50%", "75%")]
    ending = [{"do": "click", "target": "Remove"}, BORROW[1], {"do": "check", "text": "Got 1500"}]
    assert ways(*START, *presets, *ending)[0] == [*START, presets[-1], *ending]
    assert all(presets[-1] in way for way in ways(*START, *presets, *ending))
