"""Decide a run's verdict, from rules and configured flows alone."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import Field

from web3sentinel.config.schema import Config
from web3sentinel.page.screen import shape
from web3sentinel.records.atomic import write_atomically
from web3sentinel.records.files import read_model
from web3sentinel.records.findings import Finding, Severity, rank
from web3sentinel.records.report import ActionCoverage, Report, Verdict
from web3sentinel.records.steps import quoted
from web3sentinel.records.strict import Strict

_NAMED_ACTIONS = 8


class Baseline(Strict):
    """Findings and untested actions that are known and put up with."""

    format: Literal[1, 2] = 2
    accepted: dict[str, str] = Field(default_factory=dict)
    """Each finding's id with its title."""
    sightings: dict[str, list[str]] = Field(default_factory=dict)
    """By finding: what had been seen under its id when it was accepted."""
    untested: dict[str, str] = Field(default_factory=dict)
    """Each action's id with its name, which is for the reader."""

    def accepts(self, finding: Finding) -> bool:
        """Only if all that was seen under its id is known, so that a new bug cannot hide behind an old one."""
        return all(self._knows(finding, name) for name in finding.sightings or [shape(finding.title)])

    def entries_for(self, finding: Finding) -> list[str]:
        """Its id, and those that name it by title: format 1 has no sightings, and its ids of actions differ."""
        titles = {name.partition("\n")[0] for name in finding.sightings} | {shape(finding.title)}
        by_title = [
            identity
            for identity, title in self.accepted.items()
            if identity not in self.sightings and shape(title) in titles
            if identity.rpartition("-")[0] == finding.rule and not finding.subject
        ]
        return [identity for identity in self.accepted if identity == finding.id or identity in by_title]

    def _knows(self, finding: Finding, name: str) -> bool:
        title = name.partition("\n")[0]
        return any(
            name in self.sightings[entry] if entry in self.sightings else shape(self.accepted[entry]) == title
            for entry in self.entries_for(finding)
        )


def read_baseline(path: Path) -> Baseline:
    """A file that is not there yet accepts nothing."""
    return read_model(Baseline, path) if path.exists() else Baseline()


def accept(findings: Iterable[Finding], actions: Iterable[ActionCoverage], path: Path) -> None:
    earlier, findings = read_baseline(path), list(findings)
    sightings = earlier.sightings | {
        finding.id: sorted({*earlier.sightings.get(finding.id, ()), *finding.sightings})
        for finding in findings
        if finding.sightings
    }
    accepted = earlier.accepted | {finding.id: finding.title for finding in findings}
    untested = earlier.untested | {action.id: f"{action.name} on {action.route}" for action in actions}
    baseline = Baseline(
        accepted=dict(sorted(accepted.items())),
        sightings=dict(sorted(sightings.items())),
        untested=dict(sorted(untested.items())),
    )
    write_atomically(path, baseline.model_dump_json(indent=2) + "\n")


def shortfall(report: Report, config: Config) -> tuple[str, str] | None:
    """Why an exploration that ran to its end is still no pass: a reason code, and how to go on."""
    if left := [action for action in report.actions if not action.is_completed and not action.accepted]:
        names = ", ".join(f"{quoted(action.name)} on {action.route}" for action in left[:_NAMED_ACTIONS])
        more = f" and {len(left) - _NAMED_ACTIONS} more" if len(left) > _NAMED_ACTIONS else ""
        return "ACTIONS_UNTESTED", (
            f"Not completed: {names}{more}. Give what is missing under [explore.hints] in the config, "
            "or run `web3sentinel accept` to put up with these being untested."
        )
    if report.actions or not config.app.has_actions:
        return None
    if config.explore.enabled:
        return "NOTHING_TESTED", (
            "No action was found. If the app has none, set `has_actions = false` under [app] in the config."
        )
    if not report.flows:
        return "NOTHING_TESTED", (
            "Exploring is switched off and no flow is configured. Add a flow, "
            "or set `has_actions = false` under [app] in the config."
        )
    return None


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
