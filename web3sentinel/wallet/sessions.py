"""MetaMask's multichain API: another face of the same permissions, for several chains at once."""

import re
from typing import Any

from web3sentinel.records.intent import Intent
from web3sentinel.wallet.call import Call
from web3sentinel.wallet.permissions import connect
from web3sentinel.wallet.refusals import UNAUTHORIZED, Refusal, invalid_params

_CHAIN = re.compile(r"eip155:([1-9]\d{0,15})")
_MAINNET = 1


async def get_session(call: Call) -> dict[str, Any]:
    return {"sessionScopes": call.state.session_of(call.origin)}


async def create_session(call: Call) -> dict[str, Any]:
    options = _options(call)
    if options.get("sessionProperties") == {}:
        raise Refusal(5302, "Invalid sessionProperties requested")
    wanted = [*_chains_in(options.get("requiredScopes")), *_chains_in(options.get("optionalScopes"))]
    known = [chain_id for chain_id in wanted if chain_id in call.state.networks]
    # MetaMask always has mainnet, and MetaMask Connect always asks for it. The active chain stands in.
    if not known and _MAINNET not in wanted:
        raise Refusal(5100, "Requested scopes are not supported")
    (await connect(call)).chain_ids.update(known)
    call.state.announce()
    return await get_session(call) | {"sessionProperties": {}}


async def revoke_session(call: Call) -> bool:
    """Of the scopes that it names, or else of all."""
    named = call.params.get("scopes") if isinstance(call.params, dict) else None
    call.entry.intent = Intent(summary=f"disconnect from {call.origin}", action="disconnect")
    if permission := call.state.permissions.get(call.origin):
        revoked = _chains_in(dict.fromkeys(map(str, named))) if isinstance(named, list) and named else None
        permission.chain_ids -= permission.chain_ids if revoked is None else set(revoked)
        if not permission.chain_ids:
            call.state.permissions[call.origin] = None
    call.state.announce()
    return True


def unwrap(call: Call) -> None:
    """Make a `wallet_invokeMethod` the request that it holds, on the chain of its scope (CAIP-27)."""
    match _options(call):
        case {"scope": str(scope), "request": {"method": str(method)} as request}:
            pass
        case _:
            raise invalid_params("Expected a scope, and a request with a method.")
    if method not in call.state.session_of(call.origin).get(scope, {}).get("methods", ()):
        raise Refusal(
            UNAUTHORIZED, "The requested account and/or method has not been authorized by the user."
        )
    call.method, call.params, call.scope = method, request.get("params"), scope
    if named := _CHAIN.fullmatch(scope):
        call.network = call.state.networks[int(named[1])]


def _options(call: Call) -> dict[str, Any]:
    if not isinstance(call.params, dict):
        raise invalid_params("Expected an object of parameters.")
    return call.params


def _chains_in(scopes: Any) -> list[int]:
    """A scope is one chain, or a namespace with the references of several."""
    scopes = scopes if isinstance(scopes, dict) else {}
    references = scopes["eip155"].get("references") if isinstance(scopes.get("eip155"), dict) else None
    names = [*scopes, *(f"eip155:{one}" for one in (references if isinstance(references, list) else ()))]
    return [int(named[1]) for name in names if (named := _CHAIN.fullmatch(name))]
