"""See an action through: its button, any approval, any confirmation dialog, and the wait for the result."""

import contextlib
from collections.abc import Callable

from playwright.async_api import Error as PlaywrightError

from web3sentinel.chain.anvil import Anvil
from web3sentinel.core import either
from web3sentinel.drive.pictures import Picture
from web3sentinel.drive.tab import ACTION_TIMEOUT_MS, Tab
from web3sentinel.drive.upsets import front_run, let_a_rival_trade, undo_by_reorg, upset_pending
from web3sentinel.errors import StepFailed
from web3sentinel.page import wording
from web3sentinel.page.control import Control
from web3sentinel.page.forms import Form, form_of, is_approval, is_named_action
from web3sentinel.page.progress import confirmation, may_be_working, next_step, was_ahead_of_a_quote
from web3sentinel.page.screen import Screen
from web3sentinel.page.texts import shape
from web3sentinel.records.requests import asks_of, is_ask, is_for_a_typed_spender, is_preliminary, writes_of
from web3sentinel.records.steps import AFTER_THE_HASH, DOUBLE_CLICK_HOLD_SECONDS, Submit, quoted
from web3sentinel.records.timeline import WalletRequest
from web3sentinel.trace.trace import Moment, Press

ENABLING_SECONDS = 1.5
"""For a debounced quote to enable the button."""
REACTION_SECONDS = 3.0
RECEIPT_SECONDS = 9.0
"""viem and ethers look for a receipt every 4 s. A page that polls more slowly gets longer."""
RECOVERY_SECONDS = 4.0
_BUTTON_DOWN_MS = 45
_SLOW_NETWORK = {"offline": False, "latency": 600, "downloadThroughput": -1, "uploadThroughput": -1}
_MAX_PRESSES = 6
_CONFIRMATIONS = 3
_SECOND_OWNER_SECONDS = 1.5
_COME_BACK = """() => {
  document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
  dispatchEvent(new Event("focus"));
}"""
"""As a user does who has looked at another tab. Query libraries read the chain anew then."""


async def submit(tab: Tab, step: Submit, anchor: Control, moment: Moment) -> None:
    """Each button goes into the moment's `presses` as it is pressed. An optional step may press none."""
    async with contextlib.AsyncExitStack() as faults:
        if step.mishap and tab.wallets:
            await _arrange(tab, step, faults)
        await _Submission(tab, step, anchor, moment).run()


