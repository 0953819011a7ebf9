"""The steps that lead to a finding, and the shorter ways that may lead there too."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from web3sentinel.records.steps import Connect, Step, Type

_AN_AMOUNT = re.compile(r"(?P<sign>-?)\d+(?:(?P<point>[.,])\d+)?(?P<junk>[.,]\d+|[a-z]+)?")


@dataclass(frozen=True)
class Part:
    """Steps that stand or fall together, such as those of one earlier action."""

    steps: tuple[Step, ...]
    may_matter: bool = True
    """If not, nothing suggests that the finding depends on it."""
    matters: bool = False
    """It is not worth trying without it."""


@dataclass(frozen=True)
class Plot:
    parts: tuple[Part, ...]
    whole: tuple[Step, ...] = ()
    """All that the user did, for a bug that the few steps do not show."""
    reconnects: bool = False
    """The app forgets its wallet when a page is opened."""
    others: tuple[list[Step], ...] = ()
    """The steps of other sightings. The shortest may owe its sighting to what its user had done before."""

    @classmethod
    def of(cls, steps: Sequence[Step]) -> "Plot":
        return cls((Part(tuple(steps), matters=True),))

    @property
    def steps(self) -> list[Step]:
        steps = [step for part in self.parts for step in part.steps]
        again = [index for index, step in enumerate(steps) if isinstance(step, Connect)][1:]
        return [step for index, step in enumerate(steps) if self.reconnects or index not in again]

    @property
    def likely(self) -> "Plot":
        """Without what seems not to matter."""
        return replace(self, parts=tuple(part for part in self.parts if part.may_matter))

    def without_one_part(self) -> Iterator[tuple[Part, "Plot"]]:
        """The latest first, since it may be all that needs the ones before it."""
        for part in reversed(self.parts):
            if not part.matters:
                yield part, replace(self, parts=tuple(other for other in self.parts if other is not part))

    @property
    def with_a_plain_amount(self) -> "Plot":
        """With 1 for the digits of a bad amount: -1 says more than -520.5 does."""
        *before, last = self.parts
        return replace(self, parts=(*before, replace(last, steps=tuple(map(_plainer, last.steps)))))


def _plainer(step: Step) -> Step:
    typed = _AN_AMOUNT.fullmatch(step.text or "") if isinstance(step, Type) else None
    if not typed or not (typed["sign"] or typed["junk"]):
        return step
    junk = typed["junk"] or ""
    fraction = f"{typed['point']}2" if junk[:1] in (".", ",") else ""
    return step.model_copy(update={"text": f"{typed['sign']}1{fraction}{junk}"})
