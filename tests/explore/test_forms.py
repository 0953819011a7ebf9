"""One form stays one action, and a prerequisite outlasts bad luck."""

import pytest

from tests.support.environments import opened
from tests.support.tipjar import tipjar
from web3sentinel.async_api import Anvil
from web3sentinel.check.rule import Recipe
from web3sentinel.check.rulebook import Rulebook
from web3sentinel.confirm.findings import Findings
from web3sentinel.core import block_on
from web3sentinel.errors import StepFailed
from web3sentinel.explore.explorer import Explorer
from web3sentinel.explore.trials import Trial
from web3sentinel.explore.visitor import Visitor
from web3sentinel.records.steps import Click, Target, Type
from web3sentinel.records.timeline import WalletRequest

pytestmark = pytest.mark.slow
MAX = """$('amount').insertAdjacentHTML('afterend', '<button id=max aria-label=Max>Max</button>');
  $('send').textContent = 'Deposit';
  $('max').onclick = () => { $('amount').value = 5; $('send').textContent = 'Approve USDC' }"""
REVERTS_AT_FIRST = """const sound = $('send').onclick;
  $('send').onclick = async () => {
    if ((localStorage.goes = Number(localStorage.goes ?? 0) + 1) > %d) return sound();
    await ask('eth_sendTransaction', {from: account, data: '0xfe', gas: '0x30000'}); say('Failed.') }"""
TAKES_ONLY_A_LITTLE = """$('send').insertAdjacentHTML('beforebegin', '<input aria-label=Recipient>');
  objection = (text) => text >= 1 && 'That amount is too large.';
  $('amount').oninput = () => say('');"""
COPIES = """document.body.insertAdjacentHTML('beforeend', '<button id=copy>Copy</button>');
  $('copy').onclick = () => navigator.clipboard.writeText(account).then(() => say('Copied'), say)"""


@pytest.fixture
def surveyed(site, tmp_path):
    """What `then` makes of the atlas and the notebook, once the altered tip jar has been surveyed."""

    async def survey(url, then):
        async with Anvil() as chain, opened(url, tmp_path, chain) as app:
            explorer = Explorer(notebook := Findings(app, Rulebook(app.config.gate, tmp_path)))
            await explorer.crawl()
            await explorer._survey("/")
            return await then(explorer.atlas, notebook)

    return lambda script, then: block_on(survey(site(tipjar(script)), then))


async def names(atlas, notebook):
    return [action.name for action in atlas.actions.values()]


async def outcomes_of_a_prerequisite(atlas, notebook):
    (tip,) = atlas.actions.values()
    tip.recipe = Recipe(target=tip.target, fill=[Type(target=tip.target, text="1")])
    async with Visitor.after([tip], "next", atlas, notebook) as visitor:
        requests = visitor.driver.tab.timeline.of(WalletRequest)
        return [request.outcome for request in requests if request.method == "eth_sendTransaction"]


async def entries_of_the_recipe(atlas, notebook):
    (tip,) = atlas.actions.values()
    async with Visitor.after([], "trial", atlas, notebook) as visitor:
        await Trial(visitor, tip).complete()
    assert tip.done
    assert len(tip.tried_after) > 1
    return [step.target.name for step in tip.recipe.fill]


async def screen_after_copying(atlas, notebook):
    async with Visitor.after([], "copy", atlas, notebook) as visitor:
        await visitor.arrive("/")
        await visitor.do([Click(target=Target(name="Copy"))])
        return visitor.screen.text


def test_a_second_go_at_a_form_records_every_field(surveyed):
    assert surveyed(TAKES_ONLY_A_LITTLE, entries_of_the_recipe) == ["Recipient", "Amount"]


def test_a_page_may_copy_as_it_may_in_a_users_browser(surveyed):
    assert "Copied" in surveyed(COPIES, screen_after_copying)


def test_a_form_that_a_shortcut_has_filled_is_the_same_form(surveyed):
    assert surveyed(MAX, names) == ["Deposit"]


def test_a_prerequisite_that_reverts_is_tried_again(surveyed):
    assert surveyed(REVERTS_AT_FIRST % 1, outcomes_of_a_prerequisite) == ["reverted", "mined"]


def test_a_prerequisite_that_keeps_reverting_fails(surveyed):
    with pytest.raises(StepFailed, match='prerequisite "Send tip" failed'):
        surveyed(REVERTS_AT_FIRST % 3, outcomes_of_a_prerequisite)
