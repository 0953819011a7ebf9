"""Carry out the simpler steps: open, select, slide, upload, wallet actions and API requests."""

import json
import mimetypes
import re
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import FilePayload
from playwright.async_api import TimeoutError as PlaywrightTimeout

from web3sentinel.core import either
from web3sentinel.drive.sample_files import sample_of
from web3sentinel.drive.tab import ACTION_TIMEOUT_MS, Tab
from web3sentinel.errors import StepFailed, Unresponsive, UsageError
from web3sentinel.page.control import Control
from web3sentinel.page.screen import Screen
from web3sentinel.page.texts import without_initials
from web3sentinel.records import steps
from web3sentinel.records.steps import Target
from web3sentinel.records.urls import origin_of

NAVIGATION_TIMEOUT_MS = 60_000
"""A dev server compiles a route on its first visit."""
_MAX_SLIDER_KEYS = 500
_MAX_REPLY = 20_000
_LIST_SECONDS = 1.0

# As a drag does it: the browser rounds the value to a step.
_SLIDE = """(slider, value) => {
  Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(slider, value);
  for (const type of ["input", "change"])
    slider.dispatchEvent(new Event(type, {bubbles: true, composed: true}));
}"""
_FETCH = """async ([url, options]) => {
  // A redirect must not carry the request, and its credentials, out of the app.
  const bounds = new URL(url).origin === location.origin ? {mode: "same-origin"} : {redirect: "error"};
  const signal = AbortSignal.timeout(30000);
  const response = await fetch(url, {...options, ...bounds, credentials: "include", signal});
  return [response.status, await response.text()];
}"""


async def open_url(tab: Tab, url: str) -> None:
    if url.split("#")[0] == tab.page.url.split("#")[0] and "#" in url:
        await either(tab.page.goto("about:blank"))  # or only the fragment would change
    try:
        await either(tab.page.goto(url, wait_until="domcontentloaded", timeout=NAVIGATION_TIMEOUT_MS))
    except PlaywrightTimeout:
        raise Unresponsive(f"It had not loaded after {NAVIGATION_TIMEOUT_MS / 1000:g} s.") from None
    await tab.loaded()


async def other_tab(tab: Tab, index: int, patience: float) -> Tab:
    pages = tab.page.context.pages

    def is_there(_: Screen) -> bool:
        pages[:] = tab.page.context.pages
        return pages[-1] is not tab.page if index == -1 else -len(pages) <= index < len(pages)

    if tab.page.is_closed():
        return Tab(pages[index if index < len(pages) else -1])
    if not is_there(await tab.until(is_there, patience)):
        raise StepFailed("there is no such tab")
    tab.release()
    await either(pages[index].bring_to_front())
    return Tab(pages[index])


async def select(tab: Tab, control: Control, option: str, patience: float) -> None:
    if control.options:
        label = next((label for label in control.options if label.casefold() == option.casefold()), option)
        element = await tab.element(control.ref)
        await either(element.select_option(label, timeout=ACTION_TIMEOUT_MS))
        return

    before = await tab.read()

    def entry(screen: Screen) -> Control | None:
        rows = [c for c in screen.new_controls(before) or screen.reachable if not c.takes_a_value]
        rows = [row for row in rows if row.ref != control.ref]
        # "ETH 0.5" before "Wrapped ETH".
        starting = [
            row
            for row in rows
            if re.match(rf"{re.escape(option)}(?!\w)", without_initials(row.name), re.IGNORECASE)
        ]
        return screen.find(Target(name=option), fits=lambda other: other in (starting or rows))

    await tab.click(control)
    screen = await tab.until(entry, _LIST_SECONDS)
    search = next((c for c in screen.new_controls(before) if c.is_field), None)
    if not entry(screen) and search:  # a long list draws only the rows that are in sight
        await either((await tab.element(search.ref)).fill(option, timeout=ACTION_TIMEOUT_MS))
    await tab.until(entry, patience)
    for goes_left in reversed(range(3)):
        if (found := entry(await tab.settle())) is None:  # at rest, since a list may be sorted anew
            raise StepFailed("there is no such option")
        try:
            await tab.click(found)
            break
        except PlaywrightError as error:  # its row was redrawn, and the list is still open
            if not goes_left or "not attached" not in error.message:
                raise


