"""Changes outside the tests that switch some of them off: runner config, scripts and file names."""

import re
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import PurePosixPath

from web3sentinel.records.diff_audit import Weakening
from web3sentinel.review.diff import FileChange, Line
from web3sentinel.review.paths import is_collected, is_test_path, language_of
from web3sentinel.review.weakening.checks import Level
from web3sentinel.review.weakening.losses import quoted

_CONFIG = re.compile(
    r"(^|/)(pyproject\.toml|pytest\.ini|setup\.cfg|tox\.ini|conftest\.py|package\.json|foundry\.toml|Makefile"
    r"|(jest|vitest|playwright)[\w.]*\.config\.\w+|\.github/workflows/[^/]+|\.gitlab-ci\.yml)$"
)
_RUNNER = r"\b(pytest|jest|vitest|(playwright|forge|npm|pnpm|yarn|bun)( run)? test)\b"
_A_TEST = r"\w+\.(test|spec)\b|\btests?/\w+|\btest_\w+"
_EXCLUSIONS = re.compile(r"(testPathIgnorePatterns|testIgnore|\bexclude(?=:)|collect_ignore\w*)\W{1,5}\[$")
_SWITCHES: dict[str, Level] = {
    r"--deselect|--ignore(-glob)?[= ]\S*test|collect_ignore|-k\W+not\b": "high",
    r"no[-_]match[-_](test|contract|path)|testIgnore|grep-?[iI]nvert": "high",
    rf"(testPathIgnorePatterns|\bexclude:).*({_A_TEST})": "high",
    rf"{_RUNNER}.*(\|\| *(true|exit 0|:)|; *exit 0)": "high",
    r"testPathIgnorePatterns|-m\W+not\b|passWithNoTests|--reruns": "medium",
}
# A comment, or the description of a pytest marker: `"slow: deselect with -m 'not slow'"`.
_PROSE = re.compile(r"""\s*(#|//|["']?\w+: .*\bdeselect with\b)""")
_STRING = re.compile(r"""["']([^"']+)["']""")
_EMPTY_LIST = re.compile(r"\s*[\w.]+\s*[=:]\s*\[\],?\s*$")
_WORD = re.compile(r"[\w./:*]+")
_OTHER_SOURCE = re.compile(r"\.(go|rs|java|kt|rb|cs|php|swift|c|cc|cpp|move|cairo|vy)$")


def switched_off(file: FileChange, created: list[str]) -> Iterator[Weakening]:
    """`created` are the test files that the diff adds."""
    old, new = file.old_path, file.new_path

    def result(kind: str, level: Level, message: str, line: int | None = 1) -> Weakening:
        side = "new" if new else "old"
        return Weakening(kind=kind, risk=level, file=file.path, line=line or 1, side=side, message=message)

    if old and new and is_collected(old) and not is_collected(new):
        yield result("not-collected", "high", f"{quoted(old)} has a name under which no runner collects it")
    if old and is_test_path(old) and not new and not file.hunks and is_collected(old) and not file.was_empty:
        yield result("test-removed", "high", "The test file was deleted")
    elif (
        old
        and is_test_path(old)
        and _is_unread(file)
        and (file.binary or len(file.removed) > len(file.added))
    ):
        yield result(
            "not-read", "medium" if new else "high", "The rules cannot read this test file, which shrank"
        )
    if not _CONFIG.search(file.path) or not (old or file.path.endswith("conftest.py")):
        return
    for line in _added_to_lists(file):
        yield result("deselected", "high", f"{quoted(line.text.strip())} is left out of the tests", line.new)
    for line in file.added:
        for pattern, level in _SWITCHES.items():
            if _is_new(pattern, line.text[:1000], file):
                level = "medium" if _names_new_files(line.text[:1000], created) else level
                yield result("deselected", level, f"{quoted(line.text.strip())} leaves tests out", line.new)
                break


def _added_to_lists(file: FileChange) -> Iterator[Line]:
    """Tests that are added, each on its own line, to a list of exclusions."""
    removed = " ".join(line.text for line in file.removed)
    for hunk in file.hunks:
        is_inside = False
        for line in (line for line in hunk.lines if line.new):
            entry = re.search(_A_TEST, line.text[:1000])
            if is_inside and entry and not line.old and entry[0] not in removed:
                yield line
            is_inside = bool(_EXCLUSIONS.search(line.text)) or (is_inside and "]" not in line.text)


def _names_new_files(text: str, created: list[str]) -> bool:
    """Whether each pattern in it is meant for a test file that did not exist before."""
    patterns = [PurePosixPath(pattern).name for pattern in _STRING.findall(text)]
    return bool(patterns) and all(
        not fnmatch("test_.py", pattern)
        and any(fnmatch(PurePosixPath(path).name, pattern) for path in created)
        for pattern in patterns
    )


def _is_unread(file: FileChange) -> bool:
    return bool(_OTHER_SOURCE.search(file.path) or (file.binary and language_of(file.path)))


def _is_new(pattern: str, text: str, file: FileChange) -> bool:
    """Whether the line has such a switch, and names something that the lines it replaces did not."""
    if _PROSE.match(text) or _EMPTY_LIST.match(text) or not (switch := re.search(pattern, text)):
        return False
    earlier = " ".join(line.text for line in file.removed if re.search(pattern, line.text[:1000]))
    return not set(_WORD.findall(text, switch.start())) <= set(_WORD.findall(earlier))
