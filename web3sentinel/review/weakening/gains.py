"""What a diff adds to the tests, and whether that stands in for something that it takes away."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from web3sentinel.review.weakening.cases import Case
from web3sentinel.review.weakening.checks import Check, Strength, loosening
from web3sentinel.review.weakening.tokens import likeness
from web3sentinel.review.weakening.units import Unit

T = TypeVar("T")
_MOST_VALUES = 0.8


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
            for case in cases:
                for value in set(case.values):
                    self._cases[value].append((case, unit))
        self._values = {value for unit in self._changed for value in unit.values} | set(self._cases)

    def hold_test(self, test: Unit) -> bool:
        """Whether it was merged, split, made a table's row, or was a duplicate."""
        if test.code and not test.cases and tuple(test.code) in self._tests:
            return True
        if len(test.values & self._values) < _MOST_VALUES * len(test.values):
            return False
        if not all(self.hold_case(case, test) for case in test.cases):
            return False
        if checks := [check for check in test.checks if check.strength]:
            return all(self.hold_check(check, test) for check in checks)
        return self._in_a_row(list(test.values), test) or any(
            test.code and set(test.code) <= set(unit.code) for unit in self._changed
        )

    def hold_check(self, check: Check, home: Unit) -> bool:
        for twin, unit in self._checks.get(check.key, ()):
            if set(check.inputs) <= {*twin.inputs, *unit.values} or not twin.inputs:
                return True
        if self._in_a_row(check.values, home, check) or (
            not check.values and self._in_a_row(home.values, home, check)
        ):
            return True
        return any(self._restates(check, unit) for unit in self._changed if unit.file == home.file)

    def hold_case(self, case: Case, home: Unit) -> bool:
        values = case.values
        if not values or any(_within(values, row.values) for row, _ in self._cases.get(values[0], ())):
            return True
        tests = (unit for unit in self._changed if unit.file == home.file and unit.name != home.name)
        return any(_within(values, check.values) for unit in tests for check in unit.checks)

    def helper_checks(self, unit: Unit) -> list[Check]:
        """Those of the helpers in view that `unit` calls."""
        return [
            check for name in set(unit.code) & self._helpers.keys() for check in self._helpers[name].checks
        ]

    def _in_a_row(self, wanted: Iterable[str], home: Unit, check: Check | None = None) -> bool:
        values = list(wanted)
        for row, table in {entry for value in values for entry in self._cases.get(value, ())}:
            is_shared = table.kind != "test" or not table.checks
            hosts = [unit for unit in self._changed if unit.file == table.file] if is_shared else [table]
            for host in hosts:
                if check is None or not host.checks:
                    if set(values) <= {*row.values, *host.values} and (host.kind == "loose" or check is None):
                        return True
                    continue
                for general in host.checks:
                    fits = _within(values, row.values, general.values, _fixed(host))
                    if fits and _asks_as_much(general, check) and likeness(home.code, host.code) > 0.1:
                        return True
        return False

    def _restates(self, check: Check, unit: Unit) -> bool:
        """Whether a check that `unit` gained says the same in other words."""
        own = set(check.values)
        return bool(own) and any(
            own <= set(other.values)
            and any(twin is other for twin, _ in self._checks.get(other.key, ()))
            and likeness(check.code + check.inputs, other.code + other.inputs) >= 0.6
            and not loosening(check, other)
            for other in unit.checks
        )


def _fixed(host: Unit) -> set[str]:
    return host.values - {value for case in host.cases for value in case.values}


def _asks_as_much(general: Check, particular: Check) -> bool:
    return general.strength >= particular.strength or (
        general.relation == particular.relation and general.strength > Strength.NOTHING
    )
