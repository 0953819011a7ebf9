"""Sending: on an anvil a transaction is signed and mined, and anywhere else it is blocked."""

import asyncio
import contextlib
import secrets
from typing import Any, NoReturn

from eth_utils.crypto import keccak

from web3sentinel.chain.anvil import Anvil
from web3sentinel.errors import SentinelError
from web3sentinel.records.intent import Intent
from web3sentinel.wallet import upgrades
from web3sentinel.wallet.call import Call
from web3sentinel.wallet.envelope import signed_by
from web3sentinel.wallet.following import follow, hand_to_node
from web3sentinel.wallet.js_values import hex_bytes, is_hex
from web3sentinel.wallet.keys import Account
from web3sentinel.wallet.network import Sent, Withheld
from web3sentinel.wallet.prompts import ON_CHAIN_FAULTS
from web3sentinel.wallet.refusals import Blocked, invalid_params
from web3sentinel.wallet.safe import Safe
from web3sentinel.wallet.supplied_key import is_exposed
from web3sentinel.wallet.transaction_fields import Transaction, checked, doomed, priced

_MINING_SECONDS = 1.0
"""How long the page waits for its hash, so that as a rule the test finds the transaction mined."""


async def send_transaction(call: Call) -> str:
    call.positional(1)
    given = call.options()
    account = call.signer(given.get("from"))
    return await confirm_and_send(call, account, [checked(call, given)])


async def confirm_and_send(call: Call, account: Account, calls: list[Transaction]) -> str:
    """All in one transaction. Returns the hash that the page gets."""
    parts = await _intents(call, calls)
    await call.confirm(_as_one(call, parts), denied=call.persona.transaction_denied)
    if call.edit.cap is not None:
        calls = [
            one | {"data": call.edit.capped(one["data"], part)}
            for one, part in zip(calls, parts, strict=True)
        ]
        call.entry.intent = _as_one(call, await _intents(call, calls))
    if not call.network.accepts_sends:
        await block(call, calls[0] if len(calls) == 1 else None)
    chain = await call.network.anvil()
    if isinstance(account, Safe):
        return await _send_by_safe(call, chain, account, calls)
    if len(calls) == 1:
        return await _broadcast(call, chain, account, calls[0])
    is_new = await upgrades.upgrade(chain, account.address)
    batch = upgrades.as_batch(account.address, calls, chain.chain_id if is_new else None)
    return await _broadcast(call, chain, account, batch)


async def send_raw_transaction(call: Call) -> str:
    """Signed by a key that the page holds, so there is nothing to confirm."""
    (signed,) = call.positional(1)
    if not call.network.accepts_sends:
        await block(call, None)
    if not is_hex(signed):
        raise invalid_params("Expected a signed transaction as a hexadecimal string.")
    transaction_hash = await (await call.network.node()).send_raw(hex_bytes(signed))
    return await _follow_briefly(call, Sent(call.entry, transaction_hash))


async def look_up(call: Call) -> Any:
    """A transaction or its receipt, of which the wallet may know more than the node."""
    asked = str(call.params[0]).lower() if isinstance(call.params, list) and call.params else ""
    by_safe, network = call.network.safe_hashes.get(asked), call.network
    if (wanted := by_safe.transaction_hash if by_safe else asked) is None:
        return None
    if call.method == "eth_getTransactionByHash" and (withheld := network.withheld.get(wanted)):
        if withheld.dropped:  # seen once, since ethers does not return until it has seen it
            del network.withheld[wanted]
        found = withheld.transaction
    else:
        found = await call.forward(call.method, [wanted] if by_safe else call.params)
    # As Safe's own provider does it, for libraries check the hash.
    return found | {"hash" if "hash" in found else "transactionHash": asked} if found and by_safe else found


async def block(call: Call, transaction: Transaction | None) -> NoReturn:
    if transaction and call.network.chain:
        with contextlib.suppress(SentinelError):
            call.entry.effects = await (await call.network.node()).simulate(transaction)
    raise Blocked(f"chain {call.network.chain_id} is read-only. Sends land on an anvil or nowhere.")


async def _intents(call: Call, calls: list[Transaction]) -> tuple[Intent, ...]:
    return tuple([await call.network.decoder.transaction(one) for one in calls])


