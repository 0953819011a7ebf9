"""Telling the requests on a timeline apart."""

import re
from collections.abc import Iterable

from web3sentinel.records.timeline import GuardDecision, Timeline, WalletRequest

SENDING = ("eth_sendTransaction", "wallet_sendCalls")
_SIGNING = re.compile(r"personal_sign|eth_signTypedData.*")
_DEV_SERVERS_OWN = re.compile(r"\w+://[^/]+/(__|_next/)")
"""Where Next, Vite and webpack serve their error overlays and reloads."""
_APPROVING = re.compile(r"approve|increaseAllowance|setApprovalForAll|permit(Single|Batch)?", re.IGNORECASE)


def asks_of(timeline: Timeline, since: float) -> list[WalletRequest]:
    """The transactions and signatures that the page has asked for."""
    return list(filter(is_ask, timeline.of(WalletRequest, since=since)))


def is_ask(request: WalletRequest) -> bool:
    return request.method in SENDING or bool(_SIGNING.fullmatch(request.method))


def writes_of(timeline: Timeline, since: float) -> list[GuardDecision]:
    decisions = timeline.of(GuardDecision, since=since)
    return [one for one in decisions if not one.is_read and not _DEV_SERVERS_OWN.match(one.url)]


def is_approval(request: WalletRequest) -> bool:
    return bool(request.intent and _APPROVING.fullmatch(request.intent.action))


def is_preliminary(request: WalletRequest) -> bool:
    """An approval, a permit, a sign-in or a change of network: what comes before the action itself."""
    return not is_ask(request) or is_approval(request) or is_sign_in(request)


def is_for_a_typed_spender(request: WalletRequest, typed: Iterable[str]) -> bool:
    """Whether it is an approval for an address that the user has entered, and so what the form is for."""
    arguments = request.intent.arguments.values() if request.intent and is_approval(request) else ()
    return bool(
        {text.lower() for text in typed if text.startswith("0x")} & {str(one).lower() for one in arguments}
    )


def is_sign_in(request: WalletRequest) -> bool:
    return bool(request.intent and request.intent.action == "sign-in")
