"""The files of a repo that are the product's own, and the packages that they belong to."""

import codecs
import os
import posixpath
import re
import stat
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pathspec import GitIgnoreSpec

from web3sentinel.errors import UsageError
from web3sentinel.records.untrusted_json import load_json

MAX_FILE_BYTES = 2_000_000
MAX_FILES = 200_000
SCRIPTS = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts")

_NEVER_OURS = re.compile(
    r"(?:^|/)(?:node_modules/|__\w+__/|\.(?!well-known/|server/))"
    r"|[.-](?:test|spec|stories|cy)\.[cm]?[jt]sx?$|\.(?:min\.js|d\.ts|[ts]\.sol)$"
)
_NOT_THE_PRODUCT = {"test", "tests", "testutils", "test-utils", "e2e", "cypress", "certora"}
_NOT_THE_PRODUCT |= {"mock", "mocks", "fixtures", "vendor"}
_OUTPUT = {"dist", "build", "out", "public", "static", "coverage"}
# Below these, a folder is a part of a URL whatever its name.
_ROUTE_FOLDERS = {"app", "pages", "routes", "api"}


@dataclass(frozen=True)
class Package:
    folder: str
    name: str
    dependencies: frozenset[str]
    dev_dependencies: frozenset[str]

    @property
    def manifest(self) -> str:
        return posixpath.join(self.folder, "package.json")


class Repo:
    def __init__(self, root: Path) -> None:
        if not root.is_dir():
            raise UsageError(f"{root} is not a folder.")
        self.root = root
        self.skipped: set[str] = set()
        self._contents: dict[str, bytes] = {}
        self.listed = _from_git(root) or _from_disk(root)
        if len(self.listed) > MAX_FILES:
            raise UsageError(f"{root} has more than {MAX_FILES:,} files. Give the app's own folder.")
        self.files = sorted(file for file in self.listed if not self._is_aside(file))

    def ending(self, *endings: str) -> list[str]:
        return [file for file in self.files if file.endswith(endings)]

    def read(self, file: str) -> bytes:
        """Empty for a file that is deleted, a link, unreadable or too large."""
        if file not in self._contents:
            self._contents[file] = self._read(file).removeprefix(codecs.BOM_UTF8)
        return self._contents[file]

    def text(self, file: str) -> str:
        return self.read(file).decode(errors="replace")

    def json(self, file: str) -> Any:
        try:
            return load_json(self.text(file) or "null")
        except (ValueError, RecursionError):
            self.skip(file, "it is not valid JSON")
            return None

    def line_of(self, file: str, word: str) -> int:
        source = self.read(file)
        return source.count(b"\n", 0, max(source.find(word.encode(errors="replace")), 0)) + 1

    def skip(self, place: str, cause: str) -> None:
        self.skipped.add(f"{place}: {cause}")

    @cached_property
    def packages(self) -> list[Package]:
        manifests = {file: self.json(file) for file in self.files if file.split("/")[-1] == "package.json"}
        return [
            Package(
                posixpath.dirname(file),
                str(data.get("name", "")),
                *(_keys(data.get(key)) for key in ("dependencies", "devDependencies")),
            )
            for file, data in manifests.items()
            if isinstance(data, dict)
        ]

    @cached_property
    def dependencies(self) -> set[str]:
        return {name for package in self.packages for name in package.dependencies | package.dev_dependencies}

    def _read(self, file: str) -> bytes:
        path = self.root / file
        try:
            status = path.lstat()
            if stat.S_ISREG(status.st_mode) and status.st_size <= MAX_FILE_BYTES:
                return path.read_bytes()
            large = status.st_size > MAX_FILE_BYTES
            self.skip(file, f"it is over {MAX_FILE_BYTES // 10**6} MB" if large else "it is not a plain file")
        except FileNotFoundError:
            pass
        except OSError as error:
            self.skip(file, str(error.strerror))
        return b""

    def _is_aside(self, file: str) -> bool:
        """Tests, built output and other people's code."""
        if _NEVER_OURS.search(file):
            return True
        prefix = ""
        for folder in file.split("/")[:-1]:
            if folder.lower() in _NOT_THE_PRODUCT or (folder in _OUTPUT and self._is_package(prefix)):
                return True
            if folder in ("lib", "script") and f"{prefix}foundry.toml" in self.listed:
                inside = f"{prefix}{folder}/{file.removeprefix(prefix).split('/')[1]}/"
                return file.endswith(".sol") or self._is_package(inside)
            prefix += f"{folder}/"
            if folder in _ROUTE_FOLDERS and not self._is_package(prefix):
                break
        return False

    def _is_package(self, prefix: str) -> bool:
        return not prefix or any(prefix + name in self.listed for name in ("package.json", "foundry.toml"))


def _keys(table: Any) -> frozenset[str]:
    return frozenset(table if isinstance(table, dict) else ())


def _from_git(root: Path) -> set[str]:
    """What git tracks, and new files that it would. Empty outside a repo."""
    # A repo's own config can name a file monitor, which git would run.
    command = ["git", "-c", "core.fsmonitor=false", "ls-files", "-z", "-co", "--exclude-standard"]
    try:
        listing = subprocess.run(command, cwd=root, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return set()
    files = set(os.fsdecode(listing).split("\0")) - {"", "./"}
    nested = [folder for folder in files if folder.endswith("/")]
    return files.difference(nested) | {
        folder + file for folder in nested for file in _from_git(root / folder)
    }


def _from_disk(root: Path) -> set[str]:
    files: set[str] = set()
    for file in _walk(root, "", []):
        files.add(file)
        if len(files) > MAX_FILES:
            break
    return files


def _walk(folder: Path, prefix: str, rules: list[tuple[str, GitIgnoreSpec]]) -> Iterator[str]:
    _, folders, files = next(os.walk(folder), ("", [], []))
    if (own := folder / ".gitignore").is_file():
        lines = own.read_text(encoding="utf-8-sig", errors="replace").splitlines()
        usable = [line for line in lines if line.strip() != "!" and not line.rstrip().endswith("\\")]
        rules = [*rules, (prefix, GitIgnoreSpec.from_lines(usable))]
    for name in [*files, *(f"{name}/" for name in folders if not (folder / name).is_symlink())]:
        path = prefix + name
        if any(spec.match_file(path.removeprefix(base)) for base, spec in rules):
            continue
        if not name.endswith("/"):
            yield path
        elif not _NEVER_OURS.search(path):
            yield from _walk(folder / name, path, rules)
