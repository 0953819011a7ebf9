"""An account, and the only code that touches its key."""

import importlib
import secrets
import sys
from typing import Self

from eth_keys.constants import SECPK1_N as ORDER
from eth_keys.datatypes import PrivateKey, Signature
from eth_keys.exceptions import BadSignature
from eth_utils.address import is_hex_address, to_checksum_address
from eth_utils.exceptions import ValidationError

from web3sentinel.errors import UsageError

# py_ecc lifts the recursion limit to 100,000 when first imported, which web3.py would do later. Under
# that, runaway recursion overflows Python 3.11's C stack and kills the process, where it should raise.
_limit = sys.getrecursionlimit()
importlib.import_module("py_ecc")
sys.setrecursionlimit(_limit)


class Account:
    def __init__(self, address: str, key: PrivateKey | None, *, supplied: bool = False) -> None:
        self.address: str = to_checksum_address(address)
        self.supplied = supplied
        """The user gave the key, so it may be known outside this test."""
        self._key = key

    @classmethod
    def fresh(cls) -> Self:
        key = PrivateKey((secrets.randbelow(ORDER - 1) + 1).to_bytes(32))
        return cls(key.public_key.to_address(), key)

    @classmethod
    def from_key(cls, private_key: str | bytes) -> Self:
        try:
            if isinstance(private_key, str):
                private_key = bytes.fromhex(private_key.strip().lower().removeprefix("0x"))
            if len(private_key) != 32 or not 0 < int.from_bytes(private_key) < ORDER:
                raise ValueError
        except (ValueError, TypeError):
            raise UsageError("The private key is not valid: it must be 64 hex digits.") from None
        key = PrivateKey(private_key)
        return cls(key.public_key.to_address(), key, supplied=True)

    @classmethod
    def watching(cls, address: str) -> Self:
        if not is_hex_address(address):
            raise UsageError("The address to watch is not valid: it must be 0x and 40 hex digits.")
        return cls(address, None)

    def __repr__(self) -> str:
        return f"Account({self.address})"

    @property
    def can_sign(self) -> bool:
        return self._key is not None

    @property
    def secrets(self) -> list[str]:
        """What must be masked in anything shown."""
        return [self._key.to_bytes().hex()] if self._key else []

    def sign(self, digest: bytes) -> tuple[int, int, int]:
        """The signature's parity, r and s."""
        assert self._key
        return self._key.sign_msg_hash(digest).vrs

    def sign_digest(self, digest: bytes) -> str:
        parity, r, s = self.sign(digest)
        return f"0x{r:064x}{s:064x}{parity + 27:02x}"


def recover(digest: bytes, signature: bytes) -> str:
    if len(signature) != 65:
        raise ValueError("Invalid signature length")
    try:
        parsed = Signature(signature[:64] + bytes([signature[64] % 27]))
        return parsed.recover_public_key_from_msg_hash(digest).to_address()
    except (BadSignature, ValidationError):
        raise ValueError("Invalid signature") from None
