"""An app that is broken must not pass, however little there was to test."""

import asyncio

import pytest
from aiohttp import web

from tests.support.cli import pytest_in, web3sentinel
from tests.support.servers import pages_app, serve
from tests.support.tipjar import tipjar

pytestmark = pytest.mark.slow
SECTION = "document.querySelector('section').innerHTML = "
SPINNER = """<style>
  @keyframes turn { to { rotate: 1turn } }
  i { display: block; animation: turn 1s infinite }
</style>"""
TERMS = """const shown = onAccounts;
onAccounts = (all) => {
  shown(all);
  if (all[0]) document.body.insertAdjacentHTML("beforeend", `
    <div role=dialog style="position: fixed; inset: 0; background: white">
      <p>Terms</p><button>Accept</button>
    </div>`);
}"""
REVERTS = """$('send').onclick = () =>
  ask('eth_sendTransaction', {from: account, data: '0xfe', gas: '0x30000'})"""
BROKEN = {
    "freezes": ("page-unresponsive", tipjar("$('send').onclick = () => { for (;;); }")),
    "spins": ("page-broken", tipjar(SECTION + "'<i>o</i>'", SPINNER)),
    "shows an error": ("page-broken", tipjar(SECTION + "'Something went wrong.'")),
    "throws": ("page-error", tipjar("$('send').onclick = () => contract.tip()")),
    "reverts": ("action-reverts", tipjar(REVERTS)),
    "keeps a modal": ("dialog-stuck", tipjar(TERMS)),
}


def run(folder, url, config=""):
    (folder / "web3sentinel.toml").write_text(f'[app]\nurl = "{url}"\n[chain]\n{config}')
    return web3sentinel(folder, "run")


@pytest.mark.parametrize("name", BROKEN)
def test_it_is_no_pass_and_the_bug_is_a_finding(tmp_path, site, name):
    rule, page = BROKEN[name]
    ran = run(tmp_path, site(page))
    assert ran.code in (1, 3)
    assert rule in [finding["rule"] for finding in ran.confirmed], ran.output
    assert "lack" not in ran.output


def test_a_route_that_never_answers(tmp_path, cleanup):
    async def never(request):
        await asyncio.Future()

    server = pages_app({"/": tipjar(html='<a href="/stats">Stats</a>')})
    server.router.add_get("/stats", never)
    ran = run(tmp_path, cleanup.enter_context(serve(server)))
    assert (ran.code, [finding["title"] for finding in ran.confirmed]) == (1, ["/stats does not respond"])


def test_a_server_that_dies_after_the_first_visits(tmp_path, cleanup):
    visits = []

    async def page(request):
        visits.append(request)
        if len(visits) > 3:
            request.transport.abort()
        return web.Response(text=tipjar(), content_type="text/html")

    server = web.Application()
    server.router.add_get("/", page)
    ran = run(tmp_path, cleanup.enter_context(serve(server)))
    assert (ran.code, ran.report["stages"]["safety"]["reason"]) == (3, "APP_UNREACHABLE"), ran.output


def test_time_that_runs_out_is_no_pass(tmp_path, site):
    ran = run(tmp_path, site(tipjar()), "[explore]\nseconds = 1")
    assert (ran.code, ran.report["stages"]["explore"]["reason"]) == (3, "BUDGET_EXHAUSTED")


def test_a_promoted_test_does_not_pass_once_its_page_is_gone(tmp_path, cleanup):
    pages = {"/": tipjar(html='<a href="/fees">Fees</a>'), "/fees": "<p>Fee: NaN</p><a href=/>Home</a>"}

    async def page(request):
        found = request.path in pages
        return web.Response(
            text=pages.get(request.path, "Not found"), status=200 if found else 404, content_type="text/html"
        )

    server = web.Application()
    server.router.add_get("/{path:.*}", page)
    assert run(tmp_path, cleanup.enter_context(serve(server)), "[explore]\nenabled = false").code == 1
    web3sentinel(tmp_path, "promote", "broken-value")
    del pages["/fees"]
    assert "broken-value could not be checked. The page itself fails" in pytest_in(tmp_path).output
    assert web3sentinel(tmp_path, "replay").code == 3


def test_endless_alerts_end_in_a_report_and_no_traceback(tmp_path, site):
    ran = run(tmp_path, site(tipjar("$('send').onclick = () => { for (;;) alert('Again') }")))
    assert (ran.code, [finding["rule"] for finding in ran.confirmed]) == (1, ["page-unresponsive"]), (
        ran.output
    )
