"""An ERC-4337 bundler for an anvil: each user operation goes through the EntryPoint at once, and alone."""

import contextlib
from typing import Any

from eth_abi.abi import decode, encode
from eth_abi.exceptions import EncodingError
from eth_utils.address import to_checksum_address
from eth_utils.crypto import keccak

from web3sentinel.chain.anvil import GAS_MONEY, Anvil
from web3sentinel.chain.phrases import quantity
from web3sentinel.chain.rpc import RpcError
from web3sentinel.chain.user_operations import UserOperation
from web3sentinel.chain.well_known import ENTRY_POINTS, has_code

BUNDLER = "0x" + "b0" * 20
_INVALID, _REJECTED, _REVERTED = -32602, -32500, -32521
_FAILED_OP = {
    keccak(text=f"{name}({','.join(types)})")[:4].hex(): types
    for name, types in (
        ("FailedOp", ["uint256", "string"]),
        ("FailedOpWithRevert", ["uint256", "string", "bytes"]),
    )
}
_OUTCOME = (
    "0x" + keccak(text="UserOperationEvent(bytes32,address,address,uint256,bool,uint256,uint256)").hex()
)
_BEFORE_EXECUTION = "0x" + keccak(text="BeforeExecution()").hex()
# An operation pays for the gas that it uses, so room to spare costs it little.
_PRE_VERIFICATION_GAS, _VERIFICATION_GAS, _DEPLOYMENT_GAS, _FIRST_CALL_GAS = (
    60_000,
    400_000,
    2_000_000,
    2_000_000,
)
_BUNDLE_GAS = 2**24
SEND = "eth_sendUserOperation"
METHODS = (
    *(SEND, "eth_estimateUserOperationGas", "eth_getUserOperationByHash", "eth_getUserOperationReceipt"),
    *("eth_supportedEntryPoints", "pimlico_getUserOperationGasPrice", "rundler_maxPriorityFeePerGas"),
)


async def answer(chain: Anvil, method: str, params: Any) -> Any:
    """To one of `METHODS`. It keeps nothing, so its answers follow a rollback."""
    try:
        return await _answer(chain, method, params)
    except (LookupError, TypeError, ValueError, AttributeError, EncodingError) as error:
        raise RpcError(_INVALID, f"Malformed parameters of {method}: {error!r}"[:200]) from None


async def _answer(chain: Anvil, method: str, params: Any) -> Any:
    match method:
        case "eth_sendUserOperation":
            return await _send(chain, UserOperation(params[0]), await _entry_point(chain, params[1]))
        case "eth_estimateUserOperationGas":
            return await _estimate(chain, UserOperation(params[0]), await _entry_point(chain, params[1]))
        case "eth_getUserOperationReceipt":
            return (log := await _outcome_of(chain, params[0])) and await _receipt(chain, log)
        case "eth_getUserOperationByHash":
            return (log := await _outcome_of(chain, params[0])) and await _mined_operation(chain, log)
        case "eth_supportedEntryPoints":
            return [address for address in ENTRY_POINTS.values() if await has_code(chain, address)]
    tip = await chain.rpc("eth_maxPriorityFeePerGas")
    if method == "rundler_maxPriorityFeePerGas":
        return tip
    fees = {"maxFeePerGas": hex(quantity(await chain.rpc("eth_gasPrice")) * 2), "maxPriorityFeePerGas": tip}
    return dict.fromkeys(["slow", "standard", "fast"], fees)


async def _entry_point(chain: Anvil, given: str) -> str:
    if not await has_code(chain, address := to_checksum_address(given)):
        raise RpcError(_INVALID, f"This anvil has no EntryPoint at {address}. Deploy one, or use a fork.")
    return address


async def _send(chain: Anvil, operation: UserOperation, entry_point: str) -> str:
    if operation.delegate:
        await _delegate(chain, operation)
    if not await chain.balance(BUNDLER):
        await chain.fund(BUNDLER, GAS_MONEY)
    bundle = {
        "from": BUNDLER,
        "to": entry_point,
        "data": operation.as_bundle(BUNDLER),
        "gas": hex(_BUNDLE_GAS),
    }
    try:
        await chain.rpc("eth_call", bundle, "latest")
    except RpcError as error:
        raise RpcError(_REJECTED, _reason_in(error)) from None
    operation_hash = await chain.rpc("eth_call", {"to": entry_point, "data": operation.hash_call}, "latest")
    await chain.send_as(bundle)
    return str(operation_hash)


