"""The `check` step. When it fails, it quotes what the page has in place of what was expected."""

import contextlib
import re
import unicodedata
from difflib import SequenceMatcher
from urllib.parse import unquote

from web3sentinel.drive.appearance import visual_problem
from web3sentinel.drive.expected_values import fits
from web3sentinel.drive.tab import Tab
from web3sentinel.errors import StepFailed
from web3sentinel.page.control import Control
from web3sentinel.page.screen import Screen
from web3sentinel.page.texts import plain_text, shape
from web3sentinel.records.steps import Check, Target, quoted
from web3sentinel.records.timeline import WalletRequest

_LINES_OF_A_ROW = 3
_LATE_MESSAGE_SECONDS = 3.0
_LIKENESS = 0.6
_LONGEST_QUOTE = 160


async def check(tab: Tab, step: Check, pressed_at: float, patience: float) -> None:
    if text := step.never_said:
        last = await tab.until(lambda screen: screen.shows(text), _LATE_MESSAGE_SECONDS)
        if any(screen.shows(text) for screen in [*tab.seen_since(pressed_at), last]):
            raise StepFailed("it has")
    async with contextlib.aclosing(tab.readings(patience)) as screens:
        async for screen in screens:
            found = (
                _text_problem(screen, step)
                or _control_problem(screen, step)
                or _other_problem(tab, screen, step)
            )
            if not (found := found or await visual_problem(tab, screen, step)):
                return
    raise StepFailed(found)


def _text_problem(screen: Screen, step: Check) -> str | None:
    controls = [text for c in screen.controls for text in (c.name, c.value) if text and step.in_controls]

    def has(text: str) -> bool:
        if re.fullmatch("0x[0-9a-fA-F]{40}", text) and step.in_controls:
            return screen.shows_address(text)
        # A snapshot puts a bar between the lines of a row.
        on_screen = screen.shows(text) or screen.shows(text.replace(" | ", " "))
        return on_screen or any(plain_text(text) in plain_text(one) for one in controls)

    if step.text and not has(step.text):
        return "it does not" + _instead_of(step.text, screen)
    return "it is still there" if step.no_text and has(step.no_text) else None


def _instead_of(text: str, screen: Screen) -> str:
    """The lines that differ from it in little but their figures. Failing that, the page's messages."""
    lines = [line.text for line in screen.lines if len(line.text) <= _LONGEST_QUOTE]
    rows = [
        " ".join(lines[at : at + size]) for size in range(1, _LINES_OF_A_ROW + 1) for at in range(len(lines))
    ]
    wanted = shape(text.replace(" | ", " "))

    def likeness(row: str) -> tuple[float, float]:
        return SequenceMatcher(None, wanted, shape(row)).ratio(), SequenceMatcher(
            None, text, row
        ).quick_ratio()

    if rows and likeness(nearest := max(rows, key=likeness))[0] >= _LIKENESS:
        return f". It shows {quoted(nearest)}"
    messages = [quoted(line.text) for line in screen.lines if line.announced]
    return f". It says {', '.join(messages[:3])}" if messages and "#" not in wanted else ""


def _control_problem(screen: Screen, step: Check) -> str | None:
    if step.control is None:
        return None
    target = Target(name=step.control)
    control = screen.find(target, fits=lambda c: step.value is None or c.takes_a_value or bool(c.options))
    if control is None:
        return None if step.state == "absent" else "there is no such control"
    if step.state and step.state not in (states := _states_of(control)):
        return f"it is {', '.join(states)}"
    return (
        None if step.value is None or fits(control.value, step.value) else f"it holds {quoted(control.value)}"
    )


def _states_of(control: Control) -> list[str]:
    return [
        "disabled" if control.disabled else "enabled",
        "on" if control.on else "off",
        "invalid" if control.invalid else "valid",
        "busy" if control.busy else "idle",
    ]


def _other_problem(tab: Tab, screen: Screen, step: Check) -> str | None:
    last = next(reversed(tab.timeline.of(WalletRequest)), None)
    if step.url and _spelling(step.url) not in _spelling(screen.url):
        return f"the URL is {screen.url}"
    if step.wallet and (last is None or last.outcome != step.wallet):
        return f"it is {last.describe()}" if last else "there has been none"
    return None


def _spelling(url: str) -> str:
    """One for each URL, however its accents and addresses are written."""
    plain = unicodedata.normalize("NFC", unquote(url))
    return re.sub("0x[0-9a-fA-F]+", lambda address: address[0].lower(), plain)
