"""Does a diff remove or weaken a test without an equivalent?"""

import re
from collections.abc import Iterator

from web3sentinel.process.git_tree import GitTree
from web3sentinel.records.diff_audit import DiffAudit, Weakening
from web3sentinel.review.diff import FileChange, Side, UnreadableDiff, is_cut_short, read_diff
from web3sentinel.review.paths import is_collected, is_noise, is_test_path, language_of
from web3sentinel.review.weakening.equivalents import Equivalents
from web3sentinel.review.weakening.gains import Gains
from web3sentinel.review.weakening.losses import called, losses, marks_at_birth, quoted, result
from web3sentinel.review.weakening.marks import Mark
from web3sentinel.review.weakening.pairing import pair_units
from web3sentinel.review.weakening.settings import is_config, switched_off
from web3sentinel.review.weakening.units import Unit, read_units

_DEFINITION = re.compile(
    r"\s*(?:export |default |async |abstract )*(?:def|class|function|contract|library) (\w{4,})"
    r"|export (?:const|type) (\w{4,})"
)


def audit_diff(diff: str, tree: GitTree | None = None) -> DiffAudit:
    """Judge by rules alone. Input that cannot be read is `unknown`, not an error.

    `tree` is the repo after the change, in which a removed test may have an equivalent.
    """
    try:
        files = read_diff(diff)
        results = _results([file for file in files if not is_noise(file)], tree)
    except UnreadableDiff as error:
        return DiffAudit(risk="unknown", summary=str(error))
    audit = DiffAudit(risk="low", summary="No test is removed or weakened.", results=results)
    audit.filtered = [file.path for file in files if is_noise(file)]
    if high := sum(found.risk == "high" for found in results):
        audit.risk, audit.summary = "high", f"Tests are removed or weakened in {_places(high)}."
    elif is_cut_short(files):
        audit.risk, audit.summary = "unknown", "The diff is cut short: its last file is incomplete."
    elif hidden := [file.path for file in files if _is_hidden(file)]:
        audit.risk = "unknown"
        audit.summary = f"The diff shows {hidden[0]} as binary. Give a git range, or use `git diff --text`."
    elif results:
        audit.risk, audit.summary = "medium", f"Tests may be weaker in {_places(len(results))}."
    return audit


def _is_hidden(file: FileChange) -> bool:
    is_test = bool(file.old_path and is_test_path(file.path) and language_of(file.path))
    return file.binary and (is_test or is_config(file.path)) and not is_noise(file)


def _places(count: int) -> str:
    return "1 place" if count == 1 else f"{count} places"


def _results(files: list[FileChange], tree: GitTree | None) -> list[Weakening]:
    found = [*_in_tests(files, tree), *switched_off(files)]
    # A suite's mark is found again on each of its tests, and one line can hold several checks.
    places: dict[tuple[str, int, str, str], Weakening] = {}
    for one in sorted(found, key=lambda one: one.risk != "high"):
        places.setdefault((one.file, one.line, one.side, one.kind), one)
    return [places[place] for place in sorted(places)]


def _in_tests(files: list[FileChange], tree: GitTree | None) -> Iterator[Weakening]:
    old, new = _units(files, "old"), _units(files, "new")
    # A test that is moved to where no runner looks is as good as gone.
    if any(is_collected(unit.file) for unit in old):
        unread = {file.path for file in files if not file.old_path and not is_collected(file.path)}
        new = [unit for unit in new if unit.kind != "test" or unit.file not in unread]
    _collect_inherited(new)
    pairs = pair_units(old, new)
    gains, retired = Gains(new, pairs), _retired_names(files)
    lost: dict[Unit, list[Weakening]] = {}
    for unit in old:
        if unit in pairs:
            lost[unit] = list(losses(unit, pairs[unit], gains))
        elif unit.kind == "test" and not gains.hold_test(unit):
            lost[unit] = [_removal(unit, retired)]
    grave = [unit for unit, found in lost.items() if unit.kind == "test" and any(map(_is_high, found))]
    equivalents = Equivalents(grave, new, files, tree) if grave else None
    for unit in grave:
        if equivalents and (other := equivalents.of(unit, besides=pairs.get(unit))):
            lost[unit] = [_covered(one, other) for one in lost[unit]]
    yield from (one for found in lost.values() for one in found)
    for unit in set(new).difference(pairs.values()):
        yield from marks_at_birth(unit)


def _is_high(found: Weakening) -> bool:
    return found.risk == "high"


def _covered(found: Weakening, by: Unit) -> Weakening:
    """Still `medium`, since the other test may have other fixtures. `only` switches that one off too."""
    message = f"{found.message}, though {called(by)} at {by.file}:{by.line} checks the same"
    return found if found.kind == "only" else found.model_copy(update={"risk": "medium", "message": message})


def _collect_inherited(units: list[Unit]) -> None:
    """The tests of an abstract contract or a mixin run in each suite that inherits them."""
    suites = [unit for unit in units if unit.kind == "suite"]
    inherited = {base for suite in suites if not suite.marks for base in suite.bases}
    for suite in (suite for suite in suites if suite.name in inherited):
        hidden = Mark("not-collected", suite.line)
        for unit in (unit for unit in units if unit.file == suite.file):
            unit.marks = [mark for mark in unit.marks if mark != hidden]


def _units(files: list[FileChange], side: Side) -> list[Unit]:
    units = []
    for file in files:
        path = file.old_path if side == "old" else file.new_path
        if path and is_test_path(path) and (language := language_of(path)):
            units += [unit for hunk in file.hunks for unit in read_units(hunk, side, path, language)]
    return units


def _removal(test: Unit, retired: set[str]) -> Weakening:
    message = f"The test {called(test)} was removed"
    if subjects := retired.intersection(test.code):
        message += f", as was {quoted(min(subjects))}, which it used"
    elif never_ran := any(mark.kind == "skip" and not (mark.condition or mark.case) for mark in test.marks):
        message += ", though it was skipped already"
    return result(
        "test-removed", "medium" if subjects or never_ran else "high", test, test.line, "old", message
    )


def _retired_names(files: list[FileChange]) -> set[str]:
    """What the product defined before the change, and no line of the diff speaks of after it."""
    product = [file for file in files if not is_test_path(file.path) and language_of(file.path)]
    defined = (_DEFINITION.match(line.text) for file in product for line in file.removed)
    after = "\n".join(text for file in product for hunk in file.hunks for text in hunk.side("new").values())
    return {found[1] or found[2] for found in defined if found} - set(re.findall(r"\w+", after))
