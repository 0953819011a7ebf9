"""The example exchange's configured flow, on an anvil and off it."""

import pytest

from tests.support.cli import web3sentinel
from tests.support.contracts import logged_node
from tests.support.npm import ROOT
from tests.support.perps import perps
from web3sentinel import Anvil

pytestmark = pytest.mark.slow
CONFIG = (ROOT / "examples/perps/web3sentinel.toml").read_text()
FLOWS = CONFIG[CONFIG.index("[[flows]]") :]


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
