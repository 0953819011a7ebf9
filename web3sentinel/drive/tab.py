"""A Playwright page, sync or async, that can be read and waited on."""

import asyncio
import contextlib
import re
import time
from collections import deque
from collections.abc import AsyncGenerator, Callable
from dataclasses import replace
from typing import Any

from playwright.async_api import ElementHandle, Page, Position, Request
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import TimeoutError as PlaywrightTimeout

from web3sentinel.core import either
from web3sentinel.drive.pictures import Picture
from web3sentinel.drive.reader import READER, Reader
from web3sentinel.drive.traffic import DATA, Traffic
from web3sentinel.drive.user import User, user_of
from web3sentinel.errors import UsageError
from web3sentinel.page.control import Control
from web3sentinel.page.screen import Line, Screen
from web3sentinel.records.timeline import PageError, Timeline, WalletRequest
from web3sentinel.records.urls import origin_of
from web3sentinel.trace.trace import Reading
from web3sentinel.wallet.wallet import Wallet

ACTION_TIMEOUT_MS = 8_000
YOUNG_PAGE_SECONDS = 4.0
HYDRATION_LIMIT_SECONDS = 30.0
QUIET_SECONDS = 0.12
SETTLE_LIMIT_SECONDS = 5.0
ALERT_SECONDS = 2.0

_AUTH_HEADER = re.compile(r"authorization|x-[\w-]*(token|auth|api-key|session)[\w-]*")
_SHORTEST_TOKEN = 16
_BUSY_SHARE = 0.25
"""How much of a wait counts while the page is at work."""
_SLOW_ANSWER_SECONDS = 1.0
_FIRST_SKIP_SECONDS = 0.6
_ECHOES, _ECHO_SECONDS = 2, 0.3
"""What a poll brings is often debounced, by one timer after another."""
_HURRIED_CLICK_MS = 1_200
_TOAST_SECONDS = 10
_PROMPTED = "1"
"""What a prompt with no default is told: it passes as an amount, an id or a name."""
_IS_IN_THE_WAY = re.compile(
    "intercepts pointer events|outside of the viewport|element is not (visible|enabled)"
)


