"""From a finding to the exit code, and on to replay, promotion and the baseline."""

import re

import pytest
from aiohttp import web

from tests.support.cli import pytest_in, web3sentinel
from tests.support.npm import ROOT
from tests.support.servers import serve
from tests.support.tipjar import tipjar

pytestmark = pytest.mark.slow
ROUTES_ONLY = "has_actions = false\n[chain]\n[explore]\nenabled = false\n"
TAKES_ZERO = "<script>objection = ((own) => (text) => text !== '0' && own(text))(objection)</script>"
BROKEN = tipjar(html="<p>Fee: NaN</p>")


@pytest.fixture
def app(tmp_path, cleanup):
    """Serves each of `app["pages"]` in turn, and then the last again and again."""
    state = {}

    async def page(request):
        pages = state["pages"]
        return web.Response(text=pages.pop(0) if len(pages) > 1 else pages[0], content_type="text/html")

    server = web.Application()
    server.router.add_get("/", page)
    url = cleanup.enter_context(serve(server))

    def configure(config, *pages):
        state["pages"] = list(pages)
        (tmp_path / "web3sentinel.toml").write_text(f'[app]\nurl = "{url}"\n{config}')

    return configure


def test_the_life_of_a_finding(tmp_path, app):
    app(ROUTES_ONLY, BROKEN)
    ran = web3sentinel(tmp_path, "run")
    (finding,) = ran.confirmed
    assert (ran.code, finding["rule"], finding["steps"]) == (1, "broken-value", [{"do": "open", "url": "/"}])
    assert (tmp_path / ".web3sentinel/run" / finding["screenshot"]).stat().st_size
    assert web3sentinel(tmp_path, "replay", finding["id"]).code == 1
    assert web3sentinel(tmp_path, "promote", "broken").code == 0
    assert 'It shows "Fee: NaN"' in pytest_in(tmp_path, "--tb=short").output

    assert web3sentinel(tmp_path, "accept").code == 0
    ran = web3sentinel(tmp_path, "run")
    assert (ran.code, [(f["id"], f["accepted"]) for f in ran.confirmed]) == (0, [(finding["id"], True)])

    (tmp_path / "web3sentinel.baseline.json").unlink()
    app(ROUTES_ONLY, tipjar())
    assert web3sentinel(tmp_path, "replay").code == 0
    assert "1 passed" in pytest_in(tmp_path).output


def test_what_does_not_happen_again_fails_nothing(tmp_path, app):
    app(ROUTES_ONLY, BROKEN, BROKEN, tipjar())  # for the readiness probe, the crawl, and all that follows
    ran = web3sentinel(tmp_path, "run")
    assert (ran.code, [f["status"] for f in ran.report["findings"]]) == (0, ["refuted"])


def test_a_prerequisite_that_fails_refutes_nothing(tmp_path, app):
    once_connected = tipjar("const show = refresh; refresh = () => show().then(() => say('Fee: NaN'))")
    app(ROUTES_ONLY, *[once_connected] * 3, "<p>Down for maintenance</p><button>Retry</button>")
    (finding,) = web3sentinel(tmp_path, "run").report["findings"]
    assert finding["status"] == "suspected"
    assert finding["note"].startswith("The page has no connect button.")


def test_rules_are_ranked_switched_off_and_added(tmp_path, app):
    (tmp_path / "mine.py").write_text(
        re.search(r"```python\n(.*?)```", (ROOT / "docs/rules.md").read_text(), re.S)[1]
    )
    ranks = 'broken-value = "off"\nnegative-amount = "off"\nzero-amount = "low"'
    app(f'[chain]\n[gate]\ncustom_rules = ["mine.py"]\n[gate.rules]\n{ranks}', BROKEN + TAKES_ZERO)
    ran = web3sentinel(tmp_path, "run")
    assert (ran.code, [(f["rule"], f["severity"]) for f in ran.confirmed]) == (0, [("zero-amount", "low")])
    assert [(a["control"], a["status"]) for a in ran.report["actions"]] == [("Send tip", "tested")]


def test_a_failed_flow_fails_the_run(tmp_path, app):
    app(ROUTES_ONLY + '[[flows]]\nname = "tip"\nsteps = [{ do = "click", target = "Donate" }]', tipjar())
    ran = web3sentinel(tmp_path, "run")
    assert ran.code == 1
    assert 'there is no such control. The page has: "Connect wallet"' in ran.report["flows"][0]["error"]
