"""The wallet's side of the window: a page in a context of its own, with no address for the app to reach."""

import contextlib
from collections.abc import Awaitable, Callable
from typing import Any, Self

from playwright.async_api import Browser, Page

from web3sentinel.assets import injected_script
from web3sentinel.chain.node import Chain
from web3sentinel.errors import SentinelError
from web3sentinel.records.requests import SENDING
from web3sentinel.records.timeline import WalletRequest
from web3sentinel.wallet.edits import Edit

_WIDTH, _LEAST_HEIGHT = 500, 700


class Panel:
    def __init__(self, page: Page) -> None:
        self.page = page
        self._shown: dict[str, Any] = {}

    @classmethod
    async def beside(
        cls, app: Page, browser: Browser, obey: Callable[[str, dict[str, str]], Awaitable[None]]
    ) -> Self:
        page = await browser.new_page(no_viewport=True)
        await page.expose_function("order", obey)
        await page.set_content(injected_script("window/panel.html"))
        await page.evaluate(f"() => {{\n{injected_script('window/panel.js')}\n}}")
        width, height = await page.evaluate("[screen.availWidth, screen.availHeight]")
        await _place(app, left=0, top=0, width=max(width - _WIDTH, _WIDTH), height=max(height, _LEAST_HEIGHT))
        await _place(page, left=width - _WIDTH, top=0, width=_WIDTH, height=max(height, _LEAST_HEIGHT))
        return cls(page)

    async def show(self, state: dict[str, Any]) -> None:
        if state != self._shown:
            self._shown = state
            await self.page.evaluate("(state) => showPanel(state)", state)


async def _place(page: Page, **bounds: int) -> None:
    session = await page.context.new_cdp_session(page)
    window = await session.send("Browser.getWindowForTarget")
    await session.send("Browser.setWindowBounds", {"windowId": window["windowId"], "bounds": bounds})
    await session.detach()


async def card_of(request: WalletRequest, chain: Chain | None) -> dict[str, Any]:
    """What it asks, and what it would do."""
    effects = None
    if chain and request.method == SENDING[0]:
        with contextlib.suppress(SentinelError):
            effects = await chain.simulate(request.params[0])
    changes = effects.changes_of(str(request.account)) if effects else []
    outcome = (
        ", ".join(f"{'+' * (amount.raw > 0)}{amount}" for amount in changes) or "No balance would change."
    )
    if effects and not effects.succeeded:
        outcome = f"It would revert: {effects.revert_reason}"
    return {
        "id": request.at,
        "summary": request.intent.summary if request.intent else request.method,
        "effects": outcome if effects else request.method,
        "fails": bool(effects and not effects.succeeded),
        "hasCap": Edit(cap=1).fits(request),
    }
