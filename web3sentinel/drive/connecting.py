"""Connect the wallet as a person would: find the button, then the wallet's entry in the picker."""

import contextlib
import re
import time
from collections import Counter
from collections.abc import Callable

from playwright.async_api import Error as PlaywrightError

from web3sentinel.drive.dialogs import close_dialog
from web3sentinel.drive.not_connected import gave_up
from web3sentinel.drive.tab import Tab
from web3sentinel.errors import NotConnected, StepFailed
from web3sentinel.page import wording
from web3sentinel.page.control import Control
from web3sentinel.page.forms import can_act, dismisses, is_named_action, prominence
from web3sentinel.page.screen import Screen
from web3sentinel.page.texts import has_letters, names_address, shape
from web3sentinel.page.wallet_controls import connect_buttons, is_pressed, other_account_button
from web3sentinel.records.requests import asks_of
from web3sentinel.records.timeline import WalletRequest
from web3sentinel.records.urls import origin_of
from web3sentinel.wallet.wallet import Wallet

CONNECT_METHODS = ("eth_requestAccounts", "wallet_requestPermissions", "wallet_createSession")
TIMEOUT_SECONDS = 30.0
_REACTION_SECONDS = 1.5
_RECONNECT_SECONDS = 2.5
_TAKING_SECONDS = 5.0
_TRIES_OF_A_CONTROL = 3
_GUESSES = 8
_BELOW_THE_FOLD = 800
_ASKS_FOR_MORE = wording.listed("sign_in", "consent", "confirm")


async def connect_wallet(
    tab: Tab, wallet: Wallet, *, timeout: float = TIMEOUT_SECONDS, try_any_button: bool = False
) -> bool:
    """Returns once the app has taken the account, or, if the test approves by hand, once it has asked.

    Whether anything had to be pressed. With `try_any_button`, a page in whose words none is found has
    its likeliest buttons pressed in turn.
    """
    started, deadline = tab.timeline.now(), time.monotonic() + timeout
    first = screen = await tab.settle()
    tries: Counter[str] = Counter()
    clicked: list[str] = []

    def request() -> WalletRequest | None:
        asked = [r for r in tab.timeline.of(WalletRequest, since=started) if r.method in CONNECT_METHODS]
        return asked[-1] if asked else None

    def asks(seen: Screen) -> list[Control]:
        pressed_before = (c for c in seen.reachable if c.name in tab.user.connect_labels and not c.disabled)
        return connect_buttons(seen) or list(pressed_before)

    def greets(seen: Screen) -> bool:
        """An address may also be on the page as an owner's, beside the button that connecting removes."""
        is_waiting = any(control.name in tab.user.connect_labels for control in asks(seen))
        return seen.shows_address(wallet.address) and not is_waiting

    def is_remembered(seen: Screen) -> bool:
        return not asks(seen) or greets(seen)

    def is_permitted() -> bool:
        return any(map(wallet.permits, [origin_of(screen.url), *tab.user.guard.settings.app_origins]))

    def has_taken_it(seen: Screen) -> bool:
        is_at_it = any(wording.PENDING.search(c.name) or c.busy for c in seen.new_controls(first))
        is_done = seen.shows_address(wallet.address) or asks_of(tab.timeline, started)
        return bool(is_done) or not (asks(seen) or is_at_it)

    if is_permitted():
        if not is_remembered(screen):  # many apps take a moment
            await tab.until(is_remembered, _RECONNECT_SECONDS)
            first = screen = await tab.settle()
        if greets(screen) and not _wallet_entries(screen, wallet, in_dialog=True):
            return False
    partings = 0
    while request() is None:
        # Even after our first click, since an app may take a moment to connect its own wallet.
        account = None if asks(screen) else other_account_button(screen, wallet.address)
        if account and (partings := partings + 1) <= _TRIES_OF_A_CONTROL:
            first = screen = await _let_go_of(tab, account, screen)
        # A returning user's app connects with no prompt, so there is no request to see.
        permitted = is_permitted()
        # Of a dialog's buttons, only those are safe that have led to the wallet before. Another may send.
        familiar = [c for c in screen.dialog_controls if c.name in tab.user.steps_to_connect and asks(screen)]
        if permitted and (clicked or not asks(screen)) and not (familiar or _wallet_entries(screen, wallet)):
            break
        # Its list of wallets, or buttons such as "Sign in with Ethereum", may stay on the page for good.
        greeted = screen.shows_address(wallet.address) and not first.shows_address(wallet.address)
        if permitted and clicked and (greeted or asks_of(tab.timeline, started)):
            break
        choices = _next_clicks(first, screen, wallet, guess=not permitted)
        choices = choices or [control for control in asks(screen) if not _is_rival(control, wallet)]
        if try_any_button and not permitted and all(tries[_identity(c)] > 1 for c in choices):
            choices = _guesses(first, screen, wallet, tries) or choices
        control = min(choices, key=lambda c: tries[_identity(c)], default=None)
        if control and tries[_identity(control)] >= _TRIES_OF_A_CONTROL:
            control = None
        if time.monotonic() > deadline or (control is None and not await tab.is_young()):
            if permitted:
                break
            raise gave_up(tab.timeline, clicked, asks=bool(connect_buttons(first)))
        if control is None:
            await tab.until(lambda _: False, 0.2)
        else:
            # Safe to repeat: a click that reached the wallet ends this loop.
            tries[_identity(control)] += 1
            clicked.append(control.name)
            await _click_and_watch(tab, control, screen, lambda: request() is not None)
        screen = await tab.settle()

    screen = await tab.settle()
    if (asked := request()) and asked.outcome == "answered" and not has_taken_it(screen):
        await tab.until(has_taken_it, _TAKING_SECONDS)  # some apps keep their button for good
        screen = await tab.settle()
    if asked and asked.outcome == "rejected" and not asked.injected:
        raise NotConnected(f"The wallet did not connect: {asked.error}")
    if clicked and _only_shows_the_account(screen, wallet) and await close_dialog(tab):
        screen = await tab.settle()
    gone = {control.name for control in first.controls} - {control.name for control in screen.controls}
    tab.user.steps_to_connect.update(clicked if asked else ())
    ways_in = [*filter(wording.CONNECT.search, clicked), *clicked[-2:]]
    tab.user.connect_labels.update(name for name in ways_in if name and name in gone)
    return bool(clicked)


