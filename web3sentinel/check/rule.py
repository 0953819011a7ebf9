"""What a rule is: a judge of what has just happened, and perhaps steps that tempt the bug out."""

from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from dataclasses import dataclass, field
from decimal import ROUND_DOWN, Decimal
from typing import Literal

from web3sentinel.check.scene import Scene
from web3sentinel.records.chain_steps import MovePrice
from web3sentinel.records.findings import Severity, Views
from web3sentinel.records.intent import TokenAmount
from web3sentinel.records.numbers import numbers_in, written_for
from web3sentinel.records.steps import (
    Click,
    CloseDialog,
    Mishap,
    Reload,
    Select,
    Slide,
    Step,
    Submit,
    Target,
    Type,
    Wait,
)
from web3sentinel.records.timeline import Entry

_NATIVE_PLACES, _FINEST_PARTNER = 18, 6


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
    only_if_completed: bool = False
    """It is withdrawn if the action never goes through, since any entry may then fare the same."""
    views: Views | None = None


@dataclass(frozen=True, kw_only=True)
class FormControls:
    """What else a form offers, as the steps that use it."""

    presets: Sequence[Click] = ()
    """The largest first."""
    has_a_maximum: bool = False
    """That one enters all there is."""
    positions: Sequence[Slide | Type] = ()
    """Others for the slider, or the field in percent, that gives the amount."""
    linked: Type | None = None
    """An entry for the field that the page otherwise fills from the amount."""
    quote: str = ""
    """What the page fills that field with."""
    choices: Sequence[tuple[Select, Select]] = ()
    """For a picker: to another option, and back."""
    other_tokens: Sequence[Select] = ()
    """For the last picker: to each of a few other tokens."""
    settings: Sequence[Sequence[Step]] = ()
    """Each gives the slippage and the deadline other values."""
    details: Sequence[Step] = ()
    """They unfold more of the figures, once an amount has been typed."""
    recipient: Sequence[Step] = ()
    """They bring out a field for an address if need be, and fill it. The last takes that back."""
    detours: Sequence[Step] = ()
    """They set each switch, and set it back."""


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
    needs_approval: bool = False
    tokens: Sequence[TokenAmount] = ()
    """Those that it moves, and that can be dealt."""
    spends: Sequence[TokenAmount] = ()
    """The one of them that the amount is paid in, if any."""
    price_move: MovePrice | None = None
    """For one that pays out beside a position's figures: a step that moves the price which it reads."""
    loan_price_move: MovePrice | None = None
    """The same, for one after which the page shows a loan's health."""
    is_a_trade: bool = False
    """It pays one token for another that exists already."""
    keeps_a_ratio: bool = False
    """Its last entry is a second amount, which has to change with the first."""
    controls: FormControls = field(default_factory=FormControls)

    @property
    def chosen(self) -> list[Select]:
        return [step for step in self.fill if isinstance(step, Select)]

    @property
    def slide(self) -> Slide | None:
        return next((step for step in self.fill if isinstance(step, Slide)), None)

    @property
    def entries(self) -> list[Step]:
        """All but the choices, which a form keeps."""
        return [step for step in self.fill if not isinstance(step, Select)]

    @property
    def others(self) -> list[Step]:
        """The entries but for the amount."""
        return [step for step in self.entries if step is not self.amount]

    @property
    def told_apart(self) -> list[Step]:
        """Other entries for the fields that have the same as the amount, which would hide a mix-up."""
        text, value = self.amount and self.amount.text, self.value or Decimal(0)
        return [
            step.model_copy(update={"text": f"{(value * (10 + index) / 10).quantize(value):f}"})
            for index, step in enumerate(self.others, 1)
            if isinstance(step, Type) and step.text == text and "." in (text or "")
        ]

    @property
    def value(self) -> Decimal | None:
        figures = numbers_in((self.amount and self.amount.text) or "")
        return figures[0].value if figures else None

    @property
    def places(self) -> int:
        """How many decimals the amount's token has, or else the coarsest that the action moves."""
        return min((token.decimals or 0 for token in self.spends or self.tokens), default=_NATIVE_PLACES)

    @property
    def smaller(self) -> str | None:
        """About a third of the amount, written in the same way. None if it is as small as can be."""
        text, value = (self.amount and self.amount.text) or "", self.value or Decimal(0)
        less = (value * Decimal("0.37")).quantize(value, ROUND_DOWN)
        return f"{less:f}".replace(".", "," if "," in text else ".") if less > 0 else None

    def confirming(self, *steps: Step, mishap: Mishap | None = None) -> list[Step]:
        """These steps, and then the submission by a user who has taken the time to read the page."""
        chosen = [] if any(isinstance(step, Reload) or step in self.chosen for step in steps) else self.chosen
        return [*chosen, *steps, Wait(), self.submitting(mishap=mishap)[-1]]

    def done_once(self) -> list[Step]:
        """With a smaller amount, which leaves room for a second go."""
        return [*self.submitting(self.smaller), CloseDialog(), Wait(poll=True)]

    def typing(self, amount: str | None = None) -> list[Step]:
        """The form's entries, with another amount if one is given. A field may refuse them."""
        other = {"text": amount} if amount else {}
        steps = [step.model_copy(update=other) if step is self.amount else step for step in self.fill]
        figures, last = numbers_in(amount or ""), self.fill[-1] if self.keeps_a_ratio else None
        if isinstance(last, Type) and self.value and len(figures) == 1 and figures[0].value > 0:
            partner = Decimal(last.text or 0) * figures[0].value / self.value
            steps[-1] = last.model_copy(update={"text": written_for(partner, _FINEST_PARTNER)})
        return steps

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
