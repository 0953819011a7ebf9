"""Tell which test after the change is which test from before it."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable

from web3sentinel.review.weakening.tokens import likeness
from web3sentinel.review.weakening.units import Unit

MAX_COMPARISONS = 250_000
_ALIKE = 0.6
_SHARED_ENDING = 2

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
    is_vast = len(left) * len(come) > MAX_COMPARISONS
    scored = [
        (score, before, after)
        for before in left
        for after in come
        if before.kind == after.kind
        and (not is_vast or before.hunk is after.hunk or before.name == after.name)
        if (score := _kinship(before, after))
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


def _kinship(old: Unit, new: Unit) -> float:
    """Above 0 if `new` is `old` renamed, moved or edited, and not a look-alike that tries something else."""
    code, name = likeness(old.code, new.code), likeness(_name_words(old), _name_words(new))
    values = new.values.union(*(case.values for case in new.cases))
    kept = len(old.values & values) / len(old.values) if old.values else code
    is_kin = (
        (name == 1 and (code >= _ALIKE / 2 or old.file == new.file))
        or (code >= _ALIKE and kept >= 0.75)
        or (name >= 0.75 and code >= _ALIKE and kept >= 0.5)
        or (
            old.hunk is new.hunk
            and (old.kind != "test" or _end_alike(old, new) or (kept == 1 and code > 0.4))
        )
    )
    return code + name + kept + 0.1 if is_kin else 0


def _name_words(unit: Unit) -> set[str]:
    found = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", unit.name)
    return {word.lower().removesuffix("s") for word in found} - {"", "test", "should", "it", "a", "the"}


def _end_alike(old: Unit, new: Unit) -> bool:
    """Whether both run on into the unchanged lines at the end of their hunk."""
    ending = [line for line in old.hunk.lines if any(map(str.isalnum, line.text))][-_SHARED_ENDING:]
    return all(
        line.old
        and line.new
        and old.line < line.old <= old.last_line
        and new.line < line.new <= new.last_line
        for line in ending
    )
