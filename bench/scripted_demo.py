"""The actions that the explorer completes in the demo, as a plain Playwright test would do them."""

import time

from playwright.sync_api import expect, sync_playwright

from tests.support.perps import perps
from web3sentinel import Anvil, Sentinel, connect, type_text


def seconds_for_every_action():
    with Anvil() as chain, perps(chain) as app:
        began = time.monotonic()
        with sync_playwright() as playwright, Sentinel(chain) as sentinel:
            page = sentinel.new_page(sentinel.launch(playwright.chromium))
            page.goto(app.url)
            connect(page)
            _trade(page)
            _save(page)
            return time.monotonic() - began


def _press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def _trade(page):
    _press(page, "Sign in")
    _press(page, "Get test USDC")
    for side in ("Long", "Short"):
        page.get_by_role("radiogroup").get_by_text(side).click()
        type_text(page.get_by_label("Collateral"), "100")
        _press(page, "Approve USDC")
        _press(page, "Open position")
        _press(page, f"Close {side.lower()}")
        expect(page.get_by_role("button", name=f"Close {side.lower()}")).to_be_hidden(timeout=30_000)


def _save(page):
    page.get_by_role("link", name="Vault").click()
    type_text(page.get_by_label("Deposit amount"), "100")
    _press(page, "Approve USDC")
    _press(page, "Deposit")
    type_text(page.get_by_label("Withdraw amount"), "50")
    _press(page, "Withdraw")
    expect(page.get_by_text("Withdrew")).to_be_visible(timeout=30_000)