class _Submission:
    def __init__(self, tab: Tab, step: Submit, anchor: Control, moment: Moment) -> None:
        self._tab, self._step, self._anchor = tab, step, anchor
        self._moment, self._presses = moment, moment.presses
        self._approved_by: list[Control] = []

    async def run(self) -> None:
        if not self._next_button(await self._tab.read()):
            await self._leave_the_field()
        screen, button = await self._await_button(ENABLING_SECONDS)
        if button is None and self._step.mishap:  # its form is sound, and may be waiting for a balance
            await self._tab.until(self._next_button, 0.1, paced=True)
            screen, button = await self._await_button(0.1)
        if button is None and not self._step.optional:
            form = form_of(screen, screen.again(self._anchor) or self._anchor)
            main = form.commit if form and self._anchor.takes_a_value else self._anchor
            raise StepFailed(
                f"{quoted(main.name)} is disabled" if main.disabled else "its form has no button"
            )
        while button and len(self._presses) < _MAX_PRESSES:
            is_retry = any(
                press.button.ref == button.ref and self._led_nowhere(press) for press in self._presses
            )
            prepares = is_approval(button) and button != self._anchor and not self._step.first_request
            twice = self._step.mishap == "double-click" and not prepares and not is_retry
            if not prepares and self._is_a_rivals_turn(button) and await let_a_rival_trade(self._tab):
                self._moment.upset_at = self._tab.timeline.now()
                screen, button = await self._once_the_price_has_moved(button)
            if self._tab.pictures is not None:
                with contextlib.suppress(PlaywrightError):  # the finding then has its later picture
                    self._tab.pictures.append(await Picture.of(self._tab.page, screen))
            self._presses.append(press := await _press(self._tab, button, screen, twice=twice))
            await self._run_its_course(press)
            screen, button = await self._after(press, twice=twice)
        mined = [ask for ask in asks_of(self._tab.timeline, self._moment.at) if ask.outcome == "mined"]
        if self._step.mishap == "reorg" and mined and not is_preliminary(mined[-1]):
            self._moment.upset_at = await undo_by_reorg(self._tab, mined[-1])

    def _is_a_rivals_turn(self, button: Control) -> bool:
        """Once while the form is open, and once while its review is."""
        acted = [press.button for press in self._presses if not is_approval(press.button)]
        return self._step.mishap == "rival" and all(earlier.dialog != button.dialog for earlier in acted)

    async def _once_the_price_has_moved(self, button: Control) -> tuple[Screen, Control]:
        """The page may now want the new price accepted."""
        await self._tab.until(lambda _: False, REACTION_SECONDS, paced=True)
        screen = await self._tab.settle()
        if (same := screen.again(button)) and not same.disabled:
            return screen, same
        if other := self._next_button(screen):
            return screen, other
        raise StepFailed(f"{quoted(button.name)} is disabled since the price moved")

    async def _leave_the_field(self) -> None:
        """As a press on a disabled button does. Some fields hand over their value only then."""
        for frame in self._tab.page.frames:
            with contextlib.suppress(PlaywrightError):  # a frame may go at any time
                await either(frame.locator("input:focus").evaluate_all("all => all.map(one => one.blur())"))

    async def _after(self, press: Press, *, twice: bool) -> tuple[Screen, Control | None]:
        """The button that takes the action further, if it has further to go."""
        screen = await self._tab.read()
        if asks := self._asks(press):
            if self._step.first_request or not _only_prepared(asks) or self._is_all_it_is_for(press):
                return screen, None
            self._approved_by.append(press.button)
            return await self._after_an_approval(press)
        has_moved_on = not writes_of(self._tab.timeline, press.at) and screen.differs_from(press.before)
        has_accepted = self._step.mishap == "rival" and self._next_button(screen)
        if has_moved_on and has_accepted and press.button.dialog:
            return screen, has_accepted
        if has_moved_on and (onward := self._onward(screen, press)):
            terms = [c for c in screen.new_controls(press.before) if c.role == "checkbox" and not c.on]
            for box in terms if onward.disabled else ():
                await self._tab.click(box)
            return await self._await_button(RECEIPT_SECONDS / 2, lambda seen: self._onward(seen, press))
        # A second click may close the dialog that the first opened.
        was_undone = twice and self._led_nowhere(press)
        # An "Approve" that turns the amount down does not speak for the button beside it.
        has_neighbour = press.button.ref != self._anchor.ref and is_approval(press.button) and press.reacted
        is_worth_another = has_neighbour or was_ahead_of_a_quote(press.before, screen)
        if was_undone or (is_worth_another and len(self._presses) == 1 and self._led_nowhere(press)):
            return await self._await_button(ENABLING_SECONDS)
        return screen, None

    def _onward(self, screen: Screen, press: Press) -> Control | None:
        """The button of a review, or of a wizard's next page."""
        return confirmation(press.before, screen) or next_step(self._presses[0].before, screen, press.button)

    async def _after_an_approval(self, press: Press) -> tuple[Screen, Control | None]:
        tab, count = self._tab, len(self._asks(press))

        def goes_on(screen: Screen) -> object:
            return len(self._asks(press)) > count or self._next_button(screen)

        # One click may approve and then act, with nothing on screen between the two.
        screen = await tab.until(goes_on, RECEIPT_SECONDS / 2, paced=True)
        if not goes_on(screen) and (stuck := screen.again(press.button)) and is_approval(stuck):
            await either(tab.page.evaluate(_COME_BACK))
            if goes_on(await tab.until(goes_on, ENABLING_SECONDS)) and not stuck.disabled:
                self._moment.approval_overlooked = stuck
        screen = await tab.settle()
        if len(self._asks(press)) > count:
            await self._run_its_course(press)
            return await self._after(press, twice=False)
        if button := self._next_button(screen):
            return screen, button
        # Or it takes a second click, under the same name.
        same = screen.again(press.button)
        is_second_go = [button.name for button in self._approved_by].count(press.button.name) > 1
        may_act = same and not (same.disabled or same.covered or is_approval(same) or is_second_go)
        return screen, same if may_act else None

    def _is_all_it_is_for(self, press: Press) -> bool:
        """Whether an approval or a sign-in is what the step itself names, or what the form is for."""
        typed = [control.value for control in press.before.controls]
        if any(is_for_a_typed_spender(ask, typed) for ask in self._asks(press)):
            return True
        if wording.REVOKING.search(self._anchor.name):
            return True
        is_anchor = press.button.ref == self._anchor.ref
        return is_anchor and (is_approval(self._anchor) or bool(wording.SIGN_IN.search(self._anchor.name)))

    async def _await_button(
        self, seconds: float, find: Callable[[Screen], Control | None] | None = None
    ) -> tuple[Screen, Control | None]:
        def enabled(screen: Screen) -> Control | None:
            button = (find or self._next_button)(screen)
            return button if button and not button.disabled else None

        screen = await self._tab.until(enabled, seconds)
        return screen, enabled(screen)

    def _next_button(self, screen: Screen) -> Control | None:
        review = self._onward(screen, self._presses[0]) if self._presses else None
        if review and self._is_due(review):
            return review
        if (control := screen.again(self._anchor) or screen.find(self._step.target)) is None:
            return None
        form = form_of(screen, control)
        order = self._in_turn(form, control) if form else [] if control.takes_a_value else [control]
        return next(filter(self._is_due, order), None)

    def _in_turn(self, form: Form, control: Control) -> list[Control]:
        """The approvals, then the action's own button. While that is off, one before it may be due."""
        main = form.commit if control.takes_a_value else control
        earlier = form.buttons[: form.buttons.index(main)]
        unread = [button for button in earlier if main.disabled and not is_named_action(button)]
        refused = {press.button.ref for press in self._presses if self._led_nowhere(press)}
        approvals = [b for b in form.approvals if not wording.SUCCESS.search(b.name) and b.ref not in refused]
        return [main] if main in form.approvals else [*approvals, main, *unread]

    def _is_due(self, button: Control) -> bool:
        # Under the same name, the page has yet to see the allowance.
        is_stale = any(shape(button.name) == shape(done.name) for done in self._approved_by)
        is_busy = self._presses and (button.busy or button.covered or wording.PENDING.search(button.name))
        leaves = wording.LEAVE.search(button.name) and (self._presses or self._anchor.takes_a_value)
        return not (button.disabled or is_stale or is_busy or leaves)

    async def _run_its_course(self, press: Press) -> None:
        tab, count = self._tab, 0

        def moved_on(screen: Screen) -> bool:
            asks = self._asks(press)
            if any(request.outcome == "held" for request in asks):
                return tab.user.wallet.approve == "manual"
            return len(asks) > count or not may_be_working(press.before, screen, press.button)

        await tab.settle()
        for _ in range(_MAX_PRESSES):
            count = len(asks := self._asks(press))
            await self._attend_to(asks)
            was_refused = bool(asks) and asks[-1].outcome in ("rejected", "blocked")
            seconds = RECOVERY_SECONDS if was_refused else RECEIPT_SECONDS
            if not moved_on(await tab.until(moved_on, seconds / 2)):
                await self._add_confirmations(asks)
                await tab.until(moved_on, seconds / 2, paced=not was_refused)
            await tab.settle()
            await self._attend_to(self._asks(press))  # the wallet may have been slow to give a hash
            if len(self._asks(press)) == count:
                return

    async def _attend_to(self, asks: list[WalletRequest]) -> None:
        """Do to a pending transaction what the step says, or what a Safe's second owner would."""
        for _ in [ask for ask in asks if ask.awaits_owner]:
            await self._tab.until(lambda _: False, _SECOND_OWNER_SECONDS)
            await either(self._tab.user.wallet.cosign())
        stalled = [ask for ask in asks if ask.injected and ask.outcome == "pending"]
        if stalled and (mishap := self._step.mishap) and self._moment.upset_at is None:
            if mishap == "front-run":
                self._moment.upset_at = await front_run(self._tab)
            elif mishap in AFTER_THE_HASH:
                self._moment.upset_at = await upset_pending(self._tab, stalled[0], mishap)

    async def _add_confirmations(self, asks: list[WalletRequest]) -> None:
        """A real chain goes on making blocks, and a page may be waiting for the next."""
        if asks and asks[-1].outcome in ("mined", "reverted", "dropped"):
            chain = self._tab.user.chain
            if isinstance(chain, Anvil) and await either(chain.rpc("anvil_getAutomine")):
                await either(chain.mine(_CONFIRMATIONS))

    def _asks(self, press: Press) -> list[WalletRequest]:
        return asks_of(self._tab.timeline, press.at)

    def _led_nowhere(self, press: Press) -> bool:
        return not self._asks(press) and not writes_of(self._tab.timeline, press.at)


