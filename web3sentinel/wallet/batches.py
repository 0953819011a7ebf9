"""EIP-5792 batches. The calls are sent one after another, and we say that they are not atomic."""

import secrets
from dataclasses import replace
from typing import Any

from web3sentinel.errors import SentinelError
from web3sentinel.records.intent import Effects, Intent
from web3sentinel.wallet.call import Call
from web3sentinel.wallet.keys import Account
from web3sentinel.wallet.refusals import INVALID_INPUT, Refusal, invalid_params
from web3sentinel.wallet.transaction_fields import Transaction, checked
from web3sentinel.wallet.transactions import block, broadcast, keep_following, receipt_of

VERSION = "2.0.0"
MAX_CALLS = 10
PENDING, CONFIRMED, NEVER_SENT, REVERTED, PARTLY_REVERTED = 100, 200, 400, 500, 600
_RECEIPT_KEYS = ("status", "blockHash", "blockNumber", "gasUsed", "transactionHash")


async def capabilities(call: Call) -> dict[str, Any]:
    match call.params:
        case [address, *rest] if not rest or rest[0] is None or isinstance(rest[0], list):
            call.permitted(address)
        case _:
            raise invalid_params("Expected an address, and optionally a list of chain ids.")
    known = [hex(chain_id) for chain_id in call.state.networks]
    asked = [str(chain_id).lower() for chain_id in rest[0]] if rest and rest[0] else known
    return {chain_id: {"atomic": {"status": "unsupported"}} for chain_id in known if chain_id in asked}


async def send_calls(call: Call) -> dict[str, str]:
    options = call.options()
    account = call.signer(options.get("from") or call.state.account.address)
    calls = _checked_calls(call, options)
    batch_id = options.get("id") or f"0x{secrets.token_hex(16)}"
    if not isinstance(batch_id, str):
        raise invalid_params("id must be a string.")
    if (call.origin, batch_id) in call.state.batches:
        raise Refusal(5720, "There is already a bundle submitted with this ID.")

    essentials = [{key: one.get(key) for key in ("to", "data", "value")} for one in calls]
    transactions = [checked(call, {**one, "from": account.address}) for one in essentials]
    parts = tuple([await call.network.decoder.transaction(one) for one in transactions])
    intent = Intent(
        summary=", then ".join(part.summary for part in parts),
        action="batch",
        amounts=tuple(amount for part in parts for amount in part.amounts),
        calls=parts,
    )
    await call.confirm(intent, denied=call.persona.transaction_denied)
    if not call.network.accepts_sends:
        await block(call, None)

    head = {"version": VERSION, "id": batch_id, "chainId": hex(call.network.chain_id), "atomic": False}
    status = call.state.batches[call.origin, batch_id] = {**head, "status": PENDING}
    call.entry.outcome = "pending"
    keep_following(call, _execute(call, account, transactions, status))
    return {"id": batch_id}


async def calls_status(call: Call) -> dict[str, Any]:
    match call.params:
        case [str(batch_id)] if status := call.state.batches.get((call.origin, batch_id)):
            return status
        case [str()]:
            raise Refusal(5730, "No matching bundle found")
    raise invalid_params("Expected a batch id.")


async def show_calls_status(call: Call) -> None:
    await calls_status(call)


def _checked_calls(call: Call, options: dict[str, Any]) -> list[dict[str, Any]]:
    calls = options.get("calls")
    if not (isinstance(calls, list) and calls and all(isinstance(one, dict) for one in calls)):
        raise invalid_params("calls must be a non-empty array of objects.")
    if options.get("version") != VERSION:
        raise Refusal(
            INVALID_INPUT, f"Version not supported: Got {options.get('version')}, expected {VERSION}"
        )
    if str(options.get("chainId")).lower() != hex(call.network.chain_id):
        raise invalid_params(f"Chain ID must match the dApp selected network: {hex(call.network.chain_id)}")
    for holder in [options, *calls]:
        wanted = holder.get("capabilities") or {}
        if not isinstance(wanted, dict) or not all(isinstance(one, dict) for one in wanted.values()):
            raise invalid_params("capabilities must be an object of objects.")
        for name, capability in wanted.items():
            if not capability.get("optional"):
                raise Refusal(5700, f"Unsupported non-optional capabilities: {name}")
    if len(calls) > MAX_CALLS:
        raise Refusal(5740, f"Batch size cannot exceed {MAX_CALLS}. got: {len(calls)}")
    if options.get("atomicRequired") and len(calls) > 1:
        raise Refusal(5760, "The wallet does not support atomic execution.")
    return calls


async def _execute(
    call: Call, account: Account, transactions: list[Transaction], status: dict[str, Any]
) -> None:
    entry, chain = call.entry, await call.network.node()
    receipts: list[dict[str, Any]] = []
    try:
        for transaction in transactions:
            entry.transaction_hash = await broadcast(call, account, transaction)
            if (receipt := await receipt_of(call, entry.transaction_hash)) is None:
                break
            logs = [{key: log[key] for key in ("address", "data", "topics")} for log in receipt["logs"]]
            receipts.append({"logs": logs} | {key: receipt[key] for key in _RECEIPT_KEYS})
            entry.effects = _joined(entry.effects, await chain.effects(receipt))
            if not entry.effects.succeeded:
                break
    except SentinelError as error:
        entry.error = str(error)

    succeeded = sum(receipt["status"] == "0x1" for receipt in receipts)
    if succeeded == len(transactions):
        status["status"], entry.outcome = CONFIRMED, "mined"
    elif receipts:
        status["status"], entry.outcome = PARTLY_REVERTED if succeeded else REVERTED, "reverted"
    else:
        status["status"], entry.outcome = NEVER_SENT, "dropped"
    status["receipts"] = receipts


def _joined(earlier: Effects | None, later: Effects) -> Effects:
    if earlier is None:
        return later
    return replace(
        later,
        gas_used=(earlier.gas_used or 0) + (later.gas_used or 0),
        events=earlier.events + later.events,
        balance_changes=earlier.balance_changes + later.balance_changes,
    )
