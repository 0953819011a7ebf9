"""A form works once, but not in another way that the page offers: by a preset, a second time, or later."""

from collections.abc import AsyncIterator, Iterator
from dataclasses import replace
from decimal import Decimal

from web3sentinel.check.promises import Promises, dealing, views_of
from web3sentinel.check.rule import Recipe, Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.page.fields import balances_for
from web3sentinel.page.forms import form_of
from web3sentinel.page.presets import share_of
from web3sentinel.page.screen import Control
from web3sentinel.page.terms import value_of
from web3sentinel.records.chain_steps import MoveTime
from web3sentinel.records.requests import asks_of, is_approval
from web3sentinel.records.steps import Click, CloseDialog, Reload, Step, Wait, quoted
from web3sentinel.trace.attempt import Attempt
from web3sentinel.trace.questions import Balance, BoundsOf
from web3sentinel.trace.trace import Moment

_ODD = Decimal("1.61803398875")
"""A balance with many digits, which a page that rounds to the nearest will round up."""
_GAS_RESERVE = Decimal("0.05")
_CENT = Decimal("0.01")
_DAY = 86_400

_Breach = tuple[str, str, str]
"""The subject, the title's end, and what happened."""


def _other_ways(recipe: Recipe) -> Iterator[list[Step]]:
    if not recipe.amount or not (smaller := recipe.smaller):
        return
    if recipe.needs_approval:
        refused = recipe.submitting(smaller, mishap="reject")
        yield recipe.confirming(*refused, CloseDialog(), *recipe.entries)
    once = [*recipe.submitting(smaller), CloseDialog()]
    later = MoveTime(seconds=_DAY, page_clock=True)
    yield recipe.confirming(*once, later, Wait(poll=True), *recipe.typing(smaller)[len(recipe.chosen) :])
    if not (presets := recipe.controls.presets):
        return
    if len(presets) > 1:
        yield [*recipe.chosen, *recipe.others, *presets]
    if share_of(presets[0].target.name) == 1:
        funds = [dealing(_leaving_an_odd_rest(recipe), token) for token in recipe.spends]
        start: list[Step] = [*funds, Reload()] if funds else []
        yield recipe.confirming(*start, *once, Wait(poll=True), *recipe.others, presets[0])


@rule("offer-fails", "medium", probes=_other_ways)
async def offer_fails(scene: Scene) -> AsyncIterator[Violation]:
    attempt, breach = scene.attempt, _wrong_share(scene)
    if attempt and attempt.undisturbed and not attempt.went_through and not attempt.went_as_far_as_it_can:
        breach = (
            _approval_reverts(scene, attempt)
            or await _maximum_fails(scene, attempt)
            or await _deadline_has_passed(scene, attempt)
        )
    if breach:
        subject, ending, actual = breach
        name = attempt.name if attempt else "The form"
        yield Violation(
            title=f"{quoted(name) if attempt else name} {ending}",
            expected="What the page offers goes through, and does what it says.",
            actual=actual,
            control=attempt.name if attempt else None,
            mark=attempt.mark if attempt else scene.last.control.ref if scene.last.control else None,
            subject=subject,
            requests=attempt.asks if attempt else (),
            views=views_of(attempt, actual, "The gas" * bool(_failure_of(attempt))) if attempt else None,
        )


def _leaving_an_odd_rest(recipe: Recipe) -> Decimal:
    amount = Decimal((recipe.smaller or "0").replace(",", ".")) + (recipe.value or 0) * _ODD
    return amount.quantize(_CENT) + Decimal("0.009987")


def _filled_by(moment: Moment) -> tuple[Decimal, Control] | None:
    """The share that a preset stands for, and the field that it has filled."""
    if (
        not isinstance(moment.step, Click)
        or not moment.control
        or not (share := share_of(moment.control.name))
    ):
        return None
    fields = (control for control in moment.after.controls if control.is_field and value_of(control))
    changed = (field for field in fields if field.value != (moment.before.at(field.ref) or field).value)
    return (share, field) if (field := min(changed, key=moment.control.distance, default=None)) else None


def _wrong_share(scene: Scene) -> _Breach | None:
    """Two presets in a row must be in proportion."""
    presses = [filled for moment in scene.trace.moments[-2:] if (filled := _filled_by(moment))]
    if len(presses) < 2 or presses[0][1].ref != presses[1][1].ref:
        return None
    (whole, first), (share, second) = presses
    expected = (value_of(first) or 0) * share / whole
    if abs((value_of(second) or 0) - expected) <= expected * _GAS_RESERVE + _CENT:
        return None
    actual = f"{share:.0%} enters {second.value}, while {whole:.0%} enters {first.value}."
    return "share", "has a preset that enters another share than it says", actual


def _approval_reverts(scene: Scene, attempt: Attempt) -> _Breach | None:
    granted = [ask for ask in asks_of(scene.timeline, 0) if is_approval(ask) and ask.outcome == "mined"]
    for ask in (ask for ask in attempt.approvals if ask.outcome == "reverted" and not ask.injected):
        if attempt.is_fair and any(
            old.intent and ask.intent and old.intent.to == ask.intent.to for old in granted
        ):
            return "allowance", "fails when some allowance is left over", ask.describe()
    return None


async def _maximum_fails(scene: Scene, attempt: Attempt) -> _Breach | None:
    presses = [filled for moment in Promises(scene, attempt).edits if (filled := _filled_by(moment))]
    earlier = scene.earlier_attempt
    # That the form has just worked shows that the fault is the preset's.
    if not presses or presses[-1][0] != 1 or attempt.entered or not earlier or not earlier.went_through:
        return None
    field, ending = presses[-1][1], "does not take its own maximum"
    typed = earlier.entered and earlier.entered.value
    for spent in (amount for amount in earlier.moved if -amount.value == typed):
        held = replace(spent, raw=await scene.ask(Balance(str(earlier.main[0].account), spent.token)))
        if (value_of(field) or 0) > held.value and not attempt.moved:
            return "maximum", ending, f"The preset enters {field.value}, and the wallet holds {held}."
    screen = attempt.moment.before
    form = (now := screen.at(field.ref)) and form_of(screen, now)
    shown = max(balances_for(now, form, screen), default=None) if now and form else None
    if shown is not None and (value_of(field) or 0) > _before_rounding(shown) and not attempt.asks:
        return "maximum", ending, f"The preset enters {field.value}, and the page allows {shown:f}."
    if failure := _failure_of(attempt):
        return "maximum", ending, f"The preset enters {field.value}, which fails: {failure}"
    return None


def _before_rounding(shown: Decimal) -> Decimal:
    """The most that it may stand for, with its last digit cut off, or all but four."""
    return shown * Decimal("1.001") + Decimal(1).scaleb(int(shown.as_tuple().exponent))


async def _deadline_has_passed(scene: Scene, attempt: Attempt) -> _Breach | None:
    has_waited = any(isinstance(moment.step, MoveTime) for moment in Promises(scene, attempt).edits)
    if not has_waited or not _failure_of(attempt):
        return None
    bounds = await scene.ask(BoundsOf(attempt.main[-1].transaction_hash if attempt.main else None))
    if (left := bounds.seconds_left) is None or left >= 0:
        return None
    actual = (
        f"Its deadline had passed {-left // 60:,} minutes before it was sent. With a later one it succeeds."
    )
    return "deadline", "fails once the page has been open for a while", actual


def _failure_of(attempt: Attempt) -> str | None:
    reverted = (ask.describe() for ask in attempt.main if ask.outcome == "reverted" and not ask.injected)
    return next(reverted, attempt.moment.failed_estimate if attempt.moment.presses else None)
