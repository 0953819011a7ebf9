"""Calling git."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from web3sentinel.errors import SentinelError, ToolMissing, UsageError
from web3sentinel.records.redact import redact

WHOLE_FILES = 1_000_000
"""As a diff's `context`."""
# A hook sets these for its own repo. We name the repo by its folder.
_AMBIENT = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")
# The same output whatever the user's config says, and none of its diff programs.
_PLAIN_DIFF = (
    *("--no-color", "--no-ext-diff", "--no-textconv", "--no-relative", "--find-renames"),
    *("--submodule=short", "--src-prefix=a/", "--dst-prefix=b/"),
)


class GitError(SentinelError):
    reason = "GIT_FAILED"


def git(repo: Path, *arguments: str, env: Mapping[str, str] | None = None, stdin: str = "") -> str:
    """What git prints, without the last newline."""
    inherited = {name: value for name, value in os.environ.items() if name not in _AMBIENT}
    try:
        done = subprocess.run(
            ["git", "-C", str(repo), *arguments],
            input=stdin.encode(),
            capture_output=True,
            env={**inherited, "GIT_TERMINAL_PROMPT": "0", **(env or {})},
        )
    except FileNotFoundError:
        raise ToolMissing("git is not on PATH.") from None
    if done.returncode:
        raise GitError(f"git failed in {repo}: {redact(done.stderr.decode(errors='replace').strip())}")
    return done.stdout.decode(errors="replace").removesuffix("\n")


def repo_root(folder: Path) -> Path | None:
    """The top of the working tree that `folder` is in, if it is in one."""
    try:
        return Path(git(folder, "rev-parse", "--show-toplevel"))
    except GitError:
        return None


def head_commit(repo: Path) -> str | None:
    """None before the first commit."""
    return git(repo, "rev-parse", "--revs-only", "HEAD") or None


def git_diff(
    repo: Path, *revisions: str, context: int = 3, under: str = ".", env: Mapping[str, str] | None = None
) -> str:
    """The unified diff of a range, of two revisions, or of one against the working tree."""
    for revision in revisions:
        if revision.startswith("-"):
            raise UsageError(f"{revision} is not a git revision.")
    paths = [] if under == "." else [f":(literal){under}"]
    text = git(repo, "diff", *_PLAIN_DIFF, f"--unified={context}", *revisions, "--", *paths, env=env)
    return text and text + "\n"
