"""Decide a run's verdict, from rules and configured flows alone."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import Field

from web3sentinel.config.schema import Config
from web3sentinel.page.texts import shape
from web3sentinel.records.atomic import write_atomically
from web3sentinel.records.files import read_model
from web3sentinel.records.findings import Finding, Severity, rank
from web3sentinel.records.report import ActionCoverage, Report, Verdict
from web3sentinel.records.steps import quoted
from web3sentinel.records.strict import Strict

_NAMED_ACTIONS = 8
T = TypeVar("T")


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
        """Only if all that was seen under its id is known, so that no new bug hides behind an old one."""
        return all(self._knows(finding, name) for name in finding.sightings or [shape(finding.title)])

    def entries_for(self, finding: Finding) -> list[str]:
        """Its id, and those that name it by title: format 1 has no sightings, and other ids of actions."""
        titles = {name.partition("\n")[0] for name in finding.sightings} | {shape(finding.title)}
        by_title = [
            identity
            for identity, title in self.accepted.items()
            if identity not in self.sightings and shape(title) in titles
            if identity.rpartition("-")[0] == finding.rule and not finding.subject
        ]
        return [identity for identity in self.accepted if identity == finding.id or identity in by_title]

    def unused(self, findings: Iterable[Finding], actions: Iterable[ActionCoverage]) -> dict[str, str]:
        """The entries that nothing in a run has needed."""
        used = {
            entry
            for finding in findings
            if finding.status != "refuted"
            for entry in self.entries_for(finding)
        }
        used |= {action.id for action in actions if not action.is_completed}
        return {entry: title for entry, title in (self.accepted | self.untested).items() if entry not in used}

    def _knows(self, finding: Finding, name: str) -> bool:
        title = name.partition("\n")[0]
        return any(
            name in self.sightings[entry] if entry in self.sightings else shape(self.accepted[entry]) == title
            for entry in self.entries_for(finding)
        )


def read_baseline(path: Path) -> Baseline:
    """A file that is not there yet accepts nothing."""
    return read_model(Baseline, path) if path.exists() else Baseline()


def accept(
    findings: Sequence[Finding],
    actions: Iterable[ActionCoverage],
    path: Path,
    *,
    without: Collection[str] = (),
) -> None:
    """Add to the baseline, and drop the entries whose ids are in `without`."""
    earlier = read_baseline(path)

    def kept(entries: dict[str, T]) -> dict[str, T]:
        return {identity: entries[identity] for identity in sorted(entries) if identity not in without}

    seen = {f.id: sorted({*earlier.sightings.get(f.id, ()), *f.sightings}) for f in findings if f.sightings}
    baseline = Baseline(
        accepted=kept(earlier.accepted | {finding.id: finding.title for finding in findings}),
        sightings=kept(earlier.sightings | seen),
        untested=kept(
            earlier.untested | {action.id: f"{action.name} on {action.route}" for action in actions}
        ),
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
