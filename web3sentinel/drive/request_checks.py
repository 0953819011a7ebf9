"""The `check_request` step, and the arguments of a request as that step names them."""

import contextlib
from collections.abc import Iterator
from typing import Any

from web3sentinel.check.request_numbers import parts_of, words_of
from web3sentinel.core import either
from web3sentinel.drive.expected_values import fits
from web3sentinel.drive.tab import Tab
from web3sentinel.drive.waiting import eventually
from web3sentinel.errors import StepFailed, UsageError
from web3sentinel.records.requests import asks_of
from web3sentinel.records.steps import CheckRequest
from web3sentinel.records.timeline import WalletRequest

_QUIET_SECONDS = 2.0
_ADDRESS_BITS = range(130, 161)


async def check_request(tab: Tab, step: CheckRequest, pressed_at: float, patience: float) -> None:
    if step.none:
        await tab.until(lambda _: asks_of(tab.timeline, pressed_at), _QUIET_SECONDS)
        if asks := asks_of(tab.timeline, pressed_at):
            raise StepFailed(f"it was asked for {asks[0].describe()}")
        return

    async def problem() -> str | None:
        if not (asks := asks_of(tab.timeline, pressed_at)):
            return "the last press has led to none"
        return _wording_problem(asks[-1], step) or await _balance_problem(asks[-1], step, tab)

    await eventually(problem, patience, tab.pause)


def arguments_of(request: WalletRequest) -> dict[str, Any]:
    """With the call's value. What is nested, as in a multicall or a struct, goes by its own name too."""
    named = {name: value for part in parts_of(request.intent) for name, value in _leaves(part.arguments)}
    paid, *words = words_of(request)
    unnamed = {
        f"word {place}": f"0x{word:040x}" if word.bit_length() in _ADDRESS_BITS else word
        for place, word in enumerate([] if named else words, 1)
    }
    return ({"value": paid} if paid else {}) | named | unnamed


def _leaves(values: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        yield from _leaves(value) if isinstance(value, dict) else [(name, value)]


def _wording_problem(request: WalletRequest, step: CheckRequest) -> str | None:
    if step.summary and step.summary.casefold() not in request.describe().casefold():
        return f"it is {request.describe()}"
    actual = {"value": 0} | arguments_of(request)
    for name, wanted in step.arguments.items():
        if name not in actual:
            raise UsageError(f"The request has no argument {name}. It has: {', '.join(actual)}.")
        if not fits(actual[name], wanted, step.tolerance):
            return f"its {name} is {actual[name]}"
    return None


async def _balance_problem(request: WalletRequest, step: CheckRequest, tab: Tab) -> str | None:
    if step.balance_changes and not (request.effects and request.effects.succeeded):
        return f"it is {request.describe()}"
    changes = request.effects.changes_of(request.account or "") if request.effects else []
    for name, wanted in step.balance_changes.items():
        of_it = [one for one in changes if str(one.symbol).casefold() == name.casefold()]
        with contextlib.suppress(UsageError):  # a name that the chain knows comes before any token's own
            token = (await either(tab.user.chain.amount(0, name))).token
            of_it = [one for one in changes if one.token == token]
        if not fits(change := of_it[0].value if of_it else 0, wanted, step.tolerance):
            return f"it changes {name} by {change}"
    return None
