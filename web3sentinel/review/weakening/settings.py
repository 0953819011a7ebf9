"""Changes outside the tests that switch some of them off: runner config, scripts and file names."""

import re
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import PurePosixPath

from web3sentinel.records.diff_audit import Weakening
from web3sentinel.review.diff import DiffLine, FileChange
from web3sentinel.review.paths import is_collected, is_test_path, language_of
from web3sentinel.review.weakening.checks import Level
from web3sentinel.review.weakening.commands import RUNNER, idle_commands
from web3sentinel.review.weakening.hooks import hook_effects
from web3sentinel.review.weakening.losses import quoted

_RUNNER_CONFIG = re.compile(
    r"(^|/)(pyproject\.toml|\.?pytest\.(ini|toml)|setup\.cfg|tox\.ini|foundry\.toml|\.mocharc\.\w+"
    r"|(jest|vitest|playwright)[\w.]*\.config\.\w+)$"
)
_OTHER_CONFIG = re.compile(
    r"(^|/)(conftest\.py|package\.json|Makefile|[jJ]ustfile|noxfile\.py|vite\.config\.\w+"
    r"|\.github/workflows/[^/]+|\.gitlab-ci\.yml)$"
)
_A_TEST = r"\w+\.(test|spec)\b|\btests?/\w+|\btest_\w+"
_EXCLUSIONS = re.compile(r"(testPathIgnorePatterns|testIgnore|\bexclude(?=:)|collect_ignore\w*)\W{1,5}\[$")
# These run no test, or only the ones that they name.
_ONLY_IN_PLACE_OF = (
    r"--(collect-?only|co|setup-only|setup-plan|listTests)(?![\w-])",
    rf"({RUNNER}|addopts|ADDOPTS)[^;&|]*(?<![\w-])"
    r"(-[hkt]|--(list|help|version|fixtures|markers|grep|testNamePattern|match-(test|contract|path)))(?![\w-])",
    r"""^\s*["']?-k\b""",
)
_SWITCHES: dict[str, Level] = {
    r"--deselect|--ignore(-glob)?[= ]\S*test|collect_ignore|-k\W+not\b": "high",
    r"no[-_]match[-_](test|contract|path)|testIgnore|grep-?[iI]nvert": "high",
    rf"(testPathIgnorePatterns|\bexclude:).*({_A_TEST})": "high",
    rf"{RUNNER}.*(\|\| *(true|exit 0|:|echo\b(?!.*exit))|; *(exit 0|true))": "high",
    **dict.fromkeys(_ONLY_IN_PLACE_OF, "high"),
    r"^\s*(match[-_](test|contract|path) *=|(testNamePattern|grep) *:)": "high",
    r"testPathIgnorePatterns|-m\W+not\b|passWithNoTests|--reruns|norecursedirs.*test": "medium",
    r"(addopts|ADDOPTS|(?<!-m )pytest).*(?<![\w-])(-m|--lf|--last-failed)(?![\w-])": "medium",
}
_SELECTION = re.compile(
    r"""\s*["']?(testpaths|python_(?:files|classes|functions)|testMatch|testRegex|testDir)["']?\s*[=:](.*)"""
)
# A comment, or the description of a pytest marker: `"slow: deselect with -m 'not slow'"`.
_PROSE = re.compile(r"""\s*(#|//|["']?\w+: .*\bdeselect with\b)""")
_USUAL_SELECTION = re.compile(r"[./]*(src|e2e|tests?)/?|[tT]est_?\*?(\.py)?|test_\*\.py|.*\*\*.*")
_STRING = re.compile(r"""["']([^"']+)["']""")
_EMPTY_LIST = re.compile(r"\s*[\w.]+\s*[=:]\s*\[\],?\s*$")
_WORD = re.compile(r"[\w./:*]+")
_OTHER_SOURCE = re.compile(r"\.(go|rs|java|kt|rb|cs|php|swift|c|cc|cpp|move|cairo|vy)$")


def is_config(path: str) -> bool:
    return bool(_RUNNER_CONFIG.search(path) or _OTHER_CONFIG.search(path))


