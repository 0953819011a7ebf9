"""Typing that survives hydration, controlled and masked inputs, and remounts."""

import contextlib
from collections.abc import Awaitable, Callable

from playwright.async_api import ElementHandle
from playwright.async_api import Error as PlaywrightError

from web3sentinel.core import either
from web3sentinel.drive.tab import ACTION_TIMEOUT_MS, Tab
from web3sentinel.errors import StepFailed
from web3sentinel.records.numbers import numbers_in
from web3sentinel.records.steps import quoted

ATTEMPTS = 4
_KEYSTROKE_LIMIT = 40
_TYPED_WHOLE = ("date", "time", "datetime-local", "month", "week", "color")
_READ_BACK = "field => field.value ?? field.textContent"


async def type_into(
    tab: Tab, locate: Callable[[], Awaitable[ElementHandle]], text: str, *, insist: bool = True
) -> None:
    """Type, let the page settle, read back, retype.

    Without `insist`, a field that keeps turning the text into something else is left at that.
    """
    held = None
    for attempt in range(ATTEMPTS):
        previous, held = held, None
        with contextlib.suppress(PlaywrightError):  # a remount: the next attempt finds the new field
            field = await locate()
            await tab.hydration_of(field)
            # Emptied first: React ignores an input event that leaves the value as it was.
            await either(field.fill("", timeout=ACTION_TIMEOUT_MS))
            field = await locate()  # emptying may have remounted it
            # A field that remounts or moves the caret at each key takes the text only in one piece.
            await _enter(tab, field, text, by_keys=attempt % 2 == 0 and len(text) <= _KEYSTROKE_LIMIT)
            await tab.settle()
            field = await locate()
            held = str(await either(field.evaluate(_READ_BACK)))
        if held is not None and holds(held, text):
            return
        if not insist and held is not None and held == previous:
            return
    if held is None:
        raise StepFailed("the field cannot be typed into: it is disabled, hidden or keeps being replaced")
    if insist:
        secret = await either(field.get_attribute("type")) == "password"
        raise StepFailed(
            "the field does not keep the text" + ("" if secret else f": it holds {quoted(held)}")
        )


def holds(value: str, text: str) -> bool:
    """Whether a field's value is the text that was typed, perhaps dressed by a mask."""
    if value == text:
        return True
    typed, shown = numbers_in(text), numbers_in(value)
    if len(typed) == 1 and typed[0].text == text:
        if len(shown) == 1:
            return bool(set(typed[0].readings) & set(shown[0].readings))
        if not text.isdigit():
            return False
    return bool(text) and _letters_and_digits(value) == _letters_and_digits(text)


async def _enter(tab: Tab, field: ElementHandle, text: str, *, by_keys: bool) -> None:
    await either(field.focus())
    if await either(field.get_attribute("type")) in _TYPED_WHOLE:
        await either(field.fill(text, timeout=ACTION_TIMEOUT_MS))
    elif by_keys and "\n" not in text:
        await either(tab.page.keyboard.type(text))
    else:
        await either(tab.page.keyboard.insert_text(text))


def _letters_and_digits(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()
