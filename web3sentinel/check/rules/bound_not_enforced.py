"""The page states a least amount, a slippage or a deadline, and the transaction has another."""

from collections.abc import AsyncIterator, Iterator
from decimal import Decimal

from web3sentinel.check.promises import ROUNDING, Breach, Promises, shows, written
from web3sentinel.check.request_numbers import words_of
from web3sentinel.check.rule import Recipe, Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.page.terms import Term
from web3sentinel.records.bounds import Bound, Bounds
from web3sentinel.records.intent import TokenAmount
from web3sentinel.records.steps import Step, Type, quoted
from web3sentinel.trace.questions import BoundsOf

_UNDERSTATED = Decimal("0.004")
"""A page may round a limit down, but by no more."""
_NEXT_TO_NOTHING = 100
_CLOCKS_DIFFER_MINUTES = 3
_NOW_IN_MILLISECONDS = range(16 * 10**11, 26 * 10**11)
_ENFORCED = ("floor", "ceiling")


def _with_other_settings(recipe: Recipe) -> Iterator[list[Step]]:
    """After the amount, but for one that is set before it, for a second go."""
    if recipe.controls.details or (recipe.is_a_trade and not recipe.controls.settings):
        yield recipe.confirming(*recipe.fill, *recipe.controls.details)
    for index, setting in enumerate(recipe.controls.settings):
        if index == 1 and recipe.smaller:
            yield recipe.confirming(*recipe.done_once(), *setting, *recipe.entries)
        else:
            yield recipe.confirming(*recipe.fill, *setting)


@rule("bound-not-enforced", "high", probes=_with_other_settings, needs_a_request=True)
async def bound_not_enforced(scene: Scene) -> AsyncIterator[Violation]:
    promises = Promises.kept_by(scene)
    if not promises or not promises.were_read_at_leisure or len(promises.attempt.main) > 1:
        return
    attempt, request = promises.attempt, promises.attempt.main[0]
    limits = any(term.role in ("least", "most") for term in promises.previews)
    in_milliseconds = any(word in _NOW_IN_MILLISECONDS for word in words_of(request))
    if not (limits or in_milliseconds or promises.stated("tolerance") or promises.stated("deadline")):
        return
    bounds = await scene.ask(BoundsOf(request.transaction_hash))
    if (bounds.seconds_left or 0) in _NOW_IN_MILLISECONDS and not promises.stated("deadline"):
        yield _never_expires(promises)
    breach = _other_amount(promises, bounds) or await _other_tolerance(promises, bounds)
    for found in filter(None, [breach, _other_deadline(promises, bounds)]):
        yield Violation(
            title=f"{quoted(attempt.name)} is not held to the {found.subject} that it shows",
            expected=f"What the page showed: {found.said}",
            actual=found.actual,
            control=attempt.name,
            mark=found.mark,
            subject="no limit" if found is breach and _accepts_anything(bounds, promises) else found.subject,
            requests=attempt.main,
            views=promises.views(found.said, found.loss, request=found.actual),
        )


def _accepts_anything(bounds: Bounds, promises: Promises) -> bool:
    """That has another cause than a limit which is only wrong."""
    sizes = {amount.token: abs(amount.raw) for amount in promises.attempt.moved}
    return all(
        one.amount.raw <= max(sizes[one.amount.token] // _NEXT_TO_NOTHING, 1) for one in bounds.amounts
    )


def _never_expires(promises: Promises) -> Violation:
    """No deadline at all may be meant. One in the wrong unit is not."""
    attempt = promises.attempt
    actual = "It is in milliseconds, and the contract reads it as seconds, so it is valid for ever."
    return Violation(
        title=f"{quoted(attempt.name)} has a deadline that never comes",
        expected="A deadline some minutes ahead.",
        actual=actual,
        control=attempt.name,
        mark=attempt.mark,
        subject="deadline",
        severity="medium",
        requests=attempt.main,
        views=promises.views("Nothing about a deadline.", "A trade at an old price", request=actual),
    )


def _other_amount(promises: Promises, bounds: Bounds) -> Breach | None:
    for term in (term for term in promises.previews if term.role in ("least", "most")):
        kind = "floor" if term.role == "least" else "ceiling"
        own = [bound for bound in bounds.amounts if term.is_in(bound.amount.symbol)]
        if tightest := _tightest([bound for bound in own if bound.kind == kind]):
            promises.scene.count_promise(term.key, checked=True)
            gap = (term.number.value - tightest.amount.value) * (1 if kind == "floor" else -1)
            if gap > 0 and not shows(term.number, tightest.amount.value, ROUNDING):
                loss = f"Up to {written(gap, tightest.amount)}, if the price moves"
                return Breach("limit", term.text, term.mark, tightest.describe(), loss)
            if not term.line.live and not shows(term.number, tightest.amount.value, _UNDERSTATED):
                return Breach("limit", term.text, term.mark, tightest.describe())
        elif kind == "floor" and any(shows(term.number, bound.amount.value) for bound in own):
            enforced = "The request carries it, but the contract takes one that asks for more than it gives."
            return Breach("limit", term.text, term.mark, enforced, "Any amount, if the price moves")
        elif kind == "floor" and (got := _less_than(term, promises)):
            loss = written(term.number.value - got.value, got)
            return Breach("limit", term.text, term.mark, f"It has no such limit, and gave only {got}.", loss)
    return None


def _less_than(least: Term, promises: Promises) -> TokenAmount | None:
    gained = (amount for amount in promises.attempt.moved if amount.raw > 0 and least.is_in(amount.symbol))
    too_little = (one for one in gained if one.value < least.number.value)
    return next((one for one in too_little if not shows(least.number, one.value, ROUNDING)), None)


async def _other_tolerance(promises: Promises, bounds: Bounds) -> Breach | None:
    if not (stated := promises.stated("tolerance")):
        return None
    percent, said, mark = stated
    was_changed = any(isinstance(m.step, Type) and m.step.text == f"{percent:f}" for m in promises.edits)
    for amount in promises.attempt.moved:
        own = [b for b in bounds.amounts if b.kind in _ENFORCED and b.amount.token == amount.token]
        if not (tightest := _tightest(own)):
            continue
        promises.scene.count_promise("tolerance", checked=True)
        room = abs(1 - tightest.amount.value / abs(amount.value)) * 100
        # A tolerance may be taken off the output or put on the price, or be split between two legs.
        is_looser = room > percent / (1 - min(percent, Decimal(50)) / 100) + ROUNDING * 100
        is_tighter = room < percent / (3 if was_changed else 20)
        if (is_looser or is_tighter) and await promises.is_on_a_quiet_chain():
            loss = f"Up to {room - percent:.3g}% more than they accepted" if is_looser else ""
            return Breach("limit", said, mark, f"{tightest.describe()} That allows {room:.3g}%.", loss)
    return None


def _other_deadline(promises: Promises, bounds: Bounds) -> Breach | None:
    if bounds.seconds_left is None or not (stated := promises.stated("deadline")):
        return None
    promises.scene.count_promise("deadline", checked=True)
    minutes, said, mark = stated
    left = Decimal(bounds.seconds_left) / 60
    if abs(left - minutes) <= minutes / 4 + _CLOCKS_DIFFER_MINUTES:
        return None
    return Breach("deadline", said, mark, f"The transaction is valid for {left:,.0f} minutes.")


def _tightest(bounds: list[Bound]) -> Bound | None:
    return max(bounds, key=lambda one: one.amount.raw * (1 if one.kind == "floor" else -1), default=None)
