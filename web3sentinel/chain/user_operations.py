"""An ERC-4337 user operation: as JSON-RPC has it, and as an EntryPoint takes it."""

from dataclasses import dataclass
from typing import Any, Self

from eth_abi.abi import decode, encode
from eth_utils.address import to_checksum_address
from eth_utils.crypto import keccak

from web3sentinel.chain.phrases import quantity

_V6 = {
    "sender": "address",
    "nonce": "uint256",
    "initCode": "bytes",
    "callData": "bytes",
    "callGasLimit": "uint256",
    "verificationGasLimit": "uint256",
    "preVerificationGas": "uint256",
    "maxFeePerGas": "uint256",
    "maxPriorityFeePerGas": "uint256",
    "paymasterAndData": "bytes",
    "signature": "bytes",
}
_V6_TUPLE = f"({','.join(_V6.values())})"
_PACKED_TUPLE = "(address,uint256,bytes,bytes,bytes32,uint256,bytes32,bytes,bytes)"
# From version 0.7 on, each packed field is these parts, with their sizes. The last may take what is left.
_PACKED: list[dict[str, int | None]] = [
    {"factory": 20, "factoryData": None},
    {"verificationGasLimit": 16, "callGasLimit": 16},
    {"maxPriorityFeePerGas": 16, "maxFeePerGas": 16},
    {
        "paymaster": 20,
        "paymasterVerificationGasLimit": 16,
        "paymasterPostOpGasLimit": 16,
        "paymasterData": None,
    },
]


@dataclass(frozen=True)
class UserOperation:
    given: dict[str, Any]

    @classmethod
    def in_bundle(cls, calldata: str) -> Self:
        """The first one."""
        is_v6 = calldata.startswith(_call(f"handleOps({_V6_TUPLE}[],address)"))
        (fields, *_), _ = decode(
            [f"{_V6_TUPLE if is_v6 else _PACKED_TUPLE}[]", "address"], _bytes(calldata[10:])
        )
        if is_v6:
            return cls({name: _written(value) for name, value in zip(_V6, fields, strict=True)})
        sender, nonce, creation, call, limits, extra_gas, fees, sponsor, signature = fields
        plain = {"sender": sender, "nonce": nonce, "callData": call, "preVerificationGas": extra_gas}
        for parts, packed in zip(_PACKED, (creation, limits, fees, sponsor), strict=True):
            plain |= _unpacked(parts, packed)
        return cls({name: _written(value) for name, value in (plain | {"signature": signature}).items()})

    @property
    def sender(self) -> str:
        return to_checksum_address(self.given["sender"])

    @property
    def delegate(self) -> str:
        """The address in its EIP-7702 authorization, if it has one."""
        authorization = self.given.get("eip7702Auth")
        return to_checksum_address(authorization["address"]) if authorization else ""

    @property
    def hash_call(self) -> str:
        kind, fields = self._for_the_entry_point
        return _call(f"getUserOpHash({kind})") + encode([kind], [fields]).hex()

    def as_bundle(self, beneficiary: str) -> str:
        kind, fields = self._for_the_entry_point
        arguments = encode([f"{kind}[]", "address"], [[fields], beneficiary])
        return _call(f"handleOps({kind}[],address)") + arguments.hex()

    @property
    def _for_the_entry_point(self) -> tuple[str, list[Any]]:
        given = self.given
        if "initCode" in given:
            readers: dict[str, Any] = {"address": to_checksum_address, "uint256": quantity, "bytes": _bytes}
            return _V6_TUPLE, [readers[kind](given[name]) for name, kind in _V6.items()]
        creation, limits, fees, sponsor = (_packed(parts, given) for parts in _PACKED)
        nonce, extra_gas = quantity(given["nonce"]), quantity(given["preVerificationGas"])
        call, signature = _bytes(given["callData"]), _bytes(given["signature"])
        return _PACKED_TUPLE, [
            self.sender,
            nonce,
            creation,
            call,
            limits,
            extra_gas,
            fees,
            sponsor,
            signature,
        ]


def _packed(parts: dict[str, int | None], given: dict[str, Any]) -> bytes:
    if not given.get(next(iter(parts))):
        return b""
    return b"".join(
        quantity(given.get(name)).to_bytes(size)
        if size == 16
        else _bytes(given.get(name) or "").ljust(size or 0, b"\0")
        for name, size in parts.items()
    )


def _unpacked(parts: dict[str, int | None], packed: bytes) -> dict[str, bytes | int]:
    values: dict[str, bytes | int] = {}
    for name, size in parts.items() if packed else ():
        part = packed[:size]
        values[name], packed = int.from_bytes(part) if size == 16 else part, packed[len(part) :]
    return values


def _call(signature: str) -> str:
    return "0x" + keccak(text=signature)[:4].hex()


def _bytes(text: str) -> bytes:
    return bytes.fromhex(text.removeprefix("0x"))


def _written(value: str | int | bytes) -> str:
    return value if isinstance(value, str) else hex(value) if isinstance(value, int) else f"0x{value.hex()}"
