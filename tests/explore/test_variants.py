"""The choices that are tried in a form's two lists of tokens."""

from types import SimpleNamespace

import pytest

from web3sentinel.explore.candidates import Picker
from web3sentinel.explore.funds import Funds, Token
from web3sentinel.explore.states import State
from web3sentinel.explore.variants import variants_of

UNSET = SimpleNamespace(options=[], reads="Select token", value="")


@pytest.mark.parametrize("known", [[], ["ASH"], ["ASH", "ELM"]])
@pytest.mark.parametrize("options", [("ASH Ash coin", "ELM Elm coin"), ("ASH", "Some other coin")])
def test_two_tokens_are_chosen_however_few_the_page_has_read(known, options):
    funds = Funds([], [])
    funds.tokens = {name: Token(name, name, 18, False, False, False) for name in known}
    place = SimpleNamespace(state=State("/"), pickers=[Picker(UNSET, options, searches=False)] * 2)
    first, second = variants_of(place, funds, "ETH")[0].choices
    assert {first[:3], second[:3]} == {option[:3] for option in options}


def test_a_list_with_no_choice_does_not_get_the_one_that_the_other_shows():
    options, chosen = ("Ash", "Elm"), SimpleNamespace(options=[], reads="Ash", value="")
    place = SimpleNamespace(
        state=State("/"), pickers=[Picker(one, options, False) for one in (chosen, UNSET)]
    )
    assert variants_of(place, Funds([], []), "ETH")[0].choices == (None, "Elm")
