"""Find the way to a form for a token with other decimals, where each row of a table opens that form."""

from dataclasses import replace

from web3sentinel.explore.graph import Action, State
from web3sentinel.explore.journey import Journey
from web3sentinel.explore.variants import shows
from web3sentinel.page.screen import Control, Screen
from web3sentinel.records.steps import Click


def may_have_other_rows(action: Action, journey: Journey) -> bool:
    is_opened = any(isinstance(step, Click) for step in action.state.reach[-1:])
    return bool(is_opened and action.recipe.amount and _with_other_decimals(action, journey))


async def in_another_row(action: Action, journey: Journey) -> State | None:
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
