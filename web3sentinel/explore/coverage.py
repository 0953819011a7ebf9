"""The graph as the report tells it: each action with its result, and the states that offer them."""

from collections import Counter

from web3sentinel.confirm.findings import Place as FindingPlace
from web3sentinel.explore.candidates import Action, Candidate
from web3sentinel.explore.graph import AppGraph
from web3sentinel.explore.journey import Exploration
from web3sentinel.explore.sequences import has_done_only_another_thing, is_wanting, wanting
from web3sentinel.explore.states import State
from web3sentinel.page import wording
from web3sentinel.page.routes import page_of
from web3sentinel.records.findings import finding_id
from web3sentinel.records.report import ActionCoverage, AppState
from web3sentinel.records.steps import Click, quoted
from web3sentinel.trace.attempt import UNNAMED

_WAY_OUT = wording.listed("way_out")


def coverage_of(exploration: Exploration) -> tuple[list[ActionCoverage], list[AppState]]:
    graph = exploration.graph
    listed = [(_completed(action, exploration), action.state) for action in graph.actions]
    astray = [one for one in graph.candidates.values() if has_done_only_another_thing(one, graph)]
    for candidate in [*wanting(graph), *astray]:
        state = candidate.places[0].state
        entry = _untested(candidate.key, candidate.name, state, candidate.reason)
        listed.append((entry.model_copy(update={"form": _form_name(candidate)}), state))
    for key, place in graph.still_locked.items():
        reason = f"The button {quoted(place.button.name)} was disabled in every state that was reached."
        listed.append((_untested(key, place.button.name, place.state, reason), place.state))
    listed += _ways_out_not_found(graph, [entry for entry, _ in listed])
    namesakes = Counter((entry.route, entry.control) for entry, _ in listed)
    for entry, _ in listed:
        if namesakes[entry.route, entry.control] == 1 and not wording.CONFIRM.fullmatch(entry.control):
            entry.form = None
    states = {State(route).id: State(route) for route in graph.reached if graph.routes[route]}
    for _, at in listed:
        lineage: list[State] = [at]
        while parent := lineage[-1].parent:
            lineage.append(parent)
        states |= {state.id: state for state in reversed(lineage)}
    nodes = [
        AppState(id=s.id, route=s.route, parent=s.parent and s.parent.id, via=s.via) for s in states.values()
    ]
    return sorted(
        (entry for entry, _ in listed), key=lambda entry: (entry.route, entry.control, entry.id)
    ), nodes


def same_place(graph: AppGraph, place: FindingPlace) -> FindingPlace:
    """Where several forms lead to one action, the one that stands for them all, whichever was tried first."""
    candidate = graph.candidates.get(place)
    if not candidate or not candidate.actions:
        return place[:1] + place[2:] if candidate else place
    twins = [other.key for other in graph.candidates.values() if _shares_an_action(other, candidate)]
    first = min(twins, key=lambda key: (len(key[0]), key[0], key[2:]))
    return first[:1] + first[2:] if len({key[1] for key in twins}) > 1 or not first[1] else first


def is_completed(graph: AppGraph, place: FindingPlace) -> bool:
    candidate = graph.candidates.get(place)
    return candidate is not None and (
        bool(candidate.actions) or (candidate.seems_an_action and not is_wanting(candidate, graph))
    )


def _ways_out_not_found(graph: AppGraph, listed: list[ActionCoverage]) -> list[tuple[ActionCoverage, State]]:
    """The wallet got shares, and a control speaks of taking them out, but nothing came of it."""
    spent = {token for action in graph.actions for token, is_gained in action.flows if not is_gained}
    earning = [action for action in graph.actions if action.shares]
    is_listed = any(_WAY_OUT.search(f"{entry.control} {entry.form}") for entry in listed)
    if not earning or is_listed or any(share.token in spent for action in earning for share in action.shares):
        return []
    action = earning[0]
    for page, (*_, name) in sorted(key for key in graph.effects if _WAY_OUT.match(key[1][2]))[:1]:
        gift = f"{quoted(action.name)} gave the wallet {action.shares[0].symbol}"
        reason = f"{gift}, and no form was found that takes it back."
        state = State(next((route for route in graph.reached if page_of(route) == page), action.state.route))
        return [(_untested((page, name), name.capitalize(), state, reason), state)]
    return []


def _form_name(candidate: Candidate) -> str | None:
    place = candidate.places[0]
    opener = next((step.target.name for step in reversed(place.state.reach) if isinstance(step, Click)), None)
    labels = candidate.key[3] if place.fields else ""
    return opener or labels or place.button.section or None


def _shares_an_action(one: Candidate, other: Candidate) -> bool:
    return any(
        action in other.actions and action in (one.actions[0], other.actions[0]) for action in one.actions
    )


def _completed(action: Action, exploration: Exploration) -> ActionCoverage:
    unprobed = (action.shares_probes_with or action).unprobed
    here = action.episode.steps[len(action.state.reach) :]
    return ActionCoverage(
        id=finding_id("action", *same_place(exploration.graph, action.candidate.key), action.label),
        route=action.state.route,
        control=action.name,
        form=_form_name(action.candidate),
        status="partly tested" if unprobed else "tested",
        reason=unprobed,
        state=action.state.id,
        to=action.to,
        selector=action.selector,
        function=action.label,
        steps=exploration.plot(action.state, here, set(action.episode.tokens)).steps,
        outcome=action.outcome,
    )


def _untested(key: tuple[str, ...], name: str, state: State, reason: str) -> ActionCoverage:
    identity = finding_id("action", *key)
    control = name or UNNAMED
    return ActionCoverage(
        id=identity, route=state.route, control=control, status="untested", reason=reason, state=state.id
    )
