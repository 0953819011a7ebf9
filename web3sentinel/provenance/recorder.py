"""Add one attempt to a repo's record."""

import getpass
import hashlib
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock

from web3sentinel.errors import UsageError
from web3sentinel.process.git import WHOLE_FILES, GitError, git, head_commit
from web3sentinel.process.git_tree import GitTree
from web3sentinel.provenance.attempt_record import (
    NOT_MEASURED,
    Attempt,
    Change,
    Coverage,
    FileCoverage,
    Outcome,
    RecordedCheck,
)
from web3sentinel.provenance.coverage import UnreadableCoverage, read_hits
from web3sentinel.provenance.envelope import Chain, NotVerified, seal, unseal
from web3sentinel.provenance.keys import load_signer
from web3sentinel.provenance.working_trees import STATE_FOLDER, WorkingTrees
from web3sentinel.records.diff_audit import DiffAudit
from web3sentinel.records.source_secrets import redact_source

ACTOR_VARIABLES = ("WEB3SENTINEL_ACTOR", "GITHUB_ACTOR", "GITLAB_USER_LOGIN")
MAX_DIFF_CHARACTERS = 200_000
_NOT_AT_HAND = DiffAudit(risk="unknown", summary="The previous attempt's commit is not in this checkout.")


def default_record(root: Path) -> Path:
    return root / STATE_FOLDER / "provenance" / "attestation.json"


def checksum(path: Path) -> str:
    try:
        return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None


class Recorder:
    """Notes the state of the repo when it is made, and records the outcome at `finish`.

    Whatever would stop the recording is raised at once, before the checks have run.
    """

    def __init__(
        self,
        root: Path,
        audit: Callable[[str, GitTree], DiffAudit],
        *,
        record: Path | None = None,
        key: Path | None = None,
        config: Sequence[Path] = (),
        leave_out: Sequence[Path] = (),
    ) -> None:
        self.path = (record or default_record(root)).resolve()
        self._root, self._audit, self._state = root, audit, default_record(root).parent
        self._started = datetime.now(UTC).isoformat(timespec="seconds")
        self._config = {self.name_of(path): checksum(path) for path in config}
        with _file_errors():
            self._signer = load_signer(key)
            for folder in (self._state, self.path.parent):
                folder.mkdir(parents=True, exist_ok=True)
            (self._state / ".gitignore").write_text("*\n")
            self._snapshots = WorkingTrees(root, self._state / "objects")
        self._chain()
        self._commit = head_commit(root)
        self._outputs = [path.resolve() for path in leave_out]
        self._tree = self._snapshots.take(self._commit, [self.path, *self._outputs])

    def name_of(self, path: Path) -> str:
        return Path(os.path.relpath(path.resolve(), self._root)).as_posix()

    def finish(
        self,
        result: Outcome,
        checks: list[RecordedCheck],
        *,
        coverage: Coverage | None = None,
        line_report: Path | None = None,
        ordered_by: str | None = None,
        model: str | None = None,
        prompts: Mapping[str, str] | None = None,
        claim: str | None = None,
    ) -> Attempt:
        """`prompts` are checksums, by name."""
        with _file_errors(), FileLock(self._state / "lock"):
            chain = self._chain()
            committed = self._snapshots.tree_of(self._commit)
            change = self._change(chain.records[-1] if chain.records else None, committed)
            coverage = coverage or Coverage()
            if line_report:
                self._measure(coverage, change, line_report.resolve())
            attempt = Attempt(
                number=len(chain.records) + 1,
                previous=chain.head,
                started=self._started,
                ordered_by=_clean(ordered_by or self._actor()),
                commit=self._commit,
                tree=self._tree,
                tree_without_record=self._snapshots.without(self._tree, self.path),
                outputs=self._snapshots.inside(self._outputs),
                uncommitted=self._tree != committed,
                change=change,
                result=result,
                checks=[_cleaned(check) for check in checks],
                coverage=coverage,
                model=model and _clean(model),
                config=self._config,
                prompts=dict(prompts or {}),
                claim=claim and _clean(claim),
            )
            chain.records.append(attempt.model_dump(mode="json"))
            seal(chain, self.path, self._signer, name=self._root.name)
        return attempt

    def _chain(self) -> Chain:
        # Signing an unchecked record again would launder whatever was done to it.
        try:
            return unseal(self.path, self._signer.public_key) if self.path.exists() else Chain()
        except NotVerified as error:
            raise UsageError(f"{error} Nothing was added. Move it away to start a new record.") from None

    def _start_of_change(self, previous: dict[str, Any]) -> str | None:
        """A record that came from another checkout may name a tree, or even a commit, that is not here."""
        for known in filter(None, (previous["tree"], previous["commit"])):
            with suppress(GitError):
                if self._snapshots.can_compare(tree := self._snapshots.tree_of(known), self._tree):
                    return tree
        return None

    def _change(self, previous: dict[str, Any] | None, committed: str) -> Change:
        start = self._start_of_change(previous) if previous else committed
        since = start or committed
        diff = self._snapshots.diff(since, self._tree)
        kept = (
            diff if len(diff) <= MAX_DIFF_CHARACTERS else diff[: diff.rfind("\n", 0, MAX_DIFF_CHARACTERS) + 1]
        )
        audit = None if start else _NOT_AT_HAND
        if start and diff:
            whole = self._snapshots.diff(since, self._tree, context=WHOLE_FILES)
            audit = self._audit(whole, self._snapshots.files_of(self._tree))
        return Change(
            since=since,
            files=self._snapshots.changed_files(since, self._tree),
            diff=redact_source(kept),
            omitted_characters=len(diff) - len(kept),
            test_audit=audit,
        )

    def _measure(self, coverage: Coverage, change: Change, report: Path) -> None:
        try:
            hits = read_hits(report, self._root)
        except UnreadableCoverage as error:
            coverage.note = str(error)
            return
        coverage.lines = dict.fromkeys(change.files, NOT_MEASURED)
        for path in hits.keys() & change.files:
            changed = sorted(
                hits[path].keys() & self._snapshots.changed_lines(change.since, self._tree, path)
            )
            coverage.lines[path] = FileCoverage(
                executed=[line for line in changed if hits[path][line]],
                missed=[line for line in changed if not hits[path][line]],
            )

    def _actor(self) -> str:
        named = next(filter(None, map(os.environ.get, ACTOR_VARIABLES)), None)
        return named or git(self._root, "config", "--default=", "user.name") or getpass.getuser()


@contextmanager
def _file_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UsageError(f"Cannot write {error.filename or 'the record'}: {error.strerror}.") from None


def _clean(text: str) -> str:
    return redact_source(text.encode(errors="replace").decode())


def _cleaned(check: RecordedCheck) -> RecordedCheck:
    return check.model_copy(update={"name": _clean(check.name), "errors": list(map(_clean, check.errors))})
