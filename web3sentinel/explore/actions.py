"""An action is what it does on chain: tell the function that a solved form calls from those known."""

from dataclasses import replace

from eth_utils.crypto import keccak

from web3sentinel.chain.prices import call_trace, price_move_for
from web3sentinel.check.promises import ROUNDING, is_near
from web3sentinel.check.request_numbers import words_of
from web3sentinel.check.rule import Recipe
from web3sentinel.explore.candidates import Action, Candidate
from web3sentinel.explore.journey import Journey
from web3sentinel.explore.solver import Solution
from web3sentinel.explore.states import Episode
from web3sentinel.page.routes import route_pattern
from web3sentinel.page.screen import Screen
from web3sentinel.page.terms import Role, prices_on, terms_on
from web3sentinel.page.texts import plain_name
from web3sentinel.records.chain_steps import MovePrice
from web3sentinel.records.destinations import destination_of
from web3sentinel.records.intent import TokenAmount, is_one_for_another
from web3sentinel.records.requests import SENDING, is_approval, is_sign_in
from web3sentinel.records.steps import Submit, quoted
from web3sentinel.records.timeline import GuardDecision, WalletRequest
from web3sentinel.trace.attempt import UNNAMED, Attempt

APPROVE = "0x095ea7b3"
_OF_ANY_TOKEN = (APPROVE, "0xa9059cbb")  # and transfer
_OF_A_POSITION: tuple[Role, ...] = ("profit", "liquidation")
_KEY_OF_A_BUTTON = 3
_FIRST_WORDS = 16
_START_OF_A_CONTRACT = 4_000


async def actions_in(
    solution: Solution, candidate: Candidate, journey: Journey
) -> tuple[Action, list[Action]]:
    """Add the solution's function to the graph, and the approval before it. Returns it, and the new ones."""
    attempt, recipe, episode = solution.attempt, solution.recipe, episode_of(solution, candidate, journey)
    request = last_request_of(attempt)
    is_preliminary = isinstance(request, WalletRequest) and (is_approval(request) or is_sign_in(request))
    name = _name_of(attempt, candidate)
    recipe = replace(
        await _with_what_it_moves(recipe, attempt, journey),
        first_request=is_preliminary,
        prepares=is_preliminary and not attempt.approvals,
        needs_approval=bool(solution.approval) and not is_preliminary,
    )
    action = await _action(name, request, recipe, episode, solution, candidate, journey)
    found = [action]
    if (approving := solution.approval) and not is_preliminary:
        press = next(p for p in reversed(approving.moment.presses) if p.at <= approving.approvals[0].at)
        action.approves_apart = (
            not any(ask.at >= press.at for ask in attempt.main) or press is not attempt.moment.presses[-1]
        )
        first_part = Recipe(target=recipe.target, fill=recipe.fill, first_request=True, prepares=True)
        label = (
            press.button.name if plain_name(press.button.name) != plain_name(name) else f"{name}: approval"
        )
        steps = (*episode.steps[:-1], Submit(target=recipe.target, first_request=True))
        first_episode = replace(episode, name=quoted(label), steps=steps)
        found.append(
            await _action(
                label, approving.approvals[0], first_part, first_episode, solution, candidate, journey
            )
        )
    new = []
    for one in found:
        if (known := next((other for other in journey.graph.actions if _is_same(one, other)), None)) is None:
            journey.graph.actions.append(one)
            new.append(one)
        if (known or one) not in candidate.actions:
            candidate.actions.append(known or one)
    return action, new


def last_request_of(attempt: Attempt) -> WalletRequest | GuardDecision:
    asks = attempt.main or [ask for ask in attempt.asks if ask.outcome == "blocked"]
    return asks[-1] if asks else attempt.writes[-1]


def episode_of(solution: Solution, candidate: Candidate, journey: Journey) -> Episode:
    attempt, recipe, state = solution.attempt, solution.recipe, solution.state
    spent = tuple(abs(amount.value) for amount in attempt.moved if amount.decimals is not None)
    steps = (*state.reach, *recipe.fill, Submit(target=recipe.target))
    return Episode(
        quoted(_name_of(attempt, candidate)), state.route, steps, frozenset(journey.needed_tokens), spent
    )


def _name_of(attempt: Attempt, candidate: Candidate) -> str:
    return attempt.name or candidate.name or UNNAMED


