"""A run whose node or proxy dies on the way is incomplete, and blames nothing on the app."""

from contextlib import ExitStack

import pytest
from aiohttp import web

from tests.support.cli import web3sentinel
from tests.support.contracts import logged_node
from tests.support.servers import serve
from tests.support.tipjar import tipjar
from web3sentinel import Anvil

pytestmark = pytest.mark.slow
# A rule runs in the run's own process, where the proxy is.
STOPS_THE_PROXY = """
from web3sentinel.core import on_core
from web3sentinel.rules import Violation, rule

@rule("stops-the-proxy", "high")
async def stop(scene):
    tab = scene._witness._tab
    page, session = tab.page, tab.user
    if session.wallet.is_connected:
        await on_core(session.guard.proxy_of(scene.timeline).aclose())
        await page.evaluate("void ask('eth_sendTransaction', {from: account, to: account})")
    if await page.evaluate("fetch('/').then(() => false, () => true)"):
        yield Violation(title="The app is down", expected="An answer.", actual="None.")
"""


def sends(methods):
    return [method for method in methods if "send" in method.lower()]


@pytest.mark.parametrize("flag", ["--anvil", "--rpc"])
def test_the_node_dies(tmp_path, cleanup, flag):
    chain, alive = cleanup.enter_context(Anvil()), cleanup.enter_context(ExitStack())
    node, methods = alive.enter_context(logged_node(chain.url))

    async def page(request):
        if "eth_getBalance" in methods:  # the page has connected once
            alive.close()
        # With no node, the tip jar's balance is an uncaught error.
        return web.Response(text=tipjar(), content_type="text/html")

    app = web.Application()
    app.router.add_get("/", page)
    ran = web3sentinel(tmp_path, "run", cleanup.enter_context(serve(app)), flag, node)
    assert (ran.code, ran.report["verdict"], ran.confirmed) == (3, "incomplete", []), ran.output
    assert ran.report["wallet"]["connected"]
    assert ran.report["stages"]["safety"]["reason"] == "CHAIN_UNREACHABLE"
    assert sends(methods) == []


def test_the_proxy_dies(tmp_path, site):
    (tmp_path / "stop.py").write_text(STOPS_THE_PROXY)
    (tmp_path / "web3sentinel.toml").write_text('[gate]\ncustom_rules = ["stop.py"]')
    with Anvil() as chain, logged_node(chain.url) as (node, methods):
        ran = web3sentinel(tmp_path, "run", site(tipjar()), "--anvil", node)
    assert (ran.code, ran.report["verdict"], ran.confirmed) == (3, "incomplete", []), ran.output
    assert "The guard's proxy stopped" in ran.report["stages"]["safety"]["detail"]
    assert "stops-the-proxy" in [finding["rule"] for finding in ran.report["findings"]]
    assert sends(methods) == []
