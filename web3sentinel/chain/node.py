"""What every chain can do, and the read-only `RemoteChain`."""

from contextlib import AsyncExitStack
from typing import Any, ClassVar

from web3sentinel.chain.contracts import Contracts
from web3sentinel.chain.decoder import Decoder
from web3sentinel.chain.policy import MethodPolicy
from web3sentinel.chain.rpc import RpcClient
from web3sentinel.core import Resource, verb
from web3sentinel.errors import NodeUnreachable, SafetyError, UsageError
from web3sentinel.records.intent import Effects
from web3sentinel.records.urls import node_label, require_http_url

_PLAIN_READS = MethodPolicy()


class Chain(Resource):
    """Verbs are for tests. The plain coroutines are for the wallet and the guard, on the core loop."""

    accepts_sends: ClassVar[bool] = False
    url: str
    chain_id: int
    _client: RpcClient

    def __init__(self, *, chain_id: int | None = None) -> None:
        self._expected_chain_id = chain_id
        self.decoder = Decoder(self.read)
        self._directory = self.decoder.directory
        self._contracts = Contracts(self.read, self.decoder.catalog, self._directory)

    @property
    def upstream_url(self) -> str | None:
        """The real network's node, if this chain is one or is a fork of one."""
        return self.url

    async def _open(self, cleanup: AsyncExitStack) -> None:
        self._client = RpcClient(self.url)
        cleanup.push_async_callback(self._client.close)
        answer = await self._client.call("eth_chainId", [])
        try:
            self.chain_id = int(answer, 16)
        except (TypeError, ValueError):
            raise NodeUnreachable(f"The node at {node_label(self.url)} gave no valid chain id.") from None
        if self._expected_chain_id not in (None, self.chain_id):
            raise UsageError(
                f"Wrong chain id: {self._expected_chain_id} is configured, "
                f"but the node at {node_label(self.url)} is on chain {self.chain_id}."
            )

    async def read(self, method: str, params: Any = (), policy: MethodPolicy = _PLAIN_READS) -> Any:
        if not policy.is_read(method):
            raise SafetyError(f"{method} is not a known read, so it was not sent to the node.")
        return await self._client.call(method, params)

    async def send_raw(self, signed: bytes) -> str:
        """Submit a signed transaction, and return its hash."""
        raise SafetyError("This chain is read-only: sends land on an anvil or nowhere.")

    async def give_gas_money(self, address: str) -> None:
        """Called for each of a wallet's accounts. Only an anvil has money to give."""

    async def effects(self, receipt: dict[str, Any]) -> Effects:
        """What a mined transaction did."""
        return Effects(
            succeeded=int(receipt["status"], 16) == 1,
            block=int(receipt["blockNumber"], 16),
            gas_used=int(receipt["gasUsed"], 16),
        )

    async def simulate(self, transaction: dict[str, Any]) -> Effects | None:
        """What a blocked transaction would have done, or None if the node cannot say."""
        return None

    @verb
    async def rpc(self, method: str, *params: Any) -> Any:
        """Call the node. A `RemoteChain` takes reads only."""
        if not self.started:
            raise UsageError("The chain is not started: use it in a `with` block.")
        if self.accepts_sends:
            return await self._client.call(method, params)
        return await self.read(method, params)

    @verb
    async def call(self, contract: str, function: str, *arguments: Any, sender: str | None = None) -> Any:
        """Read from a contract. `function` is a name from a known ABI, or a signature."""
        target = await self._contracts.function(contract, function, len(arguments))
        call = {
            "to": target.address,
            "data": "0x" + (await self._contracts.calldata(target, arguments)).hex(),
        }
        if sender:
            call["from"] = await self._directory.resolve(sender)
        return target.result(await self.read("eth_call", [call, "latest"]))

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
