"""The working tree as git trees, kept apart from the user's index and objects."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from web3sentinel.process.git import GitError, git, git_diff
from web3sentinel.process.git_tree import GitTree
from web3sentinel.process.scratch import scratch_folder

STATE_FOLDER = ".web3sentinel"
_NEW_LINES = re.compile(r"^@@ -\S+ \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


class WorkingTrees:
    def __init__(self, root: Path, store: Path, *, also: Path | None = None) -> None:
        """`also` is another store, which is only read."""
        self._root = root
        # In the repo's own store, `git gc` would prune trees that no commit names.
        store.mkdir(mode=0o700, exist_ok=True)
        theirs = git(root, "rev-parse", "--path-format=absolute", "--git-path", "objects")
        stores = [theirs, *([str(also)] if also and also.is_dir() else [])]
        quoted = ":".join('"' + path.replace("\\", "\\\\").replace('"', '\\"') + '"' for path in stores)
        self._env = {"GIT_OBJECT_DIRECTORY": str(store), "GIT_ALTERNATE_OBJECT_DIRECTORIES": quoted}

    def take(self, commit: str | None, leave_out: Sequence[Path]) -> str:
        """The files that git does not ignore, as they are now. Ours stay as `commit` has them."""
        excluded = (f":(exclude,literal){path}" for path in self.inside(leave_out))
        ours = [f":(exclude,glob)**/{STATE_FOLDER}/**", *excluded]
        with self._index(commit) as run:
            listed = run("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *ours)
            # A nested repo is listed as a folder. Its files are not this repo's work.
            paths = "".join(f"{path}\0" for path in listed.split("\0") if path and not path.endswith("/"))
            run("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=paths)
            return run("write-tree")

    def without(self, tree: str, file: Path) -> str:
        with self._index(tree) as run:
            run("update-index", "--force-remove", "--", *self.inside([file]))
            return run("write-tree")

    def inside(self, paths: Sequence[Path]) -> list[str]:
        """Those in the repo, from its top."""
        return [path.relative_to(self._root).as_posix() for path in paths if self._root in path.parents]

    def files_of(self, tree: str) -> GitTree:
        return GitTree(self._root, tree, self._env)

    @contextmanager
    def _index(self, tree: str | None) -> Iterator[Callable[..., str]]:
        """Runs git with an index of our own, which starts as `tree`."""
        with scratch_folder() as folder:
            env = self._env | {"GIT_INDEX_FILE": f"{folder}/index"}
            run = partial(git, self._root, "-c", "core.splitIndex=false", env=env)
            run("read-tree", tree or "--empty")
            yield run

    def tree_of(self, commit: str | None) -> str:
        return self._git("rev-parse", f"{commit}^{{tree}}") if commit else self._git("mktree")

    def can_compare(self, old: str, new: str) -> bool:
        try:
            self._git("diff-tree", "-r", "--numstat", old, new)
        except GitError:
            return False
        return True

    def diff(self, old: str, new: str, *, context: int = 3) -> str:
        return git_diff(self._root, old, new, context=context, env=self._env)

    def changed_files(self, old: str, new: str) -> list[str]:
        return self._git("diff-tree", "-r", "-z", "--name-only", old, new).split("\0")[:-1]

    def changed_lines(self, old: str, new: str, path: str) -> set[int]:
        hunks = _NEW_LINES.findall(
            self._git("diff-tree", "-U0", "--text", old, new, "--", f":(literal){path}")
        )
        return {line for start, count in hunks for line in range(int(start), int(start) + int(count or 1))}

    def _git(self, *arguments: str) -> str:
        return git(self._root, *arguments, env=self._env)
