"""Write a finding as a test that fails now, and passes once the bug is fixed."""

from pathlib import Path

from web3sentinel.confirm.test_files import Call, TestCase, calls_of, write_case
from web3sentinel.errors import UsageError
from web3sentinel.records import steps
from web3sentinel.records.credentials import hidden, keep_secret
from web3sentinel.records.findings import Finding
from web3sentinel.records.report import RunTarget


def write_test(finding: Finding, target: RunTarget, folder: Path, *, typescript: bool = False) -> Path:
    if not finding.steps or finding.status == "refuted":
        raise UsageError(f"{finding.id} has no steps that show it, so a test of it would not fail.")
    keep_secret(target.url or "")  # an older version's report has the credentials in it
    finding = hidden(finding)
    calls = calls_of(finding.steps)
    if not isinstance(finding.steps[-1], steps.Assertion):
        calls.append(
            Call("assert_rule", [finding.rule], {"about": finding.subject} if finding.subject else {})
        )
    notes = [f"{finding.title}.", "", f"Expected: {finding.expected}", f"Actual: {finding.actual}"]
    case = TestCase(finding.id, notes, hidden(target), calls)
    return write_case(
        case, folder / (f"{case.slug.replace('_', '-')}.spec.ts" if typescript else f"test_{case.slug}.py")
    )
