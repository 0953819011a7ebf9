"""Record a finished run as an attempt."""

import hashlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from web3sentinel.process.git import repo_root
from web3sentinel.provenance.attempt_record import Coverage, Outcome, RecordedCheck
from web3sentinel.provenance.recorder import Recorder
from web3sentinel.records.report import Report, Verdict
from web3sentinel.records.urls import origin_of
from web3sentinel.review.audit import audit_diff

_RESULTS: dict[Verdict, Outcome] = {"pass": "passed", "fail": "failed", "incomplete": "incomplete"}
_ON_CHAIN = ("mined", "reverted")


def attest_run(
    report: Report,
    repo: Path,
    *,
    config: Path | None = None,
    model: str | None = None,
    prompts: Mapping[str, str] | None = None,
    out: Path | None = None,
) -> Path | None:
    """The record's path, or None outside a git repo. `out` is the run's folder, which is not work."""
    if not (root := repo_root(repo)):
        return None
    recorder = Recorder(root, audit_diff, config=[config] if config else [], leave_out=[out] if out else [])
    sent = (
        request.get("intent") for request in report.wallet_requests if request.get("outcome") in _ON_CHAIN
    )
    coverage = Coverage(
        routes=sorted({visit.route for visit in report.routes if not visit.error}),
        contract_functions=sorted({function for intent in sent if intent for function in _functions(intent)}),
    )
    checksums = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in (prompts or {}).items()}
    app = origin_of(report.aim.url) if report.aim.url else recorder.name_of(config) if config else ""
    checks = [check.model_copy(update={"app": app}) for check in _checks(report)]
    recorder.finish(_RESULTS[report.verdict], checks, coverage=coverage, model=model, prompts=checksums)
    return recorder.path


def _functions(intent: dict[str, Any]) -> Iterator[str]:
    if intent.get("to") and intent["action"] != "send":
        yield f"{intent['to']}.{intent['action']}"
    for call in intent.get("calls") or ():
        yield from _functions(call)


def _checks(report: Report) -> Iterator[RecordedCheck]:
    for name, stage in report.stages.items():
        errors = (
            [": ".join(filter(None, (stage.reason, stage.detail)))] if stage.status == "incomplete" else []
        )
        result = "passed" if stage.status == "complete" else stage.status
        yield RecordedCheck(name=f"stage {name}", result=result, seconds=stage.seconds, errors=errors)
    for flow in report.flows:
        yield RecordedCheck(
            name=f"flow {flow.name}", result=flow.status, errors=[flow.error] if flow.error else []
        )
    confirmed = [
        f"{finding.id}: {finding.title}"
        for finding in report.findings
        if finding.status == "confirmed" and finding.source == "rule" and not finding.accepted
    ]
    yield RecordedCheck(
        name="gate", result=_RESULTS[report.verdict], seconds=report.seconds, errors=confirmed
    )