async def _with_what_it_moves(recipe: Recipe, attempt: Attempt, journey: Journey) -> Recipe:
    dealt = [amount for amount in attempt.moved if amount.token in journey.exploration.funds.kit]
    typed = [one for one in attempt.moved if recipe.value and is_near(-one.value, recipe.value, ROUNDING)]
    paid = [one for one in typed if one in dealt or not one.token]
    # A button such as "Claim" may stand in a form without reading its fields.
    is_blank = all(ask.method == SENDING[0] and words_of(ask) == [0] for ask in attempt.main) and attempt.main
    return replace(
        recipe,
        amount=None if is_blank else recipe.amount,
        tokens=dealt,
        spends=paid[:1],
        price_move=await _price_move(attempt, attempt.moment.before, _OF_A_POSITION, "2", journey),
        loan_price_move=await _price_move(attempt, attempt.moment.after, ("health",), "20", journey),
        is_a_trade=_is_a_trade(attempt),
    )


def _is_a_trade(attempt: Attempt) -> bool:
    is_two_sided = is_one_for_another(attempt.moved) and not attempt.is_at_par
    return is_two_sided and not any(attempt.has_minted(one.token) for one in attempt.moved if one.token)


async def _price_move(
    attempt: Attempt, screen: Screen, roles: tuple[Role, ...], percent: str, journey: Journey
) -> MovePrice | None:
    """For an action that pays out, where the screen has a figure with one of those roles."""
    if not (chain := journey.anvil) or not any(amount.raw > 0 for amount in attempt.moved):
        return None
    terms, sent = terms_on(screen), attempt.main[-1].transaction_hash
    if not sent or not any(term.role in roles for term in terms):
        return None
    return await price_move_for(chain, await call_trace(chain, sent), prices_on(screen), percent)


async def function_of(request: WalletRequest | GuardDecision, journey: Journey) -> tuple[str, ...]:
    """Contracts with the same code, such as the pools of one factory, count as one."""
    if isinstance(request, GuardDecision):
        return request.method, route_pattern(request.url)
    to, selector = destination_of(request)
    if to is None and request.method == SENDING[0]:
        sent = request.params[0] if isinstance(request.params, list) and request.params else {}
        return "deploy", keccak(text=str(sent.get("data"))[:_START_OF_A_CONTRACT]).hex()
    if selector is None:
        return request.method, request.intent.action if request.intent else ""
    if selector in _OF_ANY_TOKEN or not (chain := journey.anvil):
        return "", selector
    return keccak(text=await chain.rpc("eth_getCode", to, "latest")).hex(), selector


def manner_of(attempt: Attempt) -> object:
    """Tells apart two calls of a function that leave other things behind, as a market and a limit order."""
    events = {event.name for ask in attempt.main if ask.effects for event in ask.effects.events}
    blanks = [not word for ask in attempt.main for word in words_of(ask)[:_FIRST_WORDS]]
    return frozenset(events - {"Approval"}), tuple(blanks)


async def _action(
    name: str,
    request: WalletRequest | GuardDecision,
    recipe: Recipe,
    episode: Episode,
    solution: Solution,
    candidate: Candidate,
    journey: Journey,
) -> Action:
    is_asked = isinstance(request, WalletRequest)
    to, selector = destination_of(request) if isinstance(request, WalletRequest) else (None, None)
    return Action(
        name=name,
        function=await function_of(request, journey),
        label=request.intent.action
        if request.intent
        else request.method
        if is_asked
        else f"{request.method} to the server",
        to=to,
        selector=selector,
        outcome=request.outcome if isinstance(request, WalletRequest) else None,
        candidate=candidate,
        state=solution.state,
        recipe=recipe,
        episode=episode,
        filled=solution.attempt.moment.before,
        shares=() if recipe.first_request else _shares_from(solution.attempt),
        flows=frozenset(
            (one.token, one.raw > 0) for one in solution.attempt.moved if not recipe.first_request
        ),
    )


def _shares_from(attempt: Attempt) -> tuple[TokenAmount, ...]:
    return tuple(attempt.minted) if any(one.raw < 0 for one in attempt.moved) else ()


def _is_same(one: Action, other: Action) -> bool:
    if one.function != other.function:
        return False
    same_form = (
        one.candidate.key[2:4] == other.candidate.key[2:4] and len(one.candidate.key) > _KEY_OF_A_BUTTON
    )
    if one.recipe.prepares or other.recipe.prepares:  # each form's approval can go wrong in its own way
        mains = [action.candidate.actions[:1] for action in (one, other)]
        return mains[0] == mains[1] or (
            same_form and one.candidate.key[0] == other.candidate.key[0] and not one.recipe.amount
        )
    is_generic = one.function[0] in ("", "deploy") or one.selector in (None, "0x")
    is_namesake = plain_name(one.name) == plain_name(other.name)
    return one.candidate is other.candidate or (is_namesake and (same_form or not is_generic))
