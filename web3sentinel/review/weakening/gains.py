"""What a diff adds to the tests, and whether that stands in for something that it takes away."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from web3sentinel.review.weakening.cases import Case
from web3sentinel.review.weakening.checks import Check, Strength, loosening
from web3sentinel.review.weakening.tokens import likeness, literals
from web3sentinel.review.weakening.units import Unit

T = TypeVar("T")
_MOST, _ALIKE, _AKIN = 0.8, 0.6, 0.1


def minus(these: Iterable[T], those: Iterable[T], key: Callable[[T], Hashable]) -> list[T]:
    """`these` less one for each of `those` with the same key."""
    spare = Counter(map(key, those))
    left = []
    for item in these:
        spare[key(item)] -= 1
        if spare[key(item)] < 0:
            left.append(item)
    return left


def check_changes(these: list[Check], those: list[Check]) -> list[Check]:
    """The checks among `these` that `those` lack. Of look-alikes, the ones with other inputs."""
    unlike = minus(these, those, _fingerprint)
    return minus(unlike, minus(those, these, _fingerprint), lambda check: check.key)


def case_changes(these: list[Case], those: list[Case]) -> list[Case]:
    return minus(these, those, lambda case: case.code)


def _fingerprint(check: Check) -> Hashable:
    return (check.key, check.inputs)


def _within(values: Iterable[str], *pools: Iterable[str]) -> bool:
    return not Counter(values) - sum(map(Counter, pools), Counter[str]())


class Gains:
    def __init__(self, new: list[Unit], pairs: dict[Unit, Unit]) -> None:
        was = {after: before for before, after in pairs.items()}
        used = {word for unit in new for word in unit.code}
        self._tests = {tuple(unit.code) for unit in new if unit.kind == "test" and not unit.marks}
        self._changed: list[Unit] = []
        self._checks: dict[Hashable, list[tuple[Check, Unit]]] = defaultdict(list)
        self._checks_by_value: dict[str, list[tuple[Check, Unit]]] = defaultdict(list)
        self._cases: dict[str, list[tuple[Case, Unit]]] = defaultdict(list)
        self._helpers = {unit.name: unit for unit in new if unit.kind == "helper"}
        for unit in new:
            before = was.get(unit)
            never_runs = any(
                not mark.condition and mark.case is None and mark.kind != "only" for mark in unit.marks
            )
            if not before and (never_runs or (unit.kind == "helper" and unit.name not in used)):
                continue
            checks = check_changes(unit.checks, before.checks if before else [])
            cases = case_changes(unit.cases, before.cases if before else [])
            if checks or cases or not before or unit.code != before.code:
                self._changed.append(unit)
            for check in checks:
                self._checks[check.key].append((check, unit))
                for value in set(check.values):
                    self._checks_by_value[value].append((check, unit))
            for case in cases:
                for value in set(case.values):
                    self._cases[value].append((case, unit))
        self._values = {value for unit in self._changed for value in unit.values} | set(self._cases)

    def hold_test(self, test: Unit) -> bool:
        """Whether it was merged, split, made a table's row, or was a duplicate."""
        if test.code and not test.cases and tuple(test.code) in self._tests:
            return True
        if len(test.values & self._values) < _MOST * len(test.values):
            return False
        if not all(self.hold_case(case, test) for case in test.cases):
            return False
        if checks := [check for check in test.checks if check.strength]:
            return all(self.hold_check(check, test) or self._joined_table(check, test) for check in checks)
        return self._in_a_row(list(test.values), test) or any(
            test.code and set(test.code) <= set(unit.code) for unit in self._changed
        )

    def hold_check(self, check: Check, home: Unit) -> bool:
        return (
            any(_same_circumstances(check, home, unit) for _, unit in self._checks.get(check.key, ()))
            or self._in_a_row(check.values or home.values, home, check)
            or self._restate(check, home)
            or self._is_a_row(check)
        )

    def hold_case(self, case: Case, home: Unit) -> bool:
        values = case.values
        if not values or any(_within(values, row.values) for row, _ in self._cases.get(values[0], ())):
            return True
        tests = [unit for unit in self._changed if unit.file == home.file and unit.name != home.name]
        if any({home.name, *case.code} <= set(unit.code) for unit in tests):  # it calls the table's test
            return True
        # Stacked tables that became one: a name that was a row is now a cell.
        rows = (row for unit in tests for row in unit.cases)
        if not literals(case.code) and any(row.first_cell == case.code for row in rows):
            return True
        return any(_within(values, check.values) for unit in tests for check in unit.checks)

    def have_twin(self, check: Check) -> bool:
        """Whether another test gained the same line, in circumstances that we cannot compare."""
        return not check.inputs and check.key in self._checks

    def define(self, helper: str) -> bool:
        return helper in self._helpers

    def delegate(self, check: Check, test: Unit) -> bool:
        """Whether a helper that `test` calls now makes the check."""
        theirs = [
            other for name in set(test.code) & self._helpers.keys() for other in self._helpers[name].checks
        ]
        return set(check.values) <= test.values.union(*(other.values for other in theirs)) and any(
            other.relation in (check.relation, "helper") and not loosening(check, other) for other in theirs
        )

    def _is_a_row(self, check: Check) -> bool:
        """Whether its two sides, though they spell out no value, are now the cells of a row."""
        return not check.values and any(
            row.code == check.code and (other.relation, other.negated) == (check.relation, check.negated)
            for row, table in self._cases.get(next(iter(check.code), ""), ())
            for other in table.checks
        )

    def _joined_table(self, check: Check, home: Unit) -> bool:
        """Whether the rows of `home` went to a test that expects the same of them."""
        values = (value for case in home.cases for value in literals(case.code))
        hosts = {host for value in values for _, host in self._cases.get(value, ()) if host.file == home.file}
        return any(
            (other.relation, other.expected, other.negated) == (check.relation, check.expected, check.negated)
            and likeness(check.subject, other.subject) >= _ALIKE
            for host in hosts
            for other in host.checks
        )

    def _in_a_row(self, wanted: Iterable[str], home: Unit, check: Check | None = None) -> bool:
        """Whether a new row of a table has these values, and its test makes the check."""
        values = list(wanted)
        for row, table in {entry for value in values for entry in self._cases.get(value, ())}:
            is_shared = table.kind != "test" or not table.checks
            for host in [unit for unit in self._changed if unit.file == table.file] if is_shared else [table]:
                if check is None or (host is table and not host.checks):  # its body is out of view
                    if set(values) <= {*row.values, *host.values}:
                        return True
                elif likeness(home.code, host.code) > _AKIN and any(
                    _within(values, row.values, general.values) and _asks_as_much(general, check)
                    for general in host.checks
                ):
                    return True
        return False

    def _restate(self, check: Check, home: Unit) -> bool:
        """Whether a new check says the same in other words."""
        values = set(check.values)
        candidates = min((self._checks_by_value.get(value, []) for value in values), key=len, default=[])
        return any(
            values <= set(other.values)
            and other.key != check.key
            and unit.file == home.file
            and likeness(check.code + check.inputs, other.code + other.inputs) >= _ALIKE
            and _same_circumstances(check, home, unit)
            and not loosening(check, other)
            for other, unit in candidates
        )


def _same_circumstances(check: Check, home: Unit, other: Unit) -> bool:
    """`status == 200` says little without what leads up to it."""
    if given := {*literals(check.subject), *check.inputs}:
        return given <= other.values or other.kind == "helper"
    ours, theirs = set(home.code), set(other.code)
    return other.kind != "test" or len(ours & theirs) >= _MOST * min(len(ours), len(theirs))


def _asks_as_much(general: Check, particular: Check) -> bool:
    return general.strength >= particular.strength or (
        general.relation == particular.relation and general.strength > Strength.NOTHING
    )
