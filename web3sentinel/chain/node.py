"""What every chain can do, and the read-only `RemoteChain`."""

from collections.abc import Callable
from contextlib import AsyncExitStack
from typing import Any, ClassVar

from web3sentinel.chain.amounts import Amount
from web3sentinel.chain.contracts import Contracts, Function
from web3sentinel.chain.decoder import Decoder
from web3sentinel.chain.effects import EffectsReader, native_moves
from web3sentinel.chain.node_failures import failure_in
from web3sentinel.chain.phrases import quantity
from web3sentinel.chain.policy import MethodPolicy
from web3sentinel.chain.rpc import Reverted, RpcClient, RpcError
from web3sentinel.chain.simulation import simulate
from web3sentinel.core import Resource, verb
from web3sentinel.errors import NodeUnreachable, SafetyError, UsageError
from web3sentinel.records.intent import Effects, TokenAmount
from web3sentinel.records.urls import node_label, require_http_url

PLAIN_READS = MethodPolicy()


class Chain(Resource):
    """Verbs are for tests. The plain coroutines are for the wallet and the guard, on the core loop."""

    accepts_sends: ClassVar[bool] = False
    url: str
    chain_id: int
    _client: RpcClient | None = None

    def __init__(self, *, chain_id: int | None = None) -> None:
        self._expected_chain_id = chain_id
        self.outage_listeners: list[Callable[[NodeUnreachable], None]] = []
        self.decoder = Decoder(self.read)
        self._directory = self.decoder.directory
        self._effects = EffectsReader(self.decoder.catalog, self._directory)
        self._contracts = Contracts(self.read, self.decoder.catalog, self._directory)

    @property
    def upstream_url(self) -> str | None:
        """The real network's node, if this chain is one or is a fork of one."""
        return self.url

    async def _open(self, cleanup: AsyncExitStack) -> None:
        self._client = RpcClient(self.url, retries=not self.accepts_sends)
        cleanup.push_async_callback(self._client.close)
        cleanup.callback(setattr, self, "_client", None)
        answer = await self._client.call("eth_chainId", [])
        try:
            self.chain_id = int(answer, 16)
        except (TypeError, ValueError):
            raise NodeUnreachable(f"The node at {node_label(self.url)} gave no valid chain id.") from None
        self._directory.chain_id = self.chain_id
        if self._expected_chain_id not in (None, self.chain_id):
            raise UsageError(
                f"Wrong chain id: {self._expected_chain_id} is configured, "
                f"but the node at {node_label(self.url)} is on chain {self.chain_id}."
            )

    async def read(self, method: str, params: Any = (), policy: MethodPolicy = PLAIN_READS) -> Any:
        if not policy.is_read(method):
            raise SafetyError(f"{method} is not a known read, so it was not sent to the node.")
        return await self._request(method, params)

    async def _request(self, method: str, params: Any) -> Any:
        if self._client is None:
            raise UsageError("The chain is not started: use it in a `with` block.")
        try:
            return await self._client.call(method, params)
        except NodeUnreachable as error:
            outage = error
        except RpcError as error:
            if (behind := self.outage_in(error.message)) is None:
                raise
            outage = behind
        self._tell_of(outage)
        raise outage

    def _tell_of(self, outage: NodeUnreachable) -> None:
        for listener in self.outage_listeners:
            listener(outage)

    def outage_in(self, error_text: str) -> NodeUnreachable | None:
        """The failure to report, if an error from this node is its own failure or its upstream's."""
        failure = failure_in(error_text)
        return failure and NodeUnreachable(f"The node at {node_label(self.url)} {failure.problem}.")

    async def diagnosis(self, method: str, params: Any, result: Any) -> RpcError | None:
        """An error to give instead, where anvil is why a read went wrong. `result` is None if it failed."""
        return None

    @property
    def provider(self) -> "Chain | None":
        """The real network's node, if this chain is a fork that we started."""
        return None

    async def note_page_request(self, method: str, params: Any) -> None:
        """Called for each read and send that a page makes of this chain, by whichever way."""

    async def send_raw(self, signed: bytes) -> str:
        """Submit a signed transaction, and return its hash."""
        raise SafetyError("This chain is read-only: sends land on an anvil or nowhere.")

    async def give_gas_money(self, address: str) -> None:
        """Called for each of a wallet's accounts. Only an anvil has money to give."""

    async def effects(self, receipt: dict[str, Any]) -> Effects:
        """What a mined transaction did."""
        succeeded, gas_used = quantity(receipt["status"]) == 1, quantity(receipt["gasUsed"])
        trace, logs = await self._trace(receipt["transactionHash"]), receipt["logs"]
        reason = None if succeeded else self._effects.revert_reason(trace.get("output"), trace.get("error"))
        return Effects(
            succeeded=succeeded,
            block=quantity(receipt["blockNumber"]),
            gas_used=gas_used,
            gas_fee=gas_used * quantity(receipt.get("effectiveGasPrice")),
            revert_reason=reason,
            events=self._effects.events(logs),
            balance_changes=await self._effects.balance_changes(logs, list(native_moves(trace))),
        )

    async def _trace(self, transaction_hash: str) -> dict[str, Any]:
        """The transaction's calls, as callTracer gives them. Only an anvil is asked."""
        return {}

    @verb
    async def simulate(
        self, transaction: dict[str, Any], *, block: str = "latest", state: dict[str, Any] | None = None
    ) -> Effects | None:
        """What a transaction would do, with those overrides of the state. None if the node cannot say."""
        return await simulate(transaction, self.read, self._effects, block, state or {})

    @verb
    async def rpc(self, method: str, *params: Any) -> Any:
        """Call the node. A `RemoteChain` takes reads only."""
        if self.accepts_sends:
            return await self._request(method, params)
        return await self.read(method, params)

    @verb
    async def call(self, contract: str, function: str, *arguments: Any, sender: str | None = None) -> Any:
        """Read from a contract. `function` is a name from a known ABI, or a signature."""
        target = await self._contracts.function(contract, function, len(arguments))
        call = await self._contracts.request(target, arguments, sender)
        return target.result(await self._try(target, call))

    async def _try(self, target: Function, call: dict[str, Any]) -> str:
        try:
            return str(await self.read("eth_call", [call, "latest"]))
        except RpcError as error:
            if not error.is_revert:
                raise
            raise Reverted(
                f"{target.fragment.name} reverted: {self._effects.revert_reason(error.data)}"
            ) from None

    @verb
    async def revert_reason(self, call: dict[str, str]) -> str | None:
        """Why a raw call would revert. None if it would not."""
        try:
            await self.read("eth_call", [call, "latest"])
        except RpcError as error:
            return self._effects.revert_reason(error.data, error.message)
        return None

    @verb
    async def as_answer(self, contract: str, function: str, argument_count: int, value: Any) -> Any:
        """`value`, written as loosely as an argument may be, in the form that `call` would return it."""
        target = await self._contracts.function(contract, function, argument_count)
        return target.result("0x" + (await self._contracts.answer(target, value)).hex())

    @verb
    async def amount(self, amount: Amount, token: str | None = None) -> TokenAmount:
        """An amount with its token's address, symbol and decimals. `.raw` is in base units."""
        return await self._contracts.amount(token, amount)

    @verb
    async def address(self, name: str) -> str:
        """The address that a known name or a token's symbol stands for."""
        return await self._directory.resolve(name)

    @verb
    async def balance(self, address: str, token: str | None = None) -> int:
        """In base units, of a token or of the chain's own currency."""
        if token is None or self._directory.is_native(token):
            return int(
                await self.read("eth_getBalance", [await self._directory.resolve(address), "latest"]), 16
            )
        return int(await self.call(token, "balanceOf(address) returns (uint256)", address))


class RemoteChain(Chain):
    """Any node that is not our anvil. Reads pass, and sends are blocked."""

    def __init__(self, url: str, *, chain_id: int | None = None) -> None:
        super().__init__(chain_id=chain_id)
        self.url = require_http_url(url, "The node's URL")

    def __repr__(self) -> str:
        return f"RemoteChain({node_label(self.url)!r})"
