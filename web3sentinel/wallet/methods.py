"""Which code answers which method, and what the page and the timeline are told when it fails."""

import re
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from web3sentinel.chain.policy import is_a_providers_own, is_send
from web3sentinel.chain.rpc import RpcError
from web3sentinel.errors import SentinelError
from web3sentinel.records.redact import redact
from web3sentinel.wallet import batches, chains, permissions, sessions, signing, transactions, watches
from web3sentinel.wallet.call import Call
from web3sentinel.wallet.js_values import parse_json
from web3sentinel.wallet.refusals import INTERNAL, NOT_FOUND, Blocked, Refusal, invalid_params, no_such_method

UNFORESEEN = "The wallet failed"


async def _client_version(call: Call) -> str:
    return call.persona.client_version


async def _never(call: Call) -> None:
    raise Refusal(-32004, "Method not supported.")


_HANDLERS: dict[str, Callable[[Call], Awaitable[Any]]] = {
    "eth_accounts": permissions.accounts,
    "eth_coinbase": permissions.coinbase,
    "eth_requestAccounts": permissions.request_accounts,
    "wallet_getPermissions": permissions.get_permissions,
    "wallet_requestPermissions": permissions.request_permissions,
    "wallet_revokePermissions": permissions.revoke_permissions,
    "metamask_getProviderState": permissions.provider_state,
    "eth_chainId": chains.chain_id,
    "net_version": chains.net_version,
    "wallet_switchEthereumChain": chains.switch_chain,
    "wallet_addEthereumChain": chains.add_chain,
    "wallet_watchAsset": chains.watch_asset,
    "personal_sign": signing.personal_sign,
    "personal_ecRecover": signing.ec_recover,
    "eth_signTypedData": signing.sign_legacy_typed_data,
    "eth_signTypedData_v1": signing.sign_legacy_typed_data,
    "eth_signTypedData_v3": signing.sign_typed_data,
    "eth_signTypedData_v4": signing.sign_typed_data,
    "eth_signTransaction": _never,
    "eth_sendTransaction": transactions.send_transaction,
    "eth_sendRawTransaction": transactions.send_raw_transaction,
    "eth_getTransactionByHash": transactions.look_up,
    "eth_getTransactionReceipt": transactions.look_up,
    "wallet_getCapabilities": batches.capabilities,
    "wallet_sendCalls": batches.send_calls,
    "wallet_getCallsStatus": batches.calls_status,
    "wallet_showCallsStatus": batches.show_calls_status,
    "eth_newFilter": watches.new_filter,
    "eth_newBlockFilter": watches.new_filter,
    "eth_newPendingTransactionFilter": watches.new_filter,
    "eth_getFilterChanges": watches.filter_changes,
    "eth_getFilterLogs": watches.filter_logs,
    "eth_uninstallFilter": watches.remove,
    "eth_subscribe": watches.subscribe,
    "eth_unsubscribe": watches.remove,
    "web3_clientVersion": _client_version,
}
_SESSION_HANDLERS: dict[str, Callable[[Call], Awaitable[Any]]] = {
    "wallet_createSession": sessions.create_session,
    "wallet_getSession": sessions.get_session,
    "wallet_revokeSession": sessions.revoke_session,
}
_PROMPTING = re.compile(
    r"eth_(requestAccounts|sendTransaction|signTypedData.*)|personal_sign"
    r"|wallet_(requestPermissions|createSession|sendCalls|watchAsset|(add|switch)EthereumChain)"
)
"""These meet their faults in the prompt, once it is known what they ask for."""
METHODS = frozenset({*_HANDLERS, *_SESSION_HANDLERS})


async def answer(call: Call, params: str, *, multichain: bool = False) -> dict[str, Any]:
    """The `result` or the `error`. Whatever goes wrong, the page gets one of them. `params` is JSON."""
    call.frame.timeline.counts["wallet-call"] += 1
    try:
        call.params = _parsed(params)
        result = await (_handle_multichain if multichain else _handle)(call, params)
    except Exception as error:
        refusal = _as_refusal(error)
        foreseen = isinstance(error, SentinelError)
        if call.is_recorded or not foreseen or not call.state.policy.is_read(call.method):
            entry = call.entry
            entry.outcome = "blocked" if isinstance(error, Blocked) else "rejected"
            entry.error_code = refusal.code
            entry.error = (str(error) if foreseen else f"{UNFORESEEN}: {error!r}")[:500]
        return {"error": refusal.to_json()}
    finally:
        call.finished.set()
    if call.is_recorded and call.entry.outcome == "held":
        call.entry.outcome = "answered"
    return {"result": result}


def _parsed(params: str) -> Any:
    try:
        return parse_json(params)
    except ValueError as error:
        raise invalid_params(str(error)) from None


async def _handle_multichain(call: Call, params: str) -> Any:
    call.frame.uses_sessions = True
    if call.method == "wallet_invokeMethod":
        sessions.unwrap(call)
        return await _handle(call, params)
    if call.method not in _SESSION_HANDLERS:
        raise Refusal(NOT_FOUND, no_such_method(call.method))
    if not _PROMPTING.fullmatch(call.method):
        await call.suffer_named_faults()
    return await _SESSION_HANDLERS[call.method](call)


async def _handle(call: Call, params: str) -> Any:
    method = call.method
    is_read = call.state.policy.is_read(method)
    if not _PROMPTING.fullmatch(method):
        await call.suffer_named_faults()
    if is_read:
        await _note_read(call)
    if method in _HANDLERS and method not in call.persona.absent_methods:
        return await _HANDLERS[method](call)
    if is_read:
        read = partial(call.forward, method, [] if call.params is None else call.params)
        return await call.frame.twins.once((call.network, method, params), read)
    if is_send(method) and not method.startswith("wallet_"):
        raise Blocked(no_such_method(method), NOT_FOUND)
    raise Refusal(NOT_FOUND, no_such_method(method))


async def _note_read(call: Call) -> None:
    call.frame.timeline.note_read(call.method, call.params)
    if call.network.accepts_sends and (chain := call.network.chain):
        await chain.note_page_request(call.method, call.params)
        if chain.provider and is_a_providers_own(call.method):
            call.frame.timeline.provider_reads.add(call.method)


def _as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, RpcError):  # wrapped as MetaMask does, which viem and ethers both see through
        return Refusal(INTERNAL, "Internal JSON-RPC error.", error.to_json())
    return Refusal(INTERNAL, redact(str(error)) if isinstance(error, SentinelError) else "Internal error.")
