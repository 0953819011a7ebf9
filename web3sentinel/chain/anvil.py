"""A local anvil: the only place where a send can land."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from functools import cached_property
from typing import Any, Self

from web3sentinel.chain.amounts import NATIVE_DECIMALS, Amount, to_base_units
from web3sentinel.chain.node import Chain
from web3sentinel.chain.rpc import RpcError
from web3sentinel.core import Blocking, Scope, verb
from web3sentinel.errors import ChainError, UsageError
from web3sentinel.process.toolchain import find_anvil
from web3sentinel.process.tree import ProcessTree
from web3sentinel.records.urls import is_loopback, node_label, require_http_url

GAS_MONEY = 100 * 10**NATIVE_DECIMALS
START_TIMEOUT_SECONDS = 60


class Anvil(Chain):
    """Starts and owns an anvil, optionally a fork."""

    accepts_sends = True

    def __init__(
        self,
        *,
        fork_url: str | None = None,
        fork_block: int | None = None,
        chain_id: int | None = None,
        fund: Mapping[str, Amount] | None = None,
    ) -> None:
        super().__init__(chain_id=chain_id)
        if fork_block is not None and fork_url is None:
            raise UsageError("fork_block needs a fork_url.")
        self._fork_url = fork_url and require_http_url(fork_url, "The URL to fork")
        self._fork_block = fork_block
        self.attached = False
        self.funding: dict[str, Amount] = dict(fund or {})

    @classmethod
    def attach(cls, url: str, *, chain_id: int | None = None) -> Self:
        """The user's running anvil. Refused unless it is on loopback and answers `anvil_metadata`."""
        chain = cls(chain_id=chain_id)
        chain.url, chain.attached = require_http_url(url, "The anvil's URL"), True
        if not is_loopback(chain.url):
            raise UsageError(f"{node_label(url)} is not on loopback, so it is not a local anvil.")
        return chain.__enter__() if isinstance(chain, Blocking) else chain

    @property
    def upstream_url(self) -> str | None:
        return self._fork_url

    async def _open(self, cleanup: AsyncExitStack) -> None:
        if not self.attached:
            self.url = await self._spawn(cleanup)
        await super()._open(cleanup)
        try:
            await self._client.call("anvil_metadata", [])
        except RpcError:
            raise UsageError(
                f"The node at {node_label(self.url)} is not an anvil: it does not answer anvil_metadata."
            ) from None

    async def _spawn(self, cleanup: AsyncExitStack) -> str:
        options = {
            "--port": 0,
            "--fork-url": self._fork_url,
            "--fork-block-number": self._fork_block,
            "--chain-id": self._expected_chain_id,
        }
        flags = [f"{name}={value}" for name, value in options.items() if value is not None]
        node = await cleanup.enter_async_context(ProcessTree([str(find_anvil()), *flags]))
        listening = await node.wait_for_output(r"Listening on (\S+:\d+)\n", timeout=START_TIMEOUT_SECONDS)
        if not listening:
            output = node.tail(8)
            if self._fork_url:
                output = output.replace(self._fork_url, node_label(self._fork_url))
            raise ChainError(f"anvil did not start:\n{output}")
        return f"http://{listening[1]}"

    async def send_raw(self, signed: bytes) -> str:
        return str(await self.rpc("eth_sendRawTransaction", "0x" + signed.hex()))

    async def give_gas_money(self, address: str) -> None:
        named_native = any(map(self._directory.is_native, self.funding))
        for token, amount in ({} if named_native else {"native": GAS_MONEY}).items() | self.funding.items():
            wanted = await self._contracts.amount(token, amount)
            if await self.balance(address, wanted.token) < wanted.raw:
                await self.deal(token, address, wanted.raw)

    async def send_as(self, transaction: dict[str, Any]) -> str:
        await self.rpc("anvil_impersonateAccount", transaction["from"])
        try:
            return str(await self.rpc("eth_sendTransaction", transaction))
        finally:
            await self.rpc("anvil_stopImpersonatingAccount", transaction["from"])

    @verb
    async def drop(self, transaction_hash: str) -> None:
        await self.rpc("anvil_dropTransaction", transaction_hash)

    @verb
    async def transact(self, contract: str, function: str, *arguments: Any, sender: str) -> Any:
        target = await self._contracts.function(contract, function, len(arguments))
        data = "0x" + (await self._contracts.calldata(target, arguments)).hex()
        sent = await self.send_as(
            {"from": await self._directory.resolve(sender), "to": target.address, "data": data}
        )
        while not (receipt := await self.rpc("eth_getTransactionReceipt", sent)):
            await asyncio.sleep(0.02)
        return await self.effects(receipt)

    @cached_property
    def web3(self) -> Any:
        """A `Web3` for this node; in the async API, an `AsyncWeb3`."""
        from web3 import AsyncHTTPProvider, AsyncWeb3, HTTPProvider, Web3

        if isinstance(self, Blocking):
            return Web3(HTTPProvider(self.url))
        return AsyncWeb3(AsyncHTTPProvider(self.url))

    @verb
    async def fund(self, address: str, amount: Amount) -> None:
        """Add to an address's balance of the chain's own currency."""
        await self.rpc("anvil_addBalance", address, hex(to_base_units(amount, NATIVE_DECIMALS)))

    @verb
    async def deal(self, token: str, address: str, amount: Amount) -> None:
        """Set an address's balance of an ERC-20 token."""
        wanted = await self._contracts.amount(token, amount)
        if wanted.token is None:
            await self.rpc("anvil_setBalance", address, hex(wanted.raw))
        else:
            await self.rpc("anvil_dealERC20", address, wanted.token, hex(wanted.raw))

    def snapshot(self) -> Scope[None]:
        """Roll the chain back when the block ends."""
        return Scope(self._snapshot())

    @asynccontextmanager
    async def _snapshot(self) -> AsyncIterator[None]:
        snapshot = await self.rpc("evm_snapshot")
        try:
            yield
        finally:
            await self.rpc("evm_revert", snapshot)
            await self.rpc("evm_setTime", int(time.time()))
