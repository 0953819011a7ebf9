"""Bring a new user to where most tests begin: in the app, connected and signed in."""

from web3sentinel.drive.driver import Driver
from web3sentinel.errors import LoginFailed
from web3sentinel.page import wording
from web3sentinel.page.control import Control
from web3sentinel.page.screen import Screen
from web3sentinel.page.wallet_controls import is_pressed
from web3sentinel.records.requests import asks_of
from web3sentinel.records.steps import Connect, Open, Submit, quoted

_OFFER_SECONDS = 1.0


async def sign_in(driver: Driver) -> None:
    """An app may ask for a signature by itself, offer a button for it, or need none."""
    tab = driver.tab
    await driver.perform_all([Open(url=""), Connect()])
    screen = await tab.until(lambda seen: asks_of(tab.timeline, 0) or _offer_on(seen), _OFFER_SECONDS)
    if not asks_of(tab.timeline, 0) and (button := _offer_on(screen)):
        await driver.perform(Submit(target=screen.target_for(button), first_request=True))
        if not asks_of(tab.timeline, 0):
            raise LoginFailed(
                f"{quoted(button.name)} asked the wallet for nothing. Give the steps as app.login."
            )
    await tab.settle()


def _offer_on(screen: Screen) -> Control | None:
    buttons = (control for control in screen.reachable if is_pressed(control) and not control.disabled)
    return next((button for button in buttons if wording.SIGN_IN.search(button.name)), None)
