"""What is recorded about one attempt."""

from typing import Literal

from pydantic import BaseModel, Field

from web3sentinel.records.diff_audit import DiffAudit

Outcome = Literal["passed", "failed", "incomplete"]
NOT_MEASURED: Literal["not measured"] = "not measured"


class RecordedCheck(BaseModel):
    name: str
    folder: str = ""
    """Where a command ran, from the top of the repo."""
    app: str = ""
    """What a run was pointed at: a URL's origin, or a config file."""
    result: Outcome | Literal["skipped"]
    seconds: float | None = None
    exit_code: int | None = None
    errors: list[str] = Field(default_factory=list)


class FileCoverage(BaseModel):
    """Changed lines that hold a statement."""

    executed: list[int]
    missed: list[int]


class Coverage(BaseModel):
    lines: dict[str, FileCoverage | Literal["not measured"]] | Literal["not measured"] = NOT_MEASURED
    routes: list[str] | Literal["not measured"] = NOT_MEASURED
    contract_functions: list[str] | Literal["not measured"] = NOT_MEASURED
    note: str | None = None
    """Why the lines were not measured, though a report was named."""


class Change(BaseModel):
    since: str
    """The git tree that the diff starts from: the previous attempt's, or else a commit's."""
    files: list[str]
    diff: str
    omitted_characters: int = 0
    test_audit: DiffAudit | None
    """None if nothing changed."""


class Attempt(BaseModel):
    number: int
    previous: str | None
    """The SHA-256 of the attempt before it."""
    started: str
    ordered_by: str
    commit: str | None
    tree: str
    """The git tree of the files as they were checked, uncommitted work included."""
    tree_without_record: str | None = None
    """The same without the record's own file, which no attempt can hold as it will be committed."""
    outputs: list[str] = Field(default_factory=list)
    """Paths that the check writes, such as a coverage report. The trees have them as the commit does."""
    uncommitted: bool
    change: Change
    result: Outcome
    checks: list[RecordedCheck]
    coverage: Coverage
    model: str | None
    config: dict[str, str]
    """The SHA-256 of each file, by its path from the top of the repo."""
    prompts: dict[str, str]
    claim: str | None
    """The author's own account. Nothing checks it."""
