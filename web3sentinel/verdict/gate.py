"""Decide a run's verdict, from rules and configured flows alone."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import Field

from web3sentinel.records.atomic import write_atomically
from web3sentinel.records.files import read_model
from web3sentinel.records.findings import Finding, Severity, rank
from web3sentinel.records.report import Report, Verdict
from web3sentinel.records.strict import Strict


class Baseline(Strict):
    """Findings that are known and put up with."""

    format: Literal[1] = 1
    accepted: dict[str, str] = Field(default_factory=dict)
    """Each id with its title, which is for the reader."""


def read_baseline(path: Path) -> Baseline:
    """A file that is not there yet accepts nothing."""
    return read_model(Baseline, path) if path.exists() else Baseline()


def accept(findings: Iterable[Finding], path: Path) -> None:
    accepted = read_baseline(path).accepted | {finding.id: finding.title for finding in findings}
    write_atomically(path, Baseline(accepted=dict(sorted(accepted.items()))).model_dump_json(indent=2) + "\n")


def fails_gate(finding: Finding, fail_on: Severity) -> bool:
    proven = finding.source == "rule" and finding.status == "confirmed"
    return proven and not finding.accepted and rank(finding.severity) >= rank(fail_on)


def verdict_of(report: Report, fail_on: Severity) -> Verdict:
    if any(flow.status == "failed" for flow in report.flows):
        return "fail"
    if any(fails_gate(finding, fail_on) for finding in report.findings):
        return "fail"
    unchecked = any(stage.status == "incomplete" and stage.gates for stage in report.stages.values())
    return "incomplete" if unchecked else "pass"
