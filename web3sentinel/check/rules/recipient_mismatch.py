"""What an action gives goes to another address than the page says."""

import json
import re
from collections.abc import AsyncIterator, Iterator
from decimal import Decimal

from web3sentinel.check.claims import amounts_named
from web3sentinel.check.promises import Promises, shows
from web3sentinel.check.rule import Recipe, Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.page import wording
from web3sentinel.page.forms import form_of
from web3sentinel.page.screen import Screen
from web3sentinel.records.steps import Click, CloseDialog, Step, Type, quoted
from web3sentinel.trace.attempt import Attempt
from web3sentinel.trace.questions import IsContract

_RECIPIENT = wording.listed("recipient")
_ADDRESS = re.compile(r"0x[0-9a-fA-F]{40}")
_SOMEONE_ELSE = "0x" + "5e" * 20
_SLIPPAGE = Decimal("0.01")

_Breach = tuple[str, str, int | None]
"""What the page said, what happened, and where."""


def _for_someone_else(recipe: Recipe) -> Iterator[list[Step]]:
    for step in [
        one for one in recipe.entries if isinstance(one, Type) and _ADDRESS.fullmatch(one.text or "")
    ][:1]:
        another = step.model_copy(update={"text": _SOMEONE_ELSE})
        again = [another if one is step else one for one in recipe.entries]
        yield recipe.confirming(*recipe.submitting(mishap="reject"), CloseDialog(), *again)
        yield recipe.confirming(*recipe.done_once(), *again)
    if steps := recipe.controls.recipient:
        yield recipe.confirming(*recipe.fill, *steps[:-1])
        yield recipe.confirming(*recipe.fill, *steps)
        yield recipe.confirming(
            *recipe.chosen, *steps[:-1], *recipe.done_once()[len(recipe.chosen) :], *recipe.entries
        )


@rule("recipient-mismatch", "high", probes=_for_someone_else, needs_a_request=True)
async def recipient_mismatch(scene: Scene) -> AsyncIterator[Violation]:
    if not (promises := Promises.kept_by(scene)):
        return
    attempt = promises.attempt
    sent = json.dumps([request.params for request in attempt.main]).lower()
    breach = _left_out(promises, sent) or _taken_back(promises, sent) or _left_over(promises, sent)
    if breach := breach or await _diverted(promises, sent):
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
        is_a_recipient = _RECIPIENT.search(f"{label} {field.hints}") or (form and len(form.fields) == 1)
        if _ADDRESS.fullmatch(field.value) and is_a_recipient:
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


def _left_over(promises: Promises, sent: str) -> _Breach | None:
    """An address was typed for an earlier go, has left the screen, and is paid again."""
    attempt, earlier = promises.attempt, promises.scene.trace.moments[: -len(promises.edits) - 1]
    typed = {(m.step.text or "").lower() for m in earlier if isinstance(m.step, Type)}
    for change in attempt.changes:
        is_paid = (
            change.amount.raw > 0 and change.holder.lower() in typed and change.holder[2:].lower() in sent
        )
        if is_paid and not any(_has(screen, change.holder) for screen in promises.screens):
            actual = f"{change.amount} went to {change.holder}, the recipient of an earlier go."
            return "no other recipient.", actual, attempt.mark
    return None


async def _diverted(promises: Promises, sent: str) -> _Breach | None:
    """What the user was to receive went to an account that the page never named."""
    attempt = promises.attempt
    screens = [moment.after for moment in promises.scene.trace.moments[:-1]] + promises.screens
    symbols = {str(amount.symbol).casefold() for amount in attempt.moved}
    for claim in (claim for claim in amounts_named(promises) if claim.unit.casefold() not in symbols):
        for change in attempt.changes:
            holder, amount = change.holder, change.amount
            is_it = claim.unit.casefold() == str(amount.symbol).casefold() and holder[2:].lower() in sent
            is_named = any(_has(screen, holder) for screen in screens)
            if not is_it or is_named or not shows(claim.number, amount.value, _SLIPPAGE):
                continue
            # Another contract may keep it for the user, but not the token's own, or a router.
            is_lost = holder == amount.token or _has_passed_on(attempt, holder)
            if is_lost or not await promises.scene.ask(IsContract(holder)):
                return claim.text, f"{amount} went to {holder}.", claim.mark
    return None


def _has_passed_on(attempt: Attempt, holder: str) -> bool:
    """As a router does: it was called, and has kept none of what the user paid."""
    is_called = any(ask.intent and ask.intent.to == holder for ask in attempt.main)
    is_a_swap = bool(wording.TRADE.search(attempt.name)) and all(amount.raw < 0 for amount in attempt.moved)
    return is_called and is_a_swap and sum(change.holder == holder for change in attempt.changes) == 1


def _has(screen: Screen, address: str) -> bool:
    return screen.shows_address(address) or any(c.value.lower() == address.lower() for c in screen.controls)
