"""Arbitrum's precompiles live in its node, so a fork has only their placeholder, an invalid opcode."""

from typing import Any

from web3sentinel.chain.rpc import RpcError

ARB_SYS = f"0x{0x64:040x}"
PLACEHOLDER = "0xfe"
FORK_LIMIT = "a limit of anvil, not a fault in the app"
"""In every diagnosis, so that it is known again after a page has passed it on."""

_NAMES = {
    0x64: "ArbSys",
    0x65: "ArbInfo",
    0x66: "ArbAddressTable",
    0x68: "ArbFunctionTable",
    0x6B: "ArbOwnerPublic",
    0x6C: "ArbGasInfo",
    0x6D: "ArbAggregator",
    0x6E: "ArbRetryableTx",
    0x6F: "ArbStatistics",
    0x70: "ArbOwner",
    0x71: "ArbWasm",
    0x72: "ArbWasmCache",
    0xC8: "NodeInterface",
}
_NAME_AT = {f"0x{number:040x}": name for number, name in _NAMES.items()}

ARB_SYS_STAND_IN = (
    "0x60003560e01c"  # the selector
    "8063a3b1b31d14602557"  # arbBlockNumber()
    "80632b407a8214602a57"  # arbBlockHash(uint256)
    "8063d127f54a14603257"  # arbChainID()
    "fe"  # the rest fails as before
    "5b43603456"  # NUMBER
    "5b60043540603456"  # BLOCKHASH
    "5b46"  # CHAINID
    "5b60005260206000f3"  # return it
)


class MissingPrecompile(RpcError):
    """A call needs what only the real chain's node has."""

    def __init__(self, call: dict[str, Any]) -> None:
        address = call["to"].lower()
        selector = str(call.get("input") or call.get("data") or "0x")[:10]
        super().__init__(
            -32000,
            f"Arbitrum's {_NAME_AT[address]} precompile ({address}) cannot answer {selector} here: "
            f"{FORK_LIMIT}. Give it an answer with chain.override().",
        )


def is_precompile(call: Any) -> bool:
    return isinstance(call, dict) and str(call.get("to")).lower() in _NAME_AT


def missing_from(frame: dict[str, Any]) -> MissingPrecompile | None:
    """The precompile that made a call fail, from its callTracer trace. A failure that was caught is none."""
    if not frame.get("error"):
        return None
    if is_precompile(frame):
        return MissingPrecompile(frame)
    return next(filter(None, map(missing_from, frame.get("calls") or ())), None)
