"""Ask a node what a transaction would do, with reads alone."""

from contextlib import suppress
from typing import Any

from web3sentinel.chain.directory import Read
from web3sentinel.chain.effects import EffectsReader, Json
from web3sentinel.chain.phrases import quantity
from web3sentinel.chain.rpc import RpcError
from web3sentinel.errors import ChainError
from web3sentinel.records.intent import Effects

_SPARE_BALANCE = 10**24


async def simulate(
    transaction: Json, read: Read, reader: EffectsReader, block: str, state: Json
) -> Effects | None:
    """The sender is lent the chain's currency, since a fresh wallet has none. It is lent no tokens."""
    # Nodes that cannot simulate say so in many ways, not all of them well-formed.
    for attempt in (_with_simulate_v1, _with_call):
        with suppress(ChainError, LookupError, TypeError, ValueError):
            value = quantity(transaction.get("value"))
            call = {key: transaction[key] for key in ("from", "to") if transaction.get(key)}
            call |= {"data": transaction.get("data") or transaction.get("input") or "0x", "value": hex(value)}
            overrides = {call["from"]: {"balance": hex(value + _SPARE_BALANCE)}} if "from" in call else {}
            return await attempt(call, block, overrides | state, read, reader)
    return None


async def _with_simulate_v1(
    call: Json, block: str, overrides: Json, read: Read, reader: EffectsReader
) -> Effects:
    request = {"blockStateCalls": [{"stateOverrides": overrides, "calls": [call]}], "traceTransfers": True}
    result = (await read("eth_simulateV1", [request, block]))[0]["calls"][0]
    gas_used = quantity(result["gasUsed"])
    if quantity(result["status"]) != 1:
        error = result.get("error") or {}
        reason = reader.revert_reason(error.get("data") or result.get("returnData"), error.get("message"))
        return Effects(succeeded=False, simulated=True, gas_used=gas_used, revert_reason=reason)
    logs = result.get("logs") or []
    changes = await reader.balance_changes(logs)
    return Effects(
        succeeded=True, simulated=True, gas_used=gas_used, events=reader.events(logs), balance_changes=changes
    )


async def _with_call(call: Json, block: str, overrides: Json, read: Read, reader: EffectsReader) -> Effects:
    """Tells only whether it would succeed."""
    params: list[Any] = [call, block, overrides]
    try:
        await read("eth_call", params)
    except RpcError as error:
        if not error.is_revert:
            raise
        reason = reader.revert_reason(error.data, error.message)
        return Effects(succeeded=False, simulated=True, revert_reason=reason)
    return Effects(succeeded=True, simulated=True)
