"""EIP-5792 batches, as MetaMask makes them: one transaction, in which all calls succeed or none does."""

import secrets
from typing import Any

from web3sentinel.errors import NodeUnreachable
from web3sentinel.records.timeline import WalletRequest
from web3sentinel.wallet import upgrades
from web3sentinel.wallet.call import Call
from web3sentinel.wallet.keys import Account
from web3sentinel.wallet.network import Network
from web3sentinel.wallet.refusals import INVALID_INPUT, Refusal, invalid_params
from web3sentinel.wallet.safe import Safe
from web3sentinel.wallet.transaction_fields import checked
from web3sentinel.wallet.transactions import confirm_and_send

VERSION = "2.0.0"
MAX_CALLS = 10
_STATUSES = {"pending": 100, "mined": 200, "cancelled": 400}
_FAILED = 500
_RECEIPT_KEYS = ("status", "blockHash", "blockNumber", "gasUsed", "transactionHash")


async def capabilities(call: Call) -> dict[str, Any]:
    match call.params:
        case [address, *rest] if not rest or rest[0] is None or isinstance(rest[0], list):
            account = call.permitted(address)
        case _:
            raise invalid_params("Expected an address, and optionally a list of chain ids.")
    known = {hex(chain_id): network for chain_id, network in call.state.networks.items()}
    asked = [str(chain_id).lower() for chain_id in rest[0]] if rest and rest[0] else known
    statuses = {key: await _atomic_status(call, known[key], account) for key in known if key in asked}
    return {chain_id: {"atomic": {"status": status}} for chain_id, status in statuses.items() if status}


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
    if len(transactions) > 1:
        await _require_atomicity(call, account)
        if any("to" not in one for one in transactions):
            raise invalid_params('Each call of a batch needs a "to" address.')
    await confirm_and_send(call, account, transactions)
    call.state.batches[call.origin, batch_id] = call.entry
    return {"id": batch_id}


async def calls_status(call: Call) -> dict[str, Any]:
    match call.params:
        case [str(batch_id)] if entry := call.state.batches.get((call.origin, batch_id)):
            head = {"version": VERSION, "id": batch_id, "chainId": hex(entry.chain_id or 0), "atomic": True}
            return head | {"status": _STATUSES.get(entry.outcome, _FAILED)} | _receipts_of(call, entry)
        case [str()]:
            raise Refusal(5730, "No matching bundle found")
    raise invalid_params("Expected a batch id.")


async def show_calls_status(call: Call) -> None:
    await calls_status(call)


async def _atomic_status(call: Call, network: Network, account: Account) -> str | None:
    if isinstance(account, Safe):
        return "supported"
    if network.chain_id not in call.persona.upgrade_chains or not network.configured:
        return None
    try:
        return await upgrades.status_of(await network.node(), account.address)
    except NodeUnreachable:
        return None


async def _require_atomicity(call: Call, account: Account) -> None:
    if (status := await _atomic_status(call, call.network, account)) is None:
        raise Refusal(5710, f"EIP-7702 not supported on chain: {hex(call.network.chain_id)}")
    if status == "ready" and call.state.refuses_upgrades:
        call.entry.injected = True
        raise Refusal(5750, "EIP-7702 upgrade disabled by the user")


def _receipts_of(call: Call, entry: WalletRequest) -> dict[str, Any]:
    sent = (one for network in call.state.networks.values() for one in network.sent if one.entry is entry)
    if entry.outcome not in ("mined", "reverted") or not (receipt := next(sent).receipt):
        return {}
    logs = [{key: log[key] for key in ("address", "data", "topics")} for log in receipt["logs"]]
    return {"receipts": [{"logs": logs} | {key: receipt[key] for key in _RECEIPT_KEYS}]}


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
    return calls