async def slide(tab: Tab, control: Control, value: float) -> None:
    element = await tab.element(control.ref)
    await tab.hydration_of(element)
    if control.type == "range":
        await either(element.evaluate(_SLIDE, value))
        return

    async def position() -> float:
        stated = await either(element.get_attribute("aria-valuenow"))
        return float(stated or 0)

    key = "ArrowRight" if await position() < value else "ArrowLeft"
    for _ in range(_MAX_SLIDER_KEYS):
        if (now := await position()) == value:
            return
        if (now > value) == (key == "ArrowRight"):
            break
        await either(element.press(key))
    raise StepFailed(f"it stops at {await position():g}")


def file_of(step: steps.Upload, root: Path) -> Path | FilePayload:
    kind = mimetypes.guess_type(step.file)[0] or "application/octet-stream"
    if step.sample:
        return {"name": step.file, "mimeType": kind, "buffer": sample_of(kind)}
    if step.content is not None:
        return {"name": step.file, "mimeType": kind, "buffer": step.content.encode(errors="replace")}
    if not (file := root / step.file).is_file():
        raise UsageError(f"The file to upload does not exist: {file}")
    return file


async def upload(tab: Tab, control: Control, file: Path | FilePayload) -> None:
    if control.role == "file":
        await either((await tab.element(control.ref)).set_input_files(file))
        return
    choosers = []
    tab.page.once("filechooser", lambda chooser: choosers.append(chooser))
    await tab.click(control)
    await tab.until(lambda _: choosers, ACTION_TIMEOUT_MS / 1000)
    if not choosers:
        raise StepFailed("it opens no file picker")
    await either(choosers[0].set_files(file))


async def act_in_wallet(tab: Tab, step: steps.WalletAction, patience: float) -> None:
    wallet = tab.user.wallet
    match step.action:
        case "approve_manually":
            wallet.approve = "manual"
        case "approve_automatically":
            wallet.approve = "auto"
        case "approve" | "reject":
            await tab.until(lambda _: wallet.held, patience)
            if not wallet.held:
                raise StepFailed("no request is waiting")
            await either(getattr(wallet.held[0], step.action)(**step.options))
        case "speed_up" | "cancel" | "cosign":
            await tab.until(lambda _: any(ask.outcome == "pending" for ask in wallet.requests), patience)
            try:
                await either(getattr(wallet, step.action)())
            except UsageError as error:
                raise StepFailed(str(error)) from None
        case _:
            values = [] if step.value is None else [step.value]
            await either(getattr(wallet, step.action)(*values, **step.options))


def own_url(tab: Tab, given: str, base_url: str) -> str:
    """The whole URL, if it is the app's. By its text, as parsers disagree on where an odd one leads."""
    origins = dict.fromkeys([origin_of(base_url), *tab.user.guard.settings.app_origins])
    url = urljoin(origin_of(base_url) + urlsplit(base_url).path, given)
    if not any(re.match(rf"{re.escape(origin)}([/?#]|\Z)", url) for origin in origins):
        raise StepFailed(f"{url[:200]} is not on one of the app's origins: {', '.join(origins)}")
    return url


async def call_api(tab: Tab, step: steps.ApiRequest, base_url: str) -> str:
    url = own_url(tab, step.url, base_url)
    headers = dict(tab.auth_headers.get(origin_of(url), {}))
    body = None if step.body is None else json.dumps(step.body)
    if body:
        headers["content-type"] = "application/json"
    options = {"method": step.method, "headers": headers, "body": body}
    status, text = await either(tab.page.evaluate(_FETCH, [url, options]))
    reply: str = tab.timeline.redact(f"HTTP {status} {text}")[:_MAX_REPLY]
    unexpected = step.status not in (status, "any") if step.status else status >= 400
    text = text.casefold()  # an address has several spellings
    if (
        unexpected
        or (step.contains or "").casefold() not in text
        or (step.lacks and step.lacks.casefold() in text)
    ):
        raise StepFailed(f"the answer was {reply[:300]}")
    return reply


def explain(error: PlaywrightError) -> str:
    """Playwright's message without its call log, but with the log's reason."""
    reason = re.findall(r"- (<.*intercepts pointer events|element is (?:not \w+|outside.*))", error.message)
    first_line = error.message.splitlines()[0].split(": ", 1)[-1]
    return str(reason[-1] if reason else first_line)[:300]
