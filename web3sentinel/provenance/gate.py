"""Whether a genuine record vouches for the code that is checked out."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from web3sentinel.process.git import head_commit, repo_root
from web3sentinel.process.scratch import scratch_folder
from web3sentinel.provenance.attempt_record import Attempt, RecordedCheck
from web3sentinel.provenance.command import NOT_FOUND
from web3sentinel.provenance.recorder import default_record
from web3sentinel.provenance.story import listed, weakened
from web3sentinel.provenance.working_trees import WorkingTrees


def objections(attempts: list[Attempt], root: Path, record: Path, key: Path | None) -> Iterator[str]:
    """The record and the key may lie in the checkout without being part of its code."""
    if (result := attempts[-1].result) != "passed":
        yield f"The last attempt's result is {result}."
    for number in weakened(attempts):
        yield f"Attempt {number} removed or weakened tests, or could not be audited."
    for number, check in _unresolved(attempts):
        place = f" in {check.folder}" if check.folder else f" of {check.app}" if check.app else ""
        yield f"`{check.name}`{place} did not pass in attempt {number}, and has not passed since."
    if repo_root(root):
        yield from _other_code(attempts[-1], root, record.resolve(), [key.resolve()] if key else [])
    else:
        yield f"{root} is not a git checkout, so its code cannot be compared. Name one with --repo."


def _unresolved(attempts: list[Attempt]) -> list[tuple[int, RecordedCheck]]:
    pending: dict[tuple[str, str, str], tuple[int, RecordedCheck]] = {}
    for attempt in attempts:
        for check in attempt.checks:
            if check.result == "passed":
                for app in (check.app, ""):  # a record may not say which app a run was of
                    pending.pop((check.name, check.folder, app), None)
            elif check.result == "failed" or _was_cut_short(check):
                pending[check.name, check.folder, check.app] = attempt.number, check
    return list(pending.values())


def _was_cut_short(check: RecordedCheck) -> bool:
    """A mistyped command checked nothing, and a run's `gate` check already answers for its stages."""
    return (
        check.result == "incomplete" and check.exit_code != NOT_FOUND and not check.name.startswith("stage ")
    )


def _other_code(last: Attempt, root: Path, record: Path, keys: Sequence[Path]) -> Iterator[str]:
    outputs = [root / name for name in last.outputs]
    with scratch_folder() as store:
        snapshots = WorkingTrees(root, store, also=default_record(root).with_name("objects"))
        now = snapshots.take(head_commit(root), [record, *keys, *outputs])
        if {now, snapshots.without(now, record)} & {last.tree, last.tree_without_record}:
            return
        known = snapshots.can_compare(last.tree, now)
        files = f": {listed(snapshots.changed_files(last.tree, now))}" if known else ""
    yield f"The checkout differs from what the last attempt checked{files}."
