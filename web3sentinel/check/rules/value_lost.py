"""An action wipes out what the user had earned, and the page did not warn of it."""

from collections.abc import AsyncIterator

from web3sentinel.check.promises import Promises
from web3sentinel.check.rule import Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.page import wording
from web3sentinel.page.terms import terms_on
from web3sentinel.records.steps import quoted
from web3sentinel.trace.questions import InAnotherTab

_EARNED, _WARNING = wording.listed("earned"), wording.listed("forfeit")


@rule("value-lost", "high", needs_a_request=True)
async def value_lost(scene: Scene) -> AsyncIterator[Violation]:
    promises = None if scene.has_switched_account else Promises.kept_by(scene)
    if not promises or not (moved := promises.attempt.moved) or any(amount.raw > 0 for amount in moved):
        return
    attempt, entered = promises.attempt, promises.attempt.entered
    # Otherwise the rewards may have been set off against the payment.
    if not entered or not any(-amount.value == entered.value for amount in moved):
        return
    previews, before = {term.key for term in promises.previews}, terms_on(promises.form)
    blank = {term.key for term in terms_on(entered.moment.before) if term.number.value > 0}
    earned = [t for t in before if t.key in blank and t.unit != "%" and _EARNED.search(t.label)]
    if not earned or any(_WARNING.search(screen.text) for screen in promises.screens):
        return
    after = {term.key: term for term in terms_on(await scene.ask(InAnotherTab()))}
    rises = {t: after[t.key].number.value - t.number.value for t in before if t.key in after}
    # A figure that has risen by anything else than the entry may be where they went.
    others = [t for t, rise in rises.items() if rise > 0 and rise != entered.value and t.key not in previews]
    for term in (term for term in earned if term in rises):
        lost = -rises[term]
        if lost > term.number.value * 9 / 10 and not any(other.unit in (term.unit, "") for other in others):
            yield Violation(
                title=f"{quoted(attempt.name)} wipes out {quoted(term.label)}",
                expected=f"{term.text} is kept or paid out, or the page warns that it will be lost.",
                actual=f"It is {after[term.key].number.text} now, and the wallet got nothing.",
                control=attempt.name,
                mark=term.mark,
                requests=attempt.main,
                views=promises.views(term.text, f"{lost:f} {term.unit}".strip()),
            )
            return
