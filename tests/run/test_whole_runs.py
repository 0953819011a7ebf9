"""Whole runs. Each fills two cores, so they share a file, and thereby a worker."""

import json
import re

import pytest

from tests.support.cli import pytest_in, web3sentinel
from tests.support.lending import lending
from tests.support.npm import ROOT, npm_project

pytestmark = [pytest.mark.slow, pytest.mark.whole_run, pytest.mark.timeout(1800)]
EXAMPLE = ROOT / "examples/perps"
CONFIG = (EXAMPLE / "web3sentinel.toml").read_text()
PLANTED = dict(re.findall(r"^\| `([a-z-]+)` \| (\S+) \|", (EXAMPLE / "README.md").read_text(), re.MULTILINE))
RULES = {
    "wrong-pnl": "position-mismatch",
    "wrong-liquidation-price": "position-mismatch",
    "hidden-fee": "amount-mismatch",
}
UNHURRIED = "[explore]\nseconds = 800"  # on a busy machine


def run_the_demo(folder, bugs):
    npm_project("anvil"), npm_project("examples/perps")
    (folder / "web3sentinel.toml").write_text(f'root = "{EXAMPLE}"\n{CONFIG}\n{UNHURRIED}')
    return web3sentinel(folder, "run", env={"PERPS_BUGS": bugs})


@pytest.fixture(scope="module")
def buggy(tmp_path_factory):
    return run_the_demo(tmp_path_factory.mktemp("buggy"), "all")


def test_every_planted_bug_is_confirmed_where_it_is(buggy):
    assert buggy.code == 1
    planted = {(RULES.get(name, name), route.strip("`")) for name, route in PLANTED.items()}
    planted.add(("offer-fails", "/"))  # with the hidden fee, "Max" is more than there is
    everywhere = {rule for rule, route in planted if route == "all"}
    found = {(one["rule"], "all" if one["rule"] in everywhere else one["route"]) for one in buggy.confirmed}
    assert found == planted, buggy.output
    assert {one["subject"] for one in buggy.confirmed} >= {"profit", "liquidation"}


def test_most_findings_name_a_file_that_holds_their_bug_or_shows_it(buggy):
    def is_right(finding):
        source = (ROOT / finding["location"]["file"]).read_text() if finding["location"] else ""
        names = [name for name in PLANTED if RULES.get(name, name) == finding["rule"]]
        shown = filter(None, [finding["control"]])
        return any(f'"{name}"' in source for name in names) or any(text in source for text in shown)

    missed = [(one["id"], one["location"]) for one in buggy.confirmed if not is_right(one)]
    assert len(missed) <= len(buggy.confirmed) / 5, missed
    assert all((buggy.folder / ".web3sentinel/run" / one["trace"]).exists() for one in buggy.confirmed)


def test_promoted_tests_fail_until_the_bugs_are_fixed(buggy):
    chosen = ["unlimited-approval", "stale-value", "connection-lost"]
    assert web3sentinel(buggy.folder, "promote", *chosen).code == 0
    failing = pytest_in(buggy.folder, env={"PERPS_BUGS": "all"}).output
    assert sorted(re.findall(r"^FAILED .* - AssertionError: ([a-z-]+):", failing, re.M)) == sorted(chosen), (
        failing
    )
    assert "3 passed" in pytest_in(buggy.folder, env={"PERPS_BUGS": ""}).output


def test_the_clean_exchange_passes(tmp_path):
    ran = run_the_demo(tmp_path, "")
    assert (ran.code, ran.confirmed) == (0, []), ran.output
    completed = {action["control"] for action in ran.report["actions"] if action["steps"]}
    assert completed >= {"Get test USDC", "Open position", "Close long", "Deposit", "Withdraw"}


def test_bugs_are_confirmed_in_another_framework_wording_and_layout(tmp_path):
    (tmp_path / "web3sentinel.toml").write_text(UNHURRIED)
    with lending() as (url, chain):
        ran = web3sentinel(tmp_path, "run", url, "--anvil", chain.url)
    planted = {bug["rule"] for bug in json.loads((ROOT / "tests/apps/lending/bugs.json").read_text())}
    assert (ran.code, {finding["rule"] for finding in ran.confirmed}) == (1, planted), ran.output
