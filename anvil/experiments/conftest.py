"""The perps example on an anvil. Each experiment has a fresh wallet and is rolled back."""

from types import SimpleNamespace

import pytest
from aiohttp import web
from playwright.sync_api import expect

from tests.support.perps import perps
from tests.support.servers import serve
from web3sentinel import Anvil, connect, type_text


@pytest.fixture(scope="session")
def node():
    with Anvil() as anvil:
        yield anvil


@pytest.fixture(scope="session")
def venue():
    """Where the page posts one-click orders. It keeps what reaches it."""
    received = []

    async def take(request):
        received.append(await request.text())
        return web.json_response({"status": "acknowledged"})

    server = web.Application()
    server.router.add_post("/orders", take)
    with serve(server) as url:
        yield SimpleNamespace(url=f"{url}/orders", received=received)


@pytest.fixture(scope="session")
def app(node, venue):
    """Teaches the chain the contracts' ABIs, and the names usdc, oracle, exchange, vault and owner."""
    with perps(node, venue_url=venue.url) as running:
        yield running


@pytest.fixture
def chain(node, app):
    with node.snapshot():
        yield node


@pytest.fixture(autouse=True)
def _patience():
    """The page polls the chain every two seconds, which leaves little of Playwright's five."""
    expect.set_options(timeout=20_000)
    yield
    expect.set_options(timeout=None)


@pytest.fixture
def trade(app, page, wallet, chain):
    """The trade page, connected, with 1,000 USDC to spend and ETH at $2,000."""
    chain.deal("USDC", wallet.address, "1000")
    chain.set_allowance("USDC", wallet.address, "exchange", "1000")
    page.goto(app.url)
    connect(page)
    return page


@pytest.fixture
def ticket(trade):
    """The order form, filled in for a long of 100 USDC at 10x."""
    form = trade.get_by_role("region", name="New order")
    type_text(form.get_by_label("Collateral"), "100")
    form.get_by_label("Leverage").fill("10")
    return form


@pytest.fixture
def position(trade, ticket):
    """That long, opened: its row in the table of positions."""
    ticket.get_by_role("button", name="Open position").click()
    row = trade.get_by_role("table", name="Positions").locator("tbody tr")
    expect(row).to_be_visible()
    return row
