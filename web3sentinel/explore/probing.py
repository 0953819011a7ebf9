"""Put a completed action through its probes, a round at a time."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from web3sentinel.check.rule import FormControls
from web3sentinel.errors import StepFailed, Unresponsive
from web3sentinel.explore.candidates import Action
from web3sentinel.explore.form_controls import controls_of
from web3sentinel.explore.jobs import Job, JobQueue, Urgency
from web3sentinel.explore.journey import Exploration, Journey
from web3sentinel.explore.probes import Probe, probes_for, rounds_of
from web3sentinel.page.screen import Screen
from web3sentinel.page.texts import shape
from web3sentinel.records.requests import asks_of
from web3sentinel.records.steps import (
    CloseDialog,
    Select,
    Step,
    Submit,
    Type,
    Wait,
    WalletAction,
    quoted,
)
from web3sentinel.trace.attempt import entered_before

_UNFINISHED = "Exploring ended before all of its probes were made."
_MOST_PROBLEMS, _IN_A_PART = 2, 12
_TOAST_SECONDS = 1.0
"""On top of the page's slowest timer."""


class Probing:
    """The first round learns what the form offers, and queues the others."""

    def __init__(self, exploration: Exploration, queue: JobQueue, action: Action) -> None:
        self._exploration, self._queue, self._action = exploration, queue, action
        self._name, self._history = f"probe {quoted(action.name)}", action.state.history
        self._parts_left, self._problems = 1, list[str]()
        self._tried_twice: list[Probe] = []

    async def begin(self, earliest: Urgency) -> None:
        action = self._action
        async with self._exploration.journey(self._name, self._history) as journey:
            await self._learn_controls(journey)
            rounds = rounds_of(action, journey)
            parts = [(urgency, part) for urgency, probes in rounds.items() for part in _in_parts(probes)]
            first = parts.pop(0)[1] if Urgency.PROBE in rounds else deque[Probe]()
            self._parts_left, action.unprobed = len(parts) + 1, _UNFINISHED
            for urgency, part in parts:
                job = Job(max(urgency, earliest), action.state.page, self._name, partial(self._finish, part))
                job.on_obstacle = partial(setattr, action, "unprobed")
                self._queue.add(job)
            await self._take(first, journey)
        await self._finish(first)

    async def briefly(self, twin: Action) -> None:
        """Its form has been put through them all with other tokens, as `twin`."""
        async with self._exploration.journey(self._name, self._history) as journey:
            await self._learn_controls(journey, known=twin.recipe.controls)
            waiting = deque(one for one in probes_for(self._action, journey) if one.may_depend_on_the_tokens)
            await self._take(waiting, journey)
        await self._take_all(waiting)

    async def _learn_controls(self, journey: Journey, known: FormControls | None = None) -> None:
        action = self._action
        if action.outcome == "mined":
            action.recipe = replace(action.recipe, controls=await controls_of(action, journey, known))

    async def _finish(self, waiting: deque[Probe]) -> None:
        await self._take_all(waiting)
        self._parts_left -= 1
        if not self._parts_left:
            self._action.unprobed = next(iter(self._problems), None)

    async def _take_all(self, waiting: deque[Probe]) -> None:
        while waiting:
            async with self._exploration.journey(
                self._name, self._history, ahead=waiting[0].steps
            ) as journey:
                await self._take(waiting, journey)

    async def _take(self, waiting: deque[Probe], journey: Journey) -> None:
        """A probe that the page stops gets one more user. It holds up no other, unless several fail."""
        try:
            await _Prober(journey, self._action).take(waiting, self._problems)
        except StepFailed as error:
            if isinstance(error, Unresponsive) or len(self._problems) >= _MOST_PROBLEMS:
                raise
            if waiting[0].chooses_another:
                waiting.popleft()
            elif waiting[0] in self._tried_twice:
                self._problems.append(str(error))
                waiting.popleft()
            else:
                self._tried_twice.append(waiting[0])


