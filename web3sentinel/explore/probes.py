"""The probes that the rules ask of a completed action, in the rounds in which they are made."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from web3sentinel.explore.candidates import Action
from web3sentinel.explore.jobs import Urgency
from web3sentinel.explore.journey import Journey
from web3sentinel.records.chain_steps import Deal, MovePrice, MoveTime
from web3sentinel.records.steps import (
    Click,
    Connect,
    OnControl,
    Reload,
    Select,
    Step,
    Submit,
    Type,
    Wait,
    WalletAction,
)

_FIRST_OF_A_RULE = 4


@dataclass(frozen=True)
class Probe:
    steps: Sequence[Step]
    after: Sequence[Step] = ()
    """What comes first, and needs doing only once for all the probes that share it."""
    varies_the_amount: bool = False
    varies_the_token: bool = False
    chooses_another: bool = False
    """It sets a picker to an option that the form may not take."""
    is_further: bool = False
    """Its rule has asked for several before it."""

    @property
    def is_in_earnest(self) -> bool:
        """Its user reads the page and confirms, and it is meant to go through."""
        return Wait() in self.steps

    @property
    def changes_the_world(self) -> bool:
        """The next probe needs a new user, or its steps would not bring another to the same point."""
        return any(isinstance(step, Deal | MoveTime | MovePrice) or _upsets(step) for step in self.steps)

    @property
    def may_depend_on_the_tokens(self) -> bool:
        """It is about amounts and figures. What a page does when the wallet acts up is the same for all."""
        is_of_the_wallet = (isinstance(s, WalletAction) or getattr(s, "mishap", None) for s in self.steps)
        return self.urgency is Urgency.PROBE and not any(is_of_the_wallet)

    @property
    def urgency(self) -> Urgency:
        """Every action meets each rule's first probes, before one meets odd entries or an unruly chain."""
        if any(isinstance(step, MoveTime) or _upsets(step) for step in self.steps):
            return Urgency.SLOW_PROBE
        if self.varies_the_token:
            return Urgency.OTHER_MARKETS
        if self.varies_the_amount and not self.is_in_earnest:
            return Urgency.ODD_ENTRY
        return Urgency.FURTHER_PROBE if self.is_further else Urgency.PROBE


def probes_for(action: Action, journey: Journey) -> list[Probe]:
    probes: list[Probe] = []
    for rule in journey.exploration.findings.rulebook:
        wanted = (list(_reopened(steps, action)) for steps in rule.probes(action.recipe))
        asked = (_with_the_way_back(steps, action, journey) for steps in wanted)
        own = [
            _probe(steps, action) for steps in asked if all(_is_possible(s, action, journey) for s in steps)
        ]
        further = [probe for probe in own if probe.urgency is Urgency.PROBE][_FIRST_OF_A_RULE:]
        probes += [replace(probe, is_further=probe in further) for probe in own]
    return probes


def _probe(steps: list[Step], action: Action) -> Probe:
    controls = action.recipe.controls
    buys_another = any(step is one for step in steps for one in controls.other_tokens)
    return Probe(
        steps,
        varies_the_amount=_varies_the_amount(steps, action),
        varies_the_token=buys_another,
        chooses_another=buys_another or any(other in steps for other, _ in controls.choices),
    )


def rounds_of(action: Action, journey: Journey) -> dict[Urgency, list[Probe]]:
    """A form with an approval step of its own gets the odd entries twice: before approving, and after."""
    recipe = action.recipe
    probes = [
        probe
        for probe in probes_for(action, journey)
        if not _upsets(probe.steps[-1]) or _is_first(probe.steps[-1], action, journey)
    ]
    approving = [*recipe.fill, Submit(target=recipe.target, optional=True, first_request=True)]
    probes += [
        Probe([step for step in probe.steps if step not in recipe.fill], approving, varies_the_amount=True)
        for probe in probes
        if action.approves_apart and probe.urgency is Urgency.ODD_ENTRY
    ]
    probes.sort(key=lambda probe: probe.urgency)
    return {urgency: list(alike) for urgency, alike in groupby(probes, lambda probe: probe.urgency)}


def _reopened(steps: Sequence[Step], action: Action) -> Iterator[Step]:
    """A form in a dialog closes with its action. If it is still open, what opens it is out of reach."""
    is_in_a_dialog = action.candidate.places[0].button.dialog
    opening = [*action.state.reach[-1:], *action.recipe.chosen] if is_in_a_dialog else []
    is_closed = False
    for step in steps:
        if is_closed and isinstance(step, OnControl):
            yield from (
                one.model_copy(update={"optional": True})
                for one in opening
                if isinstance(one, Click | Select)
            )
        is_closed = isinstance(step, Submit) or (is_closed and not isinstance(step, OnControl | Reload))
        yield step


def _with_the_way_back(steps: Sequence[Step], action: Action, journey: Journey) -> list[Step]:
    """A rule knows the form, but not how a reloaded page comes to show it. Its URL may hold the choices."""
    if Reload() in steps:
        at = steps.index(Reload())
        again = (s.model_copy(update={"optional": True}) if isinstance(s, Select) else s for s in steps[at:])
        steps = [*steps[:at], *again]
    state, exploration = action.state, journey.exploration
    way = exploration.way_to(state.route) if state.route in exploration.graph.only_by_link else [Connect()]
    return [one for step in steps for one in ([step, *way, *state.reach] if step == Reload() else [step])]


def _is_possible(step: Step, action: Action, journey: Journey) -> bool:
    if isinstance(step, MovePrice):
        return journey.exploration.findings.environment.can_fork
    if isinstance(step, MoveTime) or _upsets(step):
        return journey.exploration.findings.environment.may_upset_a_fork and action.outcome == "mined"
    if isinstance(step, Deal) or (isinstance(step, Wait) and not step.poll):
        return journey.anvil is not None and action.outcome == "mined"
    if isinstance(step, Submit) and step.mishap == "revert" and not journey.anvil:
        return False
    takes_a_wallet = isinstance(step, WalletAction) or (
        isinstance(step, Submit) and step.mishap not in (None, "double-click")
    )
    return journey.graph.entry is not None or not takes_a_wallet


def _upsets(step: Step) -> bool:
    return isinstance(step, Submit) and step.upsets_the_chain


def _is_first(step: Step, action: Action, journey: Journey) -> bool:
    """One piece of code follows an app's transactions, as a rule. Replacing one is tried on each page."""
    mishap = getattr(step, "mishap", None)
    place = {"cancel": action.state.page, "speed-up": action.state.page, "rival": action.candidate.key}
    return journey.graph.upset.setdefault((mishap, place.get(mishap or "")), action) is action


def _varies_the_amount(steps: Sequence[Step], action: Action) -> bool:
    amount = action.recipe.amount
    return any(amount and isinstance(s, Type) and s.target == amount.target and s != amount for s in steps)
