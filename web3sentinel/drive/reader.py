"""Talk to the reader that runs in the page, and in each of the app's frames."""

import asyncio
import contextlib
import json
from collections.abc import Callable
from functools import cache
from typing import Any

from playwright.async_api import ElementHandle, Frame, Page
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import TimeoutError as PlaywrightTimeout

from web3sentinel.assets import injected_script
from web3sentinel.core import either
from web3sentinel.errors import StepFailed, Unresponsive

FROZEN_SECONDS = 20.0
REFS_OF_A_FRAME = 10_000_000
"""The references of the nth frame's elements start at n times this."""
READER = "window[Symbol.for('web3sentinel.reader')]"


@cache
def reader_script() -> str:
    parts = ["dom", "activity", "clock", "looks", "controls", "overlays", "screen"]
    source = "\n".join(injected_script(f"reader/{part}.js") for part in parts)
    return f"(() => {{ if ({READER}) return;\n{source}\n}})()"


class Reader:
    def __init__(self, page: Page, is_the_apps: Callable[[str], bool]) -> None:
        self._page, self._is_the_apps = page, is_the_apps
        self._frames: list[Frame] = [page.main_frame]
        self._stamp = ""

    async def read(self) -> dict[str, Any] | None:
        """The top page's reading, with those of its frames after it. None if nothing has changed."""
        (_, whole), *framed = await self._ask_all(f"read({json.dumps(self._stamp)})")
        if whole is None and not framed:
            return None
        whole = whole or await self._ask(self._page.main_frame, "read()")
        self._stamp = "" if framed else whole["stamp"]
        for number, part in framed:
            for item in part["controls"] + part["lines"]:
                _renumber(item, number * REFS_OF_A_FRAME, len(whole["lines"]))
            for name in ("controls", "lines", "spinners"):
                whole[name] += part[name]
        return dict(whole)

    async def activity(self) -> dict[str, Any]:
        (_, whole), *framed = await self._ask_all("activity()")
        for _, part in framed:
            whole["idle"], whole["pace"] = min(whole["idle"], part["idle"]), max(whole["pace"], part["pace"])
            whole["changes"] += part["changes"]
        return dict(whole)

    async def skip(self, seconds: float) -> None:
        await self._ask_all(f"skip({seconds * 1000:.0f})")

    async def can_scroll(self) -> bool:
        return any(count for _, count in await self._ask_all("scrollable().length"))

    async def scroll_to_end(self) -> None:
        await self._ask_all("scrollToEnd()")

    async def element(self, ref: int) -> ElementHandle:
        number, own_ref = divmod(ref, REFS_OF_A_FRAME)
        handle = await either(self._frames[number].evaluate_handle(f"{READER}.element({own_ref})"))
        if (element := handle.as_element()) is None:
            raise StepFailed("the page changed under us")
        return element

    async def _ask_all(self, call: str) -> list[tuple[int, Any]]:
        answers = [(0, await self._ask(self._page.main_frame, call))]
        for frame in self._page.frames:
            if frame.parent_frame and self._is_the_apps(frame.url):
                if frame not in self._frames:
                    self._frames.append(frame)
                with contextlib.suppress(PlaywrightError):  # it has just been taken away
                    answers.append((self._frames.index(frame), await self._ask(frame, call)))
        return answers

    async def _ask(self, frame: Frame, call: str) -> Any:
        # As JSON text: Playwright's own serialiser is many times slower on a large value.
        expression = f"{READER} && JSON.stringify({READER}.{call} ?? null)"
        for attempts_left in reversed(range(5)):
            try:
                if answer := await self._evaluate(frame, expression):
                    return json.loads(answer)
                await either(frame.evaluate(reader_script()))
            except (TimeoutError, PlaywrightTimeout):
                raise Unresponsive(f"The page froze: it answered nothing for {FROZEN_SECONDS:g} s.") from None
            except PlaywrightError as error:
                if not attempts_left or "navigation" not in error.message:
                    raise
                await either(frame.wait_for_load_state("domcontentloaded"))
        raise StepFailed("the page keeps navigating")

    async def _evaluate(self, frame: Frame, expression: str) -> Any:
        if isinstance(frame, Frame):
            return await asyncio.wait_for(frame.evaluate(expression), FROZEN_SECONDS)
        # A sync `evaluate` has no timeout, and would wait for a frozen page for ever.
        root = await either(frame.wait_for_selector(":root", state="attached", timeout=FROZEN_SECONDS * 1000))
        await either(root.dispose())
        return await either(frame.evaluate(expression))


def _renumber(item: dict[str, Any], first_ref: int, lines_before: int) -> None:
    item["path"] = [first_ref + ref for ref in item["path"]]
    for name in ("ref", "form", "control"):
        if item.get(name) is not None:
            item[name] += first_ref
    if "after_lines" in item:
        item["after_lines"] += lines_before
