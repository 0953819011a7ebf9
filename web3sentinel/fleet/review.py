"""The review agent: the test audit, then each model's reading of the diff."""

from functools import partial

from pydantic import BaseModel, Field

from web3sentinel.fleet.job import Job
from web3sentinel.fleet.state import Remark
from web3sentinel.model.client import ModelClient
from web3sentinel.model.prompts import untrusted
from web3sentinel.process.git import WHOLE_FILES
from web3sentinel.process.git_tree import GitTree
from web3sentinel.records.findings import Severity, finding_id
from web3sentinel.records.source_secrets import redact_source
from web3sentinel.review.audit import audit_diff
from web3sentinel.review.diff import MAX_DIFF_BYTES, FileChange, UnreadableDiff
from web3sentinel.review.opinion import TEMPERATURE, Piece, cut_into_pieces

_SYSTEM = """You review one piece of a code change. Report only defects that the change brings in and that \
you can point to: wrong logic, lost error handling, security holes, and in dApps wrong units or decimals, \
missing slippage limits, unlimited approvals and unchecked chains. Leave out style and guesses. No findings \
is a good answer. Each line begins with its number: the old one for a removed line, else the new one."""


class _Defect(BaseModel):
    file: str
    line: int
    severity: Severity
    title: str = Field(max_length=200)
    explanation: str = Field(max_length=2000)


class _Reply(BaseModel):
    findings: list[_Defect] = Field(max_length=20)


async def review(job: Job) -> None:
    run = job.run
    if not (changes := job.changes()):
        run.verdict, run.summary = "unchanged", "The commits change no file."
        return
    whole = job.diff(WHOLE_FILES)
    audit = audit_diff(
        whole if len(whole) <= MAX_DIFF_BYTES else job.diff(), GitTree(job.mirror.path, job.commit)
    )
    if audit.risk == "unknown":
        raise UnreadableDiff(audit.summary)
    run.findings = [
        Remark(
            id=finding_id(one.kind, one.file, one.test or "", one.message),
            severity=one.risk,
            place=f"{one.file}:{one.line}",
            title=redact_source(one.message),
            found_by=["rule"],
        )
        for one in audit.results
    ]
    if job.target.settings.allow_models:
        for client in filter(None, [job.needed_client("review"), job.client("second_opinion")]):
            await _read(changes, client, run.findings)
    else:
        run.notes.append("No model read the diff: allow_models is false.")
    run.verdict, run.summary = "fail" if audit.risk == "high" else "pass", audit.summary


async def _read(changes: list[FileChange], client: ModelClient, findings: list[Remark]) -> None:
    """A line that an earlier model named gets this model's name too."""
    for piece in cut_into_pieces(changes):
        reply = await client.ask(
            _Reply,
            system=_SYSTEM,
            prompt=untrusted(piece.text, source="diff"),
            temperature=TEMPERATURE,
            check=partial(_require_lines, piece),
        )
        for defect in reply.findings:
            new = _remark(defect, changes, client.settings.model)
            if not (old := next((f for f in findings if (f.id, f.place) == (new.id, new.place)), None)):
                findings.append(new)
                continue
            old.found_by = list(dict.fromkeys(old.found_by + new.found_by))
            old.detail += f"\n\n{client.settings.model}: {new.title}\n{new.detail}"


def _require_lines(piece: Piece, reply: _Reply) -> None:
    for defect in reply.findings:
        if (defect.file, defect.line) not in piece.places:
            raise ValueError(f"{defect.file}:{defect.line} is not a line of this piece")


def _remark(defect: _Defect, changes: list[FileChange], model: str) -> Remark:
    lines = [
        line for file in changes if file.path == defect.file for hunk in file.hunks for line in hunk.lines
    ]
    texts = [line.text for line in lines if line.new == defect.line]
    texts += [line.text for line in lines if line.old == defect.line]
    return Remark(
        id=finding_id("review", defect.file, "".join(texts[:1]).strip()),  # numbers and wording drift
        severity=defect.severity,
        place=f"{defect.file}:{defect.line}",
        title=redact_source(defect.title),
        detail=redact_source(defect.explanation),
        found_by=[model],
    )
