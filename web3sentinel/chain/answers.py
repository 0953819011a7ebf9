"""The numbers that the chain has for a page's reads."""

import contextlib
from collections.abc import Sequence

from web3sentinel.chain.node import Chain
from web3sentinel.core import either
from web3sentinel.errors import ChainError
from web3sentinel.records.timeline import ChainRead

_LATEST_READS = 40


async def words_answering(chain: Chain, reads: Sequence[ChainRead]) -> list[int]:
    """As of now. Those inside a multicall's answer are among them."""
    words: list[int] = []
    for read in reads[-_LATEST_READS:]:
        with contextlib.suppress(ChainError):
            answer = (await either(chain.rpc("eth_call", read.as_call, "latest")))[2:]
            words += [int(answer[start : start + 64], 16) for start in range(0, len(answer) - 63, 64)]
    return words
