"""What stays of a text from one reading of a page to the next, and what it names."""

import re
import unicodedata
from functools import lru_cache

from web3sentinel.records.numbers import without_numbers

_ADDRESS = re.compile(r"0x([0-9a-f]{2,40})(?:\s?(?:…|\.{2,4}|[*•·-]+)\s?([0-9a-f]*))?")
_TICKER = re.compile(r"(?<!\w)[a-z]{0,2}[A-Z][A-Z0-9]{1,5}(?!\w)")
_INITIALS = re.compile(r"^([A-Z]|[A-Z]{2,3}(?=\s+\w*[A-Z]{2}))\s+(?=(?i:\1)\w)")


@lru_cache(maxsize=20_000)
def shape(text: str) -> str:
    """What stays of a text when its numbers change."""
    return plain_text(re.sub(r"[+▲▼↑↓]\s?(?=\W?#)", "", without_numbers(text)))


def label_shape(name: str) -> str:
    """As `shape`, but a label that is only a number, such as "25%" or "5x", keeps it."""
    return shape(name) if has_letters(name) or len(name) > 4 else plain_text(name)


def plain_name(name: str) -> str:
    """A button's name, whichever token it is for."""
    without = _TICKER.sub("", name)
    return shape(without) if has_letters(without) and not name.isupper() else label_shape(name)


def without_initials(text: str) -> str:
    """ "USDC" of "US USDC", where the first letters stand in for a logo. "UNI Uniswap" has none."""
    return _INITIALS.sub("", text)


def names_address(text: str, address: str | None = None) -> bool:
    """Whether the text has that address, or any, whole or shortened as in 0x1234…abcd."""
    shown = [(start, end) for start, end in _ADDRESS.findall(text.lower()) if len(start + end) >= 4]
    digits = address and address[2:].lower()
    return any(not digits or (digits.startswith(start) and digits.endswith(end)) for start, end in shown)


def plain_text(text: str) -> str:
    # An accent can be saved as one character or as two.
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def has_letters(name: str) -> bool:
    """Whether it says more than "25%" or "5x" does."""
    return letters_in(shape(name)) > 1


def letters_in(text: str) -> int:
    """A wide character, as in Chinese, says as much as two."""
    return sum(2 if unicodedata.east_asian_width(one) == "W" else 1 for one in text if one.isalpha())
