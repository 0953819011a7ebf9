"""The jobs that map the app: a first visit to each route, and another look after each action."""

import contextlib
from collections import Counter
from collections.abc import Callable
from functools import partial

from web3sentinel.confirm.shrinking import Plot
from web3sentinel.errors import StepFailed, Unresponsive
from web3sentinel.explore import sequences
from web3sentinel.explore.actions import APPROVE
from web3sentinel.explore.candidates import Action, Candidate
from web3sentinel.explore.effects import fresh_controls
from web3sentinel.explore.jobs import Job, JobQueue, Urgency
from web3sentinel.explore.journey import Exploration, Journey
from web3sentinel.explore.states import Episode, History, State
from web3sentinel.explore.survey import Survey
from web3sentinel.explore.waits import Wait, waits_for
from web3sentinel.page.routes import page_of, route_pattern, with_ids_of
from web3sentinel.page.screen import Screen
from web3sentinel.page.texts import shape
from web3sentinel.records.steps import Click, Open, WalletAction
from web3sentinel.records.urls import origin_of

_PAGES_REVISITED = 6
_PAGES_AFTER_A_WAIT, _WAITS_ALIKE = 3, 3


class Mapper:
    def __init__(self, exploration: Exploration, queue: JobQueue, found: Callable[[Candidate], None]) -> None:
        self._exploration, self._graph, self._queue = exploration, exploration.graph, queue
        self._environment = exploration.findings.environment
        self.found = found
        self._landed: set[str] = set()
        self._waited: Counter[tuple[str, str]] = Counter()
        self._front_page: object = None
        self._waits: dict[tuple[History, str], list[Wait]] = {}

    def found_route(self, route: str, seen_in: State | None, link: Click | None = None) -> None:
        graph, history = self._graph, seen_in.history if seen_in else ()
        is_another_item = graph.has_one_like(route) and not history
        if graph.add_route(route, even_if_alike=bool(history)):
            state = State(route, history, parent=seen_in, via=f"open {route}") if history else State(route)
            graph.links |= {route: seen_in.then(str(link), link)} if seen_in and link else {}
            graph.need_a_history |= {route} if history else set()
            visit, urgency = (
                graph.routes[route],
                Urgency.OTHER_VARIANT if is_another_item else Urgency.NEW_PAGE,
            )
            job = Job(urgency, state.page, f"survey {route}", partial(self._visit, state), state.page)
            job.on_obstacle = lambda reason: setattr(visit, "error", visit.error and reason)
            self._queue.add(job)

    def put_off(self, state: State, known: Screen | None) -> None:
        work = partial(self._survey_anew, state, known, thorough=True)
        self._queue.add(
            Job(Urgency.ODD_CORNER, state.page, f"look closer at {state.route}", work, state.page)
        )

    def start_from(self, flow: Episode, route: str) -> None:
        """From where a configured flow ends, without a reload; and then from each route."""
        state = State(route, reach=flow.steps, via=f"after {flow.name}")
        self._queue.add(
            Job(Urgency.NEW_PAGE, "", f"go on from {flow.name}", partial(self._survey_anew, state, None))
        )
        self._look_around((flow,), state, skip="")

    def look_again(self, action: Action, blank: Screen, left_on_screen: Screen, *, later: bool) -> None:
        """At its own page and the one that it has led to, and then at the others."""
        state, urgency = action.state, Urgency.ODD_CORNER if later else Urgency.FOLLOW_UP
        landed = left_on_screen.route
        is_known = landed in self._graph.routes and page_of(landed) != page_of(blank.route)
        work = partial(self._survey_again, action.history, [state.route, *[landed] * is_known], state)
        self._queue.add(Job(urgency, state.page, f"look after {action.episode.name}", work, state.page))
        if action.selector != APPROVE:
            self._look_around(action.history, state, skip=state.route)

    def look_in_place(self, action: Action, blank: Screen, left_on_screen: Screen) -> None:
        """At what it has left on screen, which may live only in the page's memory."""
        state, via, page = action.state, f"after {action.episode.name}", page_of(left_on_screen.route)
        if page != page_of(blank.route) or not self._graph.has_one_like(left_on_screen.route):
            self.found_route(left_on_screen.route, State(state.route, action.history, parent=state, via=via))
        own = left_on_screen.in_place_of(action.candidate.places[0].button)
        fresh = [control for control in fresh_controls(blank, left_on_screen) if control != own]
        work = partial(self._survey_anew, state.then(via, *action.episode.steps[len(state.reach) :]), blank)
        job = Job(Urgency.SECOND_TRY, state.page, f"look after {action.episode.name}", work)
        job.is_moot = lambda: not sequences.is_unseen(fresh, page, self._graph)  # a reload has shown it too
        job.alone_among = state.page if action.selector else None
        if not job.is_moot():
            self._queue.add(job)

    async def note_waits(
        self, journey: Journey, history: History, transaction_hash: str | None = None
    ) -> None:
        chain, timeline = journey.anvil, journey.driver.tab.timeline
        if (
            chain
            and self._environment.can_fork
            and (waits := await waits_for(chain, timeline, transaction_hash))
        ):
            self._waits.setdefault((history, journey.state.route), waits)

    def let_time_pass(self) -> None:
        """For a time that an action has set, and for any that may be holding something up."""
        stuck, waits, self._waits = sequences.stuck_pages(self._graph), self._waits, {}
        # First for those who have done most where something is stuck.
        ranked = sorted(waits, key=lambda way: (page_of(way[1]) not in stuck, -len(way[0])))
        for (history, route), options in ((way, waits[way]) for way in ranked):
            others = [other for other in self._graph.reached if history and page_of(other) in stuck]
            routes = list(dict.fromkeys([route, *others]))[:_PAGES_AFTER_A_WAIT]
            is_needed = any(page_of(one) in stuck for one in routes)
            for wait in options:
                key = wait.episode.name, history[-1].name if history and wait.is_own else ""
                is_due = is_needed or (history and wait.is_own and not wait.is_a_guess)
                if is_due and self._waited[key] < _WAITS_ALIKE:
                    self._waited[key] += 1
                    work = partial(
                        self._survey_again, (*history, wait.episode), routes, State(route, history)
                    )
                    self._queue.add(Job(Urgency.LONG_SHOT, page_of(route), f"wait {wait.episode.name}", work))

    async def survey(
        self, journey: Journey, state: State, known: Screen | None = None, *, thorough: bool = False
    ) -> None:
        """The journey is at that state."""
        try:
            await Survey(journey, self, thorough=thorough).of(state, known=known)
        except Unresponsive:  # the control that did it is known by now, so a new user can go on with the rest
            work = partial(self._survey_anew, state, known, thorough=thorough)
            self._queue.add(Job(Urgency.NEW_PAGE, state.page, f"survey {state.route}", work))

    async def _visit(self, state: State) -> None:
        graph, is_new = self._graph, not state.history
        async with self._exploration.journey(
            f"survey {state.route}", state.history, is_new=is_new
        ) as journey:
            visit = graph.routes[state.route]
            if is_new:
                await journey.open(state.route)
                if origin_of(journey.screen.url) != origin_of(self._environment.url):
                    visit.error = None
                    graph.aliases.add(state.route)
                    return
                await self._exploration.findings.judge(journey.driver, Plot.of([Open(url=state.route)]))
            await journey.arrive(state, is_open=is_new)
            await self._insist_on(state, journey)
            visit.error, visit.title = None, journey.screen.title
            if state.route == graph.entry and graph.config.enabled:
                self._queue.add(
                    Job(Urgency.PROBE, "", "switch the account", partial(self._switch_account, state))
                )
            if is_new and (
                self._is_an_alias(state, journey.screen) or self._repeats_the_front(journey.screen)
            ):
                graph.aliases.add(state.route)
                return
            self._landed.add(journey.screen.route)
            visit.screenshot = await self._environment.screenshot(journey.driver)
            await journey.judge()
            if not graph.config.enabled:
                Survey(journey, self, thorough=False).note_links(state)
                return
            await self.note_waits(journey, state.history)
            await self.survey(journey, state)

    def _is_an_alias(self, state: State, screen: Screen) -> bool:
        """A page that another leads on to is visited for itself, since a returning user may not be led on."""
        if page_of(screen.route) == state.page or screen.route in self._landed:
            return screen.route in self._landed
        self.found_route(screen.route, None)
        return screen.route in self._graph.routes and screen.route not in self._graph.aliases

    def _repeats_the_front(self, screen: Screen) -> bool:
        """As /swap does where / shows the same form."""
        own = [control for control in screen.reachable if not control.landmark]
        outline = [(c.key, c.box) for c in own], [shape(line.text) for line in screen.lines]
        if screen.route == "/":
            self._front_page = outline
        is_of_an_item = route_pattern(screen.route) != screen.route
        is_another = screen.route != "/" and not is_of_an_item
        return is_another and outline == self._front_page and any(control.is_field for control in own)

    async def _insist_on(self, state: State, journey: Journey) -> None:
        """Some apps send whoever opens a route to their first page, since the wallet is not connected yet."""
        graph = self._graph
        if page_of(journey.screen.route) == state.page or graph.entry is None or state.route == graph.entry:
            return
        ways, name = (
            (graph.only_by_link, state.route)
            if state.route in graph.links
            else (graph.unconnectable, state.page)
        )
        if name not in ways:
            ways.add(name)
            with contextlib.suppress(StepFailed):
                await journey.arrive(state)
            if page_of(journey.screen.route) != state.page:
                ways.discard(name)
                await journey.arrive(state)

    async def _switch_account(self, state: State) -> None:
        async with self._exploration.journey("switch the account") as journey:
            await journey.arrive(state)
            for step in (WalletAction(action="switch_account", value=1), WalletAction(action="disconnect")):
                await journey.do([step])
                await journey.judge()

    async def _survey_anew(self, state: State, known: Screen | None, *, thorough: bool = False) -> None:
        async with self._exploration.journey(f"look closer at {state.route}", state.history) as journey:
            await journey.arrive(state)
            await self.survey(journey, state, known, thorough=thorough)
            if journey.is_on_a_fork:
                await self._queue.do_in_passing(state, journey)

    async def _survey_again(self, history: History, routes: list[str], parent: State) -> None:
        async with self._exploration.journey(f"after {history[-1].name}", history) as journey:
            for route in routes:
                state = State(route, history, parent=parent, via=f"after {history[-1].name}")
                await journey.cross_to(state)
                await journey.judge()
                await self.survey(journey, state)

    def _look_around(self, history: History, parent: State, *, skip: str) -> None:
        async def look() -> None:  # by its turn, more routes are known
            if routes := sequences.pages_to_revisit(self._graph, skip)[:_PAGES_REVISITED]:
                of_its_item = [with_ids_of(parent.route, route) or route for route in routes]
                await self._survey_again(history, [route for route in of_its_item if route != skip], parent)

        self._queue.add(Job(Urgency.ELSEWHERE, parent.page, f"look around after {history[-1].name}", look))
