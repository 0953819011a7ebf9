"""The digest of typed data, as MetaMask computes it: looser than EIP-712 in places, and stricter in others.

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
)

Types = dict[str, list[dict[str, str]]]
_OMITTED = object()
_INTEGER_TYPE = re.compile(r"u?int([0-9]*)")
_MAX_ADDRESS_TEXT = 200


def typed_data_digest(data: dict[str, Any], *, version: int) -> bytes:
    types: Types = {"EIP712Domain": [], **data["types"]}
    domain = _Encoder({"EIP712Domain": types["EIP712Domain"]}, version).struct("EIP712Domain", data["domain"])
    if data["primaryType"] == "EIP712Domain":
        return keccak(b"\x19\x01" + domain)
    return keccak(
        b"\x19\x01" + domain + _Encoder(types, version).struct(data["primaryType"], data["message"])
    )


class _Encoder:
    def __init__(self, types: Types, version: int) -> None:
        self._types, self._version = types, version
        self._type_hashes: dict[str, bytes] = {}

    def struct(self, name: str, value: Any) -> bytes:
        if name not in self._types:
            raise ValueError(f"No type definition specified: {name}")
        if value is None and self._types[name]:
            raise ValueError(f"missing value of type {name}")
        given = value if isinstance(value, dict) else {}
        words = [
            self._field(field["name"], field["type"], given.get(field["name"], _OMITTED))
            for field in self._types[name]
            if self._version == 4 or field["name"] in given
        ]
        return keccak(self._type_hash(name) + b"".join(words))

    def _type_hash(self, name: str) -> bytes:
        if name not in self._type_hashes:
            names = [name, *sorted(self._used_by(name) - {name})]
            members = {n: ",".join(f"{f['type']} {f['name']}" for f in self._types[n]) for n in names}
            self._type_hashes[name] = keccak("".join(f"{n}({members[n]})" for n in names).encode())
        return self._type_hashes[name]

    def _used_by(self, kind: str) -> set[str]:
        found, unvisited = set(), [kind]
        while unvisited:
            # Only the leading word counts, so the structs under "Venue:Order" are left out of its type.
            name = re.split(r"\W", unvisited.pop(), maxsplit=1, flags=re.ASCII)[0]
            if name in self._types and name not in found:
                found.add(name)
                unvisited += [field["type"] for field in self._types[name]]
        return found

    def _field(self, name: str, kind: str, value: Any) -> bytes:
        if kind in self._types:
            absent = self._version == 4 and (value is None or value is _OMITTED)
            return bytes(32) if absent else self.struct(kind, value)
        if value is _OMITTED:
            raise ValueError(f"missing value for field {name} of type {kind}")
        if not kind.endswith("]"):
            return _word(kind, value)
        if self._version == 3:
            raise ValueError("Arrays are unimplemented in encodeData; use V4 extension")
        if not isinstance(value, list):
            raise ValueError(f"field {name} of type {kind} is not an array")
        return keccak(b"".join(self._field(name, kind.rpartition("[")[0], item) for item in value))


def _word(kind: str, value: Any) -> bytes:
    if kind == "bool":
        return is_truthy(value).to_bytes(32)
    if kind == "address":
        return _address(value).rjust(32, b"\0")
    if kind == "string":
        return keccak(_text("" if value is None else value))
    if kind == "bytes":
        return keccak(hex_bytes(value) if is_hex(value) or value == "0x" else _text(value))
    if kind.startswith("bytes"):
        return _fixed_bytes(hex(big_int(max(value, 0))) if is_number(value) else value, 32)
    return (integer(kind, value) % 2**256).to_bytes(32)


def bits_of(kind: str) -> int:
    found = _INTEGER_TYPE.fullmatch(kind)
    if not found or (bits := int(found[1] or 256)) not in range(8, 257, 8):
        raise ValueError(f'The type "{kind}" is not supported.')
    return bits


def integer(kind: str, value: Any) -> int:
    unsigned = kind.startswith("u")
    if unsigned and isinstance(value, bool | list):
        raise ValueError(f'Expected a number for type "{kind}".')
    limit, number = 1 << bits_of(kind), big_int(value)
    # A signed field takes twice its real range.
    lowest = 0 if unsigned else max(1 - limit, -(2**255))
    if not lowest <= number < limit:
        raise ValueError(f'Number "{value}" is out of range for type "{kind}".')
    return number


def _fixed_bytes(value: Any, size: int) -> bytes:
    if not (is_hex(value) or value == "0x") or len(content := hex_bytes(value)) > size:
        raise ValueError(f"Expected a hexadecimal string of at most {size} bytes.")
    return content.ljust(size, b"\0")


def _address(value: Any) -> bytes:
    if is_number(value):
        return number_bytes(value)
    if is_hex(value) and len(value) <= 42:
        return hex_bytes(value)
    if isinstance(value, str) and not is_hex(value) and len(value) <= _MAX_ADDRESS_TEXT:
        # Other text is read as a decimal number, whatever its characters are.
        number = sum(_digit(unit) * 10**place for place, unit in enumerate(reversed(utf16_units(value))))
        if number >= 0:
            return hex_bytes(hex(number))[:20]
    raise ValueError("Invalid address value. Expected address to be 20 bytes long.")


def _digit(unit: int) -> int:
    for letter in map(ord, "aA"):
        if unit >= letter:
            return unit - letter + 10
    return unit - ord("0")


def _text(value: Any) -> bytes:
    if is_number(value):
        return number_bytes(value)
    if not isinstance(value, str):
        raise ValueError("Value must be a string.")
    return value.encode()
