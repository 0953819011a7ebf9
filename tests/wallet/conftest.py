from contextlib import ExitStack, contextmanager

import pytest

from tests.support.contracts import deploy
from tests.support.provider import LOOPBACK_ONLY, PAGE, Provider
from tests.support.servers import pages_app, serve
from web3sentinel import Anvil, Sentinel, Wallet


class Visit(Provider):
    """An open page, with the wallet that is installed in it."""

    def __init__(self, page, sentinel):
        super().__init__(page)
        self.sentinel, self.wallet, self.timeline = sentinel, sentinel.wallet, sentinel.timeline

    @property
    def me(self):
        return self.wallet.address.lower()

    @property
    def last(self):
        return self.wallet.requests[-1]

    def payment(self, **fields):
        return {"from": self.me, "to": "0x" + "be" * 20, "value": "0x1", **fields}


@pytest.fixture(scope="package")
def away():
    """A second configured chain."""
    with Anvil(chain_id=31338) as chain:
        yield chain


@pytest.fixture(scope="package")
def token(worker_chain):
    return deploy(worker_chain, "TestUSDC", 0)


@pytest.fixture(scope="package")
def blank_url():
    with serve(pages_app({"/": PAGE})) as url:
        yield url


@pytest.fixture(scope="package")
def visiting(chromium, worker_chain, blank_url):
    """A context manager for a `Visit`. `options` are a Wallet's, and it is connected unless they say not."""

    @contextmanager
    def open_page(*, chains=worker_chain, url=blank_url, wallets=None, guard=LOOPBACK_ONLY, **options):
        wallets = wallets or Wallet(**{"connected": True, **options})
        with Sentinel(chains, wallet=wallets, guard=guard) as sentinel, ExitStack() as stack:
            context = sentinel.new_context(chromium)
            stack.callback(context.close)
            page = context.new_page()
            page.goto(url)
            visit = Visit(page, sentinel)
            if url == blank_url:
                page.wait_for_function("events.length")
                visit.on_load = visit.events()
            yield visit

    return open_page


@pytest.fixture
def visit(visiting, chain, cleanup):
    """Open a page for this test, on a chain that is rolled back afterwards."""
    return lambda **options: cleanup.enter_context(visiting(**options))
