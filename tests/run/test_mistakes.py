"""What a user gets wrong gives a short message that names the cause, and the right exit code."""

import pytest

from tests.support.cli import web3sentinel
from web3sentinel import Anvil
from web3sentinel.process.services import free_ports

pytestmark = pytest.mark.slow


@pytest.fixture
def dead():
    return f"http://127.0.0.1:{free_ports(1)[0]}"


def test_a_dead_url(tmp_path, dead):
    ran = web3sentinel(tmp_path, "run", dead)
    assert (ran.code, ran.report["verdict"]) == (3, "incomplete")
    assert ran.report["stages"]["app"]["reason"] == "APP_UNREACHABLE"
    assert f"{dead} does not answer: connection refused" in ran.output


@pytest.mark.parametrize("flag", ["--rpc", "--anvil", "--fork"])
def test_a_dead_node(tmp_path, site, dead, flag):
    ran = web3sentinel(tmp_path, "run", site(), flag, f"{dead}/v2/kept-out-of-sight")
    assert (ran.code, ran.report["stages"]["chain"]["status"]) == (3, "incomplete")
    assert dead in ran.output
    written = "".join(file.read_text() for file in (tmp_path / ".web3sentinel/run").iterdir())
    assert "kept-out-of-sight" not in ran.output + written


def test_a_wrong_chain_id_leaves_no_earlier_report(tmp_path, site, dead):
    web3sentinel(tmp_path, "run", dead)
    (tmp_path / "web3sentinel.toml").write_text('[chain]\nchain_id = "0x1"\n')
    with Anvil() as chain:
        ran = web3sentinel(tmp_path, "run", site(), "--anvil", chain.url)
    assert ran.code == 2
    assert "Wrong chain id: 1 is configured" in ran.output and "on chain 31337" in ran.output
    assert not list((tmp_path / ".web3sentinel/run").iterdir())


@pytest.mark.parametrize(
    ("config", "arguments", "message"),
    [
        ('[app]\nurll = "x"', [], 'app.urll: unknown key. Did you mean "url"?'),
        ("[app", [], "web3sentinel.toml cannot be parsed"),
        ("", [], "Give the app's URL"),
        ("", ["ftp://127.0.0.1"], "must be an http:// or https:// URL"),
        ('[gate.rules]\nstale-values = "off"', ["{url}"], 'Did you mean "stale-value"?'),
        ('[gate]\ncustom_rules = ["gone.py"]', ["{url}"], "Cannot load the rules in"),
        ("", ["{url}", "--rpc", "{url}", "--fork", "{url}"], "Give only one of --rpc and --fork"),
        ("", ["{url}", "--fork", "{url}", "--fund", "USDC"], "Write --fund as TOKEN=AMOUNT"),
        ("", ["{url}", "--rpc", "{url}", "--fund", "USDC=1"], "Only an anvil can fund"),
        ('[chain]\nfork_env = "NOT_SET_ANYWHERE"', ["{url}"], "NOT_SET_ANYWHERE, which is not set"),
    ],
)
def test_wrong_usage(tmp_path, dead, config, arguments, message):
    (tmp_path / "web3sentinel.toml").write_text(config)
    ran = web3sentinel(tmp_path, "run", *(argument.format(url=dead) for argument in arguments))
    assert ran.code == 2
    assert message in ran.output


def test_a_page_that_never_connects_is_no_pass(tmp_path, site):
    ran = web3sentinel(tmp_path, "run", site("<h1>Shop</h1><button>Connect wallet</button>"))
    assert (ran.code, ran.report["wallet"]["connected"]) == (3, False)
    assert ran.report["stages"]["explore"]["reason"] == "WALLET_NOT_CONNECTED"
