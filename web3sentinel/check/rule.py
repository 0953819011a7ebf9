"""What a rule is: a judge of what has just happened, and perhaps steps that tempt the bug out."""

from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from web3sentinel.check.scene import Scene
from web3sentinel.records.findings import Severity
from web3sentinel.records.steps import Mishap, Step, Submit, Target, Type
from web3sentinel.records.timeline import Entry


@dataclass(frozen=True, kw_only=True)
class Violation:
    title: str
    expected: str
    actual: str
    control: str | None = None
    mark: int | None = None
    """The reference of the element to point out in the screenshot."""
    subject: str = ""
    """Tells it from the rule's other violations in the same place. It must be the same in every run."""
    scope: Literal["action", "route", "site"] = "action"
    """How far sightings count as one finding."""
    requests: Sequence[Entry] = ()
    severity: Severity | None = None
    """Where it is milder than the rule's own."""


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """A way to complete a form or a button that is on screen. Probes are variations of it."""

    target: Target
    fill: Sequence[Type] = ()
    amount: Type | None = None
    """The one of `fill` that enters the amount."""
    balance: Decimal | None = None
    """The largest figure that may limit the amount."""

    def typing(self, amount: str | None = None) -> list[Step]:
        """The form's entries, with another amount if one is given. A field may refuse them."""
        texts = [amount if amount and step is self.amount else step.text for step in self.fill]
        return [Type(target=s.target, text=t, optional=True) for s, t in zip(self.fill, texts, strict=True)]

    def submitting(self, amount: str | None = None, *, mishap: Mishap | None = None) -> list[Step]:
        return [*self.typing(amount), Submit(target=self.target, mishap=mishap, optional=True)]


Judge = Callable[[Scene], AsyncIterator[Violation]]
Probes = Callable[[Recipe], Iterable[Sequence[Step]]]


@dataclass(frozen=True)
class Rule:
    name: str
    severity: Severity
    judge: Judge
    probes: Probes = lambda _: ()
    visual: bool = False
    """It judges each screen in each view, rather than each of the explorer's moves."""


def rule(
    name: str, severity: Severity, *, probes: Probes = lambda _: (), visual: bool = False
) -> Callable[[Judge], Rule]:
    """Make a rule of an async generator, which is called after each move and yields what is wrong."""
    return lambda judge: Rule(name, severity, judge, probes, visual)
