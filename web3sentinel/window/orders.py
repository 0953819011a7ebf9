"""Turn a press on one of the panel's buttons into a step."""

import contextlib

from web3sentinel.drive.shown_prices import move_of_the_shown_price
from web3sentinel.drive.tab import Tab
from web3sentinel.errors import UsageError
from web3sentinel.explore.funds import Funds
from web3sentinel.records.chain_steps import Deal, MovePrice, MoveTime
from web3sentinel.records.files import validated
from web3sentinel.records.steps import Check, Step, WalletAction

_SOURCE = "The panel"


async def step_for(command: str, fields: dict[str, str], tab: Tab, funds: Funds) -> Step:
    match command:
        case "deal":
            return Deal(
                token=await _token_named(fields["token"] or "native", tab, funds), amount=fields["amount"]
            )
        case "move_time" if not fields["hours"].isdecimal():
            raise UsageError("Give the hours as a whole number.")
        case "move_time":
            return validated(
                MoveTime, {"seconds": int(fields["hours"]) * 3600, "page_clock": True}, source=_SOURCE
            )
        case "move_price":
            move = await move_of_the_shown_price(tab, fields["percent"])
            return validated(MovePrice, move, source=_SOURCE)
        case "check":
            return validated(Check, {"text": fields["text"]}, source=_SOURCE)
        case "switch_account" | "add_account":
            return WalletAction(
                action="switch_account", value=int(fields.get("index", len(tab.user.wallet.addresses)))
            )
    edits = {"cap": fields["cap"]} if command == "approve" and fields.get("cap") else {}
    return validated(WalletAction, {"action": command, **edits}, source=_SOURCE)


async def _token_named(name: str, tab: Tab, funds: Funds) -> str:
    """By that name if the config gives it, since a test would know no other."""
    with contextlib.suppress(UsageError):
        await tab.user.chain.amount(0, name)
        return name
    return next((token.address for token in funds.tokens.values() if token.symbol == name), name)
