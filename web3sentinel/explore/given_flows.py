"""Take an action that someone else has completed, as if the explorer had solved it."""

from itertools import takewhile

from web3sentinel.errors import StepFailed
from web3sentinel.explore import sequences
from web3sentinel.explore.actions import function_of, last_request_of
from web3sentinel.explore.candidates import Candidate, Place
from web3sentinel.explore.completing import Completer
from web3sentinel.explore.journey import Exploration, Journey
from web3sentinel.explore.matching import candidate_for
from web3sentinel.explore.solver import Solution, recipe_of
from web3sentinel.explore.states import Episode, State
from web3sentinel.page.control import Control
from web3sentinel.page.forms import form_of
from web3sentinel.page.routes import page_of
from web3sentinel.page.texts import plain_name
from web3sentinel.records import steps as kinds
from web3sentinel.records.chain_steps import Deal, Fund
from web3sentinel.records.steps import Assertion, Flow, Step, quoted

_ENTERING = kinds.Type | kinds.Select | kinds.Slide | kinds.Upload


def last_action_of(flow: Flow, start: str) -> tuple[State, list[Step], kinds.Submit] | None:
    """Where its form is, what is entered there, and its submission."""
    end = max((at for at, step in enumerate(flow.steps) if isinstance(step, kinds.Submit)), default=None)
    if end is None or not isinstance(submission := flow.steps[end], kinds.Submit):
        return None
    acting = list(filter(_leads_on, flow.steps[:end]))
    on_the_page = list(takewhile(lambda step: not isinstance(step, kinds.Open), reversed(acting)))[::-1]
    earlier = acting[: len(acting) - len(on_the_page)]
    opening = earlier.pop() if earlier else None
    # A page may take in a new balance only when it is loaded.
    earlier += [step for step in on_the_page if isinstance(step, Deal | Fund)]
    on_the_page = [step for step in on_the_page if not isinstance(step, Deal | Fund)]
    fill: list[Step] = list(takewhile(lambda step: isinstance(step, _ENTERING), reversed(on_the_page)))[::-1]
    has_done_something = any(not isinstance(step, kinds.Open) for step in earlier)
    history = (Episode(quoted(flow.name), start, tuple(earlier), is_a_flow=True),) * has_done_something
    route = opening.url if isinstance(opening, kinds.Open) and opening.url else start
    return State(route, history, tuple(on_the_page[: len(on_the_page) - len(fill)])), fill, submission


def _leads_on(step: Step) -> bool:
    """The explorer connects and waits by itself."""
    return isinstance(step, kinds.ApiRequest) or not isinstance(step, Assertion | kinds.Wait | kinds.Connect)


async def complete_by(flow: Flow, start: str, exploration: Exploration, completer: Completer) -> None:
    if not (action := last_action_of(flow, start)):
        return
    state, fill, submission = action
    ahead = [*state.reach, submission]
    async with exploration.journey(f"follow {quoted(flow.name)}", state.history, ahead=ahead) as journey:
        await journey.arrive(state)
        blank = journey.screen
        await journey.do([*fill, kinds.Submit(target=submission.target)])
        attempt, control = journey.attempt, journey.driver.moments[-1].control
        if not (attempt.went_through and control):
            raise StepFailed("Its last action did not go through.")
        form = form_of(attempt.moment.before, control)
        button = form.commit if form and control.takes_a_value else control
        place = Place(state, button, tuple(form.fields if form else ()), page=state.page)
        trial = Candidate(
            (page_of(blank.route), "flow", plain_name(button.name)), button.name, [place], False
        )
        approval = attempt if attempt.approvals else None
        solution = Solution(
            state, recipe_of(attempt, submission.target, fill), attempt, blank, approval, False
        )
        candidate = await candidate_for(solution, trial, journey)
        if sum(other.key == button.key for other in attempt.moment.before.controls) == 1:
            _settle_namesakes(
                button, trial.key[0], await function_of(last_request_of(attempt), journey), journey
            )
        await completer.complete(journey, candidate, solution)


def _settle_namesakes(button: Control, page: str, function: tuple[str, ...], journey: Journey) -> None:
    """The page's only such button may have been stuck with several sets of fields before it."""
    for stuck in sequences.wanting(journey.graph):
        if (stuck.key[0], stuck.places[0].button.key) == (page, button.key):
            stuck.asked_for.add(function)