def _only_shows_the_account(screen: Screen, wallet: Wallet) -> bool:
    """A list of wallets may turn into the account's details, and stay over the page."""
    is_ours = any(line.dialog and names_address(line.text, wallet.address) for line in screen.lines)
    return is_ours and not any(
        control.takes_a_value or is_named_action(control) or _ASKS_FOR_MORE.search(control.name)
        for control in screen.dialog_controls
    )


async def _let_go_of(tab: Tab, account: Control, before: Screen) -> Screen:
    """Disconnect the wallet that the app has chosen: from the menu behind its address, or beside it."""
    screen, leave = before, [c for c in before.reachable if is_pressed(c) and wording.LEAVE.search(c.name)]
    if not leave:
        await _click_and_watch(tab, account, before, lambda: False)
        screen = await tab.settle()
        menu = [
            control for control in screen.new_controls(before) if is_pressed(control) and not control.href
        ]
        # Where we cannot read the menu, it is the last entry.
        leave = [control for control in menu if wording.LEAVE.search(control.name)] or menu[-1:]
    if leave:
        await _click_and_watch(tab, leave[0], screen, lambda: False)
    return await tab.settle()


def _guesses(first: Screen, screen: Screen, wallet: Wallet, tries: Counter[str]) -> list[Control]:
    """Buttons not yet pressed: what has just appeared, else what is in the header or stands out."""
    fresh = [c for c in screen.reachable if c.role == "button" and not c.disabled and not tries[_identity(c)]]
    harmless = [control for control in fresh if not (_is_risky(control) or _is_rival(control, wallet))]

    def likelihood(button: Control) -> tuple[bool, ...]:
        has_a_wallet_icon = not button.name and bool(wording.MAYBE_CONNECT.search(button.icon))
        is_new, is_in_the_footer = first.at(button.ref) is None, button.box[1] > _BELOW_THE_FOLD
        return (
            has_a_wallet_icon,
            is_new,
            not is_in_the_footer,
            has_letters(button.name),
            button.landmark,
            button.filled,
        )

    harmless.sort(key=likelihood, reverse=True)
    return harmless[:1] if len(tries) < _GUESSES else []


def _identity(control: Control) -> str:
    """Buttons that have only an icon are not all one button."""
    return shape(control.name) or str(control.box[:2])


