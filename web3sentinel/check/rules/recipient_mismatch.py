"""What an action gives goes to another address than the page says."""

import json
import re
from collections.abc import AsyncIterator, Iterator

from web3sentinel.check.promises import Promises, shows
from web3sentinel.check.rule import Recipe, Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.page import wording
from web3sentinel.page.forms import form_of
from web3sentinel.page.screen import Screen
from web3sentinel.records.steps import Click, Step, Type, quoted
from web3sentinel.trace.questions import IsContract

_RECIPIENT = wording.listed("recipient")
_ADDRESS = re.compile(r"0x[0-9a-fA-F]{40}")

_Breach = tuple[str, str, int | None]
"""What the page said, what happened, and where."""


def _for_someone_else(recipe: Recipe) -> Iterator[list[Step]]:
    if steps := recipe.controls.recipient:
        yield recipe.confirming(*recipe.fill, *steps[:2])
        yield recipe.confirming(*recipe.fill, *steps)


@rule("recipient-mismatch", "high", probes=_for_someone_else, needs_a_request=True)
async def recipient_mismatch(scene: Scene) -> AsyncIterator[Violation]:
    if not (promises := Promises.kept_by(scene)):
        return
    attempt = promises.attempt
    sent = json.dumps([request.params for request in attempt.main]).lower()
    if breach := _left_out(promises, sent) or _taken_back(promises, sent) or await _diverted(promises, sent):
        said, actual, mark = breach
        yield Violation(
            title=f"{quoted(attempt.name)} pays another address than it shows",
            expected=f"What the page showed: {said}",
            actual=actual,
            control=attempt.name,
            mark=mark,
            requests=attempt.main,
            views=promises.views(said, "All that it gives"),
        )


def _left_out(promises: Promises, sent: str) -> _Breach | None:
    screen, anchor = promises.form, promises.attempt.moment.control
    form = anchor and (now := screen.again(anchor)) and form_of(screen, now)
    for field in form.fields if form and promises.attempt.moved else ():
        label = screen.label_of(field)
        if _ADDRESS.fullmatch(field.value) and _RECIPIENT.search(f"{label} {field.hints}"):
            promises.scene.count_promise(field.key, checked=True)
            if field.value[2:].lower() not in sent:
                return f"{label}: {field.value}", "That address is nowhere in the request.", field.ref
    return None


def _taken_back(promises: Promises, sent: str) -> _Breach | None:
    """An address was typed, and then its field was emptied, or put away as it had been brought out."""
    for index, moment in enumerate(edits := promises.edits):
        step, field = moment.step, moment.control
        if not (isinstance(step, Type) and field and _ADDRESS.fullmatch(address := step.text or "")):
            continue
        openers = [m.control for m in edits[:index] if m.control and not m.before.at(field.ref)][-1:]
        is_undone = promises.form.at(field.ref) or any(
            isinstance(m.step, Click) and m.control == m.before.again(opener) and not m.after.at(field.ref)
            for m in edits[index:]
            for opener in openers
        )
        if is_undone and address[2:].lower() in sent and not any(_has(s, address) for s in promises.screens):
            actual = f"The request is for {address}, which had been entered and taken back."
            return "no other recipient.", actual, promises.attempt.mark
    return None


async def _diverted(promises: Promises, sent: str) -> _Breach | None:
    """What the user was to receive went to an account that the page never named."""
    attempt = promises.attempt
    changes = [change for ask in attempt.main if ask.effects for change in ask.effects.balance_changes]
    screens = [moment.after for moment in promises.scene.trace.moments[:-1]] + promises.screens
    for term in (term for term in promises.previews if term.role in ("gain", "least")):
        if any(term.is_in(amount.symbol) for amount in attempt.moved):
            continue
        for change in (change for change in changes if term.is_in(change.amount.symbol)):
            is_it = change.holder[2:].lower() in sent and shows(term.number, change.amount.value)
            is_named = any(_has(screen, change.holder) for screen in screens)
            if is_it and not is_named and not await promises.scene.ask(IsContract(change.holder)):
                return term.text, f"{change.amount} went to {change.holder}.", term.mark
    return None


def _has(screen: Screen, address: str) -> bool:
    return screen.shows_address(address) or any(c.value.lower() == address.lower() for c in screen.controls)
