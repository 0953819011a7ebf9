"""What our own guard, faults and bad amounts caused is never the app's bug."""

from web3sentinel.records import steps
from web3sentinel.records.timeline import Entry, GuardDecision, WalletRequest
from web3sentinel.verdict.attempt import entered_before
from web3sentinel.verdict.scene import Scene

_ECHO_SECONDS = 5.0


def is_provoked(scene: Scene, entry: Entry) -> bool:
    moments = [moment for moment in scene.driver.moments if moment.at <= entry.at]
    loaded = max((m.at for m in moments if isinstance(m.step, steps.Open | steps.Reload)), default=0.0)
    for index, moment in enumerate(moments):
        if moment.at >= loaded:
            entered = entered_before(moments, index + 1)
            unsound = entered and ((entered.value or 0) <= 0 or entered.exceeds_balance)
            is_fault = isinstance(moment.step, steps.WalletAction) and moment.step.action != "switch_account"
            if unsound or is_fault or getattr(moment.step, "mishap", None):
                return True
    requests = [r for r in scene.timeline.of(WalletRequest, since=loaded) if r.at <= entry.at]
    recent = [d for d in scene.timeline.of(GuardDecision, since=entry.at - _ECHO_SECONDS) if d.at <= entry.at]
    return any(r.injected or r.outcome in ("blocked", "rejected", "reverted") for r in requests) or any(
        decision.action in ("blocked", "stubbed") and _may_be_about(entry, decision) for decision in recent
    )


def _may_be_about(entry: Entry, decision: GuardDecision) -> bool:
    """A blocked analytics call does not excuse a TypeError in the app's own code."""
    text = entry.describe().casefold()
    signs = ("web3sentinel", "fetch", "network", "request", "socket", "cors", "status", "http", "json", "403")
    return (
        decision.intent is not None or decision.rpc_method is not None or any(sign in text for sign in signs)
    )
