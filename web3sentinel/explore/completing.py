"""The jobs that complete actions: each form in its variants, and again after what it needs."""

import contextlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from web3sentinel.errors import ChainError
from web3sentinel.explore import sequences
from web3sentinel.explore.actions import actions_in, function_of, manner_of
from web3sentinel.explore.candidates import Action, Candidate, Place
from web3sentinel.explore.funds import deal_step
from web3sentinel.explore.jobs import Job, JobQueue, Urgency
from web3sentinel.explore.journey import Exploration, Journey
from web3sentinel.explore.mapping import Mapper
from web3sentinel.explore.other_tokens import Finder, other_ways_to
from web3sentinel.explore.probe_turns import ProbeTurns
from web3sentinel.explore.solver import Onward, Solution, Solver
from web3sentinel.explore.states import MAX_HISTORY, Episode, History
from web3sentinel.explore.variants import Variant, at_other_prices, variants_of, with_no_market
from web3sentinel.page.texts import plain_name
from web3sentinel.records.steps import quoted

_GOES = {"first": 14, "again": 6, "variant": 4}
_MANNERS = 3
_TRIES_IN_VAIN = 2
"""After so many, it waits for a user who has done all that may provide for it."""
_CATCHING_UP_SECONDS = 3.0


class Completer:
    def __init__(self, exploration: Exploration, queue: JobQueue, announce: Callable[[str], None]) -> None:
        self._exploration, self._graph, self._queue, self._announce = (
            exploration,
            exploration.graph,
            queue,
            announce,
        )
        self._environment = exploration.findings.environment
        self.mapper = Mapper(exploration, queue, self._found)
        self._turns = ProbeTurns(exploration, queue)
        self._tried: set[tuple[object, ...]] = set()
        self._followed_up: set[tuple[Candidate, str]] = set()
        self._manners: defaultdict[tuple[str, ...], set[object]] = defaultdict(set)

    def try_after_all_that_provides(self) -> None:
        for candidate in sequences.wanting(self._graph):
            start = candidate.places[0].state.history
            history = sequences.all_that_provides(start, self._graph)
            if len(history) > len(start) and not candidate.is_beyond_the_wallet:
                self._try_with(candidate, history, Urgency.LONG_SHOT)
            own = [place for place in candidate.places if place.state.route in self._graph.need_a_history]
            for place in own[-1:]:
                if (history := sequences.as_done_to_its_item(place, self._graph)) != place.state.history:
                    self._try(candidate, replace(place, state=place.state.after(history)), Urgency.LONG_SHOT)
        for state in dict.fromkeys(place.state for place in self._graph.still_locked.values()):
            history = sequences.all_that_provides(state.history, self._graph)
            if (way := (state.route, history)) not in self._tried and len(state.history) < len(
                history
            ) <= MAX_HISTORY:
                self._tried.add(way)
                self.mapper.put_off(state.after(history), None)

    def try_with_unearned_tokens(self) -> None:
        if sequences.stuck_pages(self._graph) and (tokens := self._exploration.funds.take_the_unearned()):
            self._queue.add(Job(Urgency.NEW_PAGE, "", "deal shares", partial(self._try_with_dealt, tokens)))

    async def _try_with_dealt(self, tokens: list[str]) -> None:
        """They break their contracts' books, so they are one user's history, and no other user has them."""
        graph, steps = self._graph, []
        async with self._exploration.journey("deal shares") as journey:
            for step in map(deal_step, tokens):
                with contextlib.suppress(ChainError):  # it computes its balances
                    steps.append((await journey.driver.perform(step)).step)
        dealing = Episode("being dealt shares", None, tuple(steps))
        for candidate in sequences.wanting(graph) if steps else ():
            self._try_with(candidate, (*candidate.places[0].state.history, dealing), Urgency.LONG_SHOT)
        for state in dict.fromkeys(place.state for place in graph.still_locked.values() if steps):
            self.mapper.put_off(state.after((*state.history, dealing)), None)

    def _found(self, candidate: Candidate) -> None:
        place = candidate.places[-1]
        urgency = Urgency.NEW_FORM if len(candidate.places) == 1 else Urgency.SECOND_TRY
        self._try(candidate, place, urgency if candidate.seems_an_action else Urgency.ODD_CORNER)

    def _try_with(self, candidate: Candidate, history: History, urgency: Urgency) -> None:
        place = candidate.places[0]
        self._try(candidate, replace(place, state=place.state.after(history)), urgency)

    async def _try_after(self, candidate: Candidate, action: Action) -> None:
        """If the chain says that it helps. Where the page stopped it short of the chain, if it is near."""
        place, start = candidate.places[0], candidate.places[0].state.history
        may_be_helped = candidate.is_open and candidate.has_been_tried and not candidate.is_beyond_the_wallet
        if not (may_be_helped and candidate.seems_an_action) or action.episode in start:
            return
        if place.state.lives_in_the_page:
            self._try_in_place_after(candidate, action)
            return
        history = sequences.joined([start, action.history])
        helps = await self._exploration.would_fare_better(candidate.failed_calls, start, history)
        if helps:
            self._try_with(candidate, history, Urgency.NEW_PAGE)
        elif helps is None and sequences.may_enable(action, candidate):
            candidate.tries_after += 1
            self._try_with(candidate, history, Urgency.SECOND_TRY)

    def _try_in_place_after(self, candidate: Candidate, action: Action) -> None:
        """A reload would undo what the one action has done for the other."""
        place = candidate.places[0]
        is_beside = (action.state.history, action.state.reach) == (place.state.history, place.state.reach)
        if is_beside and sequences.may_enable(action, candidate):
            candidate.tries_after += 1
            state = place.state.then(
                f"after {action.episode.name}", *action.episode.steps[len(place.state.reach) :]
            )
            self._try(candidate, replace(place, state=state), Urgency.SECOND_TRY)

    def _try(self, candidate: Candidate, place: Place, urgency: Urgency) -> None:
        state = place.state
        # A long shot is taken even where a second try has been given up.
        way = (
            candidate,
            state.route,
            state.history,
            str(state.reach),
            *place.button.box,
            urgency is Urgency.LONG_SHOT,
        )
        if way not in self._tried and len(state.history) <= MAX_HISTORY:
            self._tried.add(way)
            job = self._job(urgency, candidate, place, None)
            job.is_moot = partial(_is_moot, candidate, place, urgency)
            if not candidate.has_been_tried:
                job.spot, job.work_in_passing = state, partial(self._solve_in_passing, candidate, place)
            self._queue.add(job)

    def _job(
        self, urgency: Urgency, candidate: Candidate, place: Place, variants: list[Variant] | None
    ) -> Job:
        def blame(reason: str) -> None:
            candidate.reason = candidate.reason if candidate.has_been_tried else reason

        work = partial(self._solve, candidate, place, variants)
        alone_among = candidate if candidate.is_open else None
        return Job(
            urgency,
            place.state.page,
            f"complete {quoted(candidate.name)}",
            work,
            alone_among,
            on_obstacle=blame,
        )

    async def _solve(self, candidate: Candidate, place: Place, variants: list[Variant] | None) -> None:
        """With the first of the variants. By default they are worked out now, when most is known."""
        goes = _GOES["variant" if variants else "again" if candidate.has_been_tried else "first"]
        if variants is None:
            place = self._graph.with_pickers(place)
            variants = variants_of(place, self._exploration.funds, self._exploration.native)
        was_on_forks, is_first = self._environment.forks_by_default, not candidate.has_been_tried
        try:
            async with self._exploration.journey(
                f"complete {quoted(candidate.name)}", place.state.history
            ) as journey:
                solver = Solver(journey, candidate, place, variants[0])
                try:
                    result = await solver.solve(goes)
                finally:
                    if solver.last_request:
                        candidate.asked_for.add(await function_of(solver.last_request, journey))
                candidate.has_been_tried = True
                candidate.tries_in_vain += not solver.has_heard_news and goes == _GOES["again"]
                if isinstance(result, Solution):
                    is_its_first = not candidate.actions
                    await self.complete(journey, candidate, result)
                    variants = variants + self._further_variants(result, place, variants[0]) * is_its_first
                elif isinstance(result, Onward):
                    candidate.is_ruled_out = True
                    journey.state, journey.here = result.state, []
                    await self.mapper.survey(journey, result.state, result.known)
                elif solver.has_written:
                    timeline = journey.driver.tab.timeline
                    timeline.uses_local_server = timeline.server_knows_the_user = True
                if journey.is_on_a_fork and not isinstance(result, Onward):
                    await self._queue.do_in_passing(place.state, journey)
        finally:
            # An app that has turned out to have a server needs the run's own chain, which a fork is not.
            once_more = candidate.is_open and was_on_forks and not self._environment.forks_by_default
            self._go_on_with(
                candidate, place, variants[not once_more :], is_first=is_first or goes == _GOES["variant"]
            )
        for action in list(self._graph.actions) if is_first else ():
            await self._try_after(candidate, action)
        for repeat in self._graph.repeats if is_first else ():
            self._try_in_the_row_of(repeat, candidate)

    def _further_variants(self, solution: Solution, place: Place, variant: Variant) -> list[Variant]:
        if solution.has_a_price:
            return at_other_prices(variant)
        is_for_a_pool = sum(amount.raw < 0 for amount in solution.attempt.moved) == 2
        return with_no_market(place, self._exploration.funds, self._exploration.native) * is_for_a_pool

    def _try_in_the_row_of(self, repeat: Action, candidate: Candidate) -> None:
        is_stuck = candidate.has_been_tried and sequences.is_wanting(candidate, self._graph)
        if is_stuck and sequences.shares_its_row(repeat, candidate):
            candidate.tries_after += 1
            history = sequences.joined([candidate.places[0].state.history, repeat.history])
            self._try_with(candidate, history, Urgency.FOLLOW_UP)

    async def _solve_in_passing(self, candidate: Candidate, place: Place, journey: Journey) -> bool:
        """By a user who has done other things here. It counts only if none of those was needed for it."""
        if self._graph.with_pickers(place).pickers:
            return False
        journey.has_strayed = True
        result = await Solver(journey, candidate, place, Variant(), is_there=True).solve(1)
        if not isinstance(result, Solution) or not await journey.was_possible_from_the_start(result.attempt):
            # What the wallet cannot do at all will fare no better with a user of its own.
            candidate.has_been_tried |= candidate.is_beyond_the_wallet
            return candidate.is_beyond_the_wallet
        candidate.has_been_tried = True
        await self.complete(journey, candidate, result)
        return True

    def _go_on_with(
        self, candidate: Candidate, place: Place, variants: list[Variant], *, is_first: bool
    ) -> None:
        """One after another while none has gone through, and all at once from then on."""
        variants = [variant for variant in variants if candidate.seems_an_action or not variant.is_spare]
        if candidate.is_open and variants and is_first:
            urgency = Urgency.FOLLOW_UP if candidate.seems_an_action else Urgency.ODD_CORNER
            self._queue.add(self._job(urgency, candidate, place, variants))
        elif candidate.actions and not (place.pickers and sequences.repeats_another(candidate)):
            for variant in (variant for variant in variants if not variant.is_spare):
                self._queue.add(self._job(Urgency.OTHER_VARIANT, candidate, place, [variant]))

    async def complete(self, journey: Journey, candidate: Candidate, solution: Solution) -> None:
        is_its_first = not candidate.actions
        action, new = await actions_in(solution, candidate, journey)
        for request in solution.attempt.main:
            self._exploration.funds.note_earned(request)
        for one in new:
            self._announce(f"completed {quoted(one.name)} on {one.state.route} ({one.label})")
            self._turns.add(one)
        for way, find in other_ways_to(action, journey) if action in new else ():
            name = f"{quoted(action.name)} {way}"
            work = partial(self._try_another_way, action, name, find)
            self._queue.add(Job(Urgency.OTHER_VARIANT, action.state.page, name, work))
        if action not in new and not journey.has_strayed:
            self._graph.repeats.append(action)
            self._turns.add_with_its_tokens(action, Urgency.SPARE_TIME)
            for other in self._graph.candidates.values():
                self._try_in_the_row_of(action, other)
        manners, manner = self._manners[action.function], manner_of(solution.attempt)
        is_otherwise = manner not in manners and 0 < len(manners) < _MANNERS
        manners.add(manner)
        if (action in new and (candidate, plain_name(action.name)) not in self._followed_up) or is_otherwise:
            self._followed_up.add((candidate, plain_name(action.name)))
            await self._follow_up(journey, action, solution)
        elif is_its_first and action.outcome == "mined":  # it may be one step of several in this form
            self.mapper.look_in_place(action, solution.blank, await journey.driver.look_again(1, paced=True))
        if new or not journey.has_strayed:
            await journey.judge(candidate.key)

    async def _try_another_way(self, action: Action, name: str, find: Finder) -> None:
        async with self._exploration.journey(name, action.state.history) as journey:
            state = await find(action, journey)
        if state:
            place = replace(action.candidate.places[0], state=state)
            self._queue.add(self._job(Urgency.OTHER_VARIANT, action.candidate, place, [Variant()]))

    async def _follow_up(self, journey: Journey, action: Action, solution: Solution) -> None:
        tab, attempt = journey.driver.tab, solution.attempt
        if action.outcome == "blocked" or len(action.history) >= MAX_HISTORY:
            return
        is_a_call = action.outcome == "mined" and action.selector not in (None, "0x")
        is_a_sign_in = action.recipe.prepares and not journey.has_strayed
        has_changed_something = bool(is_a_call or attempt.moved or attempt.writes or is_a_sign_in)
        if has_changed_something and not journey.has_strayed:
            await tab.until(lambda _: False, _CATCHING_UP_SECONDS, paced=True)
        left_on_screen = await tab.settle()
        await journey.save(action.history)
        if mined := [request.transaction_hash for request in attempt.main if request.outcome == "mined"]:
            await self.mapper.note_waits(journey, action.history, mined[-1])
        self.mapper.look_in_place(action, solution.blank, left_on_screen)
        if has_changed_something:
            self.mapper.look_again(action, solution.blank, left_on_screen, later=journey.has_strayed)
        for candidate in list(self._graph.candidates.values()) if has_changed_something else ():
            await self._try_after(candidate, action)


def _is_moot(candidate: Candidate, place: Place, urgency: Urgency) -> bool:
    first = candidate.places[0]
    if not place.fields and place.state is first.state:
        return False  # a second row with the same button may call another function
    looks_the_same = (place.state.route, place.button.disabled) == (first.state.route, first.button.disabled)
    is_hopeless = (
        urgency is Urgency.SECOND_TRY and looks_the_same and candidate.tries_in_vain >= _TRIES_IN_VAIN
    )
    return is_hopeless or not candidate.is_open or candidate.is_beyond_the_wallet
