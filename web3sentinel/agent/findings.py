"""What an attempt has done and seen, and the bug reports that rest on it."""

import re
from dataclasses import dataclass

from web3sentinel.agent.tools import ReportBug
from web3sentinel.errors import UsageError
from web3sentinel.page.routes import route_pattern
from web3sentinel.page.texts import shape
from web3sentinel.records.findings import Finding, finding_id, rank
from web3sentinel.records.steps import Step, quoted

RULE = "agent"
MAX_REPORTS = 10
_SHORTEST_QUOTE = 4


@dataclass(frozen=True)
class Checked:
    steps: list[Step]
    """All that led to the check, and then the check."""
    route: str
    held: bool
    screenshot: str | None


class AgentFindings:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.checks: list[Checked] = []
        self.findings: list[Finding] = []
        self.by_rules: list[Finding] = []
        self.completing: list[Step] = []
        """The steps up to the last action that went through."""
        self._seen: list[str] = []

    def saw(self, text: str) -> None:
        self._seen.append(_plain(text))

    def file(self, report: ReportBug) -> Finding:
        """Raises a UsageError that tells the model what its report lacks."""
        if len(self.findings) >= MAX_REPORTS:
            raise UsageError(f"A flow takes at most {MAX_REPORTS} reports.")
        if not 1 <= report.check <= len(self.checks):
            raise UsageError(
                f"There is no check {report.check}. Run a check that shows the bug, and cite it."
            )
        for quote in report.evidence:
            if len(_plain(quote)) < _SHORTEST_QUOTE or not any(_plain(quote) in seen for seen in self._seen):
                raise UsageError(f"No tool result holds the passage {quoted(quote[:100])}. Copy one exactly.")
        checked = self.checks[report.check - 1]
        if any(finding.steps == checked.steps for finding in self.findings):
            raise UsageError(f"Check {report.check} is cited already. Each bug needs a check of its own.")
        # One check can show two bugs, after different steps. Attempts agree on their order at best.
        earlier = sum(finding.steps[-1] == checked.steps[-1] for finding in self.findings)
        finding = Finding(
            id=finding_id(
                RULE, route_pattern(checked.route), checked.steps[-1].model_dump_json(), str(earlier)
            ),
            rule=RULE,
            source="model",
            severity=report.severity,
            route=checked.route,
            title=report.title,
            expected=report.expected,
            quotes=[quote[:300] for quote in report.evidence],
            steps=checked.steps,
            screenshot=checked.screenshot,
            note="It has not been replayed.",
        )
        self.findings.append(finding)
        return finding


def merge(found: list[Finding], into: list[Finding]) -> list[Finding]:
    """Add `found` to a report's findings, and return those that need a replay.

    What the explorer has found already is left as it is.
    """
    by_rules = {_kind_of(one) for one in into if one.source == "rule" and one.status == "confirmed"}
    taken = {one.id for one in into if one.source == "rule"}
    found = [one for one in found if one.id not in taken and _kind_of(one) not in by_rules]
    known = {finding.id: finding for finding in into}
    new = [finding for finding in found if finding.id not in known]
    for finding in found:
        if first := known.get(finding.id):
            first.count += 1
            first.severity = max(first.severity, finding.severity, key=rank)
            if first.status != "confirmed" and first.steps != finding.steps:  # other steps may show it
                first.steps, first.title, first.expected = finding.steps, finding.title, finding.expected
                new.append(first)
    into += [finding for finding in new if finding.id not in known]
    return new


def _kind_of(finding: Finding) -> tuple[str, str, str]:
    return finding.rule, route_pattern(finding.route), shape(finding.title)


def _plain(text: str) -> str:
    return re.sub(r"\s+", "", text).casefold()
