"""What the first walk learns, and what it leaves behind when it is cut short."""

import asyncio

import pytest

from tests.support.environments import opened
from web3sentinel.check.rulebook import Rulebook
from web3sentinel.confirm.findings import Findings
from web3sentinel.core import block_on
from web3sentinel.explore.explorer import Explorer

pytestmark = pytest.mark.slow
HEADER = '<a href="/pools">Pools</a> <a href="/broken">Stats</a> <button>Theme</button>'


def test_a_bare_error_page_does_not_hide_what_all_others_share(site, tmp_path):
    url = site({"/": HEADER + "<button>Claim</button>", "/pools": HEADER, "/broken": "Server Error"})

    async def shared():
        async with opened(url, tmp_path) as app:
            explorer = Explorer(Findings(app, Rulebook(app.config.gate, tmp_path)))
            await explorer.crawl()
            return explorer.atlas.everywhere

    assert len(block_on(shared())) == 3


def test_a_visit_that_is_cancelled_twice_still_closes_its_context(site, tmp_path):
    async def cancel_twice(url):
        async with opened(url, tmp_path) as app:
            closed = asyncio.Event()

            async def visit():
                async with app.visit("cut short") as driver:
                    driver.tab.page.context.on("close", lambda _: closed.set())
                    task.cancel()
                    try:
                        await asyncio.Future()
                    finally:
                        task.cancel()

            task = asyncio.create_task(visit())
            await asyncio.wait_for(closed.wait(), 30)
            await asyncio.wait([task])
            return app.browser.contexts

    assert block_on(cancel_twice(site())) == []


def test_a_form_that_only_reads_is_no_action(site, tmp_path):
    forms = [f'<div><input aria-label="{name}"><button>{name}</button></div>' for name in ("Read", "Save")]
    url = site("".join(forms))

    async def actions():
        async with opened(url, tmp_path) as app:
            explorer = Explorer(Findings(app, Rulebook(app.config.gate, tmp_path)))
            await explorer.crawl()
            await explorer._survey("/")
            return [action.name for action in explorer.atlas.actions.values()]

    assert block_on(actions()) == ["Save"]
