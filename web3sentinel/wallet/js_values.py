"""JSON values read as JavaScript reads them, since that decides what MetaMask signs."""

import json
import re
from typing import Any

from web3sentinel.records.untrusted_json import load_json

MAX_SAFE_INTEGER = 2**53 - 1
MAX_NESTING = 64
_TOO_DEEP = f"The data is nested more than {MAX_NESTING} deep."
_LONE_SURROGATE = re.compile(r"[\ud800-\udfff]")
_HEX = re.compile(r"0[xX][0-9a-fA-F]+")
_INTEGER = re.compile(r"[-+]?[0-9]{1,100}|0[xX][0-9a-fA-F]{1,100}|0[bB][01]+|0[oO][0-7]+")


def parse_json(text: str) -> Any:
    """Every number is a double, so a long one is rounded. Raises ValueError."""

    def number(digits: str) -> int | float:
        value = float(digits)
        return int(value) if value.is_integer() else value

    def json_error(constant: str) -> None:
        raise json.JSONDecodeError("Not JSON", constant, 0)

    try:
        return well_formed(load_json(text, parse_int=number, parse_float=number, parse_constant=json_error))
    except json.JSONDecodeError:
        raise ValueError("Data must be passed as a valid JSON string.") from None
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None


def well_formed(value: Any, depth: int = 0) -> Any:
    """Half of a surrogate pair becomes U+FFFD, as it does when JavaScript encodes it."""
    if depth > MAX_NESTING:
        raise ValueError(_TOO_DEEP)
    if isinstance(value, dict):
        return {well_formed(key): well_formed(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [well_formed(item, depth + 1) for item in value]
    return _LONE_SURROGATE.sub("\ufffd", value) if isinstance(value, str) else value


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def utf16_units(text: str) -> memoryview:
    return memoryview(text.encode("utf-16")).cast("H")[1:]  # past the byte order mark


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def is_truthy(value: Any) -> bool:
    return isinstance(value, list | dict) or bool(value)


def is_hex(value: Any) -> bool:
    return isinstance(value, str) and _HEX.fullmatch(value) is not None


def hex_bytes(text: str) -> bytes:
    digits = text[2:] if text[:2] in ("0x", "0X") else text
    return bytes.fromhex("0" * (len(digits) % 2) + digits)


def number_bytes(number: Any) -> bytes:
    if not isinstance(number, int) or not 0 <= number <= MAX_SAFE_INTEGER:
        raise ValueError(f"{number} is not a non-negative safe integer.")
    return hex_bytes(hex(number))


def big_int(value: Any) -> int:
    if (
        isinstance(value, list) and len(value) <= 1 and bool not in map(type, value)
    ):  # read by way of its text
        return big_int(value[0]) if value and value[0] is not None else 0
    if isinstance(value, int) or (isinstance(value, float) and value.is_integer()):
        return int(value)
    if isinstance(value, str) and _INTEGER.fullmatch(text := value.strip() or "0"):
        return int(text, 0 if text[1:2].isalpha() else 10)
    raise ValueError(f"Cannot convert {str(value)[:80]} to a BigInt")
