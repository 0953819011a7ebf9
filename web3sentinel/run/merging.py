"""One report from the shards of a run. Each has completed every action, and probed its own."""

import shutil
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path
from typing import TypeVar

from web3sentinel.config.schema import Config
from web3sentinel.errors import UsageError
from web3sentinel.records.findings import rank
from web3sentinel.records.report import LEFT_TO_OTHERS, Report, Stage
from web3sentinel.report.files import read_report, write_reports
from web3sentinel.report.folder import claimed
from web3sentinel.run.pipeline import baseline_of, conclude
from web3sentinel.run.stages import leave_incomplete

T = TypeVar("T")
_STATUSES = ("refuted", "suspected", "confirmed")
_DECIDED_ANEW = ("ACTIONS_UNTESTED", "NOTHING_TESTED")


def merge(paths: list[Path], config: Config, out: Path) -> Report:
    parts = [read_report(path) for path in paths]
    if len({part.shard[1] for part in parts}) > 1 or len({part.shard for part in parts}) < len(parts):
        shards = ", ".join("{}/{}".format(*part.shard) for part in parts)
        raise UsageError(f"These are not distinct shards of one run: {shards}.")
    with claimed(out):
        folders, numbers = [path if path.is_dir() else path.parent for path in paths], Counter[str]()
        for part, folder in zip(parts, folders, strict=True):
            _bring_files(part, folder, out, numbers)
        if (folders[0] / "evidence").is_dir():  # every shard measures the same screens
            shutil.copytree(folders[0] / "evidence", out / "evidence", dirs_exist_ok=True)
        write_reports(report := conclude(_joined(parts), config, baseline_of(config)), out)
    return report


def _joined(parts: list[Report]) -> Report:
    report = parts[0].model_copy(update={"shard": (1, 1), "comparison": None, "unused_baseline": {}})
    report.seconds = max(part.seconds for part in parts)
    report.findings = _best(
        (one for part in parts for one in part.findings),
        lambda one: one.id,
        lambda one: (_STATUSES.index(one.status), rank(one.severity), -len(one.steps)),
    )
    for finding in report.findings:  # a baseline accepts a finding only if it knows all that was seen
        namesakes = (one for part in parts for one in part.findings if one.id == finding.id)
        finding.sightings = sorted({name for one in namesakes for name in one.sightings})
    report.actions = _best(
        (one for part in parts for one in part.actions),
        lambda one: one.id,
        lambda one: (one.status == "tested", one.is_completed, one.reason != LEFT_TO_OTHERS),
    )
    report.flows = _best(
        (one for part in parts for one in part.flows),
        lambda one: one.name,
        lambda one: (one.status == "failed",),
    )
    report.states = list({state.id: state for part in parts for state in part.states}.values())
    report.routes = list({visit.route: visit for part in parts for visit in part.routes}.values())
    report.wallet_requests = [request for part in parts for request in part.wallet_requests]
    report.timelines = [timeline for part in parts for timeline in part.timelines]
    report.promises = max((part.promises for part in parts), key=lambda count: count.checked)
    report.stages = _stages_of(parts)
    _note_what_is_missing(report, parts)
    return report


def _stages_of(parts: list[Report]) -> dict[str, Stage]:
    stages: dict[str, Stage] = {}
    for name, given in (pair for part in parts for pair in part.stages.items()):
        stage = Stage(status="complete", seconds=given.seconds) if given.reason in _DECIDED_ANEW else given
        if name not in stages or (stage.status == "incomplete" and stage.gates):
            stages[name] = stage
    return stages


def _note_what_is_missing(report: Report, parts: list[Report]) -> None:
    total = parts[0].shard[1]
    missing = [f"shard {n}/{total}" for n in range(1, total + 1) if all(part.shard[0] != n for part in parts)]
    unprobed = [
        f"the probes of {action.name}" for action in report.actions if action.reason == LEFT_TO_OTHERS
    ]
    if lacking := missing or unprobed:
        stage = report.stages.setdefault("merge", Stage())
        leave_incomplete(stage, "PART_MISSING", f"No report has {', '.join(lacking)}.")


def _best(items: Iterable[T], key: Callable[[T], Hashable], merit: Callable[[T], tuple[int, ...]]) -> list[T]:
    return list({key(item): item for item in sorted(items, key=merit)}.values())


def _bring_files(part: Report, folder: Path, out: Path, numbers: Counter[str]) -> None:
    """Each shard numbers its pictures and traces from 1."""

    def brought(name: str | None) -> str | None:
        if (
            not name
            or not (file := (folder / name).resolve()).is_relative_to(folder.resolve())
            or not file.is_file()
        ):
            return None
        numbers[file.suffix] += 1
        new = Path(
            "traces" if file.suffix == ".zip" else "screens", f"{numbers[file.suffix]:03}{file.suffix}"
        )
        (out / new).parent.mkdir(exist_ok=True)
        shutil.copyfile(file, out / new)
        return new.as_posix()

    for finding in part.findings:
        finding.screenshot, finding.trace = brought(finding.screenshot), brought(finding.trace)
    for flow in part.flows:
        flow.screenshot = brought(flow.screenshot)
    for attempt in (attempt for flow in part.agent_flows for attempt in flow.attempts):
        attempt.screenshot = brought(attempt.screenshot)
