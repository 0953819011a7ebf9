"""A Playwright page, sync or async, that can be read and waited on."""

import asyncio
import contextlib
import json
import re
import time
from collections import deque
from collections.abc import AsyncGenerator, Callable
from functools import cache
from typing import Any

from playwright.async_api import ElementHandle, Page, Request
from playwright.async_api import Error as PlaywrightError

from web3sentinel.assets import injected_script
from web3sentinel.core import either
from web3sentinel.drive.user import User, user_of
from web3sentinel.errors import StepFailed, UsageError
from web3sentinel.page.screen import Control, Line, Screen
from web3sentinel.records.timeline import PageError, Timeline, WalletRequest
from web3sentinel.records.urls import origin_of

ACTION_TIMEOUT_MS = 8_000
YOUNG_PAGE_SECONDS = 4.0
HYDRATION_LIMIT_SECONDS = 30.0
QUIET_SECONDS = 0.12
SETTLE_LIMIT_SECONDS = 5.0
ALERT_SECONDS = 2.0
LONG_POLL_SECONDS = 2.0
"""A data request older than this is taken for a stream or a long poll, and is not waited for."""

_READER = "window[Symbol.for('web3sentinel.reader')]"
_AUTH_HEADER = re.compile(r"authorization|x-[\w-]*(token|auth|api-key|session)[\w-]*")
_SHORTEST_TOKEN = 16
_CODE = ("document", "script", "stylesheet")
_DATA = ("fetch", "xhr")


@cache
def reader_script() -> str:
    parts = ["dom", "activity", "controls", "overlays", "screen"]
    source = "\n".join(injected_script(f"reader/{part}.js") for part in parts)
    return f"(() => {{ if (window !== top || {_READER}) return;\n{source}\n}})()"


