"""Whole runs on the example exchange."""

import re

import pytest

from tests.support.cli import pytest_in, web3sentinel
from tests.support.contracts import logged_node
from tests.support.npm import ROOT, npm_project
from tests.support.perps import perps
from web3sentinel import Anvil

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800)]
EXAMPLE = ROOT / "examples/perps"
CONFIG = (EXAMPLE / "web3sentinel.toml").read_text()
FLOWS = CONFIG[CONFIG.index("[[flows]]") :]
PLANTED = dict(re.findall(r"^\| `([a-z-]+)` \| (\S+) \|", (EXAMPLE / "README.md").read_text(), re.MULTILINE))


def run_the_demo(folder, bugs):
    npm_project("anvil"), npm_project("examples/perps")
    unhurried = "[explore]\nseconds = 800"  # on a busy machine
    (folder / "web3sentinel.toml").write_text(f'root = "{EXAMPLE}"\n{CONFIG}\n{unhurried}')
    return web3sentinel(folder, "run", env={"PERPS_BUGS": bugs})


@pytest.fixture(scope="module")
def buggy(tmp_path_factory):
    return run_the_demo(tmp_path_factory.mktemp("buggy"), "all")


@pytest.mark.whole_run
def test_every_planted_bug_is_confirmed_where_it_is(buggy):
    assert buggy.code == 1
    assert {finding["rule"] for finding in buggy.confirmed} == set(PLANTED), buggy.output
    for finding in buggy.confirmed:
        assert PLANTED[finding["rule"]] in ("all", f"`{finding['route']}`"), finding["id"]


@pytest.mark.whole_run
def test_promoted_tests_fail_until_the_bugs_are_fixed(buggy):
    chosen = ["amount-mismatch", "stale-value", "connection-lost"]
    assert web3sentinel(buggy.folder, "promote", *chosen).code == 0
    failing = pytest_in(buggy.folder, env={"PERPS_BUGS": "all"}).output
    assert sorted(re.findall(r"^FAILED .* - AssertionError: ([a-z-]+):", failing, re.M)) == sorted(chosen), (
        failing
    )
    assert "3 passed" in pytest_in(buggy.folder, env={"PERPS_BUGS": ""}).output


@pytest.mark.whole_run
def test_the_clean_exchange_passes(tmp_path):
    ran = run_the_demo(tmp_path, "")
    assert (ran.code, ran.confirmed) == (0, []), ran.output
    completed = {action["control"] for action in ran.report["actions"] if action["steps"]}
    assert completed >= {"Get test USDC", "Open position", "Close long", "Deposit", "Withdraw"}


def test_a_flow_trades_on_an_anvil_and_is_blocked_on_any_other_node(tmp_path):
    with Anvil() as chain, perps(chain) as app:
        (tmp_path / "web3sentinel.toml").write_text(f"[explore]\nenabled = false\nmax_routes = 1\n{FLOWS}")
        ran = web3sentinel(tmp_path, "run", app.url, "--anvil", chain.url)
        assert (ran.code, ran.report["flows"][0]["status"]) == (0, "passed"), ran.output
        (opened,), (closed,) = chain.events("PositionOpened"), chain.events("PositionClosed")
        assert opened.arguments["trader"] == closed.arguments["trader"] == ran.report["wallet"]["address"]

        height = chain.rpc("eth_blockNumber")
        with logged_node(chain.url) as (url, methods):
            ran = web3sentinel(tmp_path, "run", app.url, "--rpc", url)
        assert (ran.code, ran.report["stages"]["flows"]["reason"]) == (3, "SEND_BLOCKED"), ran.output
        sends = [r["outcome"] for r in ran.report["wallet_requests"] if r["method"] == "eth_sendTransaction"]
        assert sends == ["blocked"]
        assert "eth_chainId" in methods and not [method for method in methods if "send" in method.lower()]
        assert chain.rpc("eth_blockNumber") == height
