"""Which earlier action may be what another one needs, and which actions only repeat others."""

from collections.abc import Iterable
from dataclasses import replace

from web3sentinel.explore.candidates import Action, Candidate, Place
from web3sentinel.explore.graph import AppGraph
from web3sentinel.explore.states import History
from web3sentinel.page import wording
from web3sentinel.page.control import Control
from web3sentinel.page.forms import can_act, is_approval, is_named_action
from web3sentinel.page.routes import page_of, with_ids_of
from web3sentinel.page.texts import has_letters, plain_name

_PROVIDERS, _ALLOWANCES = 6, 2
_TRIES_AFTER_ONE_ACTION = 5
_PERSONAL = wording.words(
    "portfolio|positions?|account|dashboard|orders?|my|me|wallet|rewards?|claims?|profile"
)


def joined(histories: Iterable[History]) -> History:
    return tuple(dict.fromkeys(episode for history in histories for episode in history))


def provides(action: Action) -> bool:
    """Whether it may leave something for other actions to work on."""
    is_part_of_another = action.recipe.prepares and action is not action.candidate.actions[0]
    undoes = action.state.history and wording.UNDOING.search(action.name) and not _paid_in(action)
    return action.outcome != "blocked" and not is_part_of_another and not undoes


def may_enable(action: Action, candidate: Candidate) -> bool:
    """Near ones, and those that give shares, are tried one by one. The rest wait for `all_that_provides`."""
    state = candidate.places[0].state
    is_near = action.state.page == state.page or action.recipe.first_request or bool(action.shares)
    is_new = action.episode not in state.history and action.candidate is not candidate
    is_only_a_signature = action.outcome == "signed" and not action.recipe.first_request
    is_likely = is_near and is_new and provides(action) and not is_only_a_signature
    return is_likely and candidate.tries_after < _TRIES_AFTER_ONE_ACTION


def shares_its_row(action: Action, candidate: Candidate) -> bool:
    """What is put into one row of a table of pools can be taken out in no other."""
    own, other = action.state, candidate.places[0].state
    is_behind_one_press = own.route == other.route and bool(own.reach) and own.reach[0] in other.reach[:1]
    return is_behind_one_press and may_enable(action, candidate)


def all_that_provides(start: History, graph: AppGraph) -> History:
    """One action of each form, those that give or allow before those that spend."""
    firsts = {action.candidate: action for action in reversed(graph.actions) if provides(action)}.values()
    ordered = sorted(firsts, key=lambda a: (bool(wording.UNDOING.search(a.name)), len(a.history)))
    allowing = [action for action in ordered if action.recipe.first_request]
    others = {action.function: action for action in reversed(ordered) if action not in allowing}.values()
    paid = {token for action in others for token in _paid_in(action)}
    refills = {_paid_in(a): a for a in graph.repeats if provides(a) and not paid.issuperset(_paid_in(a))}
    chosen = [*allowing[:_ALLOWANCES], *sorted(others, key=ordered.index), *refills.values()][:_PROVIDERS]
    return joined([start, *(action.history for action in chosen)])


def _paid_in(action: Action) -> frozenset[str | None]:
    return frozenset(amount.token for amount in action.recipe.tokens if amount.raw < 0)


def as_done_to_its_item(place: Place, graph: AppGraph) -> History:
    """Its user's history, and then what others did on the pages of another item, done to this one."""
    own, history = place.state.route, place.state.history
    done = {
        episode.name
        for episode in history
        if episode.route and with_ids_of(own, episode.route) == episode.route
    }
    actions = sorted(filter(provides, graph.actions), key=lambda action: len(action.history))
    for episode in (action.episode for action in actions if action.episode not in history):
        route = with_ids_of(own, episode.route or "")
        if (
            route
            and route != episode.route
            and episode.name not in done
            and not wording.UNDOING.search(episode.name)
        ):
            done.add(episode.name)
            history = (*history, replace(episode, route=route))
    return history


