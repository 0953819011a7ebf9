"""Describe a record in words: what failed, what changed, what passed."""

from collections.abc import Iterator
from pathlib import Path

from web3sentinel.provenance.attempt_record import Attempt, Coverage, FileCoverage
from web3sentinel.provenance.recorder import checksum

_FILES_SHOWN = 8
_ERRORS_SHOWN = 3


def config_problems(last: Attempt, root: Path) -> list[str]:
    """How the config in `root` differs from what the last attempt ran with."""
    problems = []
    for name, recorded in last.config.items():
        if not (root / name).is_file():
            problems.append(f"The config {name} is missing from {root}.")
        elif checksum(root / name) != recorded:
            problems.append(f"The config {name} has changed since the last attempt.")
    return problems


def weakened(attempts: list[Attempt]) -> list[int]:
    """The attempts whose change removed or weakened a test, or could not be audited."""
    audits = {attempt.number: attempt.change.test_audit for attempt in attempts}
    return [number for number, audit in audits.items() if audit and audit.risk in ("high", "unknown")]


def listed(files: list[str]) -> str:
    more = f" and {len(files) - _FILES_SHOWN} more" if len(files) > _FILES_SHOWN else ""
    return ", ".join(files[:_FILES_SHOWN]) + more


def tell(attempt: Attempt, before: Attempt | None) -> Iterator[str]:
    commit = attempt.commit[:10] if attempt.commit else "no commit"
    yield f"Attempt {attempt.number}: {attempt.result}"
    facts = [
        ("ordered", f"by {attempt.ordered_by} at {attempt.started}"),
        ("code", commit + " with uncommitted work" * attempt.uncommitted),
        *_changes(attempt, before),
        *_checks(attempt),
        *(("coverage", line) for line in _coverage(attempt.coverage)),
        ("model", attempt.model),
        ("claim", attempt.claim and f'"{attempt.claim}" (not checked)'),
    ]
    # On one line each, so that a claim cannot pass for the next attempt.
    yield from (f"  {label:<9}{' '.join(fact.splitlines())}" for label, fact in facts if fact)


def _changes(attempt: Attempt, before: Attempt | None) -> Iterator[tuple[str, str]]:
    files, audit = attempt.change.files, attempt.change.test_audit
    yield "changed", listed(files) or "nothing"
    if before:
        if attempt.change.since != before.tree:
            yield "", "since a commit: the previous attempt's files were not at hand"
        for label, old, new in (
            ("config", before.config, attempt.config),
            ("prompt", before.prompts, attempt.prompts),
        ):
            if differing := sorted({name for name, _ in old.items() ^ new.items()}):
                yield label, f"differs from the previous attempt's: {', '.join(differing)}"
        if len(attempt.checks) == 1 and [check.name for check in before.checks] != [attempt.checks[0].name]:
            yield "command", "differs from the previous attempt's"
    if audit:
        yield "tests", f"{audit.risk}: {audit.summary}"
        yield from (("", str(result)) for result in audit.results)


def _checks(attempt: Attempt) -> Iterator[tuple[str, str]]:
    for check in attempt.checks:
        took = "" if check.seconds is None else f" in {check.seconds:.1f} s"
        code = f" (exit {check.exit_code})" if check.exit_code else ""
        yield "check", f"{check.name}: {check.result}{took}{code}"
        yield from (("", f"| {error}") for error in check.errors[-_ERRORS_SHOWN:])


def _coverage(coverage: Coverage) -> Iterator[str]:
    if isinstance(coverage.lines, str):
        yield f"changed lines {coverage.lines}" + (f": {coverage.note}" if coverage.note else "")
    for path, lines in coverage.lines.items() if isinstance(coverage.lines, dict) else ():
        yield f"{path}: {_lines(lines) if isinstance(lines, FileCoverage) else lines}"
    for label, reached in (("routes", coverage.routes), ("contract functions", coverage.contract_functions)):
        if isinstance(reached, list):
            yield f"{label} reached: {', '.join(reached) or 'none'}"


def _lines(lines: FileCoverage) -> str:
    missed = f"; not {', '.join(map(str, lines.missed))}" if lines.missed else ""
    return (
        f"{len(lines.executed)} of {len(lines.executed) + len(lines.missed)} changed statements ran{missed}"
    )
