"""See an action through: its button, any approval, any confirmation dialog, and the wait for the result."""

import contextlib
from dataclasses import dataclass

from web3sentinel.core import either
from web3sentinel.drive.tab import ACTION_TIMEOUT_MS, Tab
from web3sentinel.errors import StepFailed
from web3sentinel.page import wording
from web3sentinel.page.forms import can_act, form_of, is_approval
from web3sentinel.page.screen import Control, Screen, shape
from web3sentinel.records.requests import asks_of, is_preliminary, writes_of
from web3sentinel.records.steps import Submit, quoted
from web3sentinel.records.timeline import WalletRequest

ENABLING_SECONDS = 1.5
"""For a debounced quote to enable the button."""
REACTION_SECONDS = 3.0
RECEIPT_SECONDS = 9.0
"""viem and ethers look for a receipt every 4 s."""
RECOVERY_SECONDS = 4.0
DOUBLE_CLICK_HOLD_SECONDS = 0.8
_BUTTON_DOWN_MS = 45
_SLOW_NETWORK = {"offline": False, "latency": 600, "downloadThroughput": -1, "uploadThroughput": -1}
_MAX_PRESSES = 5


@dataclass(frozen=True)
class Press:
    button: Control
    before: Screen
    at: float
    reacted: bool
    """Anything at all followed: a change on screen, a request, a dialog."""


async def submit(tab: Tab, step: Submit, anchor: Control) -> list[Press]:
    """The buttons that were pressed. None, if the form's button stayed disabled and the step is optional."""
    presses: list[Press] = []
    async with contextlib.AsyncExitStack() as faults:
        if step.mishap and tab.user.wallets:
            await _arrange(tab, step, faults)
        while len(presses) < _MAX_PRESSES:
            screen = await tab.until(lambda seen: _next_button(seen, step, anchor, presses), ENABLING_SECONDS)
            if (button := _next_button(screen, step, anchor, presses)) is None:
                break
            is_retry = any(press.button.ref == button.ref and _led_nowhere(tab, press) for press in presses)
            twice = step.mishap == "double-click" and not is_approval(button) and not is_retry
            presses.append(press := await _press(tab, button, screen, twice=twice))
            if await _needs_another(tab, press, anchor):
                continue
            # A second click may close the dialog that the first opened.
            was_undone = twice and _led_nowhere(tab, press)
            # An "Approve" that turns the amount down does not speak for the button beside it.
            has_neighbour = anchor.is_field and is_approval(button) and len(presses) == 1 and press.reacted
            if not (was_undone or (has_neighbour and _led_nowhere(tab, press))):
                break
    if not presses and not step.optional:
        form = form_of(screen, _again(screen, step, anchor) or anchor)
        button = form.actions[0] if form and anchor.is_field else anchor
        raise StepFailed(
            f"{quoted(button.name)} is disabled" if button.disabled else "its form has no button"
        )
    return presses


def is_working(before: Screen, screen: Screen, button: Control) -> bool:
    """Whether the page says, in words or states that it did not have before, that it is still at it."""
    old = {shape(line.text) for line in before.lines}
    # Only the last message counts, where a log keeps the earlier ones.
    new = [line for line in screen.lines if shape(line.text) not in old and not line.live]
    outcome = any(wording.OUTCOME.search(line.text) and not wording.PENDING.search(line.text) for line in new)
    waiting = [line for line in new if wording.PENDING.search(line.text)]
    now = same_control(screen, button)
    if now and (now.busy or (now.name != button.name and wording.PENDING.search(now.name))):
        return True
    was_off = {control.ref for control in before.controls if control.disabled}
    moved_on = outcome or any(c.ref in was_off and not c.disabled for c in screen.controls)
    if now and now.disabled and now.name == button.name and not moved_on:
        return _values(screen) == _values(before) or bool(waiting)
    return bool(waiting) and not outcome


def same_control(screen: Screen, control: Control) -> Control | None:
    """The control again, or its namesake if the page has redrawn it."""
    kept = (c for c in screen.controls if c.ref == control.ref)
    key = (control.role, shape(control.name), control.section)
    return next(kept, None) or next(
        (c for c in screen.controls if (c.role, shape(c.name), c.section) == key), None
    )


async def _arrange(tab: Tab, step: Submit, faults: contextlib.AsyncExitStack) -> None:
    wallet = tab.user.wallet
    faults.push_async_callback(lambda: either(wallet.clear_faults()))
    if step.mishap != "double-click":
        fault = {"reject": wallet.reject_next, "fail": wallet.fail_next, "revert": wallet.revert_next}
        await either(fault[step.mishap or "fail"](when=lambda request: not is_preliminary(request)))


def _led_nowhere(tab: Tab, press: Press) -> bool:
    return not asks_of(tab.timeline, press.at) and not writes_of(tab.timeline, press.at)


