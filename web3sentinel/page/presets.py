"""Buttons that enter a share of what the user has."""

import re
from collections.abc import Iterable
from decimal import Decimal

from web3sentinel.page import wording
from web3sentinel.page.forms import is_named_action
from web3sentinel.page.screen import Control, Screen
from web3sentinel.page.settings import tolerance_offered

_WHOLE, _HALF = wording.listed("whole"), wording.listed("half")
_A_BALANCE = re.compile(rf"{wording.WALLET_BALANCE.pattern}\W*[\d.,]+( \w+)?", re.IGNORECASE)
_REACH = 700
"""How far from its field, in pixels, a preset may be."""
_PERCENT = re.compile(r"(\d{2,3})\s?%")


def share_of(name: str) -> Decimal | None:
    """1 for "Max" or for a balance that can be pressed, and 0.25 for "25%"."""
    if percent := _PERCENT.fullmatch(name.strip()):
        return Decimal(percent[1]) / 100
    if _A_BALANCE.fullmatch(name.strip()):
        return Decimal(1)
    if len(name.split()) > 3:
        return None
    return Decimal(1) if _WHOLE.search(name) else Decimal("0.5") if _HALF.search(name) else None


def field_of(preset: Control, fields: Iterable[Control]) -> Control | None:
    """The one that shares the smallest box with it, and of several such the nearest in height."""

    def remoteness(field: Control) -> tuple[int, int]:
        return -len(set(field.path) & set(preset.path)), abs(field.box[1] - preset.box[1])

    return min(fields, key=remoteness, default=None)


def presets_of(field: Control, screen: Screen) -> dict[Decimal, Control]:
    """By their shares."""
    near = [control for control in screen.reachable if control.distance(field) < _REACH]
    fields = [control for control in near if control.takes_a_value]
    buttons = (one for one in near if one.role == "button" and not is_named_action(one))
    own = (one for one in buttons if (nearest := field_of(one, fields)) and nearest.ref == field.ref)
    return {share: one for one in own if (share := share_of(one.name)) and not tolerance_offered(one, screen)}
