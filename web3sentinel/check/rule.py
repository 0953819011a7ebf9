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
    instance: str = ""
    """Which one it is, where one finding stands for several. A baseline accepts only those it has seen."""
    unless_completed: bool = False
    """It is withdrawn if the action goes through later, with other entries or after another action."""


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """A way to complete a form or a button that is on screen. Probes are variations of it."""

    target: Target
    fill: Sequence[Step] = ()
    amount: Type | None = None
    """The one of `fill` that enters the amount."""
    balance: Decimal | None = None
    """The largest figure that may limit the amount."""
    first_request: bool = False
    """Its aim is an approval or a sign-in."""
    prepares: bool = False
    """It is only the first part of another action, which has probes of its own."""

    def typing(self, amount: str | None = None) -> list[Step]:
        """The form's entries, with another amount if one is given. A field may refuse them."""
        other = {"text": amount} if amount else {}
        return [step.model_copy(update=other) if step is self.amount else step for step in self.fill]

    def submitting(self, amount: str | None = None, *, mishap: Mishap | None = None) -> list[Step]:
        submit = Submit(target=self.target, mishap=mishap, optional=True, first_request=self.first_request)
        return [*self.typing(amount), submit]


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
    needs_a_request: bool = False
    """It judges what an action asks of the wallet or a server, so steps with no request prove nothing."""
    judges_a_dead_page: bool = False
    """It is called for a page that has frozen or never loaded, which has nothing to show the others."""


def rule(
    name: str,
    severity: Severity,
    *,
    probes: Probes = lambda _: (),
    visual: bool = False,
    needs_a_request: bool = False,
) -> Callable[[Judge], Rule]:
    """Make a rule of an async generator, which is called after each move and yields what is wrong."""
    return lambda judge: Rule(name, severity, judge, probes, visual, needs_a_request)
