"""The manual's snippets: each config is valid, and each piece of Python is run."""

import re
import shutil
import sys
import tomllib
from decimal import Decimal
from pathlib import Path

import pytest

from tests.support.cli import pytest_in, web3sentinel
from tests.support.contracts import deploy
from tests.support.model_server import model_server
from tests.support.npm import ROOT, npm_project
from tests.support.tipjar import tipjar
from web3sentinel import Anvil, Dapp, Market, Sentinel, connect
from web3sentinel.agent.plan import Plan
from web3sentinel.check.rulebook import Rulebook
from web3sentinel.config.schema import Config, GateConfig
from web3sentinel.drive.driver import Driver

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
STORED = ROOT / "tests/promises/stored"
YOUR_APP = "http://localhost:3000"
TAKEN_FOR_GRANTED = """import pytest
from playwright.sync_api import expect
from web3sentinel import Wallet, expect_wallet
"""
FIXTURES = """
@pytest.fixture
def trade(dapp, chain, wallet):
    chain.deal("USDC", wallet.address, "1000")
    dapp.open("/")
    dapp.connect()
    expect.set_options(timeout=20_000)
    return dapp.page

@pytest.fixture
def position(trade, dapp, chain):
    with chain.snapshot():
        dapp.type("Collateral", "100")
        dapp.do("slide", target="Leverage", value=10)
        dapp.submit("Collateral")
        yield trade.get_by_role("table", name="Positions").locator("tbody tr")
"""


def snippets(page, language="python"):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def holding(text):
    (code,) = [code for page in PAGES for code in snippets(page) if text in code]
    return code


FORK_RECIPE = holding("test_the_wallet_starts_with_usdc")
FIXTURE = holding("def sentinel_args")
TESTS = [code for page in PAGES for code in snippets(page) if "def test_" in code and code != FORK_RECIPE]
SCRIPTS = {
    "StdioServerParameters": "0x",
    "sync_playwright()": "eth_requestAccounts",
    "securesystemslib": "passed",
    "read_report(": "fail",
    "digest(recon": "",
}
"""A part of each, and what it prints."""
FRAGMENTS = ["learn_abi", "save_state", "0x6C", "import expect_chain", "market.rewrite", "answer_orders"]
OTHERS = ["async def judge", "wallet.expect_request", "async def zero_amount"]


def test_no_snippet_is_left_out():
    tried = {FORK_RECIPE, FIXTURE, *TESTS, *map(holding, [*SCRIPTS, *FRAGMENTS, *OTHERS])}
    assert {code for page in PAGES for code in snippets(page)} == tried


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_toml_fits_its_schema(page):
    for text in snippets(page, "toml"):
        (Plan if "ui_steps" in text else Config).model_validate(tomllib.loads(text))


@pytest.mark.slow
def test_the_tests_pass(tmp_path, site):
    npm_project("anvil")
    example, url = npm_project("examples/perps"), site(tipjar())
    config = f'root = "{example}"\n{(example / "web3sentinel.toml").read_text()}'
    (tmp_path / "web3sentinel.toml").write_text(config)
    (tmp_path / "conftest.py").write_text(TAKEN_FOR_GRANTED + FIXTURES)
    (tmp_path / "tests").mkdir()
    two_wallets = f"{FIXTURE}\ndef test_both(sentinel): assert len(sentinel.wallets) == 2"
    for number, code in enumerate([*TESTS, two_wallets]):
        (tmp_path / f"tests/test_{number}.py").write_text(TAKEN_FOR_GRANTED + code.replace(YOUR_APP, url))
    ran = pytest_in(tmp_path)
    assert f"{len(TESTS) + 1} passed" in ran.output, ran.output


@pytest.mark.slow
def test_the_recipe_for_a_fork(tmp_path):
    (tmp_path / "test_fork.py").write_text(FORK_RECIPE)
    with Anvil() as network:
        token = network.rpc("eth_getCode", deploy(network, "TestUSDC", 0), "latest")
        network.rpc("anvil_setCode", re.search("0x\\w{40}", FORK_RECIPE)[0], token)
        network.mine()
        ran = pytest_in(tmp_path, "--sentinel-fork", network.url)
    assert "1 passed" in ran.output, ran.output


def output_of(code, folder, **env):
    ran = web3sentinel(folder, "-c", code, command=[sys.executable], env=env)
    assert ran.code == 0, ran.output
    return ran.output


@pytest.mark.slow
@pytest.mark.parametrize(("marker", "said"), SCRIPTS.items())
def test_a_script_runs(marker, said, tmp_path, site):
    npm_project("anvil"), npm_project("examples/perps")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    shutil.copytree(STORED, tmp_path / "out")
    shutil.copy(STORED / "attestation.json", tmp_path)
    shutil.copy(STORED / "attestation.pub", tmp_path / "signing-key.pub")
    code = holding(marker).replace(YOUR_APP, site(tipjar()))
    code = code.replace(
        'command="web3sentinel"', f"command={str(Path(sys.executable).with_name('web3sentinel'))!r}"
    )
    assert said in output_of(code, tmp_path)


def test_the_model_client(tmp_path):
    with model_server([{"risky": True}]) as server:
        code = f"{holding(OTHERS[0])}\nimport asyncio; print(asyncio.run(judge('-assert paid')))"
        assert "risky=True" in output_of(code, tmp_path, **server.environ())


@pytest.fixture
def tipping(chromium, site, cleanup):
    """A connected user of the tip jar, which takes any amount."""
    sentinel, url = cleanup.enter_context(Sentinel(Anvil())), site(tipjar("objection = () => {}"))
    page = sentinel.new_page(chromium)
    cleanup.callback(page.context.close)
    page.goto(url)
    connect(page)
    return sentinel, page, url


@pytest.mark.slow
def test_the_fragments_run(tipping, tmp_path, monkeypatch):
    sentinel, page, _ = tipping
    monkeypatch.chdir(tmp_path)
    (tmp_path / "contracts").symlink_to(npm_project("anvil"))
    (tmp_path / "deployments").mkdir()
    (tmp_path / "deployments/local.json").write_text(f'{{"vault": "0x{"7e" * 20}"}}')
    chain, wallet = sentinel.chain, sentinel.wallet
    names = {"chain": chain, "wallet": wallet, "page": page, "market": Market(page), "URL": chain.url}
    page.get_by_label("Amount").fill("0.5")
    for code in map(holding, [*FRAGMENTS, OTHERS[1]]):
        code = code.replace("0x…", f"0x{'0a' * 20}").replace("21_000_000", "0")
        exec(code, names | {"Anvil": Anvil, "Decimal": Decimal})
    assert (tmp_path / "fork.json").exists()
    assert chain.address("oracle").lower() == f"0x{'0a' * 20}"


@pytest.mark.slow
def test_the_custom_rule_finds_its_bug(tipping, tmp_path):
    _, page, url = tipping
    (tmp_path / "rules.py").write_text(holding(OTHERS[2]))
    dapp = Dapp(Driver(page, url), Rulebook(GateConfig(custom_rules=["rules.py"]), tmp_path))
    dapp.type("Amount", "0")
    dapp.submit("Amount")
    with pytest.raises(AssertionError, match="takes zero"):
        dapp.assert_rule("zero-amount")
