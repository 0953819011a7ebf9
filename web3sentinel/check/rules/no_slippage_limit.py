"""A trade accepts any price."""

import re
import time
from collections.abc import AsyncIterator
from decimal import Decimal

from web3sentinel.check.promises import Promises
from web3sentinel.check.request_numbers import Carried, numbers_carried, power_of_ten, words_of
from web3sentinel.check.rule import Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.page import wording
from web3sentinel.page.fields import purpose_of
from web3sentinel.records.destinations import destination_of
from web3sentinel.records.intent import TokenAmount
from web3sentinel.records.requests import is_preliminary
from web3sentinel.records.steps import quoted
from web3sentinel.trace.attempt import Attempt, Entered
from web3sentinel.trace.questions import BoundsOf

_LIMIT_ON_SCREEN = wording.words(
    r"slippage|tolerance|min(imum|\.)? (you )?(receiv\w+|out\w*|amount out)|(receive|get) at least|at most",
    r"(max(imum|\.)?|worst|acceptable|limit)( \w+)? price|price (limit|protection|bound|cap)|mindestens",
)
_LIMIT_ARGUMENT = re.compile(r"min|max|limit|price|slip|accept|worst|bound|px|^p$", re.IGNORECASE)
# "Buy" may be a sale at a fixed price.
_AT_MARKET = wording.words("swap|trade|long|short|position|tauschen|échanger")
_MOVING_PRICE = wording.words("price impact|market (price|order)|mark price|curve|pool|leverage")
_LARGEST_OPTION = 1024
"""Flags, ids, leverage and calldata offsets are below this."""
_SMALLEST_SENTINEL = 2**120
"""Addresses, and "no limit" written as the largest integer, are above this."""
_DUST = 10_000
"""The limit on fewer base units cannot be told from a flag, or from none."""
_HOLLOW = 0.25
_YEAR = 365 * 24 * 3600


@rule("no-slippage-limit", "medium", needs_a_request=True)
async def no_slippage_limit(scene: Scene) -> AsyncIterator[Violation]:
    attempt = scene.attempt
    if (promises := Promises.kept_by(scene)) and (hollow := await _hollow_limit(promises)):
        yield hollow
        return
    if not attempt or not attempt.is_fair or not attempt.main or not (entered := attempt.entered):
        return
    if attempt.is_at_par or any(0 < one.raw < _DUST or _was_refunded(one, attempt) for one in attempt.moved):
        return
    trades = [request for request in attempt.main if not is_preliminary(request)]
    numbers = [number for request in trades for number in numbers_carried(request)]
    if not numbers or any(_may_be_a_limit(number, entered) for number in numbers):
        return
    screens = [press.before for press in attempt.moment.presses]
    shown = "\n".join([screen.text for screen in screens] + [c.name for s in screens for c in s.controls])
    switched_off = any(number.value == 0 or number.value >= 2**255 for number in numbers)
    has_price = any(purpose_of(field, screens[0]) == "price" for field in entered.form.fields)
    if has_price or not _is_a_trade(attempt, entered, switched_off or bool(_MOVING_PRICE.search(shown))):
        return
    promised = _LIMIT_ON_SCREEN.search(shown)
    # A promised limit may travel as a small number of basis points.
    if promised and any(map(_may_be_basis_points, numbers)):
        return
    yield Violation(
        title=f"{quoted(attempt.name)} trades with no slippage limit",
        expected="The request carries the worst price or the least amount that the user will accept.",
        actual=f"The page speaks of {quoted(promised[0])}, but the request has no limit."
        if promised
        else "The request has no limit, and none was in sight on the page.",
        control=attempt.name,
        mark=attempt.mark,
        requests=attempt.main,
    )


async def _hollow_limit(promises: Promises) -> Violation | None:
    """One that lets a quarter be lost, as with the wrong decimals. A limit of 1 is meant to be none."""
    attempt, moved = promises.attempt, promises.attempt.moved
    is_stated = promises.stated("tolerance") or any(t.role in ("least", "most") for t in promises.previews)
    if is_stated or len(moved) < 2 or len(attempt.main) > 1:
        return None
    request, sizes = attempt.main[0], {amount.token: abs(amount.raw) for amount in moved}
    flows = tuple((amount.token, amount.raw > 0) for amount in moved)
    if not promises.scene.is_new("no-slippage-limit", destination_of(request), flows):
        return None
    bounds = await promises.scene.ask(BoundsOf(request.transaction_hash))
    kinds = ("floor", "ceiling") if promises.trade else ("floor",)  # a pool leaves what it does not need
    limits = [bound for bound in bounds.amounts if bound.kind in kinds]
    tight = {b.amount.token for b in limits if abs(b.amount.raw / sizes[b.amount.token] - 1) < _HOLLOW}
    for bound in (bound for bound in limits if bound.amount.token not in tight):
        is_meant = bound.amount.raw <= 1 or bound.amount.raw >= _SMALLEST_SENTINEL
        # A trade needs one limit. A pool's two tokens need one each, if either has one.
        if (not promises.trade) if tight else not is_meant:
            said = bound.describe()
            return Violation(
                title=f"{quoted(attempt.name)} has a limit that protects nothing",
                expected="A limit within a few percent of the amount.",
                actual=said,
                control=attempt.name,
                mark=attempt.mark,
                subject="hollow",
                requests=attempt.main,
                views=promises.views(
                    "Nothing about a limit.", "Much of it, if the price moves", request=said
                ),
            )
    return None


def _was_refunded(paid: TokenAmount, attempt: Attempt) -> bool:
    """Then what was sent along is the limit."""
    return paid.token is None and 0 < -paid.raw < words_of(attempt.main[-1])[0]


def _is_a_trade(attempt: Attempt, entered: Entered, price_may_move: bool) -> bool:
    name = attempt.name
    if not wording.TRADE.search(name):
        exchanged = {amount.raw > 0 for amount in attempt.moved} == {True, False}
        name = entered.field.section if exchanged or not wording.ACTION.search(name) else ""
    return bool(_AT_MARKET.search(name) or (wording.TRADE.search(name) and price_may_move))


def _may_be_a_limit(number: Carried, entered: Entered) -> bool:
    value = number.value
    if not 0 < value < _SMALLEST_SENTINEL:
        return False
    if number.name:
        return bool(_LIMIT_ARGUMENT.search(number.name))
    is_time = any(abs(value / unit - Decimal(time.time())) < _YEAR for unit in (1, 1000))
    return (
        value > _LARGEST_OPTION and not is_time and power_of_ten(value, entered.value or Decimal(0)) is None
    )


def _may_be_basis_points(number: Carried) -> bool:
    return not number.name and 5 <= number.value <= _LARGEST_OPTION and number.value % 32 != 0
