"""Allowances, with no ABI: the one that a transaction has lacked, and the one that an approval replaced."""

import contextlib

from eth_utils.address import to_checksum_address

from web3sentinel.chain.node import Chain
from web3sentinel.chain.prices import frames_in
from web3sentinel.chain.rpc import RpcError
from web3sentinel.core import either
from web3sentinel.records.bounds import Shortfall

_TRANSFER_FROM, _ALLOWANCE_SELECTOR = "0x23b872dd", "0xdd62ed3e"
_ALLOWANCE = "allowance(address,address) returns (uint256)"


async def shortfall_of(chain: Chain, call: dict[str, str]) -> Shortfall | None:
    """None if the sender lacks the tokens too, since no approval would help then."""
    owner = to_checksum_address(call["from"])
    try:
        trace = await either(chain.rpc("debug_traceCall", call, "latest", {"tracer": "callTracer"}))
    except RpcError:  # it cannot even start, as when it pays more than its sender has
        return None
    for frame in frames_in(trace):
        data, is_own_call = frame.get("input", ""), frame["type"] == "CALL"
        if (
            frame.get("error")
            and is_own_call
            and data.startswith(f"{_TRANSFER_FROM}{owner[2:].lower():0>64}")
        ):
            token, spender = to_checksum_address(frame["to"]), to_checksum_address(frame["from"])
            needed = await either(chain.amount(int(data[138:202], 16), token))
            if needed.decimals is None or await either(chain.balance(owner, token)) < needed.raw:
                return None
            allowed = await either(chain.call(token, _ALLOWANCE, owner, spender))
            if allowed < needed.raw:
                return Shortfall(spender, needed, await either(chain.amount(allowed, token)))
    return None


async def allowance_before(chain: Chain, approval: dict[str, str], block: int) -> int | None:
    """None for a token that does not say, as an ERC-721 does not."""
    owner, spender = approval["from"][2:], approval["input"][10:74]
    call = {"to": approval["to"], "data": f"{_ALLOWANCE_SELECTOR}{owner:0>64}{spender}"}
    with contextlib.suppress(RpcError, ValueError):
        return int(await either(chain.rpc("eth_call", call, hex(block - 1))), 16)
    return None
