"""Which actions are probed, and when: one for each form first, and then the form's others."""

from collections.abc import Awaitable, Callable
from functools import partial

from web3sentinel.explore.candidates import Action
from web3sentinel.explore.jobs import Job, JobQueue, Urgency
from web3sentinel.explore.journey import Exploration
from web3sentinel.explore.probing import Probing, try_with_an_empty_wallet
from web3sentinel.page.texts import plain_name
from web3sentinel.records.report import LEFT_TO_OTHERS
from web3sentinel.records.steps import quoted


class ProbeTurns:
    def __init__(self, exploration: Exploration, queue: JobQueue) -> None:
        self._exploration, self._graph, self._queue = exploration, exploration.graph, queue
        self._with_tokens: set[tuple[Action, object]] = set()

    def add(self, action: Action) -> None:
        urgency = Urgency.MINOR_PROBE if action.recipe.prepares else Urgency.PROBE
        self._queue.add(self._job(action, urgency, partial(self._take_turn, action)))

    def add_with_its_tokens(self, action: Action, urgency: Urgency) -> None:
        """A form that is right for one pair may be wrong the other way round, or for other decimals."""

        async def work() -> None:
            probed = [one for one in action.candidate.actions if one.is_being_probed and one.flows]
            twin = max(probed, key=_thoroughness, default=None)
            is_new = all(one.flows != action.flows for one in probed)
            if twin and is_new and (twin, action.flows) not in self._with_tokens:
                self._with_tokens.add((twin, action.flows))
                await Probing(self._exploration, self._queue, action).briefly(twin)

        if action.flows and action.recipe.amount:
            name = f"probe {quoted(action.name)} with other tokens"
            self._queue.add(Job(urgency, action.state.page, name, work))

    async def _take_turn(self, action: Action) -> None:
        if not self._graph.is_to_be_probed(action):
            action.unprobed = LEFT_TO_OTHERS
        elif twin := self._probed_twin(action):
            action.shares_probes_with = twin
            self.add_with_its_tokens(action, Urgency.OTHER_TOKENS)
        elif self._stands_for_its_form(action):
            action.is_being_probed = True
            await self._probe(action, Urgency.PROBE)
        else:
            action.is_being_probed, later = True, Urgency.OTHER_TOKENS
            self._queue.add(self._job(action, later, partial(self._probe, action, later)))

    async def _probe(self, action: Action, earliest: Urgency) -> None:
        if action.episode.tokens and action.recipe.amount and not action.state.history:
            work = partial(try_with_an_empty_wallet, self._exploration, action)
            name = f"try {quoted(action.name)} with no tokens"
            self._queue.add(Job(Urgency.MINOR_PROBE, action.state.page, name, work))
        await Probing(self._exploration, self._queue, action).begin(earliest)

    def _job(self, action: Action, urgency: Urgency, work: Callable[[], Awaitable[None]]) -> Job:
        job = Job(urgency, action.state.page, f"probe {quoted(action.name)}", work)
        job.on_obstacle = partial(setattr, action, "unprobed")
        return job

    def _stands_for_its_form(self, action: Action) -> bool:
        own = [one for one in action.candidate.actions if one.candidate is action.candidate]
        due = [one for one in own if not one.recipe.prepares and self._graph.is_to_be_probed(one)]
        return action.recipe.prepares or max(due, key=_thoroughness, default=action) is action

    def _probed_twin(self, action: Action) -> Action | None:
        """With other tokens a form runs the same code, unless only one of the two needs an approval."""
        for other in self._graph.actions:
            is_twin = other.candidate is action.candidate and plain_name(other.name) == plain_name(
                action.name
            )
            is_as_thorough = (
                other.recipe.needs_approval >= action.recipe.needs_approval
                and other.recipe.prepares == action.recipe.prepares
            )
            if other.is_being_probed and is_twin and is_as_thorough:
                return other
        return None


def _thoroughness(action: Action) -> tuple[bool, bool]:
    return action.recipe.is_a_trade, action.recipe.needs_approval
