"""Whatever a form was completed with, each probe that the rules make of it can be taken."""

from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import pytest

from web3sentinel.check.rule import FormControls, Recipe
from web3sentinel.check.rulebook import Rulebook
from web3sentinel.config.schema import GateConfig
from web3sentinel.records.intent import TokenAmount
from web3sentinel.records.steps import Click, Reload, Select, Target, Type


def recipe_for(text, decimals):
    amount = Type(target=Target(name="Amount"), text=text)
    token = [TokenAmount(raw=-1, token="0x" + "7e" * 20, symbol="OAK", decimals=decimals)]
    controls = FormControls(presets=[Click(target=Target(name="Max"))], has_a_maximum=True)
    return Recipe(
        target=amount.target, fill=[amount], amount=amount, tokens=token, spends=token, controls=controls
    )


@pytest.mark.parametrize("decimals", [0, 2, 6, 18])
@pytest.mark.parametrize("text", ["12", "5.8", "5,8", "0.0013"])
def test_what_is_dealt_has_no_more_places_than_its_token(text, decimals):
    probes = [
        steps for rule in Rulebook(GateConfig(), Path()) for steps in rule.probes(recipe_for(text, decimals))
    ]
    dealt = [Decimal(step.amount) for steps in probes for step in steps if step.do == "deal"]
    assert len(dealt) == 4
    assert all(amount.scaleb(decimals) % 1 == 0 for amount in dealt)


@pytest.mark.parametrize(("text", "smaller"), [("12", "4"), ("5,8", "2,1"), ("0.13", "0.04"), ("1", None)])
def test_a_smaller_amount_is_written_as_the_first_was(text, smaller):
    assert recipe_for(text, 2).smaller == smaller


def test_a_choice_is_made_once_on_each_page_since_its_picker_then_has_another_name():
    choice, plain = Select(target=Target(name="ETH"), option="OAK"), recipe_for("5.8", 18)
    controls = replace(plain.controls, linked=plain.amount, quote="2", settings=[[Click(target="Slow")]] * 2)
    recipe = replace(
        plain, fill=[choice, *plain.fill], is_a_trade=True, needs_approval=True, controls=controls
    )
    for steps in (steps for rule in Rulebook(GateConfig(), Path()) for steps in rule.probes(recipe)):
        assert steps.count(choice) <= 1 + steps.count(Reload()), steps
