"""Answer the calls that anvil cannot: those for a bundler, and a provider's own read methods."""

from collections.abc import Awaitable, Mapping
from typing import Any

from web3sentinel.chain import bundler
from web3sentinel.chain.anvil import Anvil
from web3sentinel.chain.node import Chain
from web3sentinel.chain.policy import is_a_providers_own
from web3sentinel.chain.rpc import RpcError
from web3sentinel.errors import NodeUnreachable
from web3sentinel.guard.calls import Sorted
from web3sentinel.guard.content import RpcCall
from web3sentinel.guard.guarded_context import GuardedContext
from web3sentinel.guard.upstream import NETWORK_ERRORS

_UNANSWERED = {"code": -32603, "message": "The node that knows this method does not answer."}


async def answer_beside(
    anvil: Chain | None,
    calls: Sorted,
    guarded: GuardedContext,
    url: str,
    headers: Mapping[str, str],
    *,
    may_reach: bool,
) -> None:
    """Those of the passed calls that are not for the anvil become answered ones."""
    if not isinstance(anvil, Anvil):
        return
    is_elsewhere = may_reach and guarded.endpoints.chain_at(url) is None

    def answering(call: RpcCall) -> Awaitable[Any] | None:
        if call.method in bundler.METHODS:
            return bundler.answer(anvil, call.method, call.params)
        if not is_a_providers_own(call.method) or not (is_elsewhere or anvil.provider):
            return None
        guarded.log.timeline.provider_reads.add(call.method)
        if is_elsewhere:
            return guarded.endpoints.ask(url, headers, call)
        return anvil.read(call.method, call.params or [], guarded.judge.policy)

    for position, call in list(calls.passed.items()):
        await anvil.note_page_request(call.method, call.params)
        if answer := answering(call):
            del calls.passed[position]
            calls.answered[position] = {"jsonrpc": "2.0", "id": call.id, **await _outcome_of(answer)}


async def _outcome_of(answer: Awaitable[Any]) -> dict[str, Any]:
    try:
        return {"result": await answer}
    except RpcError as error:
        return {"error": error.to_json()}
    except (NodeUnreachable, *NETWORK_ERRORS):
        return {"error": _UNANSWERED}
