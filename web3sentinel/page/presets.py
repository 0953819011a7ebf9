"""Buttons that enter a share of what the user has."""

import re
from decimal import Decimal

from web3sentinel.page import wording

_WHOLE, _HALF = wording.listed("whole"), wording.listed("half")
_A_BALANCE = re.compile(rf"{wording.WALLET_BALANCE.pattern}\W*[\d.,]+( \w+)?", re.IGNORECASE)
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
