"""An app in a browser of its own, as a run holds it."""

from contextlib import aclosing, asynccontextmanager

from playwright.async_api import async_playwright

from web3sentinel.config.schema import Config
from web3sentinel.drive.environment import Environment
from web3sentinel.drive.sentinel import launch_guarded


@asynccontextmanager
async def opened(url, out, *chains):
    async with (
        async_playwright() as playwright,
        await launch_guarded(playwright.chromium) as browser,
        aclosing(Environment(browser, url, list(chains), Config(wallet=bool(chains)), out)) as app,
    ):
        yield app
