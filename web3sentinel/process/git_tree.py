"""The files of one revision, or of the working tree."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from web3sentinel.process.git import GitError, git


@dataclass(frozen=True)
class GitTree:
    repo: Path
    """Its top, or a bare repo."""
    revision: str | None = None
    """None for the working tree, with the new files that git does not ignore."""
    env: Mapping[str, str] | None = None

    @classmethod
    def after(cls, repo: Path, revisions: str) -> "GitTree":
        """The new side of `git diff REVISIONS`."""
        first, *others = git(repo, "rev-parse", "--revs-only", revisions).split() or [""]
        return cls(repo, first if others else None)

    def files_holding(self, texts: Iterable[str]) -> list[str]:
        patterns = "".join(f"{text}\n" for text in texts)
        search = ("grep", "-l", "-z", "-F", "-f", "-", self.revision or "--untracked", "--")
        try:
            found = git(self.repo, *search, env=self.env, stdin=patterns) if patterns else ""
        except GitError:  # as it ends when nothing matches
            return []
        return [name.removeprefix(f"{self.revision}:") for name in found.split("\0")[:-1]]

    def untracked(self) -> list[str]:
        listing = "" if self.revision else git(self.repo, "ls-files", "-z", "--others", "--exclude-standard")
        return listing.split("\0")[:-1]

    def read(self, path: str) -> str:
        """Empty if there is no such file."""
        try:
            if self.revision:
                return git(self.repo, "cat-file", "blob", f"{self.revision}:{path}", env=self.env)
            file = (self.repo / path).resolve()
            is_ours = file.is_relative_to(self.repo.resolve()) and file.is_file()
            return file.read_text(encoding="utf-8", errors="replace") if is_ours else ""
        except (GitError, OSError, ValueError):
            return ""
