"""Connecting: which accounts a site may see."""

from typing import Any

from web3sentinel.records.intent import Intent
from web3sentinel.wallet.call import Call
from web3sentinel.wallet.refusals import NOT_FOUND, Refusal, invalid_params, no_such_method
from web3sentinel.wallet.state import Permission

_CHAINS = "endowment:permitted-chains"


async def accounts(call: Call) -> list[str]:
    return call.state.shown_to(call.origin)


async def coinbase(call: Call) -> str | None:
    return next(iter(call.state.shown_to(call.origin)), None)


async def provider_state(call: Call) -> dict[str, Any]:
    return {
        "accounts": call.state.shown_to(call.origin),
        "chainId": hex(call.network.chain_id),
        "networkVersion": str(call.network.chain_id),
        "isUnlocked": call.state.unlocked.is_set(),
        "isConnected": call.network.reachable,
    }


async def request_accounts(call: Call) -> list[str]:
    if call.state.shown_to(call.origin):
        await call.suffer_named_faults()
    else:
        await connect(call)
    return call.state.shown_to(call.origin)


async def request_permissions(call: Call) -> list[dict[str, Any]]:
    for name in _named_permissions(call):
        if name not in ("eth_accounts", _CHAINS):
            raise Refusal(NOT_FOUND, no_such_method(name))
    await connect(call)
    return await get_permissions(call)


async def revoke_permissions(call: Call) -> None:
    if {"eth_accounts", _CHAINS} & set(_named_permissions(call)):
        call.entry.intent = Intent(summary=f"disconnect from {call.origin}", action="disconnect")
        call.state.permissions[call.origin] = None
        call.state.announce()


async def get_permissions(call: Call) -> list[dict[str, Any]]:
    if (permission := call.state.permissions.get(call.origin)) is None:
        return []
    if not call.persona.has_caveats:
        return [{"parentCapability": "eth_accounts"}]
    date = int(permission.granted_at * 1000)
    caveats = {
        "eth_accounts": ("restrictReturnedAccounts", call.state.shown_to(call.origin)),
        _CHAINS: ("restrictNetworkSwitching", [hex(chain_id) for chain_id in sorted(permission.chain_ids)]),
    }
    return [
        {
            "id": f"{date:x}",
            "parentCapability": capability,
            "invoker": call.origin,
            "caveats": [{"type": kind, "value": value}],
            "date": date,
        }
        for capability, (kind, value) in caveats.items()
    ]


def _named_permissions(call: Call) -> list[str]:
    if not (names := list(call.options())):
        raise invalid_params("Invalid method parameter(s).")
    return names


async def connect(call: Call) -> Permission:
    state, origin = call.state, call.origin
    if origin in state.connecting:
        raise Refusal(
            call.persona.pending_connection_code,
            f"Request of type 'wallet_requestPermissions' already pending for origin {origin}. Please wait.",
        )
    state.connecting.add(origin)
    try:
        await call.confirm(Intent(summary=f"connect to {origin}", action="connect"))
    finally:
        state.connecting.discard(origin)
    permission = state.grant(origin)
    state.announce()
    return permission
