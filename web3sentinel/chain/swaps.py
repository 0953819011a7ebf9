"""Say what a call to a Uniswap-style router swaps."""

import re
from typing import Any

from web3sentinel.chain.directory import NATIVE_PLACEHOLDER, Directory
from web3sentinel.chain.phrases import Phrase

_ADDRESS_DIGITS = 40


async def swap_phrase(
    name: str, arguments: dict[str, Any], value: int, directory: Directory
) -> Phrase | None:
    """None if the arguments, named as in `standards`, are not a swap's."""
    terms = arguments.get("params", arguments)
    least_out = terms.get("amountOutMin", terms.get("amountOutMinimum"))
    if least_out is None and "amountOut" not in terms:
        return None
    exact_in = least_out is not None
    token_in, token_out = _ends(terms, exact_in)
    raw_in = terms.get("amountIn", terms.get("amountInMax", terms.get("amountInMaximum")))
    paid = directory.native(value) if raw_in is None else await directory.amount(token_in, raw_in)
    token_out = NATIVE_PLACEHOLDER if re.search("For(Exact)?ETH", name) else token_out
    got = await directory.amount(token_out, least_out if exact_in else terms["amountOut"])
    summary = f"swap {paid} for at least {got}" if exact_in else f"swap at most {paid} for {got}"
    return summary, (paid, got)


def _ends(terms: dict[str, Any], exact_in: bool) -> tuple[str, str]:
    path = terms.get("path") or [terms["tokenIn"], terms["tokenOut"]]
    if isinstance(path, list):
        return path[0], path[-1]
    # V3 packs its path into bytes, and writes it backwards when the output is exact.
    first, last = path[: 2 + _ADDRESS_DIGITS], "0x" + path[-_ADDRESS_DIGITS:]
    return (first, last) if exact_in else (last, first)
