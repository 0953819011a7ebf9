"""Helpers for describing calls, signatures and orders in words."""

import json
from dataclasses import replace
from typing import Any

from eth_utils.address import is_hex_address

from web3sentinel.chain.directory import Directory
from web3sentinel.records.intent import TokenAmount

Phrase = tuple[str, tuple[TokenAmount, ...]]
"""A summary, and the amounts in it."""

MAX_SUMMARY = 400
_MAX_VALUE = 70
_MAX_ITEMS = 12
# Tokens that keep allowances in 96 bits take all ones for "no limit". Beyond 128 bits, no supply reaches.
_ALL_96_BITS, _ALL_128_BITS = 2**96 - 1, 2**128 - 1


def is_unlimited(raw: int) -> bool:
    return raw == _ALL_96_BITS or raw >= _ALL_128_BITS


def as_limit(amount: TokenAmount) -> TokenAmount:
    return replace(amount, unlimited=amount.token_id is None and is_unlimited(amount.raw))


def quantity(value: Any) -> int:
    """An integer as JSON carries one: a number, or a decimal or hex string."""
    if isinstance(value, str) and value[:2].lower() == "0x":
        return int(value[2:] or "0", 16)
    return int(value or 0)


def one_line(text: str, limit: int = MAX_SUMMARY) -> str:
    line = "".join(filter(str.isprintable, " ".join(text[: limit * 4].split())))
    return line if len(line) <= limit else line[: limit - 1] + "…"


def listed(arguments: dict[str, Any], directory: Directory) -> str:
    """`isLong=true, to=0x12…`. A value with no name stands alone."""

    def shown(value: Any) -> str:
        if isinstance(value, dict):
            return f"({listed(value, directory)})"
        if isinstance(value, list):
            return f"[{', '.join(map(shown, value[:_MAX_ITEMS]))}{', …' * (len(value) > _MAX_ITEMS)}]"
        if isinstance(value, str):
            return directory.label(value) if is_hex_address(value) else one_line(value, _MAX_VALUE)
        return "max" if value == 2**256 - 1 else json.dumps(value)

    return ", ".join(shown(v) if name.isdigit() else f"{name}={shown(v)}" for name, v in arguments.items())
