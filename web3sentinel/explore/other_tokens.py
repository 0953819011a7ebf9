"""Find the way to a form with other tokens, where no pickers choose them all: a table's rows, or a switch."""

import re
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace

from web3sentinel.explore.candidates import Action
from web3sentinel.explore.journey import Journey
from web3sentinel.explore.states import State
from web3sentinel.explore.variants import shows
from web3sentinel.page.control import Control
from web3sentinel.page.fields import purpose_of
from web3sentinel.page.forms import form_of, is_a_helper
from web3sentinel.page.presets import share_of
from web3sentinel.page.screen import Screen
from web3sentinel.page.texts import has_letters
from web3sentinel.records.steps import Click

Finder = Callable[[Action, Journey], Awaitable[State | None]]

_ARROW = re.compile("[\u2190-\u21ff\u27f0-\u27ff]|->")


def other_ways_to(action: Action, journey: Journey) -> Iterator[tuple[str, Finder]]:
    is_opened = any(isinstance(step, Click) for step in action.state.reach[-1:])
    if is_opened and action.recipe.amount and _with_other_decimals(action, journey):
        yield "in another row", _in_another_row
    pickers = journey.graph.with_pickers(action.candidate.places[0]).pickers
    if action.recipe.is_a_trade and len(pickers) < len(action.flows):
        yield "the other way round", _turned_round


async def _turned_round(action: Action, journey: Journey) -> State | None:
    """By an icon between the amount and what it comes to, or by a button with an arrow."""
    await journey.arrive(action.state)
    await journey.do(action.recipe.chosen)
    screen, amount = journey.screen, action.recipe.amount
    field = amount and screen.find(amount.target, fits=lambda control: control.is_field)
    if not field or not (form := form_of(screen, field)):
        return None
    sides = [screen.controls.index(one) for one in form.fields if purpose_of(one, screen) == "amount"]
    between = screen.controls[sides[0] : [*sides, screen.controls.index(form.commit)][1]] if sides else []
    icons = [one for one in between if not has_letters(one.name) or is_a_helper(one)]
    arrows = [one for one in screen.reachable if form.box in one.path and _ARROW.search(one.name)]
    for switch in [*arrows, *icons]:
        if switch.role == "button" and not (
            switch.disabled or share_of(switch, screen) or switch in form.actions
        ):
            step = Click(target=screen.target_for(switch))
            return action.state.then(str(step), *action.recipe.chosen, step)
    return None


async def _in_another_row(action: Action, journey: Journey) -> State | None:
    """For a token with other decimals."""
    *way, click = action.state.reach
    await journey.arrive(table := replace(action.state, reach=tuple(way)))
    screen, symbols = journey.screen, _with_other_decimals(action, journey)
    opener = screen.find(click.target) if isinstance(click, Click) else None
    openers = [c for c in screen.reachable if opener and (c.name, c.style) == (opener.name, opener.style)]
    for other in (other for other in openers if other != opener and not other.disabled):
        if any(shows(_row_of(other, openers, screen), symbol) for symbol in symbols):
            step = Click(target=screen.target_for(other))
            return table.then(str(step), step)
    return None


def _with_other_decimals(action: Action, journey: Journey) -> list[str]:
    tokens = journey.exploration.funds.choices
    return [token.symbol for token in tokens if token.symbol and token.decimals != action.recipe.places]


def _row_of(button: Control, alike: list[Control], screen: Screen) -> str:
    """The text of the widest box that holds none of its namesakes."""
    others = {box for other in alike if other != button for box in other.path}
    row = next((box for box in button.path if box not in others), None)
    return " ".join(line.text for line in screen.lines if row in line.path)
