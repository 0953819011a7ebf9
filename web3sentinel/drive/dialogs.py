"""Close the dialog that is open, as a user would try to."""

import contextlib

from playwright.async_api import Error as PlaywrightError

from web3sentinel.core import either
from web3sentinel.drive.tab import Tab
from web3sentinel.errors import StepFailed
from web3sentinel.page.forms import dismisses
from web3sentinel.page.screen import Screen

_CLOSING_SECONDS = 1.0
_CORNER = (3, 3)


async def close_dialog(tab: Tab) -> bool:
    """By its own button, by Escape, or by a press beside it. Whether it has gone."""
    before = await tab.read()
    words = {line.text for line in before.lines if line.dialog}

    def has_gone(screen: Screen) -> bool:
        return (
            not any(line.dialog for line in screen.lines)
            or {x.text for x in screen.lines if x.dialog} != words
        )

    buttons = [button for button in before.dialog_controls if dismisses(button) and not button.disabled]
    ways = [
        *(lambda button=button: tab.click(button) for button in buttons[:2]),
        lambda: either(tab.page.keyboard.press("Escape")),
        lambda: either(tab.page.mouse.click(*_CORNER)),
    ]
    for way in ways:
        with contextlib.suppress(PlaywrightError, StepFailed):
            await way()  # type: ignore[no-untyped-call]
        if has_gone(await tab.until(has_gone, _CLOSING_SECONDS)):
            return True
    return False
