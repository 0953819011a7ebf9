"""Filters and subscriptions, emulated by polling as MetaMask does, so that they work on any node."""

import asyncio
import contextlib
import secrets
from dataclasses import dataclass
from typing import Any

from web3sentinel.errors import SentinelError
from web3sentinel.wallet.call import Call
from web3sentinel.wallet.js_values import is_hex
from web3sentinel.wallet.refusals import INTERNAL, Refusal, invalid_params
from web3sentinel.wallet.state import WalletState

MAX_WATCHES = 200
_LOCAL_POLL_SECONDS, _REMOTE_POLL_SECONDS = 0.2, 2.0
_MAX_BLOCKS_AT_ONCE = 50
_FILTER_KINDS = {
    "eth_newFilter": "logs",
    "eth_newBlockFilter": "hashes",
    "eth_newPendingTransactionFilter": "transactions",
}


@dataclass
class _Watch:
    kind: str
    criteria: dict[str, Any]
    last_block: int
    chain_id: int

    async def changes(self, call: Call) -> list[Any]:
        if call.network.chain_id != self.chain_id:
            return []
        head = int(await call.read("eth_blockNumber"), 16)
        first, self.last_block = self.last_block + 1, head
        if self.kind == "logs":
            if is_hex(start := self.criteria.get("fromBlock")):
                first = max(first, int(str(start), 16))
            if is_hex(end := self.criteria.get("toBlock")):
                head = min(head, int(str(end), 16))
            span = {"fromBlock": hex(first), "toBlock": hex(head)}
            return list(await call.read("eth_getLogs", self.criteria | span)) if first <= head else []
        numbers = range(first, head + 1)[-_MAX_BLOCKS_AT_ONCE:]
        blocks = [block for n in numbers if (block := await call.read("eth_getBlockByNumber", hex(n), False))]
        if self.kind == "transactions":
            return [transaction for block in blocks for transaction in block["transactions"]]
        if self.kind == "hashes":
            return [block["hash"] for block in blocks]
        return [{key: value for key, value in block.items() if key != "transactions"} for block in blocks]


def set_back(state: WalletState, chain_id: int, last_block: int) -> None:
    """So that no watch misses the blocks which take the place of those after that one."""
    for watch in (watch for frame in state.frames for watch in frame.watches.values()):
        if watch.chain_id == chain_id:
            watch.last_block = min(watch.last_block, last_block)


async def new_filter(call: Call) -> str:
    kind = _FILTER_KINDS[call.method]
    return await _add(call, kind, call.options() if kind == "logs" else {})


async def filter_changes(call: Call) -> list[Any]:
    return await _find(call).changes(call)


async def filter_logs(call: Call) -> Any:
    watch = _find(call)
    return await call.read("eth_getLogs", watch.criteria) if watch.kind == "logs" else []


async def remove(call: Call) -> bool:
    return call.frame.watches.pop(str(call.positional(1)[0]), None) is not None


async def subscribe(call: Call) -> str:
    match call.params:
        case ["newHeads", *_]:
            watch_id = await _add(call, "newHeads", {})
        case ["logs"] | ["logs", dict()]:
            watch_id = await _add(call, "logs", call.params[1] if call.params[1:] else {})
        case [str(kind), *_] if kind != "logs":
            raise Refusal(INTERNAL, f'SubscriptionManager - unsupported subscription type "{kind}"')
        case _:
            raise invalid_params("Expected a subscription type, and for logs an object.")
    call.state.spawn(_notify(call, watch_id))
    return watch_id


async def _add(call: Call, kind: str, criteria: dict[str, Any]) -> str:
    if len(call.frame.watches) >= MAX_WATCHES:
        raise Refusal(-32005, f"A page may have at most {MAX_WATCHES} filters and subscriptions.")
    watch_id = f"0x{secrets.token_hex(16)}"
    head = int(await call.read("eth_blockNumber"), 16)
    call.frame.watches[watch_id] = _Watch(kind, criteria, head, call.network.chain_id)
    return watch_id


def _find(call: Call) -> _Watch:
    watch_id = str(call.positional(1)[0])
    if not isinstance(watch := call.frame.watches.get(watch_id), _Watch):
        raise Refusal(INTERNAL, f'No filter for index "{watch_id}"')
    return watch


async def _notify(call: Call, watch_id: str) -> None:
    frame, number = call.frame, call.state.frames.get(call.frame)
    while not frame.closed.done() and (watch := frame.watches.get(watch_id)):
        with contextlib.suppress(SentinelError):  # the node may come back
            for result in (
                await watch.changes(call) if call.scope or call.network is call.state.network else []
            ):
                notification = {"subscription": watch_id, "result": result}
                frame.post({"wallet": number, "notification": notification, "scope": call.scope})
        await asyncio.sleep(_LOCAL_POLL_SECONDS if call.network.accepts_sends else _REMOTE_POLL_SECONDS)
