"""What every format says about a report, worked out once so that they agree."""

import shlex
from collections import Counter
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from pathlib import Path

from web3sentinel.records.crashes import UNEXPECTED
from web3sentinel.records.findings import Finding, Severity, rank
from web3sentinel.records.intent import short_address
from web3sentinel.records.report import ActionCoverage, FlowResult, FunctionCoverage, Report, Stage, Write
from web3sentinel.report.text import counted

REPORT_JSON = "report.json"
# The first that applies is told, so a cause comes before what follows from it.
_SHORTFALLS = {
    UNEXPECTED: "web3sentinel met an unexpected error",
    "REPORT_NOT_WRITTEN": "The report could not be written in full",
    "CHAIN_UNREACHABLE": "The chain's node failed",
    "NO_CHAIN": "The app needs a chain and had none",
    "APP_UNREACHABLE": "The app, or a page of it, could not be reached",
    "WALLET_NOT_CONNECTED": "The wallet was never connected",
    "BUDGET_EXHAUSTED": "The run ran out of time",
    "NO_RULE_RAN": "The rules made no run of their own",
    "NOTHING_TESTED": "Nothing was tested",
}


class Standing(Enum):
    """What a finding means for the run, in the order of showing."""

    FAILING = "Confirmed", "Reproduced in a fresh browser context with a fresh wallet. These fail the run."
    MINOR = "Confirmed, below the gate", "Reproduced, but not severe enough to fail the run."
    SUSPECTED = "Suspected", "Seen, but not reproduced. These do not fail the run."
    ACCEPTED = "Accepted in the baseline", "Known already. These do not fail the run."
    ADVICE = "Model advice", "Proposed by a model. Advice never changes the verdict."
    REFUTED = "Refuted", "Not there when the steps were replayed."

    def __init__(self, heading: str, meaning: str) -> None:
        self.heading, self.meaning = heading, meaning


def standing_of(finding: Finding, fail_on: Severity) -> Standing:
    if finding.status == "refuted":
        return Standing.REFUTED
    if finding.source == "model":
        return Standing.ADVICE
    if finding.accepted:
        return Standing.ACCEPTED
    if finding.status == "suspected":
        return Standing.SUSPECTED
    return Standing.FAILING if rank(finding.severity) >= rank(fail_on) else Standing.MINOR


