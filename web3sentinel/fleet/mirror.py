"""Our own bare copy of a repo. Fetches, worktrees and commits happen here, so the user's is only read."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from web3sentinel.config.fleet import Source
from web3sentinel.errors import UsageError
from web3sentinel.process.git import git, repo_root

# A stalled transfer would hold the fleet's lock.
_IMPATIENT = {"GIT_HTTP_LOW_SPEED_LIMIT": "1", "GIT_HTTP_LOW_SPEED_TIME": "120"}


@dataclass(frozen=True)
class Mirror:
    source: Source
    root: Path
    """What the source's path is relative to."""
    home: Path

    @property
    def path(self) -> Path:
        return self.home / "mirror.git"

    @property
    def folder(self) -> Path:
        """The source's own, which may be a part of a monorepo."""
        return (self.root / Path(self.source.repo).expanduser()).resolve()

    @cached_property
    def checkout(self) -> Path:
        if not (top := repo_root(self.folder)):
            raise UsageError(f"{self.folder} is not a git repo.")
        return top

    @property
    def url(self) -> str:
        if not self.source.remote:
            return str(self.checkout)
        url = git(self.checkout, "remote", "get-url", self.source.remote)
        return url if re.match(r"[^/]*:", url) else str(self.checkout / url)

    @property
    def ref(self) -> str:
        return f"refs/heads/{self.source.branch}" if self.source.branch else "HEAD"

    def tip(self) -> str:
        """The newest commit. Nothing is fetched or written."""
        for line in git(self.checkout, "ls-remote", self.url, self.ref, env=_IMPATIENT).splitlines():
            commit, name = line.split("\t")
            if name == self.ref:
                return commit
        place = self.source.remote or self.checkout
        raise UsageError(f"{place} has no commit on {self.source.branch or 'HEAD'}.")

    def fetch(self) -> str:
        self.path.mkdir(parents=True, exist_ok=True)
        hashing = git(self.checkout, "rev-parse", "--show-object-format")
        git(self.path, "init", "--bare", f"--object-format={hashing}")
        git(self.path, "config", "gc.auto", "0")  # a baseline must outlive a forced push
        git(self.path, "fetch", "--no-tags", "--update-shallow", self.url, f"+{self.ref}:tip", env=_IMPATIENT)
        return git(self.path, "rev-parse", "refs/heads/tip")

    def before(self, commit: str) -> str:
        """Its first parent, or the empty tree."""
        parents = git(self.path, "rev-list", "--parents", "-1", commit).split()[1:]
        return parents[0] if parents else git(self.path, "mktree")

    def push(self, commit: str, branch: str) -> None:
        git(self.path, "push", self.url, f"+{commit}:refs/heads/{branch}", env=_IMPATIENT)

    @contextmanager
    def worktree(self, commit: str) -> Iterator[Path]:
        tree = self.home / "worktree"
        try:
            git(self.path, "worktree", "add", "--detach", str(tree), commit)
            yield tree.resolve()
        finally:
            sweep(self.home)


def sweep(home: Path) -> None:
    """Remove a mirror's worktree, and the locks that a killed git leaves."""
    for folder in (home / "worktree", home / "mirror.git/worktrees"):
        shutil.rmtree(folder, ignore_errors=True)
    for lock in (home / "mirror.git").rglob("*.lock"):
        lock.unlink()
