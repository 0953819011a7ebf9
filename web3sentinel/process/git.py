"""Calling git."""

import os
import re
import subprocess
from collections.abc import Callable, Mapping, Sequence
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
_FILE_START = re.compile(r"^(?=diff --git )", re.MULTILINE)
_BINARY = re.compile(r"^Binary files .* differ$", re.MULTILINE)
# Only these are read again as text, since a true binary may be huge.
_CODE = (
    *(
        f"*.{suffix}"
        for suffix in ("py", "[jt]s", "[cm][jt]s", "[jt]sx", "sol", "toml", "ini", "cfg", "yml", "yaml")
    ),
    *("*package.json", "*Makefile", "*ustfile"),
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

    def run(*options: str, paths: Sequence[str]) -> str:
        text = git(
            repo, "diff", *_PLAIN_DIFF, f"--unified={context}", *options, *revisions, "--", *paths, env=env
        )
        return text and text + "\n"

    return _with_hidden_text(run(paths=[] if under == "." else [f":(literal){under}"]), run)


def _with_hidden_text(diff: str, run: Callable[..., str]) -> str:
    """`-diff` in .gitattributes, or a stray NUL, makes git call code binary and show none of its change."""
    sections = _FILE_START.split(diff)
    if not any(map(_BINARY.search, sections)):
        return diff
    shown = {
        section.partition("\n")[0]: section
        for section in _FILE_START.split(run("--text", paths=[f":(top){pattern}" for pattern in _CODE]))
        if section.count("\0") + section.count("\ufffd") < len(section) / 50
    }
    return "".join(
        shown.get(section.partition("\n")[0], section) if _BINARY.search(section) else section
        for section in sections
    )
