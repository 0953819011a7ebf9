"""The addresses that a page's reads name, and the numbers that the chain answers them with."""

import contextlib
import re
from collections.abc import Sequence

from web3sentinel.chain.node import Chain
from web3sentinel.core import either
from web3sentinel.errors import ChainError
from web3sentinel.records.timeline import ChainRead

_LATEST_READS = 40
_MOST_ADDRESSES = 100
_HOUR, _LONGEST_TERM = 3_600, 10 * 365 * 86_400
_AN_ADDRESS = re.compile(r"0{24}((?!0{8})[0-9a-f]{40})")


async def number_answering(chain: Chain, contract: str, data: str) -> int:
    """The first word of its answer, or zero if it has none."""
    with contextlib.suppress(ChainError, ValueError):
        return int((await either(chain.rpc("eth_call", {"to": contract, "data": data}, "latest")))[:66], 16)
    return 0


async def words_answering(chain: Chain, reads: Sequence[ChainRead], latest: int = _LATEST_READS) -> list[int]:
    """As of now. Those inside a multicall's answer are among them."""
    words: list[int] = []
    for read in reads[-latest:]:
        with contextlib.suppress(ChainError):
            answer = (await either(chain.rpc("eth_call", read.as_call, "latest")))[2:]
            words += [int(answer[start : start + 64], 16) for start in range(0, len(answer) - 63, 64)]
    return words


async def times_set_in(chain: Chain, block: int | None, reads: Sequence[ChainRead]) -> tuple[int, list[int]]:
    """Its time, and the answers' lead on that. A time set elsewhere is seldom whole hours away."""
    header = await either(chain.rpc("eth_getBlockByNumber", hex(block) if block else "latest", False))
    now = int(header["timestamp"], 16)
    leads = {word - now for word in await words_answering(chain, reads)}
    return now, sorted(lead for lead in leads if 0 < lead < _LONGEST_TERM and not lead % _HOUR)


async def addresses_answering(chain: Chain, reads: Sequence[ChainRead]) -> list[str]:
    """As a factory answers with a pool's."""
    found = (_AN_ADDRESS.fullmatch(f"{word:064x}") for word in await words_answering(chain, reads))
    return [f"0x{address[1]}" for address in found if address]


def addresses_in(reads: Sequence[ChainRead]) -> list[str]:
    """Their targets, and those in their arguments, as in a multicall. The latest first."""
    named = []
    for read in reversed(reads):
        words = (read.data[start : start + 64] for start in range(10, len(read.data), 64))
        named += [read.to, *(f"0x{found[1]}" for found in map(_AN_ADDRESS.fullmatch, words) if found)]
    return list(dict.fromkeys(filter(None, named)))[:_MOST_ADDRESSES]
