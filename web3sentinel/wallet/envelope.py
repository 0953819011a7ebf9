"""A transaction's signed bytes, in the forms of EIP-155, EIP-2930, EIP-1559 and EIP-7702."""

from typing import Any

import rlp
from eth_utils.crypto import keccak

from web3sentinel.wallet.js_values import hex_bytes
from web3sentinel.wallet.keys import Account
from web3sentinel.wallet.transaction_fields import Transaction

_EIP_155_V = 35


def signed_by(account: Account, transaction: Transaction) -> bytes:
    """Of a transaction that has its nonce, gas and fees. eth-account would cost each run a second to load."""

    def numbers(*keys: str) -> list[int]:
        return [int(transaction.get(key, "0x0"), 16) for key in keys]

    has_one_price = "gasPrice" in transaction
    fees = ["gasPrice"] if has_one_price else ["maxPriorityFeePerGas", "maxFeePerGas"]
    to, data = hex_bytes(transaction.get("to", "0x")), hex_bytes(transaction["data"])
    chain_id, value = numbers("chainId", "value")
    fields: list[Any] = [*numbers("nonce", *fees, "gas"), to, value, data]

    if has_one_price and "accessList" not in transaction and transaction.get("type") != "0x1":
        parity, r, s = account.sign(keccak(rlp.encode([*fields, chain_id, 0, 0])))
        return bytes(rlp.encode([*fields, _EIP_155_V + 2 * chain_id + parity, r, s]))

    accessed = [
        [hex_bytes(entry["address"]), [hex_bytes(key) for key in entry["storageKeys"]]]
        for entry in transaction.get("accessList", [])
    ]
    kind, fields = b"\x01" if has_one_price else b"\x02", [chain_id, *fields, accessed]
    if given := transaction.get("authorizationList"):
        kind, fields = b"\x04", [*fields, list(map(_authorization_fields, given))]
    return kind + bytes(rlp.encode([*fields, *account.sign(keccak(kind + rlp.encode(fields)))]))


def authorization(signer: Account, chain_id: int, delegate: str) -> dict[str, str]:
    """Of an account that has sent nothing."""
    parity, r, s = signer.sign(keccak(b"\x05" + rlp.encode([chain_id, hex_bytes(delegate), 0])))
    numbers = {"chainId": chain_id, "nonce": 0, "yParity": parity, "r": r, "s": s}
    return {"address": delegate, **{name: hex(number) for name, number in numbers.items()}}


def _authorization_fields(given: dict[str, str]) -> list[int | bytes]:
    chain_id, *rest = (int(given[name], 16) for name in ("chainId", "nonce", "yParity", "r", "s"))
    return [chain_id, hex_bytes(given["address"]), *rest]
