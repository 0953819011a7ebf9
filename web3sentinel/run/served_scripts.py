"""Collect the scripts that the app serves, with the chunks that they would load later."""

import contextlib
import re
from collections.abc import AsyncGenerator, Sequence
from urllib.parse import urljoin, urlsplit

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page

from web3sentinel.drive.environment import Environment
from web3sentinel.errors import StepFailed
from web3sentinel.records.steps import Open
from web3sentinel.records.urls import origin_of

_MAX_SCRIPTS = 2_000
_IMPORT = re.compile(r"""(?:import\s*\(?|from)\s*["'`](\.{0,2}/[^"'`$\s]{1,300})["'`]""")
_INLINE = "() => [...document.scripts].map(script => script.text).join('\\n')"
_FETCH = """async (url) => {
  const response = await fetch(url, {signal: AbortSignal.timeout(10000)});
  return response.ok ? response.text() : "";
}"""


async def served_scripts(
    environment: Environment, routes: Sequence[str]
) -> AsyncGenerator[tuple[str, str], None]:
    """Each script's path and text. Other sites' scripts, and a dev server's libraries, are left out."""
    own = {origin_of(environment.url), *environment.config.guard.app_origins}
    seen, waiting = set[str](), list[str]()

    def note(url: str) -> None:
        is_the_apps = url.startswith("http") and origin_of(url) in own and "/node_modules/" not in url
        if is_the_apps and url not in seen and len(seen) < _MAX_SCRIPTS:
            seen.add(url)
            waiting.append(url)

    async with environment.visit("read the scripts") as driver:
        page = driver.tab.page
        page.on("request", lambda request: note(request.url) if request.resource_type == "script" else None)
        for route in routes:
            with contextlib.suppress(StepFailed):  # exploring reports a route that does not open
                await driver.perform(Open(url=route))
            url, text = page.url, await _text(page, _INLINE)
            while True:
                yield urlsplit(url).path, text
                for path in _IMPORT.findall(text):
                    with contextlib.suppress(ValueError):
                        note(urljoin(url, path))
                if not waiting:
                    break
                text = await fetched(page, url := waiting.pop())


async def fetched(page: Page, url: str) -> str:
    """By the page, and so under the guard. Empty if it cannot be had."""
    return await _text(page, _FETCH, url)


async def _text(page: Page, function: str, url: str | None = None) -> str:
    try:
        return str(await page.evaluate(function, url))
    except PlaywrightError:
        return ""
