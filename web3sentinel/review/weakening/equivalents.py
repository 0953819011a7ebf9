"""Find, in the repo after the change, a test that still checks what a removed one did."""

import re
from collections import defaultdict
from collections.abc import Hashable
from pathlib import PurePosixPath

from web3sentinel.process.git_tree import GitTree
from web3sentinel.review.diff import FileChange, UnreadableDiff, as_new_file
from web3sentinel.review.paths import is_collected, is_noise, language_of
from web3sentinel.review.weakening.gains import minus
from web3sentinel.review.weakening.lookalikes import FEW
from web3sentinel.review.weakening.tokens import is_name, is_string
from web3sentinel.review.weakening.units import Unit, read_units

MOST_FILES = 200
_IMPORT = re.compile(
    r"^from (?P<python>[\w.]+) import (?P<names>\([^)]{0,2000}\)|.*)"
    r"|^import (?P<bindings>[^;'\"]{0,2000}?) from ['\"](?P<module>[^'\"]+)",
    re.MULTILINE,
)


class Equivalents:
    def __init__(
        self, removed: list[Unit], new: list[Unit], files: list[FileChange], tree: GitTree | None
    ) -> None:
        """`new` are the units that the diff shows. Files that it does not touch are read from `tree`."""
        self._tree = tree
        self._imports: dict[str, dict[str, str]] = {}
        self._texts = {file.path: _text_of(file) for file in files if file.hunks and language_of(file.path)}
        touched = {path for file in files for path in (file.old_path, file.new_path)}
        found = tree.files_holding(filter(None, map(_search_text, removed))) if tree else []
        untouched = [path for path in found if path not in touched and is_collected(path)][:MOST_FILES]
        self._tests: dict[Hashable, list[Unit]] = defaultdict(list)
        for unit in [*new, *(unit for path in untouched for unit in self._units_in(path))]:
            if unit.kind == "test" and not unit.marks and is_collected(unit.file):
                for key in dict.fromkeys(check.key for check in unit.checks):
                    self._tests[key].append(unit)

    def of(self, test: Unit, *, besides: Unit | None) -> Unit | None:
        """One that runs, with all of its code, checks and cases, on the same imports."""
        candidates = min((self._tests.get(check.key, []) for check in test.checks), key=len, default=[])
        return next((one for one in candidates[:FEW] if one is not besides and self._covers(one, test)), None)

    def _covers(self, other: Unit, test: Unit) -> bool:
        ours, theirs = self._imports_of(test.file), self._imports_of(other.file)
        rest = iter(other.code)
        return (
            language_of(other.file) == language_of(test.file)
            and all(word in rest for word in test.code)
            and not minus(
                test.checks, other.checks, lambda check: (check.key, check.inputs, check.conditions)
            )
            and not minus(test.cases, other.cases, lambda case: case.code)
            and all(ours[name] == theirs[name] for name in ours.keys() & theirs.keys() & set(test.code))
        )

    def _units_in(self, path: str) -> list[Unit]:
        file, language = as_new_file(path, self._read(path)), language_of(path)
        try:
            return [] if is_noise(file) or not language else read_units(file.hunks[0], "new", path, language)
        except UnreadableDiff:  # a file that the change did not touch must not cost it its answer
            return []

    def _read(self, path: str) -> str:
        return self._tree.read(path) if self._tree else ""

    def _imports_of(self, path: str) -> dict[str, str]:
        """The module that each name comes from. `parse` of v1 and `parse` of v2 are different subjects."""
        if path not in self._imports:
            self._imports[path] = {
                name: found["python"] or re.sub(r"^[./]+", "", str(PurePosixPath(found["module"])))
                for found in _IMPORT.finditer(f"{self._read(path)}\n{self._texts.get(path, '')}")
                for name in re.findall(r"\w+", found["names"] or found["bindings"] or "")
            }
        return self._imports[path]


def _text_of(file: FileChange) -> str:
    return "\n".join(line.text for hunk in file.hunks for line in hunk.lines)


def _search_text(test: Unit) -> str:
    """The longest word that an equivalent must spell the same way."""
    words = (word.strip('"') for word in test.code if is_name(word) or is_string(word))
    plain = (part for word in words for part in re.findall(r"\w+", word, re.ASCII) if part != "assert")
    return max(plain, key=len, default="")
