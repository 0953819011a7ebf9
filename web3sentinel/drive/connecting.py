"""Connect the wallet as a person would: find the button, then the wallet's entry in the picker."""

import contextlib
import re
import time
from collections import Counter
from collections.abc import Callable

from playwright.async_api import Error as PlaywrightError

from web3sentinel.drive.tab import Tab
from web3sentinel.errors import NotConnected, StepFailed
from web3sentinel.page import wording
from web3sentinel.page.screen import Control, Screen, shape
from web3sentinel.records.requests import asks_of
from web3sentinel.records.steps import quoted
from web3sentinel.records.timeline import WalletRequest
from web3sentinel.records.urls import origin_of
from web3sentinel.wallet.wallet import Wallet

CONNECT_METHODS = ("eth_requestAccounts", "wallet_requestPermissions")
TIMEOUT_SECONDS = 30.0
_REACTION_SECONDS = 1.5
_TRIES_OF_A_CONTROL = 3


class NoConnectButton(NotConnected):
    """The page does not ask for a wallet."""


async def connect_wallet(tab: Tab, wallet: Wallet, *, timeout: float = TIMEOUT_SECONDS) -> None:
    """Returns once the wallet has approved, or, if the test approves by hand, once it has been asked."""
    started, deadline = tab.timeline.now(), time.monotonic() + timeout
    first = screen = await tab.settle()
    tries: Counter[str] = Counter()
    clicked: list[str] = []

    def request() -> WalletRequest | None:
        asked = [r for r in tab.timeline.of(WalletRequest, since=started) if r.method in CONNECT_METHODS]
        return asked[-1] if asked else None

    while request() is None:
        # A returning user's app connects with no prompt, so there is no request to see.
        permitted = wallet.permits(origin_of(screen.url))
        if permitted and (clicked or not connect_buttons(screen)) and not _wallet_entries(screen, wallet):
            return
        # Its list of wallets, or buttons such as "Sign in with Ethereum", may stay on the page for good.
        greeted = screen.shows_address(wallet.address) and not first.shows_address(wallet.address)
        if permitted and clicked and (greeted or asks_of(tab.timeline, started)):
            return
        choices = _next_clicks(first, screen, wallet, guess=not permitted)
        control = min(choices, key=lambda c: tries[shape(c.name)], default=None)
        if control and tries[shape(control.name)] >= _TRIES_OF_A_CONTROL:
            control = None
        if time.monotonic() > deadline or (control is None and not await tab.is_young()):
            if permitted:
                return
            raise _gave_up(clicked, asks=bool(connect_buttons(first)))
        if control is None:
            await tab.pause(0.2)
        else:
            # Safe to repeat: a click that reached the wallet ends this loop.
            tries[shape(control.name)] += 1
            clicked.append(control.name)
            await _click_and_watch(tab, control, screen, lambda: request() is not None)
        screen = await tab.settle()

    await tab.settle()
    if (asked := request()) and asked.outcome == "rejected" and not asked.injected:
        raise NotConnected(f"The wallet did not connect: {asked.error}")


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
    for pattern, controls in [
        (wording.WALLET_FAMILY, appeared),
        (wording.CONNECT, appeared or enabled),
        (wording.CONSENT, [control for control in enabled if control.dialog]),
        (wording.DISMISS, [control for control in enabled if control.dialog]),
        (wording.CONNECT, enabled),
        (wording.MAYBE_CONNECT, enabled if guess else []),
    ]:
        if found := [
            c for c in controls if _is_pressed(c) and pattern.search(c.name) and not _is_rival(c, wallet)
        ]:
            return found
    return []


def connect_buttons(screen: Screen) -> list[Control]:
    return [
        c for c in screen.controls if _is_pressed(c) and not c.disabled and wording.CONNECT.search(c.name)
    ]


def _wallet_entries(screen: Screen, wallet: Wallet) -> list[Control]:
    pressable = [c for c in screen.reachable if _is_pressed(c) and not c.disabled and not _leaves(c, screen)]
    pressable = [c for c in pressable if not _NOT_AN_ENTRY.search(c.name)]
    by_brand = [c for c in pressable if re.search(rf"\b{wallet.persona.key}\b", c.name, re.IGNORECASE)]
    generic = [
        c for c in pressable if wording.ANY_INJECTED_WALLET.search(c.name) and not _is_rival(c, wallet)
    ]
    # The shortest name is the entry itself: "MetaMask" before "MetaMask SDK" or "Use MetaMask Mobile".
    return sorted(by_brand, key=lambda control: len(control.name)) or generic


_NOT_AN_ENTRY = wording.words(r"install|download|get|add|learn|what|help|disconnect|connected|0x\w+")
_BRANDS = wording.words(
    "metamask|rabby|wallet ?connect|coinbase|phantom|ledger|trezor|safe|trust|rainbow|sdk"
)


def _is_rival(control: Control, wallet: Wallet) -> bool:
    return any(brand.casefold() != wallet.persona.key for brand in _BRANDS.findall(control.name))


def _is_pressed(control: Control) -> bool:
    return control.role in ("button", "link", "menuitem", "option", "radio")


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


def _gave_up(clicked: list[str], *, asks: bool) -> NotConnected:
    if not asks and not any(map(wording.CONNECT.search, clicked)):
        return NoConnectButton("The page has no connect button.")
    names = ", ".join(map(quoted, dict.fromkeys(clicked))) or "nothing"
    return NotConnected(f"The app never asked the wallet to connect. Clicked: {names}.")
