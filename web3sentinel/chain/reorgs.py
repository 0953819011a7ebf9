"""Replace an anvil's latest blocks, and undo all that their transactions did."""

from typing import Any

from web3sentinel.chain.node import Chain
from web3sentinel.chain.phrases import quantity
from web3sentinel.errors import UsageError

_CHANGES = {"tracer": "prestateTracer", "tracerConfig": {"diffMode": True}}
_ZERO = "0x" + "00" * 32


async def replace_blocks(chain: Chain, blocks: int) -> None:
    fork = (await chain.rpc("anvil_metadata"))["forkedNetwork"]
    latest = quantity(await chain.rpc("eth_blockNumber"))
    if not 1 <= blocks <= (most := latest - (fork["forkBlockNumber"] + 1 if fork else 0)):
        why = " anvil cannot replace the first block of a fork, so call mine() before you transact." * bool(
            fork
        )
        raise UsageError(f"Cannot replace {blocks} blocks, only {max(most, 0)}.{why}")
    changes = []
    # On a fork, anvil leaves whatever those blocks were the first to touch.
    for number in range(latest, latest - blocks, -1) if fork else ():
        for sent in reversed((await chain.rpc("eth_getBlockByNumber", hex(number), False))["transactions"]):
            changes.append(await chain.rpc("debug_traceTransaction", sent, _CHANGES))
    await chain.rpc("anvil_reorg", blocks, [])
    for change in changes:
        for address in change["pre"].keys() | change["post"].keys():
            await _set_back(chain, address, change["pre"].get(address, {}), change["post"].get(address, {}))


async def _set_back(chain: Chain, address: str, before: dict[str, Any], after: dict[str, Any]) -> None:
    await chain.rpc("anvil_setBalance", address, before.get("balance", "0x0"))
    await chain.rpc("anvil_setNonce", address, hex(before.get("nonce", 0)))
    if "code" in after:
        await chain.rpc("anvil_setCode", address, before.get("code", "0x"))
    for slot, content in (dict.fromkeys(after.get("storage", {}), _ZERO) | before.get("storage", {})).items():
        await chain.rpc("anvil_setStorageAt", address, slot, content)
