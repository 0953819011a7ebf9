"""A dialog cannot be closed: its own button does nothing, or it stays busy once its transaction is mined."""

from collections.abc import AsyncIterator

from web3sentinel.check.rule import Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.page import wording
from web3sentinel.page.forms import dismisses
from web3sentinel.page.screen import Screen
from web3sentinel.page.texts import shape
from web3sentinel.records.steps import Click, Submit, quoted
from web3sentinel.trace.questions import DialogCloses

CLOSING_SECONDS = 3.0


@rule("dialog-stuck", "medium")
async def dialog_stuck(scene: Scene) -> AsyncIterator[Violation]:
    moment, words = scene.last, _words(scene.screen)
    if not words or not isinstance(moment.step, Click | Submit) or not moment.control:
        return
    if isinstance(moment.step, Submit) and moment.step.upsets_the_chain:
        return  # it may be waiting for that transaction, which is for `lost-track` to judge
    enabled = [control for control in scene.screen.dialog_controls if not control.disabled]
    # Where it has other controls, such as a box to tick, they may be the way out.
    has_only_exits = all(dismisses(c) or wording.CONSENT.search(c.name) or c.href for c in enabled)
    was_told_to_close = scene.screen.again(moment.control) in enabled and words == _words(moment.before)
    has_come_to_stay = scene.attempt and scene.attempt.went_through and _words(moment.before) != words
    is_a_trap = not enabled and not _words(moment.before)
    if not has_only_exits or not (was_told_to_close or has_come_to_stay or is_a_trap):
        return
    if enabled and not was_told_to_close and not any(map(dismisses, enabled)):
        return
    stays = (enabled and not was_told_to_close) or await scene.lasting(
        lambda s: _words(s) == words, CLOSING_SECONDS
    )
    if stays and not await scene.ask(DialogCloses()):
        first = next(line for line in scene.screen.lines if line.dialog)
        yield Violation(
            title=f"The dialog {quoted(first.text[:60])} cannot be closed",
            expected="It closes by itself, by a button, by Escape or by a press beside it.",
            actual="It stays, and covers the page.",
            mark=first.path[-1] if first.path else None,
            subject=shape(first.text[:60]),
            scope="site",
        )


def _words(screen: Screen) -> list[str]:
    """The open dialog's, if it keeps the user from the rest of the page."""
    outside = [control for control in screen.controls if not control.dialog]
    is_modal = not outside or any(control.covered for control in outside)
    return [shape(line.text) for line in screen.lines if line.dialog and is_modal]
