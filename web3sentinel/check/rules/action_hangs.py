"""A click gives no feedback and no wallet request, or a wait that never ends."""

from collections.abc import AsyncIterator

from web3sentinel.check.rule import Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.page import wording
from web3sentinel.page.control import Control
from web3sentinel.page.forms import form_of
from web3sentinel.page.progress import is_working
from web3sentinel.page.screen import Screen
from web3sentinel.records.requests import asks_of, writes_of
from web3sentinel.records.steps import quoted
from web3sentinel.records.timeline import PageError, WalletRequest

EXTRA_SECONDS = 2.0
"""On top of what the step has waited."""


@rule("action-hangs", "high")
async def action_hangs(scene: Scene) -> AsyncIterator[Violation]:
    attempt = scene.attempt
    if not attempt or not attempt.is_fair or not attempt.moment.presses:
        return
    press = attempt.moment.presses[-1]
    # A review's small print, such as "or the transaction will revert", is no answer to its own button.
    small_print = {line.text for line in press.before.lines} if len(attempt.moment.presses) > 1 else set()
    has_complained = any(line.text not in small_print or not line.dialog for line in attempt.complaints)
    if has_complained or attempt.is_a_dry_faucet or not _promises_something(press.button, press.before):
        return
    if _has_answered_already(scene, press.before):
        return

    def symptom(screen: Screen) -> str | None:
        if scene.timeline.of(WalletRequest, since=press.at) and (
            asks_of(scene.timeline, press.at) or not press.reacted
        ):
            return None
        if press.reacted:
            return "The page stays busy" if is_working(press.before, screen, press.button) else None
        still = not screen.differs_from(press.before) and not writes_of(scene.timeline, press.at)
        return "Nothing changed on screen" if still else None

    logged = [
        error.message for error in scene.timeline.of(PageError, since=press.at) if error.source == "console"
    ]
    failure = attempt.moment.failed_estimate or next(iter(logged), "").partition("\n")[0][:200]
    cause = f" Out of the user's sight, it failed: {failure}" if failure else ""
    if attempt.moment.tabs == 1 and (found := await scene.lasting(symptom, EXTRA_SECONDS)):
        yield Violation(
            title=f"{quoted(attempt.name)} hangs",
            expected="A wallet request, a result or a message.",
            actual=f"{found}, and the wallet was asked nothing.{cause}",
            control=attempt.name,
            mark=press.button.ref,
            # Then it has ended, only in silence, and it may well be that this user is not entitled to it.
            severity="low" if cause and not press.reacted and not scene.has_just_worked else None,
            unless_completed=not scene.has_just_worked,
        )


def _has_answered_already(scene: Scene, screen: Screen) -> bool:
    """What the page said to the last go is still there, and holds for this one too."""
    earlier = scene.earlier_attempt
    said = {line.text for line in earlier.messages()} if earlier and not earlier.evidence else set()
    return any(line.text in said and not line.live for line in screen.lines)


def _promises_something(button: Control, screen: Screen) -> bool:
    """A "Buy" beside a "Sell", above their form, is a tab, which does nothing if it is chosen already."""
    if form_of(screen, button):
        return True
    siblings = [c for c in screen.controls if c.role == "button" and c.path[:-1] == button.path[:-1]]
    later = screen.controls[screen.controls.index(button) :]
    is_above_a_form = any(c.is_field or c.name == button.name for c in later[1:])
    is_tab = len(siblings) > (1 if is_above_a_form else 2) or wording.A_RATE.search(button.name)
    acts = wording.ACTION.search(button.name) or wording.FAUCET.search(button.name)
    return bool(acts) and not is_tab and not button.navigates
