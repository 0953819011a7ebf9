"""What our own guard, faults and bad amounts caused is never the app's bug."""

import math
import re

from web3sentinel.check.scene import Scene
from web3sentinel.records import steps
from web3sentinel.records.market_steps import MarketStep
from web3sentinel.records.requests import asks_of
from web3sentinel.records.timeline import Entry, FailedRequest, GuardDecision, WalletRequest
from web3sentinel.trace.attempt import entered_before

_ECHO_SECONDS = 5.0


def is_provoked(scene: Scene, entry: Entry) -> bool:
    moments = [moment for moment in scene.trace.moments if moment.at <= entry.at]
    known = scene.trace.chain_ids
    loaded = max((m.at for m in moments if isinstance(m.step, steps.Open | steps.Reload)), default=0.0)
    # A bad amount is forgotten once a sound one has been typed.
    unsound = False
    for index, moment in enumerate(moments):
        if moment.at >= loaded:
            if entered := entered_before(moments, index + 1):
                unsound = (entered.value or 0) <= 0 or entered.exceeds_balance
            is_fault = isinstance(moment.step, steps.WalletAction) and moment.step.action != "switch_account"
            is_on_a_chain_with_no_node = bool(known) and moment.chain_id not in (None, *known)
            if (
                is_on_a_chain_with_no_node
                or is_fault
                or isinstance(moment.step, MarketStep)
                or getattr(moment.step, "mishap", None)
            ):
                return True
    if unsound:
        return True
    asks = asks_of(scene.timeline, loaded)
    for request in scene.timeline.of(WalletRequest, since=loaded):
        # Apps probe for methods that a wallet may lack, and that refusal excuses only its own echo.
        lasts = math.inf if request in asks else _ECHO_SECONDS / 10
        if request.outcome in ("blocked", "rejected", "reverted") and 0 <= entry.at - request.at < lasts:
            return True
    recent = [d for d in scene.timeline.of(GuardDecision, since=entry.at - _ECHO_SECONDS) if d.at <= entry.at]
    return any(d.action in ("blocked", "stubbed") and _may_be_about(entry, d) for d in recent)


def _may_be_about(entry: Entry, decision: GuardDecision) -> bool:
    """A blocked analytics call does not excuse a TypeError in the app's own code."""
    if isinstance(entry, FailedRequest) and entry.status and not (decision.intent or decision.rpc_method):
        return entry.url.startswith(decision.url)  # nor a server's own error
    # A stack trace is full of URLs, whatever the error.
    text = re.sub(r"\w+://\S+", "", entry.describe().casefold())
    signs = ("web3sentinel", "fetch", "network", "request", "socket", "cors", "status", "http", "json", "403")
    return (
        decision.intent is not None or decision.rpc_method is not None or any(sign in text for sign in signs)
    )
