"""The controls by which a page asks for a wallet, or shows that it has one."""

from web3sentinel.page import wording
from web3sentinel.page.control import Control
from web3sentinel.page.screen import Screen
from web3sentinel.page.texts import names_address

_HEADER_HEIGHT = 120


def is_pressed(control: Control) -> bool:
    return control.role in ("button", "link", "menuitem", "option", "radio")


def connect_buttons(screen: Screen) -> list[Control]:
    return [c for c in screen.controls if is_pressed(c) and not c.disabled and wording.CONNECT.search(c.name)]


def other_account_button(screen: Screen, ours: str) -> Control | None:
    """The header's button for a wallet that the app has connected by itself, such as a burner."""
    if screen.shows_address(ours):
        return None
    buttons = [
        c for c in screen.reachable if c.role == "button" and (c.landmark or c.box[1] < _HEADER_HEIGHT)
    ]
    is_shown = names_address(screen.text)
    found = [c for c in buttons if names_address(c.name) or (is_shown and wording.LEAVE.search(c.name))]
    return next(iter(found), None)
