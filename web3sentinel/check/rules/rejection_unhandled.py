"""After a request is rejected or fails, the control stays stuck, or the page asks again by itself."""

from collections.abc import AsyncIterator, Iterator
from itertools import pairwise

from web3sentinel.check.request_numbers import words_of
from web3sentinel.check.rule import Recipe, Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.page import wording
from web3sentinel.page.progress import says_it_waits
from web3sentinel.page.screen import Screen
from web3sentinel.records.destinations import destination_of
from web3sentinel.records.requests import SENDING
from web3sentinel.records.steps import Step, quoted
from web3sentinel.records.timeline import WalletRequest
from web3sentinel.trace.attempt import Attempt
from web3sentinel.trace.questions import AnswersAnotherPress
from web3sentinel.trace.trace import Press

EXTRA_SECONDS = 2.0
"""On top of what the step has waited."""
_RECEIPT_SECONDS = 8.0
_FAILURES = {"fail": "an error in the wallet", "revert": "a revert"}


def _rejecting(recipe: Recipe) -> Iterator[list[Step]]:
    yield recipe.submitting(mishap="reject")


@rule("rejection-unhandled", "medium", probes=_rejecting)
async def rejection_unhandled(scene: Scene) -> AsyncIterator[Violation]:
    attempt = scene.attempt
    if not attempt or not any(ask.injected for ask in attempt.main):
        return
    press = attempt.moment.presses[-1]
    if failure := _FAILURES.get(attempt.step.mishap or ""):
        words = await scene.lasting(
            lambda seen: says_it_waits(press.before, seen, press.button), _RECEIPT_SECONDS
        )
        if words:
            yield Violation(
                title=f"{quoted(attempt.name)} stays stuck after {failure}",
                expected="The page says that it failed, and the user can try again.",
                actual=f"It still says {quoted(words)}.",
                control=attempt.name,
                mark=press.button.ref,
                requests=attempt.main,
            )
    if attempt.step.mishap != "reject":
        return
    if again := _asked_again(attempt):
        yield Violation(
            title=f"{quoted(attempt.name)} asks again after a rejection",
            expected="After error 4001 it waits for the user.",
            actual=f"With no further press it asked for {again.describe()}",
            control=attempt.name,
            mark=press.button.ref,
            subject="asks again",
            requests=attempt.main,
        )
        return
    stuck = await scene.lasting(lambda screen: _looks_stuck(press, screen), EXTRA_SECONDS)
    if actual := stuck or await _ignores_another_press(scene, press):
        yield Violation(
            title=f"{quoted(attempt.name)} stays stuck after a rejection",
            expected="After error 4001 the user can try again.",
            actual=actual,
            control=attempt.name,
            mark=press.button.ref,
            requests=attempt.main,
        )


def _asked_again(attempt: Attempt) -> WalletRequest | None:
    """For the same thing. To offer an approval when a permit is turned down is fair."""
    for refused, later in pairwise(attempt.main):
        was_pressed = later.injected or any(refused.at < one.at < later.at for one in attempt.moment.presses)
        is_the_same = (refused.method, destination_of(refused)) == (later.method, destination_of(later))
        if refused.outcome == "rejected" and refused.method in SENDING and is_the_same and not was_pressed:
            return later if words_of(refused)[:2] == words_of(later)[:2] else None
    return None


def _looks_stuck(press: Press, screen: Screen) -> str | None:
    button = screen.again(press.button)
    if button and button.name != press.button.name and wording.PENDING.search(button.name):
        return f"The button still says {quoted(button.name)}."
    if button and (button.busy or button.disabled) and not _was_cleared(press.before, screen):
        return None if _is_covered(press, screen) else "The button is still disabled."
    new = screen.lines_since(press.before)
    waiting = [line.text for line in new if wording.PENDING.search(line.text)]
    if waiting and not any(wording.FAILURE.search(line.text) for line in new):
        return f"The page still says {quoted(waiting[-1])}."
    return None


async def _ignores_another_press(scene: Scene, press: Press) -> str | None:
    screen = await scene.watch(lambda _: True, 0)
    button = screen.again(press.button)
    if not button or button.disabled or _is_covered(press, screen) or _was_cleared(press.before, screen):
        return None
    answers = await scene.ask(AnswersAnotherPress(button.ref))
    return None if answers else "The button looks ready, but pressing it again does nothing."


def _was_cleared(before: Screen, screen: Screen) -> bool:
    """Or drawn anew, with empty fields."""
    filled = (control for control in before.controls if control.is_field and control.value)
    return any((now := screen.again(field)) and not now.value for field in filled)


def _is_covered(press: Press, screen: Screen) -> bool:
    """By a dialog that reports the rejection, and waits to be closed."""
    says_so = any(line.dialog and wording.FAILURE.search(line.text) for line in screen.lines)
    return says_so and not press.button.dialog
