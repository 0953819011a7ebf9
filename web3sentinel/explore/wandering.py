"""The last resort: press controls at random, in case an unforeseen order of steps leads on.

What they stumble on counts only if it calls a new function. No rule judges their way there.
"""

import random
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import replace
from functools import partial

from web3sentinel.errors import StepFailed, Unresponsive
from web3sentinel.explore import sequences
from web3sentinel.explore.actions import episode_of
from web3sentinel.explore.candidates import Candidate, Place
from web3sentinel.explore.clues import clues_for
from web3sentinel.explore.curiosity import CHANGES_THE_SCREEN, Curiosity, look_of
from web3sentinel.explore.effects import press
from web3sentinel.explore.graph import Effect
from web3sentinel.explore.jobs import Job, JobQueue, Urgency
from web3sentinel.explore.journey import Exploration, Journey
from web3sentinel.explore.matching import candidate_for
from web3sentinel.explore.offers import View
from web3sentinel.explore.slots import slots_of
from web3sentinel.explore.solver import Onward, Solution, Solver
from web3sentinel.explore.states import MAX_HISTORY, State
from web3sentinel.explore.variants import Variant, at_other_prices
from web3sentinel.page.control import Control
from web3sentinel.page.forms import Form, form_of
from web3sentinel.page.routes import page_of
from web3sentinel.page.texts import plain_name
from web3sentinel.records.steps import Select, Step, Type

_WALKS = 5
_MOVES = 24
_LONGEST_TRAIL = 6
_GOES = 3

OnFound = Callable[[Journey, Candidate, Solution], Awaitable[None]]


class Wanderers:
    def __init__(self, exploration: Exploration, queue: JobQueue, on_found: OnFound) -> None:
        self.exploration, self.graph, self.on_found = exploration, exploration.graph, on_found
        self.curiosity = Curiosity(exploration.graph)
        self._queue = queue

    def set_off(self) -> None:
        """From where something is stuck, and from where something has been done."""
        graph = self.graph
        stuck = [c.places[0].state for c in sequences.wanting(graph) if not c.is_beyond_the_wallet]
        stuck += [place.state for place in graph.still_locked.values()]
        starts = [state.after(sequences.all_that_provides(state.history, graph)) for state in stuck]
        starts += [
            a.state.after(a.history) for a in graph.actions if a.outcome == "mined" and sequences.provides(a)
        ]
        by_page: dict[str, State] = {}
        for state in starts:
            by_page.setdefault(state.page, replace(state, reach=()))
        for state in list(by_page.values())[:_WALKS]:
            work = partial(self._walk, state)
            self._queue.add(Job(Urgency.LONG_SHOT, state.page, f"wander on {state.route}", work))

    async def _walk(self, start: State) -> None:
        async with self.exploration.journey(f"wander on {start.route}", start.history) as journey:
            if journey.anvil:
                journey.is_judged = False
                await _Walk(self, journey, start).take()


class _Walk:
    def __init__(self, wanderers: Wanderers, journey: Journey, start: State) -> None:
        self._wanderers, self._journey, self._graph = wanderers, journey, journey.graph
        self._lot = random.Random(f"{journey.graph.config.seed} {start.route}")
        self._start = start
        self._trail: dict[Hashable, State] = {}
        """The screens since the page was loaded, each with the shortest way to it."""

    async def take(self) -> None:
        await self._start_over()
        for _ in range(_MOVES):
            state = list(self._trail.values())[-1]
            view, has_changed = View(state, self._journey.screen, None, None), bool(state.reach)
            control = self._wanderers.curiosity.choose(
                view, self._journey, self._lot, has_changed=has_changed
            )
            if (control is None and not has_changed) or len(state.history) > MAX_HISTORY:
                return
            try:
                is_there = control and await self._use(control, state)
            except Unresponsive:
                raise
            except StepFailed:
                is_there = False
            if not is_there or len(self._trail) > _LONGEST_TRAIL or await self._journey.restore_wallet():
                await self._start_over()

    async def _start_over(self) -> None:
        await self._journey.arrive(self._start)
        self._trail = {look_of(self._journey.screen): self._start}

    def _went(self, state: State, *steps: Step) -> None:
        """A step that leads back to an earlier screen takes back those since."""
        look = look_of(self._journey.screen)
        self._trail.setdefault(look, state.then(str(steps[-1]), *steps))
        while next(reversed(self._trail)) != look:
            self._trail.popitem()

    async def _use(self, control: Control, state: State) -> bool:
        """Whether the user can go on from the screen that it leads to."""
        journey, screen = self._journey, self._journey.screen
        journey.state, journey.here = state, []
        form = form_of(learned := self._graph.as_learned(screen), learned.at(control.ref) or control)
        if self._graph.effects.get((page_of(screen.route), control.key)) in CHANGES_THE_SCREEN:
            form = None
        if control.options or control.is_field:
            await journey.do([await self._entry_for(control, state)])
        elif form or await press(journey, control) is Effect.COMMITS:
            fields, is_commit = tuple(form.fields if form else ()), not form or form.commit.ref == control.ref
            return await self._submit(Place(state, control, fields, page=state.page, is_commit=is_commit))
        self._went(state, *journey.here)
        return True

    async def _entry_for(self, field: Control, state: State) -> Step:
        screen = self._journey.screen
        if options := [option for option in field.options if option and not self._graph.avoids(option)]:
            return Select(target=screen.target_for(field), option=self._lot.choice(options))
        form, variant = Form(field.path[-1], [field], [field]), self._lot.choice(at_other_prices(Variant()))
        clues = await clues_for(self._journey, state, form, Candidate(field.key, "", [], False), variant)
        return Type(target=screen.target_for(field), text=slots_of(form, screen, clues)[0].values[0])

    async def _submit(self, place: Place) -> bool:
        journey, name = self._journey, place.button.name
        labels = [plain_name(journey.screen.label_of(field)) for field in place.fields[:1]]
        key = (page_of(journey.screen.route), "wandering", plain_name(name), *labels)
        trial = Candidate(key, name, [place], seems_an_action=False)
        result = await Solver(journey, trial, place, Variant(), is_there=True).solve(_GOES)
        if isinstance(result, Onward):
            self._went(place.state, *result.state.reach[len(place.state.reach) :])
        elif isinstance(result, Solution):
            landed = journey.screen.route
            await self._wanderers.on_found(journey, await candidate_for(result, trial, journey), result)
            history = (*place.state.history, episode_of(result, trial, journey))
            self._start = State(landed, history, parent=place.state, via=f"after {history[-1].name}")
        return isinstance(result, Onward)
