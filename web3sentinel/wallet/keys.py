"""An account, and the only code that touches its key."""

import importlib
import secrets
import sys
from typing import Self

from cryptography.hazmat.primitives.asymmetric import ec
from eth_keys.backends.native.ecdsa import deterministic_generate_k
from eth_keys.constants import SECPK1_N as ORDER
from eth_keys.datatypes import Signature
from eth_keys.exceptions import BadSignature
from eth_utils.address import is_hex_address, to_checksum_address
from eth_utils.crypto import keccak
from eth_utils.exceptions import ValidationError

from web3sentinel.errors import UsageError

# py_ecc lifts the recursion limit to 100,000 when first imported, which web3.py would do later. Under
# that, runaway recursion overflows Python 3.11's C stack and kills the process, where it should raise.
_limit = sys.getrecursionlimit()
importlib.import_module("py_ecc")
sys.setrecursionlimit(_limit)


class Account:
    def __init__(self, address: str, key: int | None, *, supplied: bool = False) -> None:
        self.address: str = to_checksum_address(address)
        self.supplied = supplied
        """The user gave the key, so it may be known outside this test."""
        self._key = key

    @classmethod
    def fresh(cls) -> Self:
        key = secrets.randbelow(ORDER - 1) + 1
        return cls(_address_of(key), key)

    @classmethod
    def from_key(cls, private_key: str | bytes) -> Self:
        try:
            if isinstance(private_key, str):
                private_key = bytes.fromhex(private_key.strip().lower().removeprefix("0x"))
            if len(private_key) != 32 or not 0 < (key := int.from_bytes(private_key)) < ORDER:
                raise ValueError
        except (ValueError, TypeError):
            raise UsageError("The private key is not valid: it must be 64 hex digits.") from None
        return cls(_address_of(key), key, supplied=True)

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
        return [f"{self._key:064x}"] if self._key else []

    def sign(self, digest: bytes) -> tuple[int, int, int]:
        """The signature's parity, r and s. OpenSSL's own signer does not tell the parity."""
        assert self._key
        nonce = deterministic_generate_k(digest, self._key.to_bytes(32))
        point = _point_of(nonce)
        r = point.x % ORDER
        s = pow(nonce, -1, ORDER) * (int.from_bytes(digest) + r * self._key) % ORDER
        return (point.y % 2, r, s) if s * 2 < ORDER else (1 - point.y % 2, r, ORDER - s)  # EIP-2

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


def _point_of(key: int) -> ec.EllipticCurvePublicNumbers:
    return ec.derive_private_key(key, ec.SECP256K1()).public_key().public_numbers()


def _address_of(key: int) -> str:
    point = _point_of(key)
    return "0x" + keccak(point.x.to_bytes(32) + point.y.to_bytes(32))[-20:].hex()
