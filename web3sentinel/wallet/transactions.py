"""Sending: on an anvil a transaction is signed and mined, and anywhere else it is blocked."""

import asyncio
import contextlib
import secrets
from collections.abc import Coroutine
from typing import Any, NoReturn

from eth_utils.crypto import keccak

from web3sentinel.chain.anvil import Anvil
from web3sentinel.errors import SentinelError
from web3sentinel.wallet.call import Call
from web3sentinel.wallet.envelope import signed_by
from web3sentinel.wallet.js_values import hex_bytes, is_hex
from web3sentinel.wallet.keys import Account
from web3sentinel.wallet.network import Withheld
from web3sentinel.wallet.prompts import ON_CHAIN_FAULTS
from web3sentinel.wallet.refusals import Blocked, invalid_params
from web3sentinel.wallet.supplied_key import is_exposed
from web3sentinel.wallet.transaction_fields import Transaction, checked, doomed, priced

_MINING_SECONDS = 1.0
"""How long the page waits for its hash, so that as a rule the test finds the transaction mined."""


async def send_transaction(call: Call) -> str:
    call.positional(1)
    given = call.options()
    account = call.signer(given.get("from"))
    transaction = checked(call, given)
    intent = await call.network.decoder.transaction(transaction)
    await call.confirm(intent, denied=call.persona.transaction_denied)
    if not call.network.accepts_sends:
        await block(call, transaction)
    return await _follow_briefly(call, await broadcast(call, account, transaction))


async def send_raw_transaction(call: Call) -> str:
    """Signed by a key that the page holds, so there is nothing to confirm."""
    (signed,) = call.positional(1)
    if not call.network.accepts_sends:
        await block(call, None)
    if not is_hex(signed):
        raise invalid_params("Expected a signed transaction as a hexadecimal string.")
    return await _follow_briefly(call, await (await call.network.node()).send_raw(hex_bytes(signed)))


async def transaction_by_hash(call: Call) -> Any:
    wanted = str(call.params[0]).lower() if isinstance(call.params, list) and call.params else ""
    if (withheld := call.network.withheld.get(wanted)) is None:
        return await call.forward(call.method, call.params)
    if withheld.dropped:  # seen once, since ethers does not return until it has seen it
        del call.network.withheld[wanted]
    return withheld.transaction


async def block(call: Call, transaction: Transaction | None) -> NoReturn:
    if transaction and call.network.chain:
        with contextlib.suppress(SentinelError):
            call.entry.effects = await (await call.network.node()).simulate(transaction)
    raise Blocked(f"chain {call.network.chain_id} is read-only. Sends land on an anvil or nowhere.")


async def broadcast(call: Call, account: Account, transaction: Transaction) -> str:
    """Send it, or let the arranged mishap befall it, and return its hash."""
    network, chain = call.network, await call.network.node()
    assert isinstance(chain, Anvil)
    fault = call.state.prompts.take_fault(call.entry, *ON_CHAIN_FAULTS)
    call.entry.injected |= fault is not None
    async with network.nonce_locks[account.address]:
        nonce = await _next_nonce(call, account)
        transaction = await priced(call, transaction) | {"nonce": hex(nonce)}
        if fault and fault.kind == "revert":
            transaction = await doomed(call, transaction)
        # Such a signature would be good on the real network too, so anvil acts as the account instead.
        impersonates = not account.can_sign or is_exposed(call, account)
        signed = b"" if impersonates else signed_by(account, transaction)
        if fault and fault.kind == "drop":
            # Not its own hash, which an identical retry would get too.
            return _withhold(call, transaction, secrets.token_bytes(32), dropped=True)
        if fault and fault.kind == "stall":
            transaction_hash = _withhold(call, transaction, signed, dropped=False)
        else:
            transaction_hash = await (chain.send_as(transaction) if impersonates else chain.send_raw(signed))
        network.last_nonces[account.address] = nonce
        return transaction_hash


async def receipt_of(call: Call, transaction_hash: str) -> dict[str, Any] | None:
    """Wait until it is mined. None if it was dropped."""
    chain = await call.network.node()
    if withheld := call.network.withheld.get(transaction_hash):
        if withheld.dropped:
            return None
        await withheld.released.wait()
        try:
            await chain.send_raw(withheld.signed)
        finally:
            del call.network.withheld[transaction_hash]
    interval = 0.002
    while not (receipt := await call.read("eth_getTransactionReceipt", transaction_hash)):
        if interval > 0.1 and not await call.read("eth_getTransactionByHash", transaction_hash):
            return None
        await asyncio.sleep(interval)
        interval = min(interval * 2, 0.25)
    return dict(receipt)


def keep_following(call: Call, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
    call.network.following.add(task := call.state.spawn(work))
    task.add_done_callback(call.network.following.discard)
    return task


async def _follow_briefly(call: Call, transaction_hash: str) -> str:
    call.entry.transaction_hash, call.entry.outcome = transaction_hash, "pending"
    following = keep_following(call, _follow(call, transaction_hash))
    await asyncio.wait(
        [following], timeout=0.01 if transaction_hash in call.network.withheld else _MINING_SECONDS
    )
    return transaction_hash


async def _follow(call: Call, transaction_hash: str) -> None:
    entry = call.entry
    try:
        if receipt := await receipt_of(call, transaction_hash):
            entry.effects = await (await call.network.node()).effects(receipt)
            entry.outcome = "mined" if entry.effects.succeeded else "reverted"
        else:
            entry.outcome = "dropped"
    except SentinelError as error:
        entry.outcome, entry.error = "dropped", str(error)


async def _next_nonce(call: Call, account: Account) -> int:
    """The wallet's own count: as in MetaMask, a nonce that the page gives is ignored."""
    if call.network.is_stalled(account.address):  # the node counts nothing behind one that it has not seen
        return call.network.last_nonces[account.address] + 1
    return int(await call.read("eth_getTransactionCount", account.address, "pending"), 16)


def _withhold(call: Call, transaction: Transaction, signed: bytes, *, dropped: bool) -> str:
    if not signed:
        raise Blocked("only a transaction that the wallet signs itself can be stalled.")
    transaction_hash = "0x" + keccak(signed).hex()
    unmined = dict.fromkeys(["blockHash", "blockNumber", "transactionIndex", "to"])
    unsigned = {"v": "0x1b", "r": "0x1", "s": "0x1", "value": "0x0"}
    shown = {**unmined, **unsigned, **transaction, "hash": transaction_hash, "input": transaction["data"]}
    shown["type"] = "0x0" if "gasPrice" in transaction else "0x2"
    call.network.withheld[transaction_hash] = Withheld(shown, signed, dropped)
    return transaction_hash
