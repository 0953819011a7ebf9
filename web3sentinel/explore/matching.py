"""Tell which known form or button a solution from elsewhere belongs to."""

from web3sentinel.explore import sequences
from web3sentinel.explore.actions import function_of, last_request_of
from web3sentinel.explore.candidates import Candidate
from web3sentinel.explore.journey import Journey
from web3sentinel.explore.solver import Solution
from web3sentinel.page.texts import plain_name


async def candidate_for(solution: Solution, trial: Candidate, journey: Journey) -> Candidate:
    """The one that was stuck, if it is one. Otherwise `trial` joins the graph."""
    graph, attempt = journey.graph, solution.attempt
    function = await function_of(last_request_of(attempt), journey)
    if twins := [action for action in graph.actions if action.function == function]:
        return twins[0].candidate
    names = {plain_name(trial.name), plain_name(attempt.name)}
    stuck = (
        candidate
        for candidate in sequences.wanting(graph)
        if function in candidate.asked_for
        or (candidate.key[0] == trial.key[0] and plain_name(candidate.name) in names)
    )
    return next(stuck, None) or graph.candidates.setdefault(trial.key, trial)
