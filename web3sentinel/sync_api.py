"""The sync API: the async classes, with verbs that wait for their result."""

from typing import TYPE_CHECKING, Any

from playwright.sync_api import Browser, BrowserContext, BrowserType, Locator, Page

from web3sentinel import async_api
from web3sentinel.async_api import GuardSettings
from web3sentinel.core import Blocking, finish
from web3sentinel.drive.connecting import TIMEOUT_SECONDS

__all__ = [
    "Anvil",
    "Dapp",
    "GuardSettings",
    "Market",
    "RemoteChain",
    "Sentinel",
    "Wallet",
    "connect",
    "expect_chain",
    "expect_download",
    "expect_figure",
    "expect_wallet",
    "type_text",
]


class Anvil(Blocking, async_api.Anvil):
    __doc__ = async_api.Anvil.__doc__


class RemoteChain(Blocking, async_api.RemoteChain):
    __doc__ = async_api.RemoteChain.__doc__


class Wallet(Blocking, async_api.Wallet):
    __doc__ = async_api.Wallet.__doc__


class Market(Blocking, async_api.Market):
    __doc__ = async_api.Market.__doc__


class Sentinel(Blocking, async_api.Sentinel):
    __doc__ = async_api.Sentinel.__doc__
    _new_wallet = Wallet
    chain: Anvil | RemoteChain
    wallet: Wallet
    contexts: list[BrowserContext]  # type: ignore[assignment]

    if TYPE_CHECKING:

        def launch(self, /, browser_type: BrowserType, **options: Any) -> Browser: ...  # type: ignore[override]
        def new_context(self, /, browser: Browser, **options: Any) -> BrowserContext: ...  # type: ignore[override]
        def new_page(self, /, browser: Browser, **options: Any) -> Page: ...  # type: ignore[override]


class Dapp(Blocking, async_api.Dapp):
    __doc__ = async_api.Dapp.__doc__
    page: Page  # type: ignore[assignment]
    wallet: Wallet


class expect_chain(Blocking, async_api.expect_chain):
    __doc__ = async_api.expect_chain.__doc__


class expect_download(Blocking, async_api.expect_download):
    __doc__ = async_api.expect_download.__doc__


class expect_figure(Blocking, async_api.expect_figure):
    __doc__ = async_api.expect_figure.__doc__


class expect_wallet(Blocking, async_api.expect_wallet):
    __doc__ = async_api.expect_wallet.__doc__


def connect(page: Page, *, wallet: Wallet | None = None, timeout: float = TIMEOUT_SECONDS) -> None:
    """Click through the app's connect button and its wallet picker. `timeout` is in seconds."""
    __tracebackhide__ = True
    finish(async_api.connect(page, wallet=wallet, timeout=timeout))  # type: ignore[arg-type]


def type_text(field: Locator, text: str) -> None:
    """Type into a locator so that the text stays, through hydration, masks and remounts."""
    __tracebackhide__ = True
    finish(async_api.type_text(field, text))  # type: ignore[arg-type]
