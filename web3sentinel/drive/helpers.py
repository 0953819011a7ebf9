"""Hydration-safe helpers for tests that drive the page themselves."""

from playwright.async_api import Locator, Page

from web3sentinel.core import either
from web3sentinel.drive.connecting import TIMEOUT_SECONDS, connect_wallet
from web3sentinel.drive.tab import Tab
from web3sentinel.drive.text_entry import type_into
from web3sentinel.wallet.wallet import Wallet


async def connect(page: Page, *, wallet: Wallet | None = None, timeout: float = TIMEOUT_SECONDS) -> None:
    """Click through the app's connect button and its wallet picker. `timeout` is in seconds."""
    tab = Tab(page)
    try:
        await connect_wallet(tab, wallet or tab.user.wallet, timeout=timeout)
    finally:
        tab.release()


async def type_text(field: Locator, text: str) -> None:
    """Type into a locator so that the text stays, through hydration, masks and remounts."""
    tab = Tab(field.page)
    try:
        await type_into(tab, lambda: either(field.element_handle()), text)
    finally:
        tab.release()