def _only_prepared(asks: list[WalletRequest]) -> bool:
    return all(is_preliminary(request) and request.outcome in ("mined", "signed") for request in asks)


async def _arrange(tab: Tab, step: Submit, faults: contextlib.AsyncExitStack) -> None:
    wallet = tab.user.wallet
    faults.push_async_callback(lambda: either(wallet.clear_faults()))
    if step.mishap not in ("double-click", "reorg", "rival"):
        fault = {"reject": wallet.reject_next, "fail": wallet.fail_next, "revert": wallet.revert_next}
        befalls = is_ask if step.first_request else lambda request: not is_preliminary(request)
        await either(fault.get(step.mishap or "", wallet.stall_next)(when=befalls))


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
    for wallet in tab.wallets * 2:
        await either(wallet.delay_next(DOUBLE_CLICK_HOLD_SECONDS))
    element = await tab.element(button.ref)
    # A server on loopback is kept from answering between the two clicks, as no real one would.
    network = await either(tab.page.context.new_cdp_session(tab.page))
    try:
        await either(network.send("Network.enable"))
        await either(network.send("Network.emulateNetworkConditions", _SLOW_NETWORK))
        await either(element.click(click_count=2, delay=_BUTTON_DOWN_MS, timeout=ACTION_TIMEOUT_MS))
    finally:
        await either(network.detach())
