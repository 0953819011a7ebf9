"""What a git range changes, in the forms that an audit needs."""

from pathlib import Path

from web3sentinel.process.git import WHOLE_FILES, git_diff, repo_root
from web3sentinel.process.git_tree import GitTree
from web3sentinel.review.diff import MAX_DIFF_BYTES, FileChange, as_new_file
from web3sentinel.review.paths import is_noise, is_test_path, language_of
from web3sentinel.review.weakening.settings import is_config


def changes_in(repo: Path, revisions: str) -> tuple[str, str, GitTree]:
    """The diff, the same with whole files if that is not too large, and the repo after it."""
    diff, in_full = git_diff(repo, revisions), git_diff(repo, revisions, context=WHOLE_FILES)
    tree = GitTree.after(repo_root(repo) or repo, revisions)
    # git shows no file that it does not track yet, though a test may have moved to one, or be hidden by one.
    new = "".join(_as_addition(path, tree.read(path)) for path in tree.untracked() if _bears_on_tests(path))
    return diff, (in_full if len(in_full) <= MAX_DIFF_BYTES else diff) + new, tree


def _bears_on_tests(path: str) -> bool:
    is_test = is_test_path(path) and language_of(path)
    return bool(is_test or is_config(path)) and path.isprintable() and not is_noise(FileChange(None, path))


def _as_addition(path: str, text: str) -> str:
    (hunk,) = as_new_file(path, text).hunks
    return "\n".join([f"--- /dev/null\n+++ b/{path}", hunk.header, *map(str, hunk.lines), ""])
