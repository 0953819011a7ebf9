"""Compare a test with what became of it."""

from collections import Counter
from collections.abc import Iterator
from textwrap import shorten

from web3sentinel.records.diff_audit import Weakening
from web3sentinel.records.redact import redact
from web3sentinel.review.diff import Side
from web3sentinel.review.weakening.cases import Case
from web3sentinel.review.weakening.checks import Check, Level, Strength, loosening
from web3sentinel.review.weakening.gains import Gains, case_changes, check_changes, minus
from web3sentinel.review.weakening.marks import EFFECTS, Mark
from web3sentinel.review.weakening.tokens import Words, is_name, is_string, likeness, literals
from web3sentinel.review.weakening.units import Unit

MAX_COMPARISONS = 250_000
_RELATED = 0.5
_ON_MESSAGES = ("raises", "contains", "equal")
_EDGE_VALUES: dict[str, Level] = {'""': "high", **dict.fromkeys(("0", "-1", "None", "null"), "medium")}


def result(kind: str, level: Level, unit: Unit, line: int, side: Side, message: str) -> Weakening:
    name = redact(unit.name) or None
    return Weakening(kind=kind, risk=level, file=unit.file, line=line, side=side, test=name, message=message)


def called(unit: Unit) -> str:
    return quoted(unit.name) if unit.name else "A test"


def quoted(code: str) -> str:
    return f"`{shorten(redact(code[:1000]), 100, placeholder=' …')}`"


def losses(old: Unit, new: Unit, gains: Gains) -> Iterator[Weakening]:
    yield from _new_marks(old, new)
    yield from _narrowed_ranges(old, new)
    yield from _lost_cases(old, new, gains)
    yield from _idle_checks(old, new)
    yield from _lost_checks(old, new, gains)


def marks_at_birth(unit: Unit) -> Iterator[Weakening]:
    """A new test loses nothing by being skipped, but `only` switches off the others."""
    if unit.name.startswith("testFail") and unit.file.endswith(".sol"):
        return  # Foundry's way to expect a revert
    for mark in unit.marks:
        if mark.kind == "only":
            yield _marked(mark, unit, "high")
        elif mark.kind in ("skip", "expected-failure") and not mark.condition and unit.kind != "helper":
            yield result(
                mark.kind, "medium", unit, mark.line, "new", f"{called(unit)} is new, but cannot fail"
            )


def _marked(mark: Mark, unit: Unit, level: Level) -> Weakening:
    when = " under a condition" if mark.condition and mark.kind != "narrowed" else ""
    return result(mark.kind, level, unit, mark.line, "new", f"{called(unit)} {EFFECTS[mark.kind][1]}{when}")


def _new_marks(old: Unit, new: Unit) -> Iterator[Weakening]:
    def key(mark: Mark) -> object:
        return (mark.kind, mark.condition, mark.case)

    gone = minus(old.marks, new.marks, key)
    for mark in minus(new.marks, old.marks, key):
        level = EFFECTS[mark.kind][0]
        is_off = mark.kind in ("skip", "expected-failure", "early-return")
        earlier = [other for other in gone if other.kind == mark.kind or (is_off and other.kind == "skip")]
        if any(not other.condition and other.case in (None, mark.case) for other in earlier):
            continue
        is_new_row = mark.case is not None and all(case.code != mark.case for case in old.cases)
        level = "medium" if mark.kind == "early-return" and new.fuzzed & set(mark.condition) else level
        is_last = mark.kind == "early-return" and new.last_line <= mark.line < next(
            reversed(new.hunk.side("new"))
        )
        is_renamed = mark.kind == "narrowed" and any(
            _differ_in_names(mark, other, old, new) for other in earlier
        )
        if not (is_last or is_renamed or _covers_new_code(mark, old, new)):
            yield _marked(mark, new, "medium" if is_new_row or (earlier and mark.condition) else level)


def _differ_in_names(mark: Mark, earlier: Mark, old: Unit, new: Unit) -> bool:
    """Whether the conditions are the same once renamed parameters are."""
    renamed = old.fuzzed ^ new.fuzzed
    before, after = (["" if word in renamed else word for word in one.condition] for one in (earlier, mark))
    return before == after


def _covers_new_code(mark: Mark, old: Unit, new: Unit) -> bool:
    is_added = bool(mark.covers) and Counter(mark.covers) <= Counter(new.code) - Counter(old.code)
    return is_added or not set(mark.covers) <= set(old.code)


