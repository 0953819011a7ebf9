"""What a token's recent transfers say about it."""

import contextlib
from typing import Any

from web3sentinel.chain.node import Chain
from web3sentinel.chain.phrases import quantity
from web3sentinel.errors import ChainError

Log = dict[str, Any]

_RECENT_BLOCKS = 1_000
_TRANSFER = "0xddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef"


async def recent_transfers(chain: Chain, tokens: list[str]) -> list[Log]:
    """None from a node that refuses so many logs."""
    with contextlib.suppress(ChainError):
        start = max(quantity(await chain.rpc("eth_blockNumber")) - _RECENT_BLOCKS, 0)
        return list(
            await chain.rpc(
                "eth_getLogs", {"address": tokens, "topics": [_TRANSFER], "fromBlock": hex(start)}
            )
        )
    return []


async def is_minted_for_deposits(chain: Chain, transfers: list[Log], supply: int) -> bool:
    """As a pool's token is. They must account for all of it, since a common stablecoin is minted so too."""
    mints = [log for log in transfers if _is_a_mint(log)]
    if not mints or sum(quantity(log["data"]) for log in mints) < supply:
        return False
    return await _was_paid_for(chain, mints[0]) and await _was_paid_for(chain, mints[-1])


async def _was_paid_for(chain: Chain, mint: Log) -> bool:
    receipt = await chain.rpc("eth_getTransactionReceipt", mint["transactionHash"])
    others = (log for log in receipt["logs"] if log["address"] != mint["address"] and _is_fungible(log))
    return bool(receipt["to"]) and any(not _is_a_mint(log) for log in others)


def _is_fungible(log: Log) -> bool:
    return log["topics"][:1] == [_TRANSFER] and len(log["topics"]) == 3 and log["data"] != "0x"


def _is_a_mint(log: Log) -> bool:
    return _is_fungible(log) and not int(log["topics"][1], 16)
