"""An account, and the only code that touches its key."""

import importlib
import sys
from typing import Self

from coincurve import PrivateKey, PublicKey
from eth_utils.address import is_hex_address, to_checksum_address
from eth_utils.crypto import keccak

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
        key = PrivateKey()
        return cls(_address_of(key.public_key), key)

    @classmethod
    def from_key(cls, private_key: str | bytes) -> Self:
        try:
            if isinstance(private_key, str):
                private_key = bytes.fromhex(private_key.strip().lower().removeprefix("0x"))
            if len(private_key) != 32:
                raise ValueError
            key = PrivateKey(bytes(private_key))
        except (ValueError, TypeError):
            raise UsageError("The private key is not valid: it must be 64 hex digits.") from None
        return cls(_address_of(key.public_key), key, supplied=True)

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
    def secret(self) -> str:
        """What must be masked in anything shown."""
        return self._key.to_hex() if self._key else ""

    def sign(self, digest: bytes) -> tuple[int, int, int]:
        """The signature's parity, r and s."""
        assert self._key
        signature = self._key.sign_recoverable(digest, hasher=None)
        return signature[64], int.from_bytes(signature[:32]), int.from_bytes(signature[32:64])

    def sign_digest(self, digest: bytes) -> str:
        parity, r, s = self.sign(digest)
        return f"0x{r:064x}{s:064x}{parity + 27:02x}"


def recover(digest: bytes, signature: bytes) -> str:
    if len(signature) != 65:
        raise ValueError("Invalid signature length")
    recoverable = signature[:64] + bytes([signature[64] % 27])
    return _address_of(PublicKey.from_signature_and_message(recoverable, digest, hasher=None))


def _address_of(key: PublicKey) -> str:
    return "0x" + keccak(key.format(compressed=False)[1:])[-20:].hex()
