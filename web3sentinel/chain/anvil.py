"""A local anvil: the only place where a send can land, and what a tester can do there."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

from web3sentinel.chain import overrides
from web3sentinel.chain.amounts import NATIVE_DECIMALS, Amount, to_base_units
from web3sentinel.chain.anvil_node import AnvilNode
from web3sentinel.chain.keeper import Handler, Keeper
from web3sentinel.chain.reorgs import replace_blocks
from web3sentinel.chain.rpc import Reverted, RpcError
from web3sentinel.chain.snapshots import PAUSED, Mining, Snapshots
from web3sentinel.chain.state import save_state, state_file
from web3sentinel.core import Blocking, Scope, either, page_verb, verb
from web3sentinel.errors import ChainError, UsageError
from web3sentinel.records.intent import Effects, Event, TokenAmount

GAS_MONEY = 100 * 10**NATIVE_DECIMALS
RECEIPT_TIMEOUT_SECONDS = 60
_MAX_UINT256 = 2**256 - 1


class Anvil(AnvilNode):
    """Starts and owns an anvil: empty, a fork, or from a saved `state`.

    An address may be given by a known name, and a token by its symbol too.
    """

    def __init__(
        self,
        *,
        fork_url: str | None = None,
        fork_block: int | None = None,
        chain_id: int | None = None,
        state: str | Path | None = None,
        fund: Mapping[str, Amount] | None = None,
    ) -> None:
        super().__init__(fork_url=fork_url, fork_block=fork_block, chain_id=chain_id, state=state)
        self.funding: dict[str, Amount] = dict(fund or {})
        """What each of a wallet's accounts is topped up to, by token. "native" is the chain's currency."""
        self.page_clocks: dict[Any, Callable[[int], Any]] = {}
        """For each guarded context on this chain, what moves its clock by so many seconds."""
        self._snapshots = Snapshots(self)
        self._mining_before_pause: Mining | None = None

    async def _open(self, cleanup: AsyncExitStack) -> None:
        await super()._open(cleanup)
        self.first_block = int(await self.rpc("eth_blockNumber"), 16) + 1
        cleanup.push_async_callback(self._hand_back)
        self._keepers = await cleanup.enter_async_context(AsyncExitStack())

    async def _hand_back(self) -> None:
        if self.attached and self._mining_before_pause:
            await self.resume_mining()

    @cached_property
    def web3(self) -> Any:
        """A `Web3` for this node; in the async API, an `AsyncWeb3`."""
        from web3 import AsyncHTTPProvider, AsyncWeb3, HTTPProvider, Web3

        if isinstance(self, Blocking):
            return Web3(HTTPProvider(self.url, {"proxies": {"http": ""}}))  # never by way of HTTP_PROXY
        return AsyncWeb3(AsyncHTTPProvider(self.url))

    # Money

    async def give_gas_money(self, address: str) -> None:
        gas = {} if any(map(self._directory.is_native, self.funding)) else {"native": GAS_MONEY}
        for token, amount in {**gas, **self.funding}.items():
            wanted = await self._holding(token, amount)
            if await self.balance(address, token) < wanted.raw:
                await self.deal(token, address, wanted.raw)

    @verb
    async def fund(self, address: str, amount: Amount) -> None:
        """Add to an address's balance of the chain's own currency."""
        added = await self._holding(None, amount)
        await self.rpc("anvil_addBalance", await self.address(address), hex(added.raw))

    @verb
    async def deal(self, token: str, address: str, amount: Amount) -> None:
        """Set an address's balance of an ERC-20 token, or of "native"."""
        holder, wanted = await self.address(address), await self._holding(token, amount)
        if wanted.token is None:
            await self.rpc("anvil_setBalance", holder, hex(wanted.raw))
        else:
            await self._write_token("balances", "anvil_dealERC20", [holder], wanted)

    @verb
    async def set_allowance(self, token: str, owner: str, spender: str, amount: Amount) -> None:
        """`amount` may be "unlimited"."""
        wanted = await self._holding(token, _MAX_UINT256 if amount == "unlimited" else amount)
        if wanted.token is None:
            raise UsageError("The chain's own currency has no allowances.")
        parties = [await self.address(owner), await self.address(spender)]
        await self._write_token("allowances", "anvil_setERC20Allowance", parties, wanted)

    async def _holding(self, token: str | None, amount: Amount) -> TokenAmount:
        holding = await self._contracts.amount(token, amount)
        if not 0 <= holding.raw <= _MAX_UINT256:
            raise UsageError(f"Nobody can hold {amount}: it is negative or too large.")
        return holding

    async def _write_token(self, what: str, method: str, parties: list[str], amount: TokenAmount) -> None:
        try:
            await self.rpc(method, *parties, amount.token, hex(amount.raw))
        except RpcError as error:
            raise ChainError(
                f"Cannot find where {self._directory.label(str(amount.token))} stores its {what} "
                f"({error.message}). It is no ERC-20 token, or it computes them, as a rebasing token does. "
                "Use transact() to act as a holder instead."
            ) from None

    # Acting as someone

    @verb
    async def transact(
        self, contract: str, function: str, *arguments: Any, sender: str, value: Amount = 0
    ) -> Effects | None:
        """Send a transaction as anyone, and wait for it. None if mining is paused. A revert raises."""
        target = await self._contracts.function(contract, function, len(arguments))
        call = await self._contracts.request(target, arguments, sender)
        call["value"] = hex(to_base_units(value, NATIVE_DECIMALS))
        if not await self.balance(sender):
            await self.fund(sender, GAS_MONEY)
        if await Mining.of(self) == PAUSED:
            await self.send_as(call)
            return None
        await self._try(target, call)
        effects = await self.effects(await self._receipt(await self.send_as(call)))
        if not effects.succeeded:
            raise Reverted(f"{target.fragment.name} reverted: {effects.revert_reason}")
        return effects

    async def _receipt(self, transaction_hash: str) -> Any:
        deadline = asyncio.get_running_loop().time() + RECEIPT_TIMEOUT_SECONDS
        while not (receipt := await self.rpc("eth_getTransactionReceipt", transaction_hash)):
            if asyncio.get_running_loop().time() > deadline:
                raise ChainError(f"{transaction_hash} was not mined in {RECEIPT_TIMEOUT_SECONDS} seconds.")
            await asyncio.sleep(0.02)
        return receipt

    def impersonate(self, address: str) -> Scope[str]:
        """Until the block ends, let `web3` send as `address`."""
        return Scope(self._impersonation(address))

    @asynccontextmanager
    async def _impersonation(self, name: str) -> AsyncIterator[str]:
        await self.rpc("anvil_impersonateAccount", address := await self.address(name))
        try:
            yield address
        finally:
            await self.rpc("anvil_stopImpersonatingAccount", address)

    # Events

    @verb
    async def events(self, event: str, *, contract: str | None = None) -> list[Event]:
        """Those of that name since the chain was started or attached to, oldest first."""
        if await self.rpc("eth_blockNumber") == hex(self.first_block - 1):
            return []
        wanted = await self._contracts.log_filter(event, contract) | {"fromBlock": hex(self.first_block)}
        return list(self._effects.events(await self.rpc("eth_getLogs", wanted)))

    def keeper(self, event: str, handler: Handler, *, contract: str | None = None) -> Scope[Keeper]:
        """Until the block ends, call `handler` with each such event that is mined."""
        return Scope(self._keeping(event, handler, contract))

    @asynccontextmanager
    async def _keeping(self, event: str, handler: Handler, contract: str | None) -> AsyncIterator[Keeper]:
        async with await self.start_keeper(event, handler, contract=contract) as keeper:
            yield keeper

    @verb
    async def start_keeper(self, event: str, handler: Handler, *, contract: str | None = None) -> Keeper:
        """As `keeper`, until the chain closes."""
        keeper = Keeper(self, await self._contracts.log_filter(event, contract), handler)
        return await self._keepers.enter_async_context(keeper)

    # Changing answers

    @verb
    async def override(
        self, contract: str, function: str, *, returns: Any, arguments: Sequence[Any] | None = None
    ) -> None:
        """Make a function answer `returns` to every caller: always, or only for these `arguments`."""
        target = await self._contracts.function(
            contract, function, None if arguments is None else len(arguments)
        )
        prefix = await self._contracts.calldata(target, arguments)
        answer = await self._contracts.answer(target, returns)
        code = await self.rpc("eth_getCode", target.address, "latest")
        if not (inner := overrides.wrapped_by(code, prefix)):
            await self.rpc("anvil_setCode", inner := overrides.home_of(code), code)
        await self.rpc("anvil_setCode", target.address, overrides.override_code(inner, prefix, answer))

    @verb
    async def clear_overrides(self, contract: str) -> None:
        address = await self.address(contract)
        while inner := overrides.wrapped_by(await self.rpc("eth_getCode", address, "latest")):
            await self.rpc("anvil_setCode", address, await self.rpc("eth_getCode", inner, "latest"))

    # Blocks and time

    @verb
    async def mine(self, blocks: int = 1) -> None:
        if blocks < 1:
            raise UsageError(f"Cannot mine {blocks} blocks.")
        self.confirmations.stop()
        await self.rpc("anvil_mine", blocks)

    @verb
    async def reorg(self, blocks: int = 1) -> None:
        """Replace the latest blocks by empty ones, and one more. Their transactions are lost."""
        await replace_blocks(self, blocks)
        await self.mine()

    @verb
    async def pause_mining(self) -> None:
        """Transactions stay pending until `mine` or `resume_mining`."""
        if (mining := await Mining.of(self)) != PAUSED:
            self._mining_before_pause = mining
            await PAUSED.apply_to(self)

    @verb
    async def resume_mining(self) -> None:
        await (self._mining_before_pause or Mining(at_once=True)).apply_to(self)

    @verb
    async def drop(self, transaction_hash: str) -> None:
        """Take a pending transaction out of the pool."""
        await self.rpc("anvil_dropTransaction", transaction_hash)

    @page_verb
    async def move_time(self, by: int | timedelta, *, page: Any = None) -> None:
        """Move the clock forward, in seconds, and mine a block. With `page`, move its context's clock too."""
        seconds = int(by.total_seconds() if isinstance(by, timedelta) else by)
        if seconds < 0:
            raise UsageError("Time only moves forward. To go back, use snapshot().")
        await either(self.rpc("evm_increaseTime", seconds))
        await either(self.mine())
        if page is not None and (move_clock := self.page_clocks.get(page.context)):
            await either(move_clock(seconds))
        elif page is not None:
            now = await either(page.evaluate("Date.now()")) / 1000
            await either(page.clock.set_system_time(now + seconds))

    # State

    def snapshot(self) -> Scope[None]:
        """Roll the chain back when the block ends. Snapshots nest."""
        return Scope(self._snapshots.taken())

    @verb
    async def save_state(self, path: str | Path) -> None:
        """Write a file for `Anvil(state=path)`. Of a fork, it holds all that has been read or written."""
        if self.attached and (await self.rpc("anvil_metadata"))["forkedNetwork"]:
            raise UsageError("An attached fork cannot be saved whole: use Anvil(fork_url=...).")
        await save_state(self, self._upstream.fetched if self._upstream else {}, state_file(path))