class Tab:
    def __init__(self, page: Any) -> None:
        self.page: Page = page
        self._user = user_of(page.context)
        self.timeline = self._user.timeline if self._user else Timeline()
        self.reader = Reader(page, self._is_the_apps)
        self.hurried = False
        """Skip the page's clock forward, rather than wait for it while it is idle."""
        self.has_polled_since = 0.0
        """The start of the last wait that has outlasted the page's slowest timer."""
        self.glimpses: deque[Reading] = deque(maxlen=100)
        """The latest readings with their times, since a toast may be gone by the next."""
        self.pictures: list[Picture] | None = None
        """If it is a list, one is added before each press of a submission."""
        self.auth_headers: dict[str, dict[str, str]] = {}
        """What the front end last sent to each origin to prove who it is."""
        self._alerts: deque[tuple[float, str]] = deque(maxlen=5)
        self._drawn = Screen("about:blank", "", [], [])
        self._traffic = Traffic()
        self._listeners: dict[str, Callable[[Any], object]] = {
            "request": self._on_request,
            "requestfinished": lambda request: self._traffic.end(request),
            "requestfailed": lambda request: self._traffic.end(request),
        }
        for event, listener in self._listeners.items():
            page.on(event, listener)

    def _on_request(self, request: Request) -> None:
        self._traffic.start(request)
        if request.resource_type in DATA:
            for name, value in request.headers.items():
                if _AUTH_HEADER.fullmatch(name):
                    self.auth_headers.setdefault(origin_of(request.url), {})[name] = value
                    self.timeline.keep_secret(value.split()[-1] if len(value) >= _SHORTEST_TOKEN else "")

    def _is_the_apps(self, url: str) -> bool:
        others = self._user.guard.settings.app_origins if self._user else []
        return url == "about:srcdoc" or (
            url.startswith("http") and origin_of(url) in [origin_of(self.page.url), *others]
        )

    def answer_dialogs(self) -> None:
        """Accept the browser's own alerts and confirmations, and read them as messages on the screen."""

        def accept(dialog: Any) -> Any:
            self._alerts.append((self.timeline.now(), dialog.message))
            accepting = dialog.accept(dialog.default_value or _PROMPTED * (dialog.type == "prompt"))
            return accepting and _unless_closed(accepting)

        self._listeners["dialog"] = accept
        self.page.on("dialog", accept)

    def leave_dialogs(self) -> None:
        """To a person at the window. With no listener at all, Playwright would dismiss them."""
        self.page.remove_listener("dialog", self._listeners["dialog"])
        self.page.on("dialog", lambda _: None)
        del self._listeners["dialog"]

    def release(self) -> None:
        for event, listener in self._listeners.items():
            self.page.remove_listener(event, listener)

    @property
    def user(self) -> User:
        if self._user is None:
            raise UsageError("This page has no wallet: open it with the `wallet` fixture or a Sentinel.")
        return self._user

    @property
    def wallets(self) -> list[Wallet]:
        return self._user.wallets if self._user else []

    async def pause(self, seconds: float) -> None:
        if isinstance(self.page, Page):
            await asyncio.sleep(seconds)
        else:  # a sync page hears its events only inside a call
            await either(self.page.wait_for_timeout(seconds * 1000))

    async def read(self) -> Screen:
        if raw := await self.reader.read():
            for error in raw["overlays"]:
                self.timeline.add(PageError(source="overlay", message=error, url=raw["url"]))
            self._drawn = Screen.parse(raw)
        screen, recent = self._drawn, self.timeline.now() - ALERT_SECONDS
        if alerts := [_alert_line(text) for at, text in self._alerts if at > recent]:
            screen = replace(screen, lines=[*screen.lines, *alerts])
        if self.glimpses and self.glimpses[-1][1] == screen:
            screen = self.glimpses[-1][1]  # which keeps what has been worked out about it
            if len(self.glimpses) > 1 and self.glimpses[-2][1] is screen:
                self.glimpses.pop()  # a screen is kept with the first time that it was seen, and the last
        self.glimpses.append((self.timeline.now(), screen))
        return screen

    async def element(self, ref: int) -> ElementHandle:
        return await self.reader.element(ref)

    async def readings(self, seconds: float, *, paced: bool = False) -> AsyncGenerator[Screen, None]:
        """The screen, again and again, until the page has had that much time to itself.

        A slow machine or a slow node makes the wait longer, and a `paced` one also lasts for the page's
        own slowest timer.
        """
        allowed, waited, interval, began = seconds, 0.0, 0.05, self.timeline.now()
        yield await self.read()
        while waited < allowed:
            activity = await self.reader.activity()
            if not self._is_calm(activity):
                await self.pause(interval)
                waited += interval * _BUSY_SHARE
            elif (allowed := max(allowed, seconds + paced * activity["pace"])) and self.hurried and waited:
                await self.reader.skip(jump := min(max(waited * 2, _FIRST_SKIP_SECONDS), allowed - waited))
                waited += max(jump, interval)
                await self._rest(quiet=0)
                for _ in range(_ECHOES if jump > _FIRST_SKIP_SECONDS * 2 else 0):
                    await self.reader.skip(_ECHO_SECONDS)
                    await self._rest(quiet=0)
            else:
                await self.pause(interval)
                waited += interval
            interval = min(interval * 1.5, 0.3)
            yield await self.read()
        if paced:
            self.has_polled_since = began

    async def until(
        self, holds: Callable[[Screen], object], seconds: float, *, paced: bool = False
    ) -> Screen:
        """The first screen of which `holds` is true, or the last one read."""
        async with contextlib.aclosing(self.readings(seconds, paced=paced)) as screens:
            async for screen in screens:
                if holds(screen):
                    break
        return screen

    async def settle(self) -> Screen:
        """Wait until the page, its requests and the wallet are at rest. Ticking prices do not count."""
        await self._rest(quiet=QUIET_SECONDS)
        return await self.read()

    async def _rest(self, *, quiet: float) -> None:
        waited, calm_before = 0.0, False
        while waited < SETTLE_LIMIT_SECONDS:
            activity = await self.reader.activity()
            calm = self._is_calm(activity)
            # Twice, since one reply often leads to the next request.
            if calm and calm_before and activity["idle"] >= quiet:
                return
            calm_before = calm
            await self.pause(interval := max(quiet - activity["idle"], 0.04))
            # The limit is for a page that never rests, not for one that has a slow answer to wait for.
            waited += interval if (self._longest_wait() or 0) < _SLOW_ANSWER_SECONDS else 0

    async def hydration_of(self, element: ElementHandle) -> bool:
        """Whether the app's code comes to a control while the page is starting up."""
        deadline = time.monotonic() + HYDRATION_LIMIT_SECONDS
        await self.reader.activity()
        while not await either(element.evaluate(f"e => !e.isConnected || {READER}.isWired(e)")):
            if not await self.is_young() or time.monotonic() > deadline:
                return False
            await self._let_it_start()
        return True

    async def is_young(self) -> bool:
        """Whether the page may still be starting up."""
        activity = await self.reader.activity()
        return self._traffic.is_loading_code or activity["computing"] or activity["age"] < YOUNG_PAGE_SECONDS

    async def loaded(self) -> None:
        """Wait for a new page to have its scripts, and something to show."""
        deadline = time.monotonic() + HYDRATION_LIMIT_SECONDS
        while time.monotonic() < deadline:
            screen = await self.read()
            if not self._traffic.is_loading_code and (screen.controls or not await self.is_young()):
                return
            await self._let_it_start()

    async def _let_it_start(self) -> None:
        if self.hurried and self._is_calm(await self.reader.activity()):
            await self.reader.skip(_FIRST_SKIP_SECONDS)
        await self.pause(0.07)

    def seen_since(self, at: float) -> list[Screen]:
        return [screen for read_at, screen in self.glimpses if read_at >= at]

    async def click(self, control: Control) -> None:
        element = await self.element(control.ref)
        if not control.wired:
            await self.hydration_of(element)
        if control.type in ("checkbox", "radio"):  # often hidden behind a styled label
            await either(element.evaluate("box => box.click()"))
            return
        if control.role == "combobox" and control.face and not control.covered:  # its choice lies over it
            await either(element.click(force=True, timeout=ACTION_TIMEOUT_MS))
            return
        position: Position | None = {"x": control.point[0], "y": control.point[1]} if control.point else None
        timeout = ACTION_TIMEOUT_MS
        if self.hurried:
            try:
                await either(element.click(position=position, timeout=_HURRIED_CLICK_MS, trial=True))
            except PlaywrightTimeout as error:
                if _IS_IN_THE_WAY.search(error.message):
                    await self.reader.skip(_TOAST_SECONDS)
                    timeout = _HURRIED_CLICK_MS
        await either(element.click(position=position, timeout=timeout))

    async def changes_seen(self) -> int:
        """A count that grows when the page changes other than by ticking, however briefly."""
        return int((await self.reader.activity())["changes"])

    def _is_calm(self, activity: dict[str, Any]) -> bool:
        pending = (request for request in self.timeline.of(WalletRequest) if request.outcome == "pending")
        is_unmined = any(not (request.injected or request.awaits_owner) for request in pending)
        return not (activity["computing"] or is_unmined or self._longest_wait() is not None)

    def _longest_wait(self) -> float | None:
        return self._traffic.longest_wait(list(self._user.bridge.open_reads.values()) if self._user else [])


async def _unless_closed(accepting: Any) -> None:
    with contextlib.suppress(PlaywrightError):  # a page in a loop of alerts has one open as it closes
        await accepting


def _alert_line(text: str) -> Line:
    return Line(text=text[:500], path=[], live=False, dialog=False, announced=True, control=None, code=False)