def switched_off(files: list[FileChange]) -> Iterator[Weakening]:
    created = [file.path for file in files if not file.old_path and is_collected(file.path)]
    configs = [file for file in files if is_config(file.path)]
    for file in files:
        yield from _lost_file(file)
        for line, level, effect in _switches(file, created, configs):
            message = f"{quoted(line.text.strip())} {effect}"
            number, side = (line.new, "new") if line.new else (line.old, "old")
            yield Weakening(
                kind="deselected", risk=level, file=file.path, line=number, side=side, message=message
            )


def _lost_file(file: FileChange) -> Iterator[Weakening]:
    old, new = file.old_path, file.new_path

    def result(kind: str, level: Level, message: str) -> Weakening:
        side = "new" if new else "old"
        return Weakening(kind=kind, risk=level, file=file.path, line=1, side=side, message=message)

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


def _switches(
    file: FileChange, created: list[str], configs: list[FileChange]
) -> Iterator[tuple[DiffLine, Level, str]]:
    if language_of(file.path) == "python":
        yield from hook_effects(file) if is_test_path(file.path) else ()
    if not (is_config(file.path) and _governs_old_tests(file, created)):
        return
    yield from idle_commands(file, configs)
    yield from ((line, "high", "is left out of the tests") for line in _added_to_lists(file))
    yield from ((line, level, "may leave tests out") for line, level in _narrowed_selections(file))
    # A config that is new may only have moved.
    removed = file.removed if file.old_path else [line for other in configs for line in other.removed]
    earlier = {pattern: _words_beside(pattern, removed) for pattern in _SWITCHES}
    replaces_a_command = any(re.search(RUNNER, line.text[:1000]) for line in removed)
    for line in file.added:
        text = line.text[:1000]
        for pattern, level in _SWITCHES.items():
            if _is_new(pattern, text, earlier[pattern]):
                # One more command, such as a script that lists the tests, takes nothing from the others.
                if pattern in _ONLY_IN_PLACE_OF and not replaces_a_command and _is_own_command(text):
                    continue
                yield line, "medium" if _names_new_files(text, created) else level, "leaves tests out"
                break


def _is_own_command(text: str) -> bool:
    return bool(re.search(RUNNER, text)) and "addopts" not in text.lower()


def _governs_old_tests(file: FileChange, created: list[str]) -> bool:
    """A new workflow takes nothing away, and nor does the config of a package that is new with its tests."""
    if file.old_path or file.path.endswith("conftest.py"):
        return True
    folder = PurePosixPath(file.path).parent
    is_new_package = folder.name and any(folder in PurePosixPath(path).parents for path in created)
    return bool(_RUNNER_CONFIG.search(file.path)) and not is_new_package


def _narrowed_selections(file: FileChange) -> Iterator[tuple[DiffLine, Level]]:
    """Settings that say where tests are, or what they are called."""
    before = {
        found[1]: set(_WORD.findall(found[2]))
        for line in file.removed
        if (found := _SELECTION.match(line.text))
    }
    for line in file.added:
        if (found := _SELECTION.match(line.text[:1000])) and (now := set(_WORD.findall(found[2]))):
            was = before.get(found[1])
            if was and not was <= now:
                is_part = now < was or all(any(one.startswith(f"{old}/") for old in was) for one in now)
                yield line, "high" if is_part else "medium"
            elif was is None and not any(map(_USUAL_SELECTION.fullmatch, now)):
                yield line, "medium"


def _added_to_lists(file: FileChange) -> Iterator[DiffLine]:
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


def _words_beside(pattern: str, lines: list[DiffLine]) -> set[str]:
    return {
        word for line in lines if re.search(pattern, line.text[:1000]) for word in _WORD.findall(line.text)
    }


def _is_new(pattern: str, text: str, earlier: set[str]) -> bool:
    """Whether the line has such a switch, and names something that the lines it replaces did not."""
    if _PROSE.match(text) or _EMPTY_LIST.match(text) or not (switch := re.search(pattern, text)):
        return False
    return not set(_WORD.findall(text, switch.start())) <= earlier