async def _delegate(chain: Anvil, operation: UserOperation) -> None:
    """As the operation's EIP-7702 authorization would. The EntryPoint still checks the sender's signature."""
    await chain.rpc("anvil_setCode", operation.sender, "0xef0100" + operation.delegate.removeprefix("0x"))


def _reason_in(error: RpcError) -> str:
    data = str(error.data or "")
    if types := _FAILED_OP.get(data[2:10]):
        return str(decode(types, bytes.fromhex(data[10:]))[1])
    return error.message


async def _estimate(chain: Anvil, operation: UserOperation, entry_point: str) -> dict[str, str]:
    is_deployed, call_gas = await has_code(chain, operation.sender), _FIRST_CALL_GAS
    if is_deployed:
        call = {"from": entry_point, "to": operation.sender, "data": operation.given["callData"]}
        try:
            call_gas = (
                quantity(await chain.rpc("eth_estimateGas", call | {"gasPrice": "0x0"}, "latest")) * 3 // 2
            )
        except RpcError as error:
            reason = error.data or error.message
            raise RpcError(
                _REVERTED, f"UserOperation reverted during simulation with reason: {reason}"
            ) from None
    limits = {
        "preVerificationGas": _PRE_VERIFICATION_GAS,
        "verificationGasLimit": _VERIFICATION_GAS if is_deployed else _DEPLOYMENT_GAS,
        "callGasLimit": call_gas,
    }
    if operation.given.get("paymaster"):
        limits |= dict.fromkeys(
            ["paymasterVerificationGasLimit", "paymasterPostOpGasLimit"], _VERIFICATION_GAS
        )
    return {name: hex(gas) for name, gas in limits.items()}


async def _outcome_of(chain: Anvil, operation_hash: str) -> dict[str, Any] | None:
    topics = [_OUTCOME, "0x" + encode(["bytes32"], [bytes.fromhex(operation_hash[2:])]).hex()]
    with contextlib.suppress(RpcError):  # no block has been mined yet
        for log in await chain.rpc("eth_getLogs", {"fromBlock": hex(chain.first_block), "topics": topics}):
            return dict(log)
    return None


async def _receipt(chain: Anvil, outcome: dict[str, Any]) -> dict[str, Any]:
    receipt = await chain.rpc("eth_getTransactionReceipt", outcome["transactionHash"])
    nonce, success, cost, gas = decode(
        ["uint256", "bool", "uint256", "uint256"], bytes.fromhex(outcome["data"][2:])
    )
    kinds = [log["topics"][:1] for log in receipt["logs"]]
    start = kinds.index([_BEFORE_EXECUTION]) + 1 if [_BEFORE_EXECUTION] in kinds else 0
    _, operation_hash, sender, paymaster = outcome["topics"]
    return {
        "userOpHash": operation_hash,
        "entryPoint": to_checksum_address(outcome["address"]),
        "sender": to_checksum_address(sender[-40:]),
        "nonce": hex(nonce),
        **({"paymaster": to_checksum_address(paymaster[-40:])} if quantity(paymaster) else {}),
        "success": success,
        "actualGasCost": hex(cost),
        "actualGasUsed": hex(gas),
        "logs": receipt["logs"][start : kinds.index([_OUTCOME])],
        "receipt": receipt,
    }


async def _mined_operation(chain: Anvil, outcome: dict[str, Any]) -> dict[str, Any]:
    sent = await chain.rpc("eth_getTransactionByHash", outcome["transactionHash"])
    place = {key: outcome[key] for key in ("blockHash", "blockNumber", "transactionHash")}
    operation = UserOperation.in_bundle(sent["input"])
    return {"userOperation": operation.given, "entryPoint": to_checksum_address(outcome["address"]), **place}
