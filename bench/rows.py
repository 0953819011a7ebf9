"""Interleaved rounds, and the table's rows."""

import statistics
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    work: str
    ours: float
    theirs: float
    against: str
    target: float | None
    """None for a row that is there to explain another."""
    unit: str = "ms"

    @property
    def ratio(self):
        return self.ours / self.theirs

    @property
    def missed(self):
        return self.target is not None and self.ratio > self.target

    def __str__(self):
        verdict = "" if self.target is None else f"{self.target:>6g}  {'MISSED' if self.missed else 'holds'}"
        ours, theirs = (f"{value:,.{0 if value >= 100 else 3 if value < 1 else 1}f}" for value in self._both)
        figures = f"{ours:>8}{theirs:>8} {self.unit:<6}{self.against:<24}{self.ratio:>7.3f}"
        return f"{self.work:<44}{figures}  {verdict}".rstrip()

    @property
    def _both(self):
        return self.ours, self.theirs


HEADING = f"{'Work':<44}{'Ours':>8}{'Theirs':>8} {'':<6}{'Against':<24}{'Ratio':>7}  Target"


def medians(sides, rounds):
    """Each side's median. They take turns, each round led by the next, after one round of warming up."""
    names = list(sides)
    samples = {name: [] for name in names}
    for number in range(rounds + 1):
        first = number % len(names)
        for name in names[first:] + names[:first]:
            samples[name].append(sides[name]())
    return {name: statistics.median(values[1:]) for name, values in samples.items()}


def milliseconds(work, *arguments, **options):
    began = time.perf_counter()
    work(*arguments, **options)
    return (time.perf_counter() - began) * 1000