def _narrowed_ranges(old: Unit, new: Unit) -> Iterator[Weakening]:
    for name in old.ranges.keys() & new.ranges.keys():
        (was_low, was_high, _), (low, high, line) = old.ranges[name], new.ranges[name]
        if low > was_low or high < was_high:
            yield _marked(Mark("narrowed", line), new, "medium")


def _lost_cases(old: Unit, new: Unit, gains: Gains) -> Iterator[Weakening]:
    lost = [
        case
        for case in case_changes(old.cases, new.cases)
        if not (gains.hold_case(case, old) or _was_duplicate(case, old, new))
    ]
    gained = case_changes(new.cases, old.cases)
    lines = old.hunk.side("old")
    for case in lost:
        edited = max(gained, key=lambda other: _row_likeness(case, other), default=None)
        score = _row_likeness(case, edited) if edited else 0
        if edited and score >= _RELATED:
            gained.remove(edited)
        is_doubtful = _table_is_out_of_view(old, new) or _may_be_renamed(case, lost, gained)
        if score < 1 and (case.certain or not gained) and not (score >= _RELATED and not case.certain):
            level: Level = "high" if case.certain and score < _RELATED and not is_doubtful else "medium"
            fate = "was removed" if score < _RELATED else "has another input"
            message = f"The case {quoted(_spelling(case, old, lines[case.line]))} {fate}"
            yield result("case-removed", level, old, case.line, "old", message)


def _was_duplicate(case: Case, old: Unit, new: Unit) -> bool:
    """A row counts once in a table, but stacked tables may each need it."""
    twins = [other for other in old.cases if other.code == case.code]
    needed = 1 if old.tables <= 1 else len({twin.table for twin in twins})
    return sum(other.code == case.code for other in new.cases) >= needed


def _table_is_out_of_view(old: Unit, new: Unit) -> bool:
    """Its rows may now come from a name, or from fixtures."""
    takes_the_same = bool(old.arguments) and old.arguments <= new.arguments
    return bool(new.named_tables - old.named_tables) or (takes_the_same and not new.cases)


def _may_be_renamed(case: Case, lost: list[Case], gained: list[Case]) -> bool:
    return len(gained) >= len(lost) and not any(literals(row.code) for row in (case, *gained))


def _spelling(case: Case, home: Unit, line: str) -> str:
    has_own_line = line.endswith(",") and sum(other.line == case.line for other in home.cases) == 1
    return line if has_own_line else ", ".join(case.values)


def _row_likeness(old: Case, new: Case) -> float:
    """1 or more if the input, which comes first, is the same."""
    same_input = old.first_cell == new.first_cell
    lost_edge = old.first_cell == ('""',) and '""' not in new.values
    return 0 if lost_edge else same_input + min(likeness(old.values, new.values), 0.99)


def _idle_checks(old: Unit, new: Unit) -> Iterator[Weakening]:
    """Checks that read as before, but may no longer be reached or waited for."""
    before = {check.key: check for check in old.checks}
    same = minus(new.checks, old.checks, lambda check: (check.key, check.conditions, check.awaited))
    gone = {check.key for check in minus(old.checks, new.checks, lambda c: (c.key, c.conditions, c.awaited))}
    for check in (check for check in same if check.key in gone):
        if check.conditions > before[check.key].conditions:
            level: Level = "medium" if _has_counterpart(check, old, new) else "high"
            yield result(
                "conditional", level, new, check.line, "new", f"{quoted(check.text)} may no longer run"
            )
        elif before[check.key].awaited and not check.awaited:
            yield result(
                "unawaited", "medium", new, check.line, "new", f"{quoted(check.text)} is not awaited"
            )


def _has_counterpart(check: Check, old: Unit, new: Unit) -> bool:
    return "else" in new.code or any(other.conditions for other in check_changes(new.checks, old.checks))


def _lost_checks(old: Unit, new: Unit, gains: Gains) -> Iterator[Weakening]:
    lost = [check for check in check_changes(old.checks, new.checks) if check.strength]
    gained = check_changes(new.checks, old.checks)
    successors = _successors(lost, gained)
    for check in lost:
        successor = successors.get(check)
        verdict = _judge(check, successor, new) if successor else ("high", "was removed")
        if not verdict or _is_implied(check, new.checks, gained) or _message_moved(check, gained, old, new):
            continue
        if gains.hold_check(check, old) or gains.delegate(check, new):
            continue
        level, fate = verdict
        if successor and successor.text != check.text:
            fate = f"became {quoted(successor.text)}, which {fate}"
        elif not successor and (gains.have_twin(check) or _may_stand_in(gained, old, gains)):
            level, fate = "medium", "was removed, and what was added may not stand in for it"
        message = f"{quoted(check.text)} {fate}"
        if successor:
            yield result("loosened", level, new, successor.line, "new", message)
        else:
            yield result("assertion-removed", level, old, check.line, "old", message)