def _as_one(call: Call, parts: tuple[Intent, ...]) -> Intent:
    if call.method == "eth_sendTransaction":
        return parts[0]
    amounts = tuple(amount for part in parts for amount in part.amounts)
    return Intent(
        summary=", then ".join(part.summary for part in parts), action="batch", amounts=amounts, calls=parts
    )


async def _send_by_safe(call: Call, chain: Anvil, safe: Safe, calls: list[Transaction]) -> str:
    network, entry = call.network, call.entry
    if any("to" not in one for one in calls):
        raise invalid_params("A Safe cannot deploy a contract by a transaction with no recipient.")
    async with network.nonce_locks[safe.address]:
        queued = sum(
            e.outcome == "pending" and e.account == safe.address for e in network.safe_hashes.values()
        )
        safe_hash, execution = await safe.execution_of(chain, calls, queued=queued)
        network.safe_hashes[safe_hash] = entry
        if len(safe.owners) == 1:
            await _broadcast(call, chain, safe.owners[0], execution)
            return safe_hash
        signed = call.state.second_signature(entry)

    async def execute() -> None:
        await signed
        try:
            await _broadcast(call, chain, safe.owners[0], execution)
        except SentinelError as error:
            entry.outcome, entry.error = "dropped", str(error)

    call.state.spawn(execute())
    return safe_hash


async def _broadcast(call: Call, chain: Anvil, account: Account, transaction: Transaction) -> str:
    """Send it, or let the arranged mishap befall it, and return its hash."""
    network, is_upgrade = call.network, "authorizationList" in transaction
    fault = call.state.prompts.take_fault(call.entry, *ON_CHAIN_FAULTS)
    call.entry.injected |= fault is not None
    # Such a signature would be good on the real network too, so anvil acts as the account instead.
    signer = account if account.can_sign and not is_exposed(call, account) else None
    async with network.nonce_locks[account.address], upgrades.undone_on_error(chain, transaction):
        nonce = await _next_nonce(call, account)
        transaction = call.edit.with_its_gas(await priced(call, transaction)) | {"nonce": hex(nonce)}
        if fault and fault.kind == "revert":
            transaction = await doomed(call, transaction)
        if fault and fault.kind == "drop":
            # Not its own hash, which an identical retry would get too.
            transaction_hash = _withhold(call, transaction, secrets.token_bytes(32), dropped=True)
        elif fault and fault.kind == "stall":
            if signer is None:
                raise Blocked("only a transaction that the wallet signs itself can be stalled.")
            transaction_hash = _withhold(call, transaction, signed_by(signer, transaction), dropped=False)
        else:
            transaction_hash = await hand_to_node(chain, signer, transaction)
        if not (fault and fault.kind == "drop"):
            network.last_nonces[account.address] = nonce
    return await _follow_briefly(call, Sent(call.entry, transaction_hash, transaction, signer, is_upgrade))


async def _follow_briefly(call: Call, sent: Sent) -> str:
    transaction_hash, following = sent.hash, follow(call.state, call.network, sent)
    await (await call.network.node()).note_page_request(call.method, call.params)
    await asyncio.wait([following], timeout=0.01 if sent.hash in call.network.withheld else _MINING_SECONDS)
    return transaction_hash


async def _next_nonce(call: Call, account: Account) -> int:
    """The wallet's own count: as in MetaMask, a nonce that the page gives is ignored."""
    if call.network.is_stalled(account.address):  # the node counts nothing behind one that it has not seen
        return call.network.last_nonces[account.address] + 1
    return int(await call.read("eth_getTransactionCount", account.address, "pending"), 16)


def _withhold(call: Call, transaction: Transaction, signed: bytes, *, dropped: bool) -> str:
    transaction_hash = "0x" + keccak(signed).hex()
    unmined = dict.fromkeys(["blockHash", "blockNumber", "transactionIndex", "to"])
    unsigned = {"v": "0x1b", "r": "0x1", "s": "0x1", "value": "0x0"}
    shown = {**unmined, **unsigned, **transaction, "hash": transaction_hash, "input": transaction["data"]}
    shown["type"] = "0x0" if "gasPrice" in shown else "0x4" if "authorizationList" in shown else "0x2"
    call.network.withheld[transaction_hash] = Withheld(shown, signed, dropped)
    return transaction_hash
