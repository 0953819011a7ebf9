"""A transaction's life once it has a hash: it is mined, lost, replaced, or undone."""

import asyncio
from typing import Any

from web3sentinel.chain.anvil import Anvil
from web3sentinel.chain.phrases import quantity
from web3sentinel.chain.rewinds import Rewind
from web3sentinel.chain.rpc import RpcError
from web3sentinel.errors import SentinelError, UsageError
from web3sentinel.wallet.envelope import signed_by
from web3sentinel.wallet.keys import Account
from web3sentinel.wallet.network import Network, Sent
from web3sentinel.wallet.state import WalletState
from web3sentinel.wallet.transaction_fields import FEES, TRANSFER_GAS, Transaction

_RAISED_PERCENT = 110
"""As MetaMask does it, since nodes ask for a tenth more."""


def follow(state: WalletState, network: Network, sent: Sent) -> asyncio.Task[None]:
    if sent.following:
        sent.following.cancel()
    else:
        network.sent.append(sent)
        sent.entry.transaction_hash, sent.entry.outcome = sent.hash, "pending"
    sent.following = state.spawn(_follow(network, sent))
    return sent.following


async def hand_to_node(chain: Anvil, signer: Account | None, transaction: Transaction) -> str:
    return await (chain.send_raw(signed_by(signer, transaction)) if signer else chain.send_as(transaction))


async def replace(state: WalletState, network: Network, sent: Sent, *, cancel: bool) -> asyncio.Task[None]:
    """Send the same again at a higher fee, or a transfer of nothing to oneself, with the same nonce."""
    chain = await network.anvil()
    old, market = sent.transaction, quantity(await chain.rpc("eth_gasPrice"))
    other = old | {
        name: hex(quantity(old[name]) * _RAISED_PERCENT // 100 + 1) for name in FEES if name in old
    }
    ceiling = "gasPrice" if "gasPrice" in old else "maxFeePerGas"
    other[ceiling] = hex(max(quantity(other[ceiling]), market))
    if cancel:
        kept = {name: other[name] for name in ("from", "nonce", "chainId", *FEES) if name in other}
        gas = (
            TRANSFER_GAS * 5
            if await chain.rpc("eth_getCode", old["from"], "latest") != "0x"
            else TRANSFER_GAS
        )
        other = kept | {"to": old["from"], "data": "0x", "gas": hex(gas)}
    try:
        other_hash = await hand_to_node(chain, sent.signer, other)
    except RpcError as error:
        raise UsageError(f"The transaction cannot be replaced: {error.message}") from None
    network.withheld.pop(str(sent.entry.transaction_hash), None)
    _take_up(sent, other | {"hash": other_hash, "input": other["data"]})
    sent.transaction = other
    return follow(state, network, sent)


async def undo(network: Network, rewind: Rewind) -> None:
    """Forget what the chain has forgotten."""
    for sent in list(network.sent):
        was_mined = sent.receipt and quantity(sent.receipt["blockNumber"]) > rewind.last_block
        if was_mined or (sent.entry.outcome == "pending" and sent.at > rewind.since):
            if sent.following:
                sent.following.cancel()
            network.withheld.pop(sent.hash, None)
            sent.receipt, sent.entry.effects, sent.entry.injected = None, None, True
            await _lose(network, sent, "The chain has been set back to before it.")


async def _follow(network: Network, sent: Sent) -> None:
    entry = sent.entry
    try:
        sent.receipt = await _receipt_of(network, sent)
        if sent.receipt is None or entry.replaced in ("cancelled", "replaced"):
            await _lose(network, sent)
        else:
            entry.effects = await (await network.node()).effects(sent.receipt)
            entry.outcome = "mined" if entry.effects.succeeded else "reverted"
    except SentinelError as error:
        entry.outcome, entry.error = "dropped", str(error)


async def _lose(network: Network, sent: Sent, why: str | None = None) -> None:
    if sent.upgrades:
        await (await network.node()).rpc("anvil_setCode", sent.transaction["from"], "0x")
        sent.upgrades = False
    is_cancelled = sent.receipt and sent.entry.replaced == "cancelled"
    sent.entry.outcome, sent.entry.error = "cancelled" if is_cancelled else "dropped", why


async def _receipt_of(network: Network, sent: Sent) -> dict[str, Any] | None:
    """Wait until it is mined, or another in its place. None if it was dropped."""
    chain = await network.node()
    if withheld := network.withheld.get(sent.hash):
        if withheld.dropped:
            return None
        await withheld.released.wait()
        try:
            await chain.send_raw(withheld.signed)
        finally:
            network.withheld.pop(sent.hash, None)
    interval = 0.002
    while not (receipt := await chain.read("eth_getTransactionReceipt", [sent.hash])):
        if interval > 0.1 and not await chain.read("eth_getTransactionByHash", [sent.hash]):
            if not (other := await _replacement_of(network, sent)):
                return None
            _take_up(sent, other)
        await asyncio.sleep(interval)
        interval = min(interval * 2, 0.25)
    return dict(receipt)


async def _replacement_of(network: Network, sent: Sent) -> dict[str, Any] | None:
    """One that was sent past the wallet, as from another device."""
    if not (old := sent.transaction):
        return None
    other = await (await network.node()).rpc("eth_getTransactionBySenderAndNonce", old["from"], old["nonce"])
    return other if other and all(other["hash"] != known.hash for known in network.sent) else None


def _take_up(sent: Sent, other: dict[str, Any]) -> None:
    """It is named as viem and ethers name it."""
    entry, old, sent.hash = sent.entry, sent.transaction, other["hash"]
    entry.injected, value = True, quantity(other.get("value"))
    is_same = (other.get("to"), other["input"], value) == (
        old.get("to"),
        old["data"],
        quantity(old.get("value")),
    )
    if is_same and entry.replaced in (None, "repriced"):
        entry.replaced, entry.transaction_hash = "repriced", sent.hash
    else:
        is_nothing = other.get("to") == old["from"] and other["input"] == "0x" and not value
        entry.replaced = "cancelled" if is_nothing else "replaced"