def _in_parts(probes: list[Probe]) -> list[deque[Probe]]:
    """Several users share a long round, or it would still be going when less urgent ones have begun."""
    return [deque(probes[start : start + _IN_A_PART]) for start in range(0, len(probes), _IN_A_PART)]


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

    async def take(self, waiting: deque[Probe], problems: list[str]) -> None:
        """Take probes off the queue, until one finds that those before it have used the action up."""
        journey = self._journey
        began = journey.driver.tab.timeline.now()  # what its user did to get here, any other would do too
        while waiting:
            if (
                journey.exploration.findings.environment.forks_for(waiting[0].steps)
                and not journey.is_on_a_fork
            ):
                break
            asks = asks_of(journey.driver.tab.timeline, began)
            is_used = any(ask.outcome in ("mined", "signed") for ask in asks)
            start = len(journey.driver.moments)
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
            if is_used and not probe.after and self._was_turned_down(probe, start):
                break
            if waiting.popleft().changes_the_world:
                break

    async def _make(self, probe: Probe) -> bool:
        """Whether it got as far as it was meant to."""
        journey, (*leading, last) = self._journey, probe.steps
        if probe.after and probe.after != self._done_first:
            await self._start_over()
            await journey.do(step for step in probe.after if step not in self._chosen)
            self._done_first, self._blank = probe.after, None
        await self._start_over()
        others = [step for step in probe.after[:-1] if step is not self._action.recipe.amount]
        await journey.do(step for step in [*others, *leading] if step not in self._chosen)
        if probe.urgency is Urgency.ODD_ENTRY and self._has_filtered_the_entry():
            return True
        await journey.do([last] * (last not in self._chosen))
        journey.here = [*probe.after, *probe.steps]
        if not all(map(self._leaves_no_setting, probe.steps)):
            self._blank = None
        if probe.is_in_earnest or probe.varies_the_amount or not isinstance(last, Submit):
            return True  # the page may refuse it
        is_to_be_refused = any(isinstance(step, WalletAction) for step in probe.steps)
        return is_to_be_refused or not last.mishap or bool(journey.attempt.evidence)

    def _was_turned_down(self, probe: Probe, start: int) -> bool:
        """Whether it failed as it would after another probe has spent a position or left an allowance."""
        driver, last = self._journey.driver, probe.steps[-1]
        is_to_go_through = probe.is_in_earnest and isinstance(last, Submit) and not last.mishap
        if is_to_go_through and self._journey.attempt.asks and not self._journey.attempt.went_through:
            return True
        submissions = [moment.at for moment in driver.moments[start:] if isinstance(moment.step, Submit)]
        asked = [ask.at for ask in asks_of(driver.tab.timeline, 0)]
        spans = pairwise([*submissions, math.inf])
        is_meant_to_be = any(isinstance(step, WalletAction) for step in probe.steps)
        return not is_meant_to_be and any(not any(begin <= at < end for at in asked) for begin, end in spans)

    def _has_filtered_the_entry(self) -> bool:
        """What is left of it is just one more valid amount."""
        moments = self._journey.driver.moments
        return (entered := entered_before(moments, len(moments))) is not None and not entered.kept

    def _leaves_no_setting(self, step: Step) -> bool:
        amount = self._action.recipe.amount
        is_the_amount = amount and isinstance(step, Type) and step.target == amount.target
        is_passing = isinstance(step, Submit | Wait | WalletAction | CloseDialog)
        return bool(is_the_amount or is_passing or step in self._action.recipe.fill)

    async def _start_over(self) -> None:
        """Loading is most of the cost, so the form is emptied where that leaves it as good as new."""
        journey, is_simple = (
            self._journey,
            all(isinstance(s, Type | Select) for s in self._action.recipe.fill),
        )
        if (
            self._blank
            and is_simple
            and not await journey.restore_wallet()
            and await self._empty(self._blank)
        ):
            journey.here = []
            return
        await journey.arrive(self._action.state)
        await journey.do(self._chosen)
        self._blank = await journey.driver.look_again(1.0) if self._chosen else journey.screen

    async def _empty(self, blank: Screen) -> bool:
        """Whether no message lingers, from which the next one could not be told."""
        driver, amount = self._journey.driver, self._action.recipe.amount
        if driver.screen.dialog_controls and not blank.dialog_controls:
            await driver.perform(CloseDialog())
        field = amount and driver.screen.find(amount.target)
        if amount and field and field in driver.screen.reachable and field.is_field and field.value:
            await driver.perform(Type(target=amount.target, text="", optional=True))
        return self._is_like(blank, driver.screen) or self._is_like(
            blank, await driver.look_again(_TOAST_SECONDS, paced=True)
        )

    def _is_like(self, blank: Screen, screen: Screen) -> bool:
        """A page may keep the frame of its last preview."""
        filled = self._action.filled
        usual = {shape(line.text) for line in filled.lines if not line.announced}
        lingers = any(not line.live and shape(line.text) not in usual for line in screen.lines_since(blank))
        return not lingers and _buttons(blank) <= _buttons(screen) <= _buttons(blank) | _buttons(filled)


def _buttons(screen: Screen) -> set[tuple[str, bool]]:
    return {
        (shape(control.name), control.disabled) for control in screen.reachable if control.role == "button"
    }