def _may_stand_in(gained: list[Check], old: Unit, gains: Gains) -> bool:
    """A helper that is out of view, or an error where the test looked at a result."""
    had = {check.relation for check in old.checks}
    return any(
        (check.relation == "helper" and not gains.define(check.subject[0]))
        or (check.relation == "raises" and "raises" not in had and check.strength > Strength.EXISTENCE)
        for check in gained
    )


def _successors(lost: list[Check], gained: list[Check]) -> dict[Check, Check]:
    if len(lost) * len(gained) > MAX_COMPARISONS:
        return dict(zip(lost, gained, strict=False))
    found: dict[Check, Check] = {}
    taken: set[Check] = set()
    for old, new in sorted(
        ((old, new) for old in lost for new in gained), key=lambda pair: -_closeness(*pair)
    ):
        if old not in found and new not in taken:
            found[old] = new
            taken.add(new)
    return found


def _closeness(old: Check, new: Check) -> float:
    subjects = likeness(old.subject + old.inputs, new.subject + new.inputs)
    return 2 * subjects + likeness(old.expected, new.expected) + (old.relation == new.relation) / 2


def _judge(old: Check, new: Check, home: Unit) -> tuple[Level, str] | None:
    if looser := loosening(old, new):
        return looser
    tried = home.values.union(*(case.values for case in home.cases))
    for value, level in _EDGE_VALUES.items():
        if value in _inputs(old.subject) and value not in tried and likeness(old.subject, new.subject):
            lost_a_parameter = (
                literals(new.subject) and tuple(minus(old.subject, [value], str)) == new.subject
            )
            return "medium" if lost_a_parameter else level, f"no longer tries {value}"
    is_related = likeness(old.subject, new.subject) or likeness(old.expected, new.expected) >= _RELATED
    return None if is_related or new.relation == "helper" else ("medium", "checks something else")


def _inputs(code: Words) -> list[str]:
    """The values that the code spells out, but for indexes: `rows[0]` does not try 0."""
    indexes = [
        value
        for at, word in enumerate(code[1:], start=1)
        if word == "[" and is_name(code[at - 1])
        for value in literals(code[at + 1 : at + 3])[:1]
    ]
    return minus(literals(code), indexes, str)


def _is_implied(check: Check, remaining: list[Check], gained: list[Check]) -> bool:
    """Whether it was folded into a stricter check, or spread over several."""
    size = len(check.subject)
    if check.strength is Strength.EXISTENCE and check.relation != "raises":
        stricter = (other for other in remaining if other.strength is Strength.VALUE)
        if any(check.subject in (other.subject, other.subject[:size]) for other in stricter):
            return True
    exact = [other for other in gained if other.strength is Strength.VALUE and _same_origin(check, other)]
    wanted = {*literals(check.expected), *literals(check.subject)}
    spelt = {value for other in exact for value in other.values}
    fields = {word.strip('"') for other in exact for word in other.code}
    has_all = all(value in spelt or value.strip('"') in fields for value in wanted)
    return bool(exact and literals(check.expected) and has_all and not check.negated)


def _message_moved(check: Check, gained: list[Check], old: Unit, new: Unit) -> bool:
    """An error's text can be matched by `raises` itself, or by a check after it."""
    others = [other for other in gained if (check.relation == "raises") != (other.relation == "raises")]
    texts = [_unescaped(text.strip('"')) for text in _expected_values(check, old)]
    matched = " ".join(
        value for other in others if other.relation in _ON_MESSAGES for value in _expected_values(other, new)
    )
    is_on_message = check.relation in _ON_MESSAGES and not check.negated
    return is_on_message and bool(texts) and all(text and text in _unescaped(matched) for text in texts)


def _unescaped(text: str) -> str:
    return text.replace("\\", "")


def _expected_values(check: Check, home: Unit) -> list[str]:
    filled = (word for name in check.expected for word in home.variables.get(name, (name,)))
    return [value for value in literals(tuple(filled)) if is_string(value)]


def _same_origin(one: Check, other: Check) -> bool:
    root = next(filter(is_name, one.subject), None)
    return root in other.code or (bool(one.inputs) and set(one.inputs) <= set(other.values))
