"""Check the transaction that a page asks for, and fill in what it left out."""

import re
from typing import Any

from web3sentinel.chain.rpc import RpcError
from web3sentinel.wallet.call import Call
from web3sentinel.wallet.js_values import hex_bytes, is_hex
from web3sentinel.wallet.refusals import Refusal, invalid_params

Transaction = dict[str, Any]
"""In JSON-RPC's form: quantities are hex strings."""

_FEE_MARKET = ("maxFeePerGas", "maxPriorityFeePerGas")
FEES = ("gasPrice", *_FEE_MARKET)
_QUANTITIES = ("value", "gas", *FEES, "nonce", "chainId", "type")
_KEYS = {"from", "to", "data", "input", "gasLimit", "accessList", *_QUANTITIES}
TRANSFER_GAS = 21_000
AUTHORIZATION_GAS = 25_000
_FALLBACK_SHARE_OF_BLOCK = 0.35
_MAX_TRANSACTION_GAS = 2**24  # EIP-7825
_PAIRING_PRECOMPILE = f"0x{8:040x}"


def checked(call: Call, given: dict[str, Any]) -> Transaction:
    given = {key: value for key, value in given.items() if value is not None}
    if unknown := sorted(given.keys() - _KEYS):
        raise _invalid(f"{', '.join(unknown)} is not supported")
    if "gasLimit" in given:
        given.setdefault("gas", given["gasLimit"])
    transaction: Transaction = {key: _quantity(key, given[key]) for key in _QUANTITIES if key in given}
    transaction["from"] = given["from"].lower()

    data = given.get("data") or given.get("input") or "0x"
    if not isinstance(data, str) or not re.fullmatch(r"(0[xX])?[0-9a-fA-F]*", data):
        raise _invalid("data must be a hexadecimal string")
    transaction["data"] = "0x" + hex_bytes(data).hex()
    if (to := given.get("to", "0x")) not in ("", "0x"):
        if not _has_bytes(to, 20):
            raise invalid_params('Invalid "to" address.')
        transaction["to"] = to.lower()
    elif transaction["data"] == "0x":
        raise invalid_params('Invalid "to" address.')
    if "accessList" in given:
        transaction["accessList"] = _access_list(given["accessList"])

    if int(transaction.get("chainId", hex(call.network.chain_id)), 16) != call.network.chain_id:
        raise _invalid(f'chainId must match the network, which is "{hex(call.network.chain_id)}"')
    if transaction["data"] != "0x" and call.state.owns(transaction.get("to")):
        raise invalid_params("External transactions to internal accounts cannot include data")
    _check_fees(transaction)
    return transaction


async def priced(call: Call, transaction: Transaction) -> Transaction:
    """With a gas limit and fees. The app's own are kept."""
    filled = {**transaction, "chainId": hex(call.network.chain_id)}
    block = await call.read("eth_getBlockByNumber", "latest", False)
    if "gas" not in filled:
        filled["gas"] = hex(await _gas_limit(call, transaction, int(block["gasLimit"], 16)))
    if "gasPrice" in filled or filled.get("type") in ("0x0", "0x1") or not block.get("baseFeePerGas"):
        filled["gasPrice"] = filled.get("gasPrice") or await call.read("eth_gasPrice")
        return {key: value for key, value in filled.items() if key not in _FEE_MARKET}
    tip = int(filled.get("maxPriorityFeePerGas") or await call.read("eth_maxPriorityFeePerGas"), 16)
    ceiling = int(filled.get("maxFeePerGas") or hex(2 * int(block["baseFeePerGas"], 16) + tip), 16)
    return {**filled, "maxFeePerGas": hex(ceiling), "maxPriorityFeePerGas": hex(min(tip, ceiling))}


async def doomed(call: Call, transaction: Transaction) -> Transaction:
    """The transaction with too little gas, so that it is mined and fails, and no one else's is affected."""
    data = hex_bytes(transaction["data"])
    tokens = 4 * len(data) - 3 * data.count(0)
    creation = 0 if "to" in transaction else 32_000 + 2 * -(-len(data) // 32)
    creation += AUTHORIZATION_GAS * len(transaction.get("authorizationList", ()))
    least = TRANSFER_GAS + max(10 * tokens, 4 * tokens + creation)  # EIP-7623
    starved = {key: value for key, value in transaction.items() if key != "accessList"} | {"gas": hex(least)}
    try:
        await call.read(
            "eth_call",
            {key: starved[key] for key in ("from", "to", "data", "value", "gas") if key in starved},
            "latest",
        )
    except RpcError:
        return starved
    # It needs no more than that, as a plain transfer does not. This precompile does.
    return starved | {"to": _PAIRING_PRECOMPILE}


async def _gas_limit(call: Call, transaction: Transaction, block_limit: int) -> int:
    essentials = {
        key: transaction[key] for key in ("from", "to", "data", "value", "accessList") if key in transaction
    }
    try:
        estimate = int(await call.read("eth_estimateGas", essentials), 16)
    except RpcError:  # the user can still send what will revert
        return min(int(block_limit * _FALLBACK_SHARE_OF_BLOCK), _MAX_TRANSACTION_GAS)
    if estimate == TRANSFER_GAS:
        return estimate
    estimate += AUTHORIZATION_GAS * len(transaction.get("authorizationList", ()))
    return max(estimate, min(estimate * 3 // 2, block_limit * 9 // 10, _MAX_TRANSACTION_GAS))


def _quantity(key: str, value: Any) -> str:
    if type(value) is int and 0 <= value < 2**256:
        return hex(value)
    # MetaMask prefixes 0x to whatever string it is given, so "1000" is 4096.
    if isinstance(value, str) and (digits := re.fullmatch(r"(?:0[xX])?([0-9a-fA-F]{0,64})", value)):
        return hex(int(digits[1] or "0", 16))
    raise _invalid(f"{key} is not a valid hexadecimal. got: ({str(value)[:80]})")


def _has_bytes(value: Any, count: int) -> bool:
    return is_hex(value) and len(value) == 2 + 2 * count


def _access_list(given: Any) -> list[dict[str, Any]]:
    def entry(item: Any) -> dict[str, Any]:
        match item:
            case {"address": address, "storageKeys": list(keys)} if _has_bytes(address, 20):
                if all(_has_bytes(key, 32) for key in keys):
                    return {"address": address.lower(), "storageKeys": [key.lower() for key in keys]}
        raise _invalid("accessList must hold addresses with their 32-byte storageKeys")

    if not isinstance(given, list):
        raise _invalid("accessList must be an array")
    return [entry(item) for item in given]


def _check_fees(transaction: Transaction) -> None:
    kind = transaction.get("type")
    has_fee_market = any(key in transaction for key in _FEE_MARKET)
    if kind not in (None, "0x0", "0x1", "0x2"):
        raise _invalid(f'envelope type "{kind}" is not supported')
    if "gasPrice" in transaction and (has_fee_market or kind == "0x2"):
        raise _invalid("specified gasPrice but also included maxFeePerGas, these cannot be mixed")
    if has_fee_market and kind in ("0x0", "0x1"):
        raise _invalid(f'type "{kind}" cannot have maxFeePerGas or maxPriorityFeePerGas')


def _invalid(problem: str) -> Refusal:
    return invalid_params(f"Invalid transaction params: {problem}.")
