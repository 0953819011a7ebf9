"""Disturb a transaction: by a rival's trade before it, a replacement or drop, or a reorg after it."""

import contextlib
from collections.abc import AsyncIterator

from web3sentinel.chain.anvil import Anvil
from web3sentinel.chain.rivals import repeat_as_a_rival
from web3sentinel.core import either
from web3sentinel.drive.connecting import connect_wallet
from web3sentinel.drive.tab import Tab
from web3sentinel.errors import NotConnected, StepFailed
from web3sentinel.records.requests import asks_of
from web3sentinel.records.steps import Mishap
from web3sentinel.records.timeline import WalletRequest

_PENDING_SECONDS = 5.0
"""Long enough for a page to have looked the transaction up, and so to know its nonce."""
_NOTICING_SECONDS = 2.0
_GIVING_UP_SECONDS = 15.0
_PAST_ANY_SLIPPAGE, _WITHIN_THE_SLIPPAGE = 0.04, 0.0006
"""A rival's trade leaves a pool's price two to four times as much worse for the next user."""


async def let_a_rival_trade(tab: Tab, worse: float = _PAST_ANY_SLIPPAGE) -> bool:
    """As the wallet last did, at a size that gets so much `worse` a price. Whether the price has moved."""
    chain = _own_anvil(tab)
    for ask in reversed(asks_of(tab.timeline, 0)):
        moved = ask.effects.changes_of(str(ask.account)) if ask.effects else []
        if sorted(amount.raw > 0 for amount in moved) == [False, True]:
            trade = await either(chain.rpc("eth_getTransactionByHash", ask.transaction_hash))
            return await repeat_as_a_rival(chain, trade, moved, worse)
    return False


async def front_run(tab: Tab) -> float | None:
    """A transaction that is stalled in the wallet. Returns when the price moved, if it did."""
    at = tab.timeline.now() if await let_a_rival_trade(tab, _WITHIN_THE_SLIPPAGE) else None
    await either(tab.user.wallet.release_stalled())
    await tab.until(lambda _: False, _NOTICING_SECONDS, paced=True)
    return at


async def upset_pending(tab: Tab, request: WalletRequest, mishap: Mishap) -> float:
    """Of a transaction that is stalled in the wallet. Returns when it stopped being pending."""
    chain, wallet = _own_anvil(tab), tab.user.wallet
    async with _no_mining(chain):
        await either(wallet.release_stalled(wait=False))
        await tab.until(lambda _: False, _PENDING_SECONDS)
        if request.outcome != "pending":
            raise StepFailed("the transaction did not stay pending")
        if mishap == "reload":
            await either(tab.page.reload(wait_until="domcontentloaded"))
            with contextlib.suppress(NotConnected):
                await connect_wallet(tab, wallet)
            await tab.until(lambda _: False, _NOTICING_SECONDS)
        at = tab.timeline.now()
        if mishap == "drop":
            await either(chain.drop(str(request.transaction_hash)))
        elif mishap != "reload":
            await either(wallet.cancel() if mishap == "cancel" else wallet.speed_up())
        await either(chain.rpc("anvil_mine", 1))
    await tab.until(lambda _: request.outcome != "pending", _NOTICING_SECONDS)
    await tab.until(
        lambda _: False, _GIVING_UP_SECONDS if mishap == "drop" else _NOTICING_SECONDS, paced=True
    )
    return at


async def undo_by_reorg(tab: Tab, request: WalletRequest) -> float | None:
    """Of a transaction that the page has seen mined. Returns when it was undone."""
    if not request.effects or not request.effects.block:
        return None
    chain, at = _own_anvil(tab), tab.timeline.now()
    latest = int(await either(chain.rpc("eth_blockNumber")), 16)
    await either(chain.reorg(latest - request.effects.block + 1))
    await tab.until(lambda _: False, _NOTICING_SECONDS, paced=True)
    return at


def _own_anvil(tab: Tab) -> Anvil:
    if not isinstance(chain := tab.user.chain, Anvil):
        raise StepFailed("that takes an anvil, and this chain is read-only")
    return chain


@contextlib.asynccontextmanager
async def _no_mining(chain: Anvil) -> AsyncIterator[None]:
    await either(chain.pause_mining())
    try:
        yield
    finally:
        await either(chain.resume_mining())
