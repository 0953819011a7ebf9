"""What to do next: each discovery and each completed action puts jobs on one queue."""

import contextlib
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from playwright.async_api import Error as PlaywrightError

from web3sentinel.confirm.findings import Findings
from web3sentinel.confirm.shrinking import Plot
from web3sentinel.drive.page_actions import explain
from web3sentinel.errors import BrowserError, NotConnected, StepFailed, Unresponsive
from web3sentinel.explore import sequences
from web3sentinel.explore.actions import actions_in, function_of
from web3sentinel.explore.effects import fresh_controls
from web3sentinel.explore.funds import Funds
from web3sentinel.explore.graph import Action, AppGraph, Candidate, Episode, History, Place, State
from web3sentinel.explore.journey import Exploration, Journey
from web3sentinel.explore.probing import probe, probes_of, try_with_an_empty_wallet
from web3sentinel.explore.queue import JobQueue, Urgency
from web3sentinel.explore.solver import MAX_GOES, Onward, Solution, Solver
from web3sentinel.explore.survey import Survey
from web3sentinel.explore.variants import Variant, variants_of
from web3sentinel.explore.waits import Wait, waits_for
from web3sentinel.explore.way_in import find_way_in
from web3sentinel.page.routes import page_of, route_of
from web3sentinel.page.screen import Screen, plain_name
from web3sentinel.records.steps import Open, WalletAction, quoted
from web3sentinel.records.urls import origin_of

MAX_HISTORY = 6
_PAGES_REVISITED = 6
_GOES_AT_A_SECOND_TRY = 6
_CATCHING_UP_SECONDS = 3.0


