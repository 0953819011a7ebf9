"""Narrow down which new tests an old one could have become, so that not every pair is compared."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterable

from web3sentinel.review.weakening.units import Unit

FEW = 24
"""Up to this many, every one is a candidate."""


class Lookalikes:
    def __init__(self, units: list[Unit]) -> None:
        self._units = units
        self._holders: dict[Hashable, list[int]] = defaultdict(list)
        for position, unit in enumerate(units):
            for trait in _traits(unit):
                self._holders[trait].append(position)

    def of(self, unit: Unit, place: float) -> list[Unit]:
        """Those that share its rarest traits. `place` is how far down its own list it stands, from 0 to 1."""
        if len(self._units) <= FEW:
            return self._units
        found: set[int] = set()
        for holders in sorted(filter(None, map(self._holders.get, _traits(unit))), key=len):
            # Among many that share a trait, order is the best guide: a rename keeps it.
            middle = bisect_left(holders, place * len(self._units))
            start = max(0, min(middle - FEW // 2, len(holders) - FEW))
            found.update(holders[start : start + FEW])
            if len(found) >= FEW:
                break
        return [self._units[position] for position in sorted(found)]


def _traits(unit: Unit) -> Iterable[Hashable]:
    rows = (value for case in unit.cases for value in case.values)
    return dict.fromkeys([("name", unit.name), *unit.code, *rows, *unit.name_words, ("hunk", id(unit.hunk))])
