"""The digest of version 1 typed data, a flat list of fields, packed as MetaMask packs them.

Whatever cannot be encoded raises ValueError.
"""

import re
from typing import Any

from eth_utils.crypto import keccak

from web3sentinel.wallet.js_values import (
    big_int,
    hex_bytes,
    is_hex,
    is_number,
    is_truthy,
    number_bytes,
    utf16_units,
    well_formed,
)
from web3sentinel.wallet.typed_data import bits_of, integer

_ARRAY = re.compile(r"(?P<item>.+)\[(?P<length>[0-9]*)\]")
_ITEM_TYPE = re.compile(r"address|bool|string|bytes[0-9]{0,2}|uint[0-9]*|int.*")
_FIXED_BYTES = re.compile(r"bytes([1-9]|[12][0-9]|3[0-2])")


def legacy_digest(fields: list[Any]) -> bytes:
    if not fields or not all(map(_is_field, fields)):
        raise ValueError("Expected a non-empty array of named fields.")
    schema = b"".join(f"{field['type']} {field['name']}".encode() for field in fields)
    values = b"".join(_packed(field["type"], field.get("value")) for field in fields)
    return keccak(keccak(schema) + keccak(values))


def _is_field(field: Any) -> bool:
    return isinstance(field, dict) and isinstance(field.get("type"), str) and is_truthy(field.get("name"))


def _packed(kind: str, value: Any) -> bytes:
    if array := _ARRAY.fullmatch(kind):
        return _array(array["item"], int(array["length"] or 0), value)
    if kind == "bool":
        return is_truthy(value).to_bytes(1)
    if kind == "address":
        return _hex(value)[:20].rjust(20, b"\0")
    if kind == "string" and isinstance(value, str):
        return value.encode()
    if kind == "bytes":
        return _buffer(value)
    if sized := _FIXED_BYTES.fullmatch(kind):
        content = number_bytes(max(value, 0)) if is_number(value) else _hex(value)
        return content[: int(sized[1])].ljust(int(sized[1]), b"\0")
    size = bits_of(kind) // 8
    if kind.startswith("u"):
        return integer(kind, abs(value) if is_number(value) else value).to_bytes(size)
    if is_number(value):
        return (big_int(value) % (1 << 8 * size)).to_bytes(size)
    if isinstance(value, str) and -(256**size) <= 2 * (number := big_int(value)) < 256**size:
        return number.to_bytes(size, signed=True)
    raise ValueError(f'Expected a number that fits type "{kind}".')


def _array(item: str, length: int, values: Any) -> bytes:
    if not _ITEM_TYPE.fullmatch(item):
        raise ValueError(f'An array of "{item}" is not supported.')
    if isinstance(values, str) and item.startswith(("string", "uint")):
        # JavaScript indexes a string as it does an array.
        values = [well_formed(chr(unit)) for unit in utf16_units(values)]
    if not isinstance(values, list):
        raise ValueError(f"A value of type {item}[] is not an array.")
    if length and length != len(values) and item not in ("string", "bytes"):
        raise ValueError(f"Expected {length} values of type {item}.")
    if item == "address" and not length:
        return b"".join((number_bytes(v) if is_number(v) else _hex(v))[:32].rjust(32, b"\0") for v in values)
    return b"".join(_item(item, value) for value in values)


def _item(kind: str, value: Any) -> bytes:
    if kind.startswith("int"):
        if not (is_number(value) or isinstance(value, str)):
            raise ValueError(f'Expected a number for type "{kind}".')
        number, half = integer(kind, value), 1 << bits_of(kind) - 1
        wrapped = number if number >= 0 else (number + half) % (2 * half) - half
        return (wrapped % 2**256).to_bytes(32)
    if kind == "bytes":
        return _hex(value)
    is_padded = kind.startswith(("address", "bool", "uint"))
    return _packed(kind, value).rjust(32 if is_padded else 0, b"\0")


def _hex(value: Any) -> bytes:
    if not (is_hex(value) or value == "0x"):
        raise ValueError("Expected a hexadecimal string.")
    return hex_bytes(value)


def _buffer(value: Any) -> bytes:
    if value is None:
        return b""
    if isinstance(value, str):
        return hex_bytes(value) if re.fullmatch(r"0x[0-9a-fA-F]*", value) else value.encode()
    if isinstance(value, list):
        return bytes(big_int(item) % 256 for item in value)
    if not is_number(value):
        raise ValueError("Expected bytes.")
    return number_bytes(value)
