"""Sort a JSON-RPC message into the calls that go to a node and those that we answer."""

from dataclasses import dataclass, field
from typing import Any

from web3sentinel.chain import bundler
from web3sentinel.chain.policy import RAW_SENDS
from web3sentinel.guard.content import RpcCall
from web3sentinel.guard.decision_log import DecisionLog
from web3sentinel.guard.judge import Judge, Ruling

REFUSED = -32003
_NOT_FOUND = -32601


@dataclass
class Sorted:
    passed: dict[int, RpcCall] = field(default_factory=dict)
    answered: dict[int, dict[str, Any]] = field(default_factory=dict)
    """Both by position in the message."""


def sort_calls(
    calls: list[RpcCall], judge: Judge, log: DecisionLog, method: str, url: str, *, to_anvil: bool
) -> Sorted:
    result = Sorted()
    for position, call in enumerate(calls):
        if (refusal := judge.refusal_of(call)) is None:
            log.count("rpc-read")
            log.timeline.note_read(call.method or "", call.params)
            result.passed[position] = call
        elif to_anvil and call.method in (*RAW_SENDS, bundler.SEND):
            log.call("rerouted", method, url, call, Ruling("write", "it lands on the anvil"))
            result.passed[position] = call
        elif call.method == "eth_accounts":  # as a public node answers: an anvil's accounts are unlocked
            log.timeline.accounts_hidden = True
            result.answered[position] = {"jsonrpc": "2.0", "id": call.id, "result": []}
        else:
            log.call("blocked", method, url, call, refusal)
            result.answered[position] = error_for(call, refusal.reason, REFUSED if call.send else _NOT_FOUND)
    return result


def error_for(call: RpcCall | None, reason: str, code: int = REFUSED) -> dict[str, Any]:
    error = {"code": code, "message": f"Blocked by web3sentinel: {reason}"}
    return {"jsonrpc": "2.0", "id": call and call.id, "error": error}
