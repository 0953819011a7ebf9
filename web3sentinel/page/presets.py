"""Buttons that enter a share of what the user has."""

import re
from decimal import Decimal

from web3sentinel.page import wording

_WHOLE, _HALF = wording.listed("whole"), wording.listed("half")
_PERCENT = re.compile(r"(\d{2,3})\s?%")


def share_of(name: str) -> Decimal | None:
    """1 for "Max", and 0.25 for "25%"."""
    if percent := _PERCENT.fullmatch(name.strip()):
        return Decimal(percent[1]) / 100
    if len(name.split()) > 3:
        return None
    return Decimal(1) if _WHOLE.search(name) else Decimal("0.5") if _HALF.search(name) else None