class Explorer:
    def __init__(self, findings: Findings, progress: Callable[[str, str], None] = lambda *_: None) -> None:
        self._environment, self._progress = findings.environment, progress
        config = self._environment.config.explore
        self.graph = AppGraph(config)
        self.exploration = Exploration(findings, self.graph, Funds(config.hints.tokens))
        self.queue = JobQueue(config.seed)
        self._tried: set[tuple[Candidate, object]] = set()
        self._waits: dict[tuple[History, str], list[Wait]] = {}
        self._followed_up: set[tuple[str, str]] = set()
        self._last_resorts = self._resorts()

    async def explore(self, routes: Iterable[str] = ()) -> None:
        config = self._environment.config
        first = [route_of(self._environment.url), *config.app.routes, *routes]
        await find_way_in(self.exploration, first)
        for route in [first[0], self.graph.entry or first[0], *first[1:]]:
            self.found_route(route, None)
        for flow in (flow for flow in config.flows if flow.name in config.explore.hints.flows):
            opening = [] if any(isinstance(step, Open) for step in flow.steps) else [Open(url=first[0])]
            self._add(
                Urgency.NEW_PAGE,
                "",
                f"flow {flow.name}",
                self._go_on_from,
                Episode(quoted(flow.name), None, (*opening, *flow.steps)),
            )
        await self.queue.run(self._environment.seats, lambda: next(self._last_resorts, False))

    def found_route(self, route: str, state: State | None) -> None:
        history = state.history if state else ()
        if self.graph.add_route(route, even_if_alike=bool(history)):
            self.graph.need_a_history |= {route} if history else set()
            found = State(
                route, history, parent=state if history else None, via=f"open {route}" * bool(history)
            )
            self._add(Urgency.NEW_PAGE, found.page, f"survey {route}", self._visit, found)

    def found(self, candidate: Candidate) -> None:
        place = candidate.places[-1]
        is_first = len(candidate.places) == 1 or not place.state.history
        urgency = Urgency.NEW_FORM if is_first else Urgency.SECOND_TRY
        self._try(candidate, place, urgency if candidate.seems_an_action else Urgency.ODD_CORNER)

    def put_off(self, state: State, known: Screen | None) -> None:
        name = f"look closer at {state.route}"
        self._add(Urgency.ODD_CORNER, state.page, name, self._survey_anew, state, known, True)

    # Jobs

    async def _visit(self, state: State) -> None:
        visit = self.graph.routes[state.route]
        async with self._obstacles(lambda reason: setattr(visit, "error", visit.error and reason)):
            async with self.exploration.journey(
                f"survey {state.route}", state.history, is_new=not state.history
            ) as journey:
                if not state.history:
                    await journey.open(state.route)
                    if (origin := origin_of(journey.screen.url)) != origin_of(self._environment.url):
                        visit.error, visit.title = None, f"It leads to {origin}"
                        self.graph.elsewhere.add(state.route)
                        return
                    await self.exploration.findings.judge(journey.driver, Plot.of([Open(url=state.route)]))
                await journey.arrive(state, is_open=not state.history)
                visit.error, visit.title = None, journey.screen.title
                visit.screenshot = await self._environment.screenshot(journey.driver)
                self._progress("explore", f"found {state.route}")
                await journey.judge()
                await self._note_waits(journey, state.history, state.route, None)
                await self._survey_here(journey, state)
                if state.route == self.graph.entry and self.graph.config.enabled:
                    await journey.arrive(state)
                    await journey.do([WalletAction(action="switch_account", value=1)])
                    await journey.judge()

    async def _survey(self, history: History, routes: list[str], parent: State) -> None:
        """Look at each route again, as a user with that history."""
        async with (
            self._obstacles(),
            self.exploration.journey(f"after {history[-1].name}", history) as journey,
        ):
            for route in routes:
                state = State(route, history, parent=parent, via=f"after {history[-1].name}")
                await journey.arrive(state)
                await journey.judge()
                await self._survey_here(journey, state)

    async def _survey_here(
        self, journey: Journey, state: State, known: Screen | None = None, thorough: bool = False
    ) -> None:
        survey = Survey(journey, self, thorough=thorough)
        if not self.graph.config.enabled:
            survey.note_links(state)
            return
        try:
            await survey.of(state, known=known)
        except Unresponsive:  # the control that did it is known by now, so a new user can go on with the rest
            self._add(
                Urgency.NEW_PAGE,
                state.page,
                f"survey {state.route}",
                self._survey_anew,
                state,
                known,
                thorough,
            )

    async def _survey_anew(self, state: State, known: Screen | None, thorough: bool = False) -> None:
        async with (
            self._obstacles(),
            self.exploration.journey(f"survey {state.route}", state.history) as journey,
        ):
            await journey.arrive(state)
            await self._survey_here(journey, state, known, thorough)

    async def _go_on_from(self, flow: Episode) -> None:
        """From where it ends, without a reload; and then from each route."""
        state = State(
            self.graph.entry or route_of(self._environment.url), reach=flow.steps, via=f"after {flow.name}"
        )
        await self._survey_anew(state, None)
        self._revisit((flow,), state, skip="")

    async def _solve(
        self, candidate: Candidate, place: Place, variant: Variant, goes: int, rest: list[Variant]
    ) -> None:
        def blame(reason: str) -> None:
            candidate.reason = candidate.reason if candidate.has_been_tried else reason

        name, could_fork = f"complete {quoted(candidate.name)}", self._environment.forks_by_default
        async with self._obstacles(blame), self.exploration.journey(name, place.state.history) as journey:
            result = await Solver(journey, candidate, place, variant).solve(goes=goes)
            if isinstance(result, Solution):
                await self._complete(journey, candidate, result)
            elif isinstance(result, Onward):
                candidate.is_ruled_out = True
                journey.state, journey.here = result.state, []
                await self._survey_here(journey, result.state, result.known)
            elif journey.attempt.main:
                candidate.asked_for.add(await function_of(journey.attempt.main[-1], journey))
        is_first = not candidate.has_been_tried
        candidate.has_been_tried = True
        if candidate.is_open and could_fork and not self._environment.forks_by_default:
            rest = [variant, *rest]  # the app has turned out to have a server, which cannot see a fork
        self._go_on_with(candidate, place, rest, goes)
        if is_first and candidate.is_open:
            for action in list(self.graph.actions):
                self._try_after(candidate, action)

    async def _complete(self, journey: Journey, candidate: Candidate, solution: Solution) -> None:
        new = await actions_in(solution, candidate, journey)
        for request in solution.attempt.main:
            self.exploration.funds.note_earned(request)
        action = next(
            (action for action in new if action is candidate.actions[0] or not action.recipe.prepares), None
        )
        if (
            action
            and len(action.history) <= MAX_HISTORY
            and (key := (action.state.page, plain_name(action.name) + str(action.candidate.key[2:])))
            not in self._followed_up
        ):
            self._followed_up.add(key)
            driver = journey.driver
            await driver.tab.until(lambda _: False, _CATCHING_UP_SECONDS, paced=True)
            left_on_screen = await driver.tab.settle()
            await journey.save(action.episode)
            await self._note_waits(journey, action.history, action.state.route, solution.attempt)
            self._follow_up(action, solution, left_on_screen)
        for one in new:
            self._progress("explore", f"completed {quoted(one.name)} on {one.state.route} ({one.label})")
            self._add(Urgency.PROBE, one.state.page, f"probe {quoted(one.name)}", self._probe, one)
        await journey.judge(candidate.key)

    async def _after(self, action: Action, blank: Screen, left_on_screen: Screen) -> None:
        """What the action has brought up: after a reload, or else only in the page's memory."""
        await self._survey(action.history, [action.state.route], action.state)
        page = page_of(left_on_screen.route)
        if page != action.state.page or left_on_screen.route != blank.route:
            self.found_route(
                left_on_screen.route,
                State(
                    action.state.route,
                    action.history,
                    parent=action.state,
                    via=f"after {action.episode.name}",
                ),
            )
        if sequences.is_unseen(fresh_controls(blank, left_on_screen), page, self.graph):
            steps = action.episode.steps[len(action.state.reach) :]
            await self._survey_anew(action.state.then(f"after {action.episode.name}", *steps), blank)

    async def _probe(self, action: Action) -> None:
        if twin := sequences.probed_twin(action, self.graph):
            action.shares_probes_with = twin
            return
        action.is_being_probed = True
        findings, has_wallet = self.exploration.findings, self.graph.entry is not None
        async with self._obstacles(lambda reason: setattr(action, "unprobed", reason)):
            action.unprobed = await probe(
                self.exploration, action, probes_of(action, findings.rulebook, has_wallet=has_wallet)
            )
        if action.episode.tokens and action.recipe.amount and not action.state.history:
            async with self._obstacles():
                await try_with_an_empty_wallet(self.exploration, action)

    # What follows from what

    def _try(self, candidate: Candidate, place: Place, urgency: Urgency) -> None:
        state = place.state
        way = (state.route, state.history, str(state.reach), tuple(place.button.box))
        if (candidate, way) in self._tried or len(state.history) > MAX_HISTORY + 2:
            return
        self._tried.add((candidate, way))
        is_another_row = not place.fields and not state.history and len(candidate.places) > 1

        async def start() -> None:
            first, *rest = variants_of(place, self.exploration.funds, self._native)
            goes = _GOES_AT_A_SECOND_TRY if candidate.has_been_tried else MAX_GOES
            await self._solve(
                candidate,
                place,
                first,
                goes,
                rest[:1] if candidate.has_been_tried and place.pickers else rest,
            )

        self.queue.add(
            urgency,
            state.page,
            f"complete {quoted(candidate.name)}",
            start,
            is_moot=lambda: not candidate.is_open and not is_another_row,
        )

    def _go_on_with(self, candidate: Candidate, place: Place, variants: list[Variant], goes: int) -> None:
        """One after another while none has gone through, and all at once from then on."""
        if candidate.is_ruled_out:
            return
        name = f"complete {quoted(candidate.name)}"
        if candidate.is_open and variants:
            self._add(
                Urgency.FOLLOW_UP,
                place.state.page,
                name,
                self._solve,
                candidate,
                place,
                variants[0],
                min(goes, 4),
                variants[1:],
            )
        elif not sequences.repeats_another(candidate, self.graph):
            for variant in (variant for variant in variants if not variant.is_spare):
                self._add(
                    Urgency.OTHER_VARIANT,
                    place.state.page,
                    name,
                    self._solve,
                    candidate,
                    place,
                    variant,
                    3,
                    [],
                )

    def _try_after(self, candidate: Candidate, action: Action) -> None:
        if candidate.is_open and candidate.has_been_tried and sequences.may_enable(action, candidate):
            place = candidate.places[0]
            history = sequences.joined([place.state.history, action.history])
            self._try(candidate, replace(place, state=place.state.after(history)), Urgency.SECOND_TRY)

    def _follow_up(self, action: Action, solution: Solution, left_on_screen: Screen) -> None:
        page = action.state.page
        self._add(
            Urgency.FOLLOW_UP,
            page,
            f"after {quoted(action.name)}",
            self._after,
            action,
            solution.blank,
            left_on_screen,
        )
        if action.outcome != "blocked" and not (
            action.outcome == "signed" and not action.recipe.prepares and not solution.attempt.writes
        ):
            self._revisit(action.history, action.state, skip=action.state.route)
        for candidate in list(self.graph.candidates.values()):
            self._try_after(candidate, action)

    def _revisit(self, history: History, parent: State, *, skip: str) -> None:
        async def look() -> None:  # by its turn, more routes are known
            if routes := sequences.pages_to_revisit(self.graph, skip)[:_PAGES_REVISITED]:
                await self._survey(history, routes, parent)

        self.queue.add(Urgency.OTHER_VARIANT, "", f"look around after {history[-1].name}", look)

    def _resorts(self) -> Iterator[bool]:
        """What is tried each time that nothing but probes is left, for as long as it may add a job."""
        for _ in range(2):
            for candidate in self._unsolved():
                place = candidate.places[0]
                if len(history := sequences.all_that_provides(place.state.history, self.graph)) > len(
                    place.state.history
                ):
                    self._try(candidate, replace(place, state=place.state.after(history)), Urgency.LONG_SHOT)
            yield True
            self._let_time_pass()
            yield True
        if self._unsolved() and self.exploration.funds.want_the_unissued():
            self._tried.clear()
            for candidate in self._unsolved():
                self._try(candidate, candidate.places[0], Urgency.LONG_SHOT)

    def _let_time_pass(self) -> None:
        stuck = {candidate.places[0].state.page for candidate in self._unsolved()} | {
            page for page, _ in self.graph.still_locked
        }
        waits, self._waits = self._waits, {}
        for (history, route), options in waits.items():
            routes = (
                [route]
                if not history
                else list(dict.fromkeys([route, *(r for r in self.graph.reached if page_of(r) in stuck)]))
            )
            for wait in options:
                if (history and not wait.is_a_guess) or (stuck and (history or page_of(route) in stuck)):
                    later = (*history, wait.episode)
                    self._add(
                        Urgency.LONG_SHOT,
                        page_of(route),
                        f"wait {later[-1].name}",
                        self._survey,
                        later,
                        routes[:3],
                        State(route, history),
                    )

    async def _note_waits(self, journey: Journey, history: History, route: str, attempt: object) -> None:
        if (chain := journey.anvil) and self._environment.can_fork and self.graph.config.enabled:
            mined = (
                [r.transaction_hash for r in journey.attempt.main if r.outcome == "mined"] if attempt else []
            )
            if waits := await waits_for(chain, journey.driver.tab.timeline, mined[-1] if mined else None):
                self._waits.setdefault((history, route), waits)

    def _unsolved(self) -> list[Candidate]:
        return [
            candidate
            for candidate in self.graph.candidates.values()
            if sequences.is_wanting(candidate, self.graph)
        ]

    @property
    def _native(self) -> str:
        chains = self._environment.chains
        return (chains[0].decoder.directory.native(0).symbol if chains else None) or "ETH"

    def _add(
        self, urgency: Urgency, page: str, name: str, work: Callable[..., object], *arguments: object
    ) -> None:
        self.queue.add(urgency, page, name, partial(work, *arguments))  # type: ignore[arg-type]

    @contextlib.asynccontextmanager
    async def _obstacles(self, note: Callable[[str], None] = lambda _: None) -> AsyncIterator[None]:
        """What stops one job is noted, and the others go on."""
        try:
            yield
        except (StepFailed, NotConnected, PlaywrightError) as error:
            if not self._environment.browser.is_connected():
                raise BrowserError("The browser has closed.") from error
            note(explain(error) if isinstance(error, PlaywrightError) else str(error))
        if self._environment.failure:
            raise self._environment.failure
        done = f"{len(self.graph.actions)} actions completed, {len(self._unsolved())} not yet"
        self._progress(
            "status",
            f"{done}; {len(self.exploration.findings)} findings; {len(self.queue.unfinished)} jobs left",
        )
