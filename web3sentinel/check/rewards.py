"""Whether collecting rewards pays what the page showed as due, and leaves nothing due."""

import re
from collections.abc import Iterator
from decimal import Decimal

from web3sentinel.check.promises import Breach, Promises, size_of
from web3sentinel.check.rule import Recipe
from web3sentinel.page import wording
from web3sentinel.page.control import Control
from web3sentinel.page.screen import Screen
from web3sentinel.page.terms import Term, nearest_to, terms_on
from web3sentinel.records.chain_steps import Mine, MoveTime
from web3sentinel.records.steps import Reload, Step
from web3sentinel.trace.questions import InAnotherTab

_COLLECTS = re.compile(rf"{wording.COLLECTING.pattern}\W*$", re.IGNORECASE)
_DUE, _HELD_BACK = wording.listed("due_to_claim"), wording.listed("held_back")
_EVERYONES = wording.listed("everyones")
_DAY = 86_400
_MOST_OF_IT = Decimal("0.9")


def a_day_later(recipe: Recipe) -> Iterator[list[Step]]:
    """By then, what accrues while the page is read counts for nothing."""
    if _COLLECTS.search(recipe.target.name) and not recipe.fill:
        yield recipe.confirming(MoveTime(seconds=_DAY, page_clock=True), Mine(), Reload())


async def wrong_rewards(promises: Promises) -> Breach | None:
    attempt, scene = promises.attempt, promises.scene
    has_waited = any(isinstance(moment.step, MoveTime) for moment in scene.trace.moments)
    if not (has_waited and attempt.button and (due := _due_by(attempt.button, promises.form))):
        return None
    scene.count_promise(due.key, checked=True)
    gained = [amount for amount in attempt.moved if amount.raw > 0]
    least = due.number.value * _MOST_OF_IT - due.number.precision
    if least <= 0 or _HELD_BACK.search(promises.form.text):
        return None
    paid = [amount for amount in gained if due.is_in(amount.symbol)] or gained
    got = " and ".join(str(size_of(amount)) for amount in paid) or "nothing"
    later = next((one for one in terms_on(await scene.ask(InAnotherTab())) if one.key == due.key), None)
    if later and later.number.value > least:
        return Breach(
            "reward", due.text, due.mark, f"The wallet got {got}. A reload still shows {later.text}."
        )
    # Points, and rewards that are staked again, never reach the wallet.
    if paid and all(amount.value < least and due.is_in(amount.symbol) for amount in paid):
        return Breach("reward", due.text, due.mark, f"The wallet got {got}.")
    return None


def _due_by(button: Control, screen: Screen) -> Term | None:
    """The figure nearest to it. Of two buttons that collect, a bare "Claim" may be for something else."""
    others = {c.name for c in screen.reachable if c.role == "button" and _COLLECTS.search(c.name)}
    if button.name not in others or (len(others) > 1 and len(button.name.split()) == 1):
        return None
    terms = [
        term
        for term in terms_on(screen)
        if _DUE.search(term.label) and not _EVERYONES.search(term.label) and term.unit not in ("%", "$")
    ]
    return nearest_to(button, terms)
