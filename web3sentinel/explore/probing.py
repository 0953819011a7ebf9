"""Put a completed action through the probes that the rules ask for."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace

from web3sentinel.errors import StepFailed, Unresponsive
from web3sentinel.explore.form_controls import controls_of
from web3sentinel.explore.graph import Action
from web3sentinel.explore.journey import Exploration, Journey
from web3sentinel.page.screen import Screen, shape
from web3sentinel.records.chain_steps import Deal, MovePrice, MoveTime
from web3sentinel.records.requests import asks_of
from web3sentinel.records.steps import (
    Connect,
    Reload,
    Select,
    Step,
    Submit,
    Type,
    Wait,
    WalletAction,
    quoted,
)


@dataclass(frozen=True)
class Probe:
    steps: Sequence[Step]
    after: Sequence[Step] = ()
    """What comes first, and needs doing only once for all the probes that share it."""

    @property
    def is_in_earnest(self) -> bool:
        """Its user reads the page and confirms, and it is meant to go through."""
        return any(isinstance(step, Wait) for step in self.steps)

    @property
    def changes_the_world(self) -> bool:
        """The next probe needs a new user, or its steps would not bring another to the same point."""
        return any(isinstance(step, Deal | MoveTime | MovePrice) or _upsets(step) for step in self.steps)


async def probe(exploration: Exploration, action: Action) -> str | None:
    """Why one of its probes could not be made, if one could not."""
    name, history, problems = f"probe {quoted(action.name)}", action.state.history, list[str]()
    async with exploration.journey(name, history) as journey:
        if action.recipe.amount and action.outcome == "mined":
            action.recipe = replace(action.recipe, controls=await controls_of(action, journey))
        waiting = deque(_probes_of(action, journey))
        problems += await _Prober(journey, action).take(waiting)
    while waiting:
        async with exploration.journey(name, history, ahead=waiting[0].steps) as journey:
            problems += await _Prober(journey, action).take(waiting)
    return next(iter(problems), None)


def _probes_of(action: Action, journey: Journey) -> list[Probe]:
    """A form with an approval step of its own gets the bad amounts twice: before approving, and after."""
    recipe, rulebook = action.recipe, journey.exploration.findings.rulebook
    asked = (_with_the_way_back(steps, action, journey) for rule in rulebook for steps in rule.probes(recipe))
    probes = [Probe(steps) for steps in asked if all(_is_possible(step, action, journey) for step in steps)]
    probes = [probe for probe in probes if not _upsets(probe.steps[-1]) or _is_first(probe, action, journey)]
    varied = [probe for probe in probes if _varies_the_amount(probe, action) and not probe.is_in_earnest]
    if not action.approves_apart or not varied:
        return probes
    approving = [*recipe.fill, Submit(target=recipe.target, optional=True, first_request=True)]
    again = [Probe([step for step in probe.steps if step not in recipe.fill], approving) for probe in varied]
    middle = probes.index(varied[-1]) + 1
    return [*probes[:middle], *again, *probes[middle:]]


def _with_the_way_back(steps: Sequence[Step], action: Action, journey: Journey) -> list[Step]:
    """A rule knows the form, but not how a page that has been reloaded comes to show it."""
    state, exploration = action.state, journey.exploration
    way = exploration.way_to(state.route) if state.route in exploration.graph.only_by_link else [Connect()]
    return [one for step in steps for one in ([step, *way, *state.reach] if step == Reload() else [step])]


def _is_possible(step: Step, action: Action, journey: Journey) -> bool:
    if isinstance(step, MovePrice):
        return journey.exploration.findings.environment.can_fork
    if isinstance(step, MoveTime) or _upsets(step):
        return journey.is_on_a_fork and action.outcome == "mined"
    if isinstance(step, Deal | Wait):
        return journey.anvil is not None and action.outcome == "mined"
    if isinstance(step, Submit) and step.mishap == "revert" and not journey.anvil:
        return False
    takes_a_wallet = isinstance(step, WalletAction) or (
        isinstance(step, Submit) and step.mishap not in (None, "double-click")
    )
    return journey.graph.entry is not None or not takes_a_wallet


async def try_with_an_empty_wallet(exploration: Exploration, action: Action) -> None:
    async with exploration.journey(f"probe {quoted(action.name)} with no tokens", funded=False) as journey:
        await journey.arrive(action.state)
        for steps in (action.recipe.typing(), action.recipe.submitting()[-1:]):
            await journey.do(steps)
            await journey.judge(action.candidate.key)


class _Prober:
    def __init__(self, journey: Journey, action: Action) -> None:
        self._journey, self._action = journey, action
        self._chosen = action.recipe.chosen
        self._blank: Screen | None = None
        self._done_first: Sequence[Step] = ()

    async def take(self, waiting: deque[Probe]) -> list[str]:
        """Take probes off the queue, until one finds that those before it have used the action up."""
        journey, problems = self._journey, list[str]()
        while waiting:
            if (
                journey.exploration.findings.environment.forks_for(waiting[0].steps)
                and not journey.is_on_a_fork
            ):
                break
            is_used = any(
                ask.outcome in ("mined", "signed") for ask in asks_of(journey.driver.tab.timeline, 0)
            )
            try:
                is_made = await self._make(probe := waiting[0])
            except StepFailed as error:
                if not is_used or isinstance(error, Unresponsive):
                    raise
                break
            if not is_made:
                if is_used:
                    break
                problems.append(f"A probe led to no request: {probe.steps[-1]}.")
            await journey.judge(self._action.candidate.key)
            if waiting.popleft().changes_the_world:
                break
        return problems

    async def _make(self, probe: Probe) -> bool:
        """Whether it got as far as it was meant to."""
        journey, last = self._journey, probe.steps[-1]
        if probe.after and probe.after != self._done_first:
            await self._start_over()
            await journey.do(step for step in probe.after if step not in self._chosen)
            self._done_first, self._blank = probe.after, None
        await self._start_over()
        others = [step for step in probe.after[:-1] if step is not self._action.recipe.amount]
        made = [] if Reload() in probe.steps else self._chosen
        await journey.do(step for step in [*others, *probe.steps] if step not in made)
        journey.here = [*probe.after, *probe.steps]
        if probe.is_in_earnest:  # what it sets may stay set, and a page may refuse it
            self._blank = None
            return True
        if not isinstance(last, Submit) or _varies_the_amount(probe, self._action):
            return True
        is_to_be_refused = any(isinstance(step, WalletAction) for step in probe.steps)
        return is_to_be_refused or not last.mishap or bool(journey.attempt.evidence)

    async def _start_over(self) -> None:
        """Empty the form. Reload if a message lingers, for the next one could not be told from it."""
        journey, recipe = self._journey, self._action.recipe
        is_simple = all(isinstance(step, Type | Select) for step in recipe.fill)
        if self._blank and is_simple and not await journey.restore_wallet():
            field = recipe.amount and journey.screen.find(recipe.amount.target)
            is_filled = field and field in journey.screen.reachable and field.is_field and field.value
            if recipe.amount and is_filled:
                await journey.driver.perform(Type(target=recipe.amount.target, text="", optional=True))
            lingers = [line for line in journey.screen.lines_since(self._blank) if not line.live]
            if _buttons(journey.screen) == _buttons(self._blank) and not lingers:
                journey.here = []
                return
        await journey.arrive(self._action.state)
        await journey.do(self._chosen)
        self._blank = await journey.driver.look_again(1.0) if self._chosen else journey.screen


def _upsets(step: Step) -> bool:
    return isinstance(step, Submit) and step.upsets_the_chain


def _is_first(probe: Probe, action: Action, journey: Journey) -> bool:
    """One piece of code follows an app's transactions, as a rule. Replacing one is tried on each page."""
    mishap = getattr(probe.steps[-1], "mishap", None)
    place = {"cancel": action.state.page, "speed-up": action.state.page, "rival": action.candidate.key}
    return journey.graph.upset.setdefault((mishap, place.get(mishap or "")), action) is action


def _varies_the_amount(probe: Probe, action: Action) -> bool:
    amount = action.recipe.amount
    return any(
        amount and isinstance(s, Type) and s.target == amount.target and s != amount for s in probe.steps
    )


def _buttons(screen: Screen) -> list[tuple[str, bool]]:
    return [
        (shape(control.name), control.disabled) for control in screen.reachable if control.role == "button"
    ]
