"""Bytecode that answers one call itself and hands every other to the contract's own code.

The code that it wraps moves to another address and runs by DELEGATECALL, so it keeps its storage.
Overrides are all on the chain, and so snapshots and saved states include them.
"""

import re

from eth_utils.crypto import keccak

_TEMPLATE = (
    "0x73{inner}"  # the wrapped code's address stays on the stack
    "366000600037"  # copy the calldata to memory
    "7f{prefix_hash}61{prefix_size}60002014606257"  # if it starts with the prefix, jump to the answer
    "60006000366000845af4"  # otherwise DELEGATECALL,
    "3d600060003e605d57"  # copy what that gave,
    "3d6000fd"  # and revert
    "5b3d6000f3"  # or return with it
    "5b607038038060706000396000f3"  # the answer is the rest of the code
)
_OVERRIDE = re.compile(_TEMPLATE.format(inner="(.{40})", prefix_hash="(.{64})", prefix_size=".{4}"))


def home_of(code: str) -> str:
    """Where wrapped code goes."""
    return "0x" + keccak(hexstr=code)[-20:].hex()


def override_code(inner: str, prefix: bytes, answer: bytes) -> str:
    fields = {"inner": inner[2:], "prefix_hash": keccak(prefix).hex(), "prefix_size": f"{len(prefix):04x}"}
    return _TEMPLATE.format(**fields) + answer.hex()


def wrapped_by(code: str, prefix: bytes | None = None) -> str | None:
    """The address of the wrapped code, if `code` is an override (of `prefix`, if that is given)."""
    found = _OVERRIDE.match(code)
    return f"0x{found[1]}" if found and (prefix is None or found[2] == keccak(prefix).hex()) else None
