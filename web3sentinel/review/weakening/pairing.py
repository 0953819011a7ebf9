"""Tell which test after the change is which test from before it."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import NamedTuple

from web3sentinel.review.weakening.lookalikes import Lookalikes
from web3sentinel.review.weakening.tokens import is_name, likeness, literals
from web3sentinel.review.weakening.units import Unit

_ALIKE, _MOST = 0.6, 0.75
_SHARED_ROWS = 2

# The surest first. A key of None matches nothing.
_IDENTITIES: list[Callable[[Unit], Hashable]] = [
    lambda unit: id(unit.hunk) if unit.kind == "loose" else None,
    lambda unit: (unit.file, unit.name, tuple(unit.code)),
    lambda unit: (id(unit.hunk), unit.suite, unit.name) if unit.suite else None,
    lambda unit: (unit.name, tuple(unit.code)),
    lambda unit: (id(unit.hunk), tuple(unit.code)),
    lambda unit: tuple(unit.code) or None,
    lambda unit: (id(unit.hunk), unit.name),
]


class _Profile(NamedTuple):
    name: set[str]
    code: set[str]
    values: set[str]
    inputs: set[str]
    """The values that it tries, as opposed to those that it expects."""


def pair_units(old: list[Unit], new: list[Unit]) -> dict[Unit, Unit]:
    pairs: dict[Unit, Unit] = {}
    for identity in _IDENTITIES:
        waiting = defaultdict(list)
        for unit in reversed(_unpaired(new, pairs)):
            waiting[unit.kind, identity(unit)].append(unit)
        for unit in old:
            if unit not in pairs and (key := identity(unit)) is not None and waiting[unit.kind, key]:
                pairs[unit] = waiting[unit.kind, key].pop()
    left, come = [unit for unit in old if unit not in pairs], _unpaired(new, pairs)
    profiles = {unit: _profile(unit) for unit in left + come}
    lookalikes = Lookalikes(come)
    scored = [
        (score, before, after)
        for position, before in enumerate(left)
        for after in lookalikes.of(before, position / len(left))
        if before.kind == after.kind
        if (score := _kinship(before, after, profiles[before], profiles[after]))
    ]
    taken: set[Unit] = set()
    for _, before, after in sorted(scored, key=lambda entry: -entry[0]):
        if before not in pairs and after not in taken:
            pairs[before] = after
            taken.add(after)
    return pairs


def _unpaired(new: list[Unit], pairs: dict[Unit, Unit]) -> list[Unit]:
    taken = set(pairs.values())
    return [unit for unit in new if unit not in taken]


def _kinship(old: Unit, new: Unit, before: _Profile, after: _Profile) -> float:
    """Above 0 if `new` is `old` renamed, moved or edited, and not a look-alike that tries something else."""
    code, name = likeness(before.code, after.code), likeness(before.name, after.name)
    kept = len(before.inputs & after.values) / len(before.inputs) if before.inputs else code
    is_kin = (
        (name == 1 and (code >= _ALIKE / 2 or old.file == new.file))
        or (code >= _ALIKE and kept >= _MOST)
        or (name >= _MOST and code >= _ALIKE and kept >= 0.5)
        or (old.file == new.file and (_is_one_rename(old, new) or (name >= 0.5 and _share_rows(old, new))))
    )
    if old.hunk is new.hunk and not is_kin:
        is_kin = (
            old.kind != "test"
            or _end_alike(old, new)
            or (kept == 1 and code >= _ALIKE / 2)
            or (before.name < after.name and code >= _ALIKE / 2)
        )
    return code + name + kept + 0.1 if is_kin else 0


def _is_one_rename(old: Unit, new: Unit) -> bool:
    """Whether they differ in one identifier only, which strings may spell too."""
    if len(old.code) != len(new.code):
        return False
    edits = {pair for pair in zip(old.code, new.code, strict=True) if pair[0] != pair[1]}
    bare = {(was.strip('"'), now.strip('"')) for was, now in edits}
    return len(bare) == 1 and any(is_name(was) and is_name(now) for was, now in edits)


def _share_rows(old: Unit, new: Unit) -> bool:
    return len({case.code for case in old.cases} & {case.code for case in new.cases}) >= _SHARED_ROWS


def _profile(unit: Unit) -> _Profile:
    values = unit.values.union(*(case.values for case in unit.cases))
    given = {value for check in unit.checks for value in (*literals(check.subject), *check.inputs)}
    outcomes = {value for check in unit.checks for value in literals(check.expected)} - given
    return _Profile(set(unit.name_words), set(unit.code), values, values - outcomes)


def _end_alike(old: Unit, new: Unit) -> bool:
    """Whether both run on into the unchanged lines at the end of their hunk."""
    return all(
        line.old
        and line.new
        and old.line < line.old <= old.last_line
        and new.line < line.new <= new.last_line
        for line in old.hunk.ending
    )