def _again(screen: Screen, step: Submit, anchor: Control) -> Control | None:
    return next((c for c in screen.controls if c.ref == anchor.ref), None) or screen.find(step.target)


def _next_button(screen: Screen, step: Submit, anchor: Control, presses: list[Press]) -> Control | None:
    if presses and (confirm := _confirmation(presses[0].before, screen)):
        return confirm
    if (control := _again(screen, step, anchor)) is None:
        return None
    if (form := form_of(screen, control)) is None:
        return None if control.disabled or control.is_field or (presses and _leaves(control)) else control
    approved = any(is_approval(press.button) for press in presses)
    if form.approval and not form.approval.disabled and not approved and not _says_done(form.approval):
        return form.approval
    button = form.actions[0] if control.is_field else control
    stale = approved and is_approval(button)  # the page has yet to see the allowance
    return None if button.disabled or stale or _leaves(button) else button


def _leaves(button: Control) -> bool:
    return bool(wording.LEAVE.search(button.name))


def _says_done(approval: Control) -> bool:
    return "approved" in approval.name.casefold()


def _confirmation(before: Screen, screen: Screen) -> Control | None:
    """The main button of a review step that has appeared since `before`."""
    known = {(control.ref, shape(control.name)) for control in before.controls}
    new = [c for c in screen.controls if not c.disabled and (c.ref, shape(c.name)) not in known]
    if any(control.is_field and not control.value for control in new):
        return None  # a form to fill, not a review
    appeared = list(filter(can_act, new))
    confirming = [
        c for c in appeared if wording.CONFIRM.search(c.name) and not wording.PENDING.search(c.name)
    ]
    acting = [c for c in appeared if c.dialog and (wording.ACTION.search(c.name) or is_approval(c))]
    return next(iter(confirming or acting), None)


async def _press(tab: Tab, button: Control, before: Screen, *, twice: bool) -> Press:
    at, changes = tab.timeline.now(), await tab.changes_seen()
    await (_double_click(tab, button) if twice else tab.click(button))

    def reacted(screen: Screen) -> bool:
        asked = asks_of(tab.timeline, at) or writes_of(tab.timeline, at)
        stopped_by_browser = any(c.invalid and c.form == button.form for c in screen.controls)
        return bool(asked or stopped_by_browser or screen.differs_from(before))

    screen = await tab.until(reacted, REACTION_SECONDS)
    return Press(button, before, at, reacted(screen) or await tab.changes_seen() > changes)


async def _double_click(tab: Tab, button: Control) -> None:
    # Each prompt stays open for a moment, as it does while a person reads it.
    for wallet in tab.user.wallets * 2:
        await either(wallet.delay_next(DOUBLE_CLICK_HOLD_SECONDS))
    element = await tab.element(button.ref)
    # And a server on loopback is kept from answering between the two clicks, as no real one would.
    network = await either(tab.page.context.new_cdp_session(tab.page))
    try:
        await either(network.send("Network.enable"))
        await either(network.send("Network.emulateNetworkConditions", _SLOW_NETWORK))
        await either(element.click(click_count=2, delay=_BUTTON_DOWN_MS, timeout=ACTION_TIMEOUT_MS))
    finally:
        await either(network.detach())


async def _needs_another(tab: Tab, press: Press, anchor: Control) -> bool:
    """Wait for the press to run its course, and say whether the action itself is still to come."""

    def asks() -> list[WalletRequest]:
        return asks_of(tab.timeline, press.at)

    def at_rest(screen: Screen) -> bool:
        if any(request.outcome == "held" for request in asks()):
            return tab.user.wallet.approve == "manual"
        refused = [request for request in asks() if request.outcome in ("rejected", "blocked")]
        gave_it_time = refused and tab.timeline.now() - refused[-1].at > RECOVERY_SECONDS
        return bool(gave_it_time) or not is_working(press.before, screen, press.button)

    def only_prepared() -> bool:
        granted = all(is_preliminary(r) and r.outcome in ("mined", "signed") for r in asks())
        return bool(asks()) and granted

    await tab.settle()
    for _ in range(_MAX_PRESSES):
        count = len(asks())
        await tab.until(lambda screen: at_rest(screen) or len(asks()) > count, RECEIPT_SECONDS)  # noqa: B023
        if only_prepared() and not _prepares(press.button) and len(asks()) == count:
            # One click may approve and then act, with nothing on screen between the two.
            await tab.until(lambda _: len(asks()) > count, RECEIPT_SECONDS / 2)  # noqa: B023
        screen = await tab.settle()
        if len(asks()) == count:
            break
    if asks():
        return only_prepared() and (anchor.is_field or not _prepares(anchor))
    return _confirmation(press.before, screen) is not None


def _prepares(button: Control) -> bool:
    """Whether an approval or a sign-in is all that it is for."""
    return is_approval(button) or bool(wording.SIGN_IN.search(button.name))


def _values(screen: Screen) -> list[str]:
    return [control.value for control in screen.controls if control.is_field and not control.disabled]
