"""Each kind of page that real dApps have. All are sound, and none gives the wallet a token."""

import time

import pytest
from eth_utils import keccak

from tests.support.cli import web3sentinel
from tests.support.patterns import EXPECTED, INVITE_CODE, pattern_app
from tests.support.tipjar import tipjar

pytestmark = pytest.mark.slow
APPROVE = "0x095ea7b3"
# The rules that could blame such a page in error.
SILENT_RULES = {
    "status-button": ["over-balance"],
    "slow-polling": ["stale-value", "action-hangs"],
    "required-file": ["action-hangs"],
    "node-faucet": ["action-hangs", "page-error"],
    "compact-numbers": ["stale-value", "amount-mismatch"],
    "late-button": ["amount-mismatch", "over-balance"],
    "late-quote": ["false-success"],
    "chinese": ["false-success", "negative-amount"],
    "foreign": ["rejection-unhandled", "malformed-amount"],
    "one-off-items": ["double-submit", "false-success", "rejection-unhandled"],
}


def selector(signature):
    return f"0x{keccak(text=signature)[:4].hex()}"


@pytest.mark.parametrize("name", [name for name, functions in EXPECTED.items() if functions])
def test_each_action_is_completed_and_listed_once(anvil, explore, name):
    with pattern_app(name, anvil) as url:
        block = anvil.rpc("eth_blockNumber")
        explored = explore(url, *SILENT_RULES.get(name, ()))
    expected = sorted(map(selector, EXPECTED[name]))
    listed = [one.selector for one in explored.actions if one.selector != APPROVE or APPROVE in expected]
    assert sorted(listed, key=str) == expected, explored.actions
    assert {action.status for action in explored.actions} == {"tested"}
    assert explored.findings == []
    assert anvil.rpc("eth_blockNumber") == block  # each user had a fork


def test_an_approval_is_for_the_spender_on_screen(anvil, explore):
    with pattern_app("approval-form", anvil) as url:
        (action,) = explore(url).actions
    (spender,) = [step.text for step in action.steps if step.do == "type" and step.text.startswith("0x")]
    assert anvil.rpc("eth_getCode", spender, "latest") != "0x"
    assert spender != action.to.lower()


def test_a_revocation_is_an_action_and_a_setting_is_none(anvil, explore):
    with pattern_app("asides", anvil) as url:
        listed = [(one.control, one.status) for one in explore(url).actions if "approval" not in one.control]
    assert listed == [("Deposit", "tested"), ("Revoke", "tested")]


def test_shares_are_earned_and_never_dealt(anvil, explore):
    with pattern_app("shares", anvil) as url:
        (redeem,) = [one for one in explore(url).actions if one.selector == selector("redeem(uint256)")]
    assert redeem.to not in [step.token for step in redeem.steps if step.do == "deal"]
    assert [step.do for step in redeem.steps].count("submit") == 2


def test_a_way_out_that_leads_to_no_form_is_untested(anvil, explore):
    with pattern_app("empty-tab", anvil) as url:
        (stuck,) = [one for one in explore(f"{url}?locked").actions if one.status == "untested"]
    assert stuck.control == "Remove"
    assert "no form was found that takes it back" in stuck.reason


def test_what_cannot_be_guessed_is_untested_until_it_is_hinted(anvil, explore):
    with pattern_app("invite", anvil) as url:
        (stuck,) = explore(url).actions
        (joined,) = explore(url, explore={"hints": {"fields": {"*code*": INVITE_CODE}}}).actions
    assert stuck.status == "untested"
    assert stuck.reason.startswith('The button stayed "Join", and disabled.')
    assert "This invite code is not valid" in stuck.reason
    assert joined.selector == selector("join(bytes32)")


def test_exploring_goes_on_from_a_hinted_flow(site, explore):
    gate = """const jar = document.querySelector('section'); jar.hidden = true;
      onkeydown = ({key}) => (jar.hidden &&= key !== 'F2')"""
    url, flows = site(tipjar(gate)), [{"name": "unlock", "steps": [{"do": "press", "key": "F2"}]}]
    assert explore(url).actions == []
    (tip,) = explore(url, flows=[flows[0] | {"explore": True}]).completed
    assert tip.control == "Send tip"


def test_neither_a_run_nor_its_replay_moves_the_clock_of_the_users_anvil(anvil, tmp_path):
    with pattern_app("timelock", anvil) as url:
        ran = web3sentinel(tmp_path, "run", url, "--anvil", anvil.url)
        assert "move_time" in [step["do"] for action in ran.report["actions"] for step in action["steps"]]
        replayed = web3sentinel(tmp_path, "replay")
    assert replayed.code == ran.code == 0, replayed.output
    anvil.mine()
    assert anvil.web3.eth.get_block("latest").timestamp == pytest.approx(time.time(), abs=3600)


def test_a_landing_page_that_leads_a_new_user_on_is_not_where_the_action_is(site, explore):
    landing = """const jar = document.querySelector('section'), way = document.createElement('button');
      const draw = () => ([jar.hidden, way.hidden] = [!location.hash, Boolean(location.hash)]);
      way.textContent = 'Launch';
      way.onclick = () => ((location.hash = '#/app'), draw(), $('connect').click());
      $('connect').style.display = 'none';
      document.body.append(way);
      draw()"""
    (tip,) = explore(site(tipjar(landing))).completed
    assert (tip.route, tip.control) == ("/#/app", "Send tip")


def test_of_a_long_list_of_pages_three_are_visited(site, explore):
    names = ["oak", "ash", "elm", "fir", "yew", "box", "bay"]
    rows = "".join(f'<li><a href="#/jars/{name}">Open</a></li>' for name in names)
    menu = "".join(f'<a href="#/help/{name}">{name}</a> ' for name in names)
    routes = explore(site(tipjar("", f"<ul>{rows}</ul><p>{menu}</p>")), explore={"enabled": False}).routes
    assert sorted(route for route in routes if "jars" in route) == [
        "/#/jars/ash",
        "/#/jars/bay",
        "/#/jars/oak",
    ]
    assert sum("help" in route for route in routes) == len(names)


def test_a_connect_button_that_is_only_an_icon_is_found(site, explore):
    icon = """$("connect").innerHTML = '<svg width="20" height="20"><circle r="9" cx="10" cy="10"/></svg>'"""
    assert [action.control for action in explore(site(tipjar(icon))).completed] == ["Send tip"]


def test_an_amount_that_is_rounded_to_cents_is_found(site, explore):
    rounding = "toWei = (text) => BigInt(Math.round(Number(text) * 100)) * 10n ** 16n"
    page = tipjar(rounding).replace("<label>Amount", "<label>Amount (ETH)")
    assert [finding.rule for finding in explore(site(page), "amount-mismatch").findings] == [
        "amount-mismatch"
    ]