@dataclass(frozen=True)
class Outline:
    report: Report
    out: Path = Path()

    @cached_property
    def groups(self) -> dict[Standing, list[Finding]]:
        """The findings of each standing that has any, worst first."""
        groups: dict[Standing, list[Finding]] = {standing: [] for standing in Standing}
        for finding in sorted(self.report.findings, key=lambda f: (-rank(f.severity), f.status)):
            groups[standing_of(finding, self.report.fail_on)].append(finding)
        return {standing: findings for standing, findings in groups.items() if findings}

    @property
    def headline(self) -> str:
        """Why the verdict is what it is. It holds no text from the page."""
        return self._reason + (f" {self.completion}." if self.report.actions else "")

    @property
    def _shortfall(self) -> str:
        stages = {stage.reason: stage for stage in self.incomplete_stages.values() if stage.gates}
        reason = next((reason for reason in _SHORTFALLS if reason in stages), None)
        if reason == "BUDGET_EXHAUSTED" and "max_routes" in (stages[reason].detail or ""):
            return "The app has more routes than the run may visit"
        if reason:
            return _SHORTFALLS[reason]
        if "ACTIONS_UNTESTED" not in stages:
            return "Not everything was checked"
        left = sum(result_of(action) == "untested" for action in self.report.actions)
        return f"{counted(left, 'action')} {'is' if left == 1 else 'are'} left untested"

    @property
    def _reason(self) -> str:
        if self.report.verdict == "incomplete":
            reproduced = self.funnel.get("reproduced")
            advice = (
                f" {counted(reproduced, 'bug')} reported by a model and reproduced." if reproduced else ""
            )
            return f"{self._shortfall}, so this is not a pass.{advice}"
        if self.report.verdict == "pass":
            return f"No new confirmed finding of {self.report.fail_on} severity or more."
        causes = {
            "confirmed finding": len(self.groups.get(Standing.FAILING, [])),
            "failed flow": sum(flow.status == "failed" for flow in self.report.flows),
        }
        return (" and ".join(counted(n, noun) for noun, n in causes.items() if n) or "The run failed") + "."

    @property
    def incomplete_stages(self) -> dict[str, Stage]:
        return {name: stage for name, stage in self.report.stages.items() if stage.status == "incomplete"}

    @property
    def is_cut_short(self) -> bool:
        """Also true of a failed run that did not finish: it may have more faults than it lists."""
        return self.report.verdict == "incomplete" or any(s.gates for s in self.incomplete_stages.values())

    @property
    def unpassed_flows(self) -> list[FlowResult]:
        return [flow for flow in self.report.flows if flow.status != "passed"]

    @property
    def untested(self) -> list[ActionCoverage]:
        """Those that keep the run from passing come first."""
        actions = (action for action in self.report.actions if action.status != "tested")
        return sorted(actions, key=lambda action: (action.is_completed, action.accepted))

    @property
    def reach(self) -> str:
        report = self.report
        passed = len(report.flows) - len(self.unpassed_flows)
        parts = [
            counted(sum(not visit.error for visit in report.routes), "route") + " reached",
            report.flows and f"{passed} of {counted(len(report.flows), 'flow')} passed",
            report.promises.seen
            and f"{report.promises.checked} of {counted(report.promises.seen, 'figure')} checked",
            "wallet connected" if report.wallet.connected else "no wallet connected",
        ]
        return ", ".join(part for part in parts if isinstance(part, str))

    @property
    def caveat(self) -> str:
        names = ", ".join(self.report.provider_reads)
        return names and f"The real network's node answered {names}. Such answers miss the fork's changes."

    @property
    def changes(self) -> str:
        """Empty if there was no report to compare with."""
        if (comparison := self.report.comparison) is None:
            return ""
        counts = ", ".join(f"{len(changes)} {name}" for name, changes in comparison.by_name.items())
        return f"Since the earlier run: {counts or 'no change'}"

    @property
    def actions_completed(self) -> int:
        return sum(action.is_completed for action in self.report.actions)

    @property
    def completion(self) -> str:
        accepted = sum(action.accepted for action in self.report.actions)
        completed = f"{self.actions_completed} of {counted(len(self.report.actions), 'action')} completed"
        return completed + (f", {accepted} accepted as untested" if accepted else "")

    @property
    def reached_functions(self) -> list[FunctionCoverage]:
        return [function for function in self.report.functions if function.reached]

    @property
    def unreached_functions(self) -> list[FunctionCoverage]:
        return [function for function in self.report.functions if not function.reached]

    @property
    def function_reach(self) -> str:
        missed = len(self.unreached_functions)
        reached = f"{counted(len(self.reached_functions), 'contract function')} reached"
        return reached + (f", {missed} not reached" if missed else "")

    @property
    def writes(self) -> list[Write]:
        """Those that left the browser come first."""
        return sorted(self.report.writes, key=lambda write: (write.action != "allowed", write.action))

    @property
    def funnel(self) -> dict[str, int]:
        """What became of the models' proposals. Empty if there were none."""
        fates = Counter(finding.status for finding in self.report.findings if finding.source == "model")
        if not fates:
            return {}
        return {
            "proposed": fates.total(),
            "reproduced": fates["confirmed"],
            "refuted": fates["refuted"],
            "not checkable": fates["suspected"],
        }

    def command(self, verb: str, finding: Finding) -> str:
        return shlex.join(["web3sentinel", verb, finding.id, "--report", str(self.out / REPORT_JSON)])

    def trace_command(self, finding: Finding) -> str:
        return shlex.join(["playwright", "show-trace", str(self.out / str(finding.trace))])

    def account_of(self, finding: Finding) -> str:
        """A finding as plain text."""
        facts = {
            "Where": place_of(finding),
            "Source": finding.location and str(finding.location),
            "Expected": finding.expected,
            "Actual": finding.actual,
            **(finding.views.by_name if finding.views else {}),
            "Seen": f"{finding.count} times" if finding.count > 1 else "",
            "Note": finding.note,
        }
        lines = [finding.title, *(f"{label}: {fact}" for label, fact in facts.items() if fact)]
        lines += [f"{number}. {step}" for number, step in enumerate(finding.steps, 1)]
        lines += [f"Request: {request.get('text', '')}" for request in finding.requests]
        return "\n".join([*lines, f"Reproduce: {self.command('replay', finding)}"])


def place_of(item: Finding | ActionCoverage) -> str:
    name = item.name if isinstance(item, ActionCoverage) else item.control
    return f"{name} on {item.route}" if name else item.route


def result_of(action: ActionCoverage) -> str:
    if action.is_completed:
        return "tested" if action.status == "tested" else "partly tested"
    return "accepted" if action.accepted else "untested"


def gap_of(action: ActionCoverage) -> str:
    """Why it is not fully tested."""
    reason = action.reason or "No reason was recorded."
    return f"Accepted in the baseline. {reason}" if action.accepted else reason


def history_of(function: FunctionCoverage) -> str:
    place = f" on {short_address(function.to)}" if function.to else ""
    asked = f"{function.outcome}{place}, {counted(function.requests, 'request')}"
    return (asked if function.outcome else "never asked for") + (
        f", named in {function.named_in}" if function.named_in else ""
    )


def cause_of(stage: Stage) -> str:
    return ": ".join(filter(None, [stage.reason, stage.detail])) or "no reason was recorded"


def stop_of(flow: FlowResult) -> str:
    """Where and why a flow that did not pass stopped."""
    done, total = flow.steps_done, len(flow.steps)
    where = f"step {done + 1} of {total}, {flow.steps[done]}" if done < total else "after the last step"
    return f"{where}: {flow.error}" if flow.error else where


def endpoint_of(write: Write) -> str:
    return " ".join(filter(None, [write.method, write.url, write.rpc_method]))
