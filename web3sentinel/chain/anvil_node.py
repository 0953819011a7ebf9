"""An anvil as the wallet and the guard use it: started or attached to, read from and sent to."""

import atexit
import os
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Any, ClassVar, Self

from web3sentinel.chain import precompiles
from web3sentinel.chain.confirmations import Confirmations
from web3sentinel.chain.node import PLAIN_READS, Chain
from web3sentinel.chain.policy import MethodPolicy, is_a_providers_own, is_send
from web3sentinel.chain.rewinds import Rewinds
from web3sentinel.chain.rpc import RpcError
from web3sentinel.chain.state import chain_id_in, state_file
from web3sentinel.chain.upstream import OUTAGE, Upstream
from web3sentinel.chain.well_known import place_what_apps_expect
from web3sentinel.core import Blocking
from web3sentinel.errors import ChainError, NodeUnreachable, UsageError
from web3sentinel.process.toolchain import find_anvil
from web3sentinel.process.tree import ProcessTree
from web3sentinel.records.urls import is_loopback, node_label, require_http_url

START_TIMEOUT_SECONDS = 60
_CALL_TRACER = {"tracer": "callTracer"}
_ARBITRUM_CHAINS = (42161, 42170, 421614)


class AnvilNode(Chain):
    accepts_sends = True
    _is_furnished: ClassVar[bool] = True
    """If we start it, it gets the contracts that apps take for granted."""

    def __init__(
        self, *, fork_url: str | None, fork_block: int | None, chain_id: int | None, state: str | Path | None
    ) -> None:
        super().__init__(chain_id=chain_id)
        if fork_block is not None and fork_url is None:
            raise UsageError("fork_block needs a fork_url.")
        if state is not None and fork_url is not None:
            raise UsageError("Give either a fork_url or a saved state: the state needs no node.")
        self._fork_url = None if fork_url is None else require_http_url(fork_url, "The URL to fork")
        self._fork_block = fork_block
        self._state = None if state is None else state_file(state)
        self._upstream: Upstream | None = None
        self._is_arbitrum = False
        self.attached = False
        self.port = 0
        """The one to listen on. With 0, any that is free."""
        self.rewinds, self.confirmations = Rewinds(self), Confirmations(self)

    @classmethod
    def attach(cls, url: str, *, chain_id: int | None = None) -> Self:
        """The user's running anvil. Refused unless it is on loopback and answers `anvil_metadata`."""
        chain = cls(fork_url=None, fork_block=None, chain_id=chain_id, state=None)
        chain.url, chain.attached = require_http_url(url, "The anvil's URL"), True
        if not is_loopback(chain.url):
            raise UsageError(f"{node_label(url)} is not on loopback, so it is not a local anvil.")
        if isinstance(chain, Blocking):  # it is ready with no `with` block, so nobody else may close it
            atexit.register(chain.__enter__().close)
        return chain

    @property
    def upstream_url(self) -> str | None:
        return self._fork_url

    async def _open(self, cleanup: AsyncExitStack) -> None:
        if not self.attached:
            self.url = await self._spawn(cleanup)
        await super()._open(cleanup)
        cleanup.callback(self.confirmations.stop)
        await self._require_an_anvil()
        if self._state:  # or the clock would leap to today, and every oracle in the state be stale
            latest = await self.rpc("eth_getBlockByNumber", "latest", False)
            await self.rpc("evm_setTime", int(latest["timestamp"], 16))
        arb_sys = await self.rpc("eth_getCode", precompiles.ARB_SYS, "latest")
        self._is_arbitrum = self.chain_id in _ARBITRUM_CHAINS or arb_sys != "0x"
        if arb_sys == precompiles.PLACEHOLDER and not self.attached:
            await self.rpc("anvil_setCode", precompiles.ARB_SYS, precompiles.ARB_SYS_STAND_IN)
        if self._is_furnished and not self.attached:
            await place_what_apps_expect(self)

    async def _require_an_anvil(self) -> None:
        label = node_label(self.url)
        try:
            await self.rpc("anvil_metadata")
        except RpcError:
            raise UsageError(
                f"The node at {label} is not an anvil: it does not answer anvil_metadata. "
                f"Fork it instead, if it is Hardhat's or another: --fork {label}, or fork_url in Python."
            ) from None

    async def _request(self, method: str, params: Any) -> Any:
        try:
            result = await super()._request(method, params)
        except NodeUnreachable as error:  # anvil ends if it cannot fetch what its next block needs
            raise (self._upstream and self._upstream.failure) or error from None
        await self.rewinds.note(method, params, result)
        return result

    @property
    def provider(self) -> Chain | None:
        """The node that it has forked, which alone knows the methods of its own."""
        return self._upstream.node if self._upstream else None

    async def note_page_request(self, method: str, params: Any) -> None:
        if self.attached:  # its blocks are its owner's to make
            return
        if is_send(method):
            self.confirmations.note_send()
        else:
            await self.confirmations.note_read(method, params)

    async def _spawn(self, cleanup: AsyncExitStack) -> str:
        if self._fork_url:
            relay = Upstream(self._fork_url, self._fork_block, self._tell_of)
            self._upstream = await cleanup.enter_async_context(relay)
        saved_chain_id = self._state and chain_id_in(self._state)
        options = {
            "--port": self.port,
            "--fork-url": self._upstream and self._upstream.url,
            "--fork-block-number": self._fork_block,
            "--chain-id": self._expected_chain_id or saved_chain_id,
            "--load-state": self._state,
        }
        flags = [f"{name}={value}" for name, value in options.items() if value is not None]
        if self._upstream:
            # Foundry's cache goes by chain id and block alone, and what it serves could not be saved.
            flags.append("--no-storage-caching")
        # It talks only to our relay on loopback, which the user's proxy could not reach.
        env = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        node = await cleanup.enter_async_context(ProcessTree([str(find_anvil()), *flags], env=env))
        listening = await node.wait_for_output(r"Listening on (\S+:\d+)\n", timeout=START_TIMEOUT_SECONDS)
        if not listening:
            if self._upstream and self._upstream.failure:
                raise self._upstream.failure
            if "already in use" in node.tail(8):
                raise ChainError(
                    f"Port {self.port} is busy. Stop the node that is there, or give it as --anvil."
                )
            raise ChainError(f"anvil did not start:\n{node.tail(8)}")
        return f"http://{listening[1]}"

    async def read(self, method: str, params: Any = (), policy: MethodPolicy = PLAIN_READS) -> Any:
        if self.provider and is_a_providers_own(method):
            return await self.provider.read(method, params, policy)
        try:
            result = await super().read(method, params, policy)
        except RpcError as error:
            raise await self.diagnosis(method, params, None) or error from None
        if missing := await self.diagnosis(method, params, result):
            raise missing
        return result

    def outage_in(self, error_text: str) -> NodeUnreachable | None:
        if self._upstream and OUTAGE in error_text:
            return self._upstream.failure
        return super().outage_in(error_text)

    async def diagnosis(self, method: str, params: Any, result: Any) -> RpcError | None:
        if not (self._is_arbitrum and method in ("eth_call", "eth_estimateGas")):
            return None
        with suppress(ChainError, LookupError, TypeError):
            if result == "0x" and precompiles.is_precompile(params[0]):
                return precompiles.MissingPrecompile(params[0])
            if result is None:
                trace = await self.rpc("debug_traceCall", params[0], "latest", _CALL_TRACER)
                return precompiles.missing_from(trace)
        return None

    async def _trace(self, transaction_hash: str) -> dict[str, Any]:
        try:
            trace: dict[str, Any] = await self.rpc("debug_traceTransaction", transaction_hash, _CALL_TRACER)
        except RpcError:  # rolled back in the meantime
            return {}
        missing = precompiles.missing_from(trace)
        return {"error": missing.message} if missing else trace

    async def send_raw(self, signed: bytes) -> str:
        return str(await self.rpc("eth_sendRawTransaction", "0x" + signed.hex()))

    async def send_as(self, transaction: dict[str, Any]) -> str:
        """Submit a transaction as its `from`, with no key, and return its hash."""
        return str(await self.rpc("eth_sendUnsignedTransaction", transaction))
