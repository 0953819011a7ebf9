"""Let a stalled transaction wait in the node's pool, and then put another in its place, as a wallet does."""

from web3sentinel.chain.anvil import Anvil
from web3sentinel.core import either
from web3sentinel.drive.tab import Tab
from web3sentinel.errors import StepFailed
from web3sentinel.records.timeline import WalletRequest

_PENDING_SECONDS = 5.0
"""Long enough for a page to have looked the transaction up, and so to know its nonce."""
_NOTICING_SECONDS = 2.0
_FEES = ("maxFeePerGas", "maxPriorityFeePerGas")


async def replace_pending(tab: Tab, request: WalletRequest, *, cancel: bool) -> float:
    """With the same call at a higher fee, or with a transfer of nothing. Returns when that was."""
    chain, wallet = tab.user.chain, tab.user.wallet
    if not isinstance(chain, Anvil) or not await either(chain.rpc("anvil_getAutomine")):
        raise StepFailed("only an anvil that mines on demand can keep a transaction pending")
    await either(chain.rpc("evm_setAutomine", False))
    try:
        await either(wallet.release_stalled(wait=False))
        await tab.until(lambda _: False, _PENDING_SECONDS)
        pending = await either(chain.rpc("eth_getTransactionByHash", request.transaction_hash))
        if not pending or pending["blockNumber"]:
            raise StepFailed("the transaction did not stay pending")
        kept = ["from", "nonce"] if cancel else ["from", "nonce", "to", "value", "input", "gas"]
        fees = [name for name in _FEES if pending.get(name)] or ["gasPrice"]
        other = {name: pending[name] for name in kept if pending[name]}
        other |= {name: hex(int(pending[name], 16) * 2 + 1) for name in fees}
        other |= {"to": pending["from"]} if cancel else {}
        at = tab.timeline.now()
        await either(chain.rpc("anvil_dropTransaction", request.transaction_hash))
        await either(chain.rpc("eth_sendUnsignedTransaction", other))
        await either(chain.mine())
    finally:
        await either(chain.rpc("evm_setAutomine", True))
    await tab.until(lambda _: request.outcome != "pending", _NOTICING_SECONDS)
    await tab.until(lambda _: False, _NOTICING_SECONDS, paced=True)
    return at