class Tab:
    def __init__(self, page: Any) -> None:
        self.page: Page = page
        self._user = user_of(page.context)
        self.timeline = self._user.timeline if self._user else Timeline()
        self.glimpses: deque[tuple[float, Screen]] = deque(maxlen=100)
        """The latest readings with their times, since a toast may be gone by the next."""
        self.auth_headers: dict[str, dict[str, str]] = {}
        """What the front end last sent to each origin to prove who it is."""
        self._alerts: deque[tuple[float, str]] = deque(maxlen=5)
        self._in_flight: dict[Request, float] = {}
        self._listeners: dict[str, Callable[[Any], object]] = {
            "request": self._on_request,
            "requestfinished": lambda request: self._in_flight.pop(request, None),
            "requestfailed": lambda request: self._in_flight.pop(request, None),
        }
        for event, listener in self._listeners.items():
            page.on(event, listener)

    def _on_request(self, request: Request) -> None:
        self._in_flight[request] = time.monotonic()
        if request.resource_type in _DATA:
            for name, value in request.headers.items():
                if _AUTH_HEADER.fullmatch(name):
                    self.auth_headers.setdefault(origin_of(request.url), {})[name] = value
                    self.timeline.keep_secret(value.split()[-1] if len(value) >= _SHORTEST_TOKEN else "")

    def answer_dialogs(self) -> None:
        """Accept the browser's own alerts and confirmations, and read them as messages on the screen."""

        def accept(dialog: Any) -> Any:
            self._alerts.append((self.timeline.now(), dialog.message))
            return dialog.accept(dialog.default_value)

        self._listeners["dialog"] = accept
        self.page.on("dialog", accept)

    def release(self) -> None:
        for event, listener in self._listeners.items():
            self.page.remove_listener(event, listener)

    @property
    def user(self) -> User:
        if self._user is None:
            raise UsageError("This page has no wallet: open it with the `wallet` fixture or a Sentinel.")
        return self._user

    async def pause(self, seconds: float) -> None:
        if isinstance(self.page, Page):
            await asyncio.sleep(seconds)
        else:  # a sync page hears its events only inside a call
            await either(self.page.wait_for_timeout(seconds * 1000))

    async def read(self) -> Screen:
        raw = await self._ask("read()")
        for error in raw["overlays"]:
            self.timeline.add(PageError(source="overlay", message=error, url=raw["url"]))
        screen = Screen.parse(raw)
        recent = self.timeline.now() - ALERT_SECONDS
        screen.lines.extend(_alert_line(text) for at, text in self._alerts if at > recent)
        self.glimpses.append((self.timeline.now(), screen))
        return screen

    async def element(self, ref: int) -> ElementHandle:
        handle = await either(self.page.evaluate_handle(f"{_READER}.element({ref})"))
        if (element := handle.as_element()) is None:
            raise StepFailed("the page changed under us")
        return element

    async def readings(self, seconds: float) -> AsyncGenerator[Screen, None]:
        """The screen, again and again, until the time is up."""
        deadline, interval = time.monotonic() + seconds, 0.05
        yield await self.read()
        while time.monotonic() < deadline:
            await self.pause(interval)
            interval = min(interval * 1.5, 0.3)
            yield await self.read()

    async def until(self, holds: Callable[[Screen], object], seconds: float) -> Screen:
        """The first screen of which `holds` is true, or the last one read."""
        async with contextlib.aclosing(self.readings(seconds)) as screens:
            async for screen in screens:
                if holds(screen):
                    break
        return screen

    async def settle(self) -> Screen:
        """Wait until the page, its requests and the wallet are at rest. Ticking prices do not count."""
        deadline, calm_before = time.monotonic() + SETTLE_LIMIT_SECONDS, False
        while time.monotonic() < deadline:
            activity = await self._ask("activity()")
            idle = activity["idle"]
            calm = not (activity["computing"] or self._awaits_data() or self._awaits_block())
            # Twice, since one reply often leads to the next request.
            if calm and calm_before and idle >= QUIET_SECONDS:
                break
            calm_before = calm
            await self.pause(max(QUIET_SECONDS - idle, 0.04))
        return await self.read()

    async def hydration_of(self, element: ElementHandle) -> bool:
        """Whether the app's code comes to a control while the page is starting up."""
        deadline = time.monotonic() + HYDRATION_LIMIT_SECONDS
        await self._ask("activity()")
        while not await either(element.evaluate(f"e => !e.isConnected || {_READER}.isWired(e)")):
            if not await self.is_young() or time.monotonic() > deadline:
                return False
            await self.pause(0.05)
        return True

    async def is_young(self) -> bool:
        """Whether the page may still be starting up."""
        activity = await self._ask("activity()")
        return self._is_loading_code() or activity["computing"] or activity["age"] < YOUNG_PAGE_SECONDS

    async def loaded(self) -> None:
        """Wait for a new page to have its scripts, and something to show."""
        deadline = time.monotonic() + HYDRATION_LIMIT_SECONDS
        while time.monotonic() < deadline:
            screen = await self.read()
            if not self._is_loading_code() and (screen.controls or not await self.is_young()):
                return
            await self.pause(0.1)

    def seen_since(self, at: float) -> list[Screen]:
        return [screen for read_at, screen in self.glimpses if read_at >= at]

    async def click(self, control: Control) -> None:
        element = await self.element(control.ref)
        if not control.wired:
            await self.hydration_of(element)
        if control.type in ("checkbox", "radio"):  # often hidden behind a styled label
            await either(element.evaluate("box => box.click()"))
        else:
            await either(element.click(timeout=ACTION_TIMEOUT_MS))

    async def changes_seen(self) -> int:
        """A count that grows when the page changes other than by ticking, however briefly."""
        return int((await self._ask("activity()"))["changes"])

    def _awaits_block(self) -> bool:
        return any(r.outcome == "pending" and not r.injected for r in self.timeline.of(WalletRequest))

    def _is_loading_code(self) -> bool:
        return any(request.resource_type in _CODE for request in self._in_flight)

    def _awaits_data(self) -> bool:
        starts = [at for request, at in self._in_flight.items() if request.resource_type in _CODE + _DATA]
        starts += self._user.bridge.open_reads.values() if self._user else ()
        return any(time.monotonic() - start < LONG_POLL_SECONDS for start in starts)

    async def _ask(self, call: str) -> Any:
        # As JSON text: Playwright's own serialiser is many times slower on a large value.
        for attempts_left in reversed(range(5)):
            try:
                if answer := await either(self.page.evaluate(f"JSON.stringify({_READER}?.{call})")):
                    return json.loads(answer)
                await either(self.page.evaluate(reader_script()))
            except PlaywrightError as error:
                if not attempts_left or "navigation" not in error.message:
                    raise
                await either(self.page.wait_for_load_state("domcontentloaded"))
        raise StepFailed("the page keeps navigating")


def _alert_line(text: str) -> Line:
    return Line(text=text[:500], path=[], live=False, dialog=False, announced=True, control=None, code=False)