def is_wanting(candidate: Candidate, graph: AppGraph) -> bool:
    """Whether it is an action that has not been completed, rather than another way to one that has."""
    if not candidate.is_open or not candidate.seems_an_action:
        return False
    place = candidate.places[0]
    is_named = is_named_action(place.button)
    waits_for_an_approval = is_approval(place.button) and place.button.disabled
    for action in graph.actions:
        other, is_beside = action.candidate.places[0], action.candidate.key[:4] == candidate.key[:4]
        if waits_for_an_approval and is_beside and place.button.key != other.button.key:
            return False  # as "Approve first" does
        is_namesake = plain_name(other.button.name) == plain_name(place.button.name) and (
            is_named or _is_for_another_token(candidate, action.candidate)
        )
        is_alike = (
            is_namesake
            and action.candidate.key[0] == candidate.key[0]
            and action.candidate.key[3:4] == candidate.key[3:4]
        )
        if action.function in candidate.asked_for or (
            is_alike and not _differ_by_a_verb(candidate, action.candidate)
        ):
            return False
    return True


def _is_for_another_token(one: Candidate, other: Candidate) -> bool:
    """As the forms of the cards "ETH farm" and "DAI farm" are."""
    headings = [candidate.places[0].button.section for candidate in (one, other)]
    is_one_kind = one.key[1] == other.key[1] and plain_name(headings[0]) == plain_name(headings[1])
    return is_one_kind and headings[0] != headings[1]


def wanting(graph: AppGraph) -> list[Candidate]:
    """Of namesakes that have failed in the same way, the first stands for all."""
    found = sorted((c for c in graph.candidates.values() if is_wanting(c, graph)), key=lambda c: c.key)
    return [c for index, c in enumerate(found) if not any(_fail_alike(c, other) for other in found[:index])]


def has_done_only_another_thing(candidate: Candidate, graph: AppGraph) -> bool:
    """As "Add liquidity" has, if it only ever went through while it said "Create pool"."""
    done = {plain_name(action.name) for action in graph.actions}
    is_unmet = candidate.asked_for - {action.function for action in graph.actions}
    is_named = is_named_action(candidate.places[0].button) and not is_approval(candidate.places[0].button)
    return bool(candidate.actions and is_unmet and is_named) and plain_name(candidate.name) not in done


def _fail_alike(one: Candidate, other: Candidate) -> bool:
    is_one_form = one.key[0] == other.key[0] and one.key[2:] == other.key[2:] and one.has_been_tried
    same_reason = is_one_form and one.reason == other.reason and not _differ_by_a_verb(one, other)
    return one.name == other.name and bool(one.asked_for & other.asked_for or same_reason)


def stuck_pages(graph: AppGraph) -> set[str]:
    """Those with something that has not been completed."""
    places = [candidate.places[0] for candidate in wanting(graph)] + list(graph.still_locked.values())
    return {place.state.page for place in places}


def repeats_another(candidate: Candidate) -> bool:
    """It has led only to what another form had."""
    return bool(candidate.actions) and all(action.candidate is not candidate for action in candidate.actions)


def is_unseen(controls: list[Control], page: str, graph: AppGraph) -> bool:
    """Whether one of them, which an action has left on screen, was not there after a reload."""
    for control in (control for control in controls if not control.disabled and not control.href):
        is_worth_it = (
            can_act(control)
            and has_letters(control.name)
            and (
                (is_named_action(control) and control.filled)
                if control.dialog
                else (is_named_action(control) or control.filled)
            )
        )
        is_known = any(
            control.key == place.button.key and not place.button.disabled
            for c in graph.candidates.values()
            for place in c.places
        )
        if is_worth_it and (page, control.key) not in graph.effects and not is_known:
            return True
    return False


def pages_to_revisit(graph: AppGraph, skip: str) -> list[str]:
    """Those that have something to complete first, then those that seem to be about the user."""
    stuck = stuck_pages(graph)
    routes = [route for route in graph.reached if route != skip]
    return sorted(
        routes,
        key=lambda r: (page_of(r) not in stuck, not _PERSONAL.search(f"{r} {graph.routes[r].title}")),
    )


def _differ_by_a_verb(one: Candidate, other: Candidate) -> bool:
    """As two "Confirm" buttons under the tabs "Deposit" and "Withdraw" do."""
    return one.key[1] != other.key[1] and bool(
        wording.CONFIRM.search(one.name)
        or wording.UNDOING.search(one.key[1])
        or "submit" in one.name.casefold()
    )