def _next_clicks(first: Screen, screen: Screen, wallet: Wallet, *, guess: bool) -> list[Control]:
    """The controls that may lead to the wallet, most likely first."""
    enabled = [
        control for control in screen.reachable if not control.disabled and not _leaves(control, screen)
    ]
    if unticked := [c for c in screen.dialog_controls if c.role == "checkbox" and not c.on]:
        return unticked[:1]  # terms to accept first
    known = {control.ref for control in first.controls if not control.dialog}
    if entries := _wallet_entries(screen, wallet):
        # An entry that was always there may only choose the wallet, for a connect button to use.
        beside = connect_buttons(screen) if entries[0].ref in known else []
        return entries + [c for c in beside if c in enabled and not _is_rival(c, wallet)]
    appeared = [control for control in enabled if control.ref not in known]
    pressable = [control for control in enabled if is_pressed(control) and not _is_rival(control, wallet)]
    in_dialog = [control for control in pressable if control.dialog]

    def named(pattern: re.Pattern[str], among: list[Control]) -> list[Control]:
        return [control for control in among if control in pressable and pattern.search(control.name)]

    return (
        named(wording.WALLET_FAMILY, appeared)
        or named(wording.CONNECT, appeared or enabled)
        or named(wording.CONSENT, in_dialog)
        or _ways_past(in_dialog, is_our_doing=not first.dialog_controls)
        or named(wording.CONNECT, enabled)
        or named(wording.MAYBE_CONNECT, enabled if guess else [])
    )


def _ways_past(dialog: list[Control], *, is_our_doing: bool) -> list[Control]:
    """A dialog that the connect button has opened is a step on the way. One that greets us is in the way."""
    closing = [control for control in dialog if dismisses(control)]
    harmless = (c for c in reversed(dialog) if can_act(c) and has_letters(c.name) and not _is_risky(c))
    onward = sorted(harmless, key=prominence, reverse=True)[:1]
    return onward + closing if is_our_doing else closing + onward


def _is_risky(control: Control) -> bool:
    acts = wording.ACTION.search(control.name) and not wording.CONFIRM.search(control.name)
    return bool(acts or wording.DESTRUCTIVE.search(control.name) or wording.LEAVE.search(control.name))


def _wallet_entries(screen: Screen, wallet: Wallet, *, in_dialog: bool = False) -> list[Control]:
    pressable = [c for c in screen.reachable if is_pressed(c) and not c.disabled and not _leaves(c, screen)]
    pressable = [c for c in pressable if not _NOT_AN_ENTRY.search(c.name) and (c.dialog or not in_dialog)]
    by_brand = [c for c in pressable if re.search(rf"\b{wallet.persona.key}\b", c.name, re.IGNORECASE)]
    generic = [
        c for c in pressable if wording.ANY_INJECTED_WALLET.search(c.name) and not _is_rival(c, wallet)
    ]
    # The shortest name is the entry itself: "MetaMask" before "MetaMask SDK" or "Use MetaMask Mobile".
    by_brand.sort(key=lambda control: len(control.name))
    return by_brand or generic or [c for c in pressable if c.dialog and _is_under_its_name(c, screen, wallet)]


def _is_under_its_name(button: Control, screen: Screen, wallet: Wallet) -> bool:
    """As in a list of cards, each with a wallet's name and a "Connect" button."""
    above = [line.text for line in screen.lines[: button.after_lines] if line.control is None][-2:]
    brands = [brand.casefold() for text in above for brand in _BRANDS.findall(text)]
    is_one_of_several = sum(other.name == button.name for other in screen.reachable) > 1
    return is_one_of_several and brands[-1:] == [wallet.persona.key]


_NOT_AN_ENTRY = wording.words(r"install|download|get|add|learn|what|help|disconnect|connected|0x\w+")
_BRANDS = wording.words(
    "metamask|rabby|wallet ?connect|coinbase|phantom|ledger|trezor|safe|trust|rainbow|sdk"
)


def _is_rival(control: Control, wallet: Wallet) -> bool:
    return any(brand.casefold() != wallet.persona.key for brand in _BRANDS.findall(control.name))


def _leaves(control: Control, screen: Screen) -> bool:
    return control.href.startswith("http") and origin_of(control.href) != origin_of(screen.url)


async def _click_and_watch(tab: Tab, control: Control, before: Screen, asked: Callable[[], bool]) -> None:
    def reacted(screen: Screen) -> bool:
        return asked() or _states(screen) != _states(before)

    with contextlib.suppress(PlaywrightError, StepFailed):  # replaced or covered: look again
        await tab.click(control)
    await tab.until(reacted, _REACTION_SECONDS)


def _states(screen: Screen) -> list[tuple[str, bool, bool | None]]:
    return [(shape(control.name), control.disabled, control.on) for control in screen.controls]
