"""Ordinary pages built on four more connector libraries, which know nothing of us.

Their packages take over a gigabyte, so this file has a name that pytest collects only when it is given:
`pytest tests/more_connectors/check_pages.py`.
"""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.support.npm import npm_project
from tests.support.provider import LOOPBACK_ONLY
from tests.support.servers import folder_app, serve
from web3sentinel import Sentinel, Wallet, connect

# The first test may have to install the packages.
pytestmark = [pytest.mark.slow, pytest.mark.timeout(func_only=True)]

RECIPIENT = "0x000000000000000000000000000000000000dEaD"
PATIENCE_MS = 30_000


@pytest.fixture(scope="module")
def pages_url():
    with serve(folder_app(npm_project("tests/more_connectors") / "dist")) as url:
        yield url


def shows(page, name, text):
    expect(page.locator(f"#{name}")).to_have_text(text, timeout=PATIENCE_MS)
    assert page.inner_text("#error") == ""


@pytest.mark.parametrize("persona", ["metamask", "rabby"])
@pytest.mark.parametrize("library", ["connectkit", "web3-onboard", "web3-react", "thirdweb"])
def test_connect_sign_and_send(pages_url, chromium, chain, cleanup, library, persona):
    wallet = Wallet(persona=persona)
    sentinel = cleanup.enter_context(Sentinel(chain, wallet=wallet, guard=LOOPBACK_ONLY))
    page = cleanup.enter_context(sentinel.new_context(chromium)).new_page()
    page.goto(f"{pages_url}/{library}.html?{urlencode({'rpc': chain.url})}")

    connect(page, timeout=PATIENCE_MS / 1000)
    shows(page, "account", wallet.address)

    page.get_by_role("button", name="Sign", exact=True).click()
    shows(page, "result", f"signed by {wallet.address}")

    page.get_by_role("button", name="Send", exact=True).click()
    shows(page, "result", "success")
    assert chain.balance(RECIPIENT) == 10**18
