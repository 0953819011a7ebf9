"""Buttons that enter a share of what the user has."""

import re
from collections.abc import Iterable
from decimal import Decimal

from web3sentinel.page import wording
from web3sentinel.page.control import Control
from web3sentinel.page.forms import A_BALANCE, is_named_action
from web3sentinel.page.screen import Screen
from web3sentinel.page.settings import setting_of, tolerance_offered
from web3sentinel.records.numbers import numbers_in

_WHOLE, _HALF = wording.listed("whole"), wording.listed("half")
_REACH = 500
_AN_AMOUNT = re.compile(r"\d[\d.,]*( \w+)?")
_PERCENT = re.compile(r"(\d{2,3})\s?%")


def share_of(button: Control, screen: Screen) -> Decimal | None:
    """1 for "Max" or for a balance that can be pressed, and 0.25 for "25%"."""
    name = button.name.strip()
    if percent := _PERCENT.fullmatch(name):
        return Decimal(percent[1]) / 100
    if A_BALANCE.fullmatch(name) or (_AN_AMOUNT.fullmatch(name) and _follows_a_balance(button, screen)):
        return Decimal(1)
    if len(name.split()) > 3:
        return None
    return Decimal(1) if _WHOLE.search(name) else Decimal("0.5") if _HALF.search(name) else None


def _follows_a_balance(button: Control, screen: Screen) -> bool:
    captions = [line.text for line in screen.lines[: button.after_lines] if line.control != button.ref][-1:]
    return any(wording.WALLET_BALANCE.search(text) and not numbers_in(text) for text in captions)


def field_of(preset: Control, fields: Iterable[Control]) -> Control | None:
    """The one that shares the smallest box with it, and of several such the nearest in height."""

    def remoteness(field: Control) -> tuple[int, int]:
        return -len(set(field.path) & set(preset.path)), abs(field.box[1] - preset.box[1])

    return min(fields, key=remoteness, default=None)


def presets_of(field: Control, screen: Screen) -> dict[Decimal, Control]:
    """By their shares."""
    return _by_share(
        [one for one in screen.reachable if share_of(one, screen) and _belongs_to(field, one, screen)], screen
    )


def _by_share(controls: list[Control], screen: Screen) -> dict[Decimal, Control]:
    buttons = (one for one in controls if one.role in ("button", "radio") and not is_named_action(one))
    return {
        share: one
        for one in buttons
        if (share := share_of(one, screen)) and not tolerance_offered(one, screen)
    }


def _belongs_to(field: Control, preset: Control, screen: Screen) -> bool:
    """In a wide card it may be far to the side, but not far above or below."""
    near = [c for c in screen.reachable if c.takes_a_value and abs(c.box[1] - preset.box[1]) < _REACH]
    return (nearest := field_of(preset, near)) is not None and nearest.ref == field.ref


def presets_with_no_field(button: Control, screen: Screen) -> dict[Decimal, Control]:
    """A row such as "25%", "50%" and "Max" above a button, which alone says how much that takes."""
    above = [one for one in screen.reachable if 0 < button.box[1] - one.box[1] < _REACH]
    if any(one.takes_a_value and not setting_of(one, screen) for one in above):
        return {}
    found = _by_share(above, screen)
    return found if len(found) > 1 else {}
