"""An account that is a Safe, on Safe's own contracts. All of its owners must sign."""

import json
from functools import cache
from typing import Any

from eth_abi.abi import encode
from eth_abi.packed import encode_packed
from eth_utils.crypto import keccak

from web3sentinel.chain.node import Chain
from web3sentinel.chain.phrases import quantity
from web3sentinel.chain.well_known import apply_call, construct_at, has_code
from web3sentinel.process.toolchain import find_safe_contracts
from web3sentinel.wallet.js_values import hex_bytes
from web3sentinel.wallet.keys import Account

_SINGLETON = "0x29fcB43b46531BcA003ddC8FCB67FFE91900C762"
_FACTORY = "0x4e1DCf7AD4e460CfD30791CCC4F9c8a4f820ec67"
_HANDLER = "0xfd0732Dc9E303f09fCEf3a7388Ad10A83459Ec99"
_MULTI_SEND = "0x9641d764fc13c8B624c04430C7356C1C7C8102e2"
_CONTRACTS = {
    _SINGLETON: "SafeL2",
    _FACTORY: "SafeProxyFactory",
    _HANDLER: "CompatibilityFallbackHandler",
    _MULTI_SEND: "MultiSendCallOnly",
}
_NOBODY = "0x" + "00" * 20
_CALL, _DELEGATE_CALL = 0, 1
_NO_REFUND = (0, 0, 0, _NOBODY, _NOBODY)
_TRANSACTION = "address,uint256,bytes,uint8,uint256,uint256,uint256,address,address"
_TRANSACTION_TYPE = keccak(
    text="SafeTx(address to,uint256 value,bytes data,uint8 operation,uint256 safeTxGas,uint256 baseGas,"
    "uint256 gasPrice,address gasToken,address refundReceiver,uint256 nonce)"
)
_MESSAGE_TYPE = keccak(text="SafeMessage(bytes message)")
_DOMAIN_TYPE = keccak(text="EIP712Domain(uint256 chainId,address verifyingContract)")
_UNDEPLOYED = bytes.fromhex("6492" * 16)


class Safe(Account):
    def __init__(self, owners: int, *, deployed: bool) -> None:
        self.owners = sorted(
            (Account.fresh() for _ in range(owners)), key=lambda owner: owner.address.lower()
        )
        self._starts_deployed = deployed
        settings = (
            [owner.address for owner in self.owners],
            owners,
            _NOBODY,
            b"",
            _HANDLER,
            _NOBODY,
            0,
            _NOBODY,
        )
        setup = _calldata(
            "setup", "address[],uint256,address,bytes,address,address,uint256,address", *settings
        )
        self._creation = _calldata("createProxyWithNonce", "address,bytes,uint256", _SINGLETON, setup, 0)
        salt = keccak(keccak(setup) + bytes(32))
        code = hex_bytes(_creation_code("SafeProxy")) + encode(["address"], [_SINGLETON])
        super().__init__("0x" + keccak(b"\xff" + hex_bytes(_FACTORY) + salt + keccak(code))[-20:].hex(), None)

    @property
    def can_sign(self) -> bool:
        return True

    @property
    def secrets(self) -> list[str]:
        return [secret for owner in self.owners for secret in owner.secrets]

    async def settle_on(self, chain: Chain) -> None:
        for address, name in _CONTRACTS.items():
            await construct_at(chain, address, _creation_code(name))
        await chain.give_gas_money(self.owners[0].address)
        if self._starts_deployed:
            await self._deploy(chain)

    def signature_of(self, digest: bytes, chain_id: int, *, is_deployed: bool) -> str:
        """For EIP-1271, and wrapped as ERC-6492 asks if there is no contract to ask yet."""
        signatures = self._signatures(self._hash_of(_MESSAGE_TYPE + keccak(digest), chain_id))
        if not is_deployed:
            signatures = (
                encode(["address", "bytes", "bytes"], [_FACTORY, self._creation, signatures]) + _UNDEPLOYED
            )
        return "0x" + signatures.hex()

    async def execution_of(
        self, chain: Chain, calls: list[dict[str, Any]], *, queued: int
    ) -> tuple[str, dict[str, Any]]:
        """The Safe's own hash of those calls, and the transaction by which an owner makes them."""
        await self._deploy(chain)
        to, value, data, operation = _as_one_call(calls)
        nonce = await chain.call(self.address, "nonce() returns (uint256)") + queued
        types = f"bytes32,{_TRANSACTION.replace('bytes', 'bytes32')},uint256".split(",")
        fields = _TRANSACTION_TYPE, to, value, keccak(data), operation, *_NO_REFUND, nonce
        safe_hash = self._hash_of(encode(types, fields), chain.chain_id)
        arguments = to, value, data, operation, *_NO_REFUND, self._signatures(safe_hash)
        execution = _calldata("execTransaction", f"{_TRANSACTION},bytes", *arguments)
        sender = self.owners[0].address.lower()
        return f"0x{safe_hash.hex()}", {
            "from": sender,
            "to": self.address.lower(),
            "data": f"0x{execution.hex()}",
        }

    async def _deploy(self, chain: Chain) -> None:
        if not await has_code(chain, self.address):
            await apply_call(chain, _FACTORY, "0x" + self._creation.hex())

    def _hash_of(self, encoded: bytes, chain_id: int) -> bytes:
        domain = keccak(encode(["bytes32", "uint256", "address"], [_DOMAIN_TYPE, chain_id, self.address]))
        return keccak(b"\x19\x01" + domain + keccak(encoded))

    def _signatures(self, digest: bytes) -> bytes:
        return b"".join(hex_bytes(owner.sign_digest(digest)) for owner in self.owners)


def _as_one_call(calls: list[dict[str, Any]]) -> tuple[str, int, bytes, int]:
    parts = [(one["to"], quantity(one.get("value")), hex_bytes(one["data"])) for one in calls]
    if len(parts) == 1:
        return *parts[0], _CALL
    types = ["uint8", "address", "uint256", "uint256", "bytes"]
    packed = b"".join(encode_packed(types, [_CALL, to, value, len(data), data]) for to, value, data in parts)
    return _MULTI_SEND, 0, _calldata("multiSend", "bytes", packed), _DELEGATE_CALL


def _calldata(function: str, types: str, *arguments: Any) -> bytes:
    return keccak(text=f"{function}({types})")[:4] + encode(types.split(","), arguments)


@cache
def _creation_code(name: str) -> str:
    return str(json.loads(next(find_safe_contracts().rglob(f"{name}.json")).read_bytes())["bytecode"])
