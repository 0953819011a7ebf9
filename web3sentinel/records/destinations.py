"""Where a wallet request's transactions go."""

import re
from typing import Any

from eth_utils.address import is_hex_address, to_checksum_address

from web3sentinel.records.timeline import WalletRequest

Destination = tuple[str | None, str | None]
"""A checksummed address, and a selector in lowercase hex: "0x" for a plain send. A deployment has neither."""


def destination_of(request: WalletRequest) -> Destination:
    """Of a batch, its last call's: those before it are approvals, as a rule. (None, None) for a signature."""
    return next(reversed(destinations_of(request)), (None, None))


def destinations_of(request: WalletRequest) -> list[Destination]:
    """One for each transaction that it asks for."""
    match request.method, request.params:
        case "eth_sendTransaction" | "eth_signTransaction", [dict(transaction), *_]:
            return [_destination(transaction)]
        case "wallet_sendCalls", [{"calls": list(calls)}, *_]:
            return [_destination(call) for call in calls if isinstance(call, dict)]
    return []


def _destination(transaction: dict[str, Any]) -> Destination:
    to, data = transaction.get("to"), transaction.get("data") or transaction.get("input") or ""
    if not isinstance(to, str) or not is_hex_address(to):
        return None, None
    start = re.fullmatch(r"[0-9a-f]*", str(data).lower().removeprefix("0x")[:8])
    return to_checksum_address(to), f"0x{start[0]}" if start else None
