"""A form works once, but not in another way that the page offers: by a preset, a second time, or later."""

import re
from collections.abc import AsyncIterator, Iterator
from decimal import Decimal

from web3sentinel.check import presets
from web3sentinel.check.exits import leaves_the_position
from web3sentinel.check.promises import Breach, Promises, dealing, views_of
from web3sentinel.check.request_numbers import words_of
from web3sentinel.check.rule import Recipe, Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.records.chain_steps import MoveTime
from web3sentinel.records.findings import Views
from web3sentinel.records.requests import asks_of, is_approval
from web3sentinel.records.steps import CloseDialog, Reload, Step, Wait, quoted
from web3sentinel.records.timeline import PageError
from web3sentinel.trace.attempt import Attempt
from web3sentinel.trace.questions import BoundsOf

_ODD = Decimal("1.61803398875")
"""A balance with many digits, which a page that rounds to the nearest will round up."""
_CENT = Decimal("0.01")
_DAY = 86_400
_TIMES = range(16 * 10**8, 26 * 10**8)
_TINY, _PLACES_FOR_IT = "0.0000003", 9
"""JavaScript writes it as 3e-7."""
_EXPONENT = re.compile(r"(?<![\w.])\d(\.\d+)?e-\d+\b")
_ON_OFFER = "The action is on offer."
_ENDINGS = {
    "share": "takes another share than was chosen",
    "old balance": "keeps an old balance for its presets",
    "maximum": "does not take its own maximum",
    "allowance": "fails when some allowance is left over",
    "deadline": "fails once the page has been open for a while",
    "exit": "leaves the position where it is",
    "small amount": "fails for a small amount",
}


def _other_ways(recipe: Recipe) -> Iterator[list[Step]]:
    controls, rest = recipe.controls, [*recipe.chosen, *recipe.others]
    if len(controls.presets) > 1:
        yield [*rest, *controls.presets]
    if not recipe.amount:
        entries: list[Step] = [*controls.positions, *controls.presets]
        yield from (recipe.confirming(*rest, entry) for entry in entries)
        if recipe.needs_approval and len(entries) > 1:
            refused = recipe.confirming(*rest, entries[0], mishap="reject")
            yield recipe.confirming(*refused, CloseDialog(), entries[1])
        return
    yield from (recipe.confirming(*rest, entry) for entry in controls.positions)
    if recipe.places >= _PLACES_FOR_IT and not controls.positions:
        yield recipe.submitting(_TINY)
    if not (smaller := recipe.smaller):
        return
    once = [*recipe.submitting(smaller), CloseDialog()]
    for preset in controls.presets[:1] if controls.has_a_maximum else ():
        again = [*once, Wait(poll=True), *recipe.others, preset]
        funds = [dealing(_leaving_an_odd_rest(recipe), token) for token in recipe.spends]
        # What can be done only once, such as a loan, is shown to work by a go that the user rejects.
        refused = [*recipe.submitting(mishap="reject"), CloseDialog()]
        yield again if funds else recipe.confirming(*refused, *recipe.others, preset)
        yield recipe.confirming(*funds, *[Reload()] * len(funds), *again)
    yield recipe.confirming(*recipe.submitting(smaller, mishap="reject"), CloseDialog(), *recipe.entries)
    if controls.presets:
        yield [*rest, *controls.presets, *recipe.done_once()[len(recipe.chosen) :], *controls.presets]
    later = MoveTime(seconds=_DAY, page_clock=True)
    yield recipe.confirming(*once, later, Wait(poll=True), *recipe.typing(smaller)[len(recipe.chosen) :])


@rule("offer-fails", "medium", probes=_other_ways)
async def offer_fails(scene: Scene) -> AsyncIterator[Violation]:
    attempt = scene.attempt
    if not attempt:
        breach = presets.out_of_proportion(scene) or presets.of_an_old_balance(scene)
        breach = breach or await presets.not_the_maximum(scene)
    elif promises := Promises.kept_by(scene):
        breach = await presets.another_share_taken(promises) or await _deadline_stands_still(promises)
        breach = breach or await leaves_the_position(promises)
    elif attempt.undisturbed and not attempt.went_through and not attempt.went_as_far_as_it_can:
        breach = (
            _approval_reverts(scene, attempt)
            or await presets.maximum_fails(scene, attempt, _failure_of(attempt))
            or await _deadline_has_passed(scene, attempt)
            or _chokes_on_an_exponent(scene, attempt)
        )
    else:
        return
    if breach:
        loss = "The gas" * any(ask.outcome == "reverted" for ask in attempt.asks) if attempt else ""
        unsent = Views(screen=breach.actual, request="None.", chain="Nothing changed.")
        yield Violation(
            title=f"{quoted(attempt.name) if attempt else 'The form'} {_ENDINGS[breach.subject]}",
            expected="What the page offers goes through, and does what it says.",
            actual=breach.actual,
            control=attempt.name if attempt else None,
            mark=breach.mark,
            subject=breach.subject,
            severity="high" if attempt and breach.subject == "share" else None,
            requests=attempt.asks if attempt else (),
            views=views_of(attempt, breach.said, loss) if attempt else unsent,
        )


def _leaving_an_odd_rest(recipe: Recipe) -> Decimal:
    amount = Decimal((recipe.smaller or "0").replace(",", ".")) + (recipe.value or 0) * _ODD
    return amount.quantize(_CENT) + Decimal("0.009987")


def _approval_reverts(scene: Scene, attempt: Attempt) -> Breach | None:
    granted = [ask for ask in asks_of(scene.timeline, 0) if is_approval(ask) and ask.outcome == "mined"]
    for ask in (ask for ask in attempt.approvals if ask.outcome == "reverted" and not ask.injected):
        if attempt.is_fair and any(
            old.intent and ask.intent and old.intent.to == ask.intent.to for old in granted
        ):
            return Breach("allowance", _ON_OFFER, attempt.mark, ask.describe())
    return None


async def _deadline_has_passed(scene: Scene, attempt: Attempt) -> Breach | None:
    has_waited = any(isinstance(moment.step, MoveTime) for moment in Promises(scene, attempt).edits)
    if not has_waited or not _failure_of(attempt):
        return None
    bounds = await scene.ask(BoundsOf(attempt.main[-1].transaction_hash if attempt.main else None))
    if (left := bounds.seconds_left) is None or left >= 0:
        return None
    actual = (
        f"Its deadline had passed {-left // 60:,} minutes before it was sent. With a later one it succeeds."
    )
    return Breach("deadline", _ON_OFFER, attempt.mark, actual)


async def _deadline_stands_still(promises: Promises) -> Breach | None:
    """For an app whose clock cannot be moved: a second go carries the deadline of the first."""
    attempt, earlier = promises.attempt, promises.scene.earlier_attempt
    has_polled = any(isinstance(moment.step, Wait) and moment.step.poll for moment in promises.edits)
    if not (earlier and earlier.main and earlier.went_through and has_polled):
        return None
    first, second = earlier.main[-1], attempt.main[-1]
    kept = [word for word in set(words_of(first)) & set(words_of(second)) if word in _TIMES]
    # A page may round its deadline to the minute.
    if not any(word % 60 for word in kept):
        return None
    left = (await promises.scene.ask(BoundsOf(second.transaction_hash))).seconds_left
    if left is None or left > _DAY:
        return None
    actual = f"A second go has the same deadline as the first, so in {left // 60:,} minutes each will revert."
    return Breach("deadline", _ON_OFFER, attempt.mark, actual)


def _chokes_on_an_exponent(scene: Scene, attempt: Attempt) -> Breach | None:
    """An amount that has been through a float comes out as 3e-7, which no library takes."""
    if not (entered := attempt.entered) or entered.text != _TINY or attempt.main:
        return None
    said = [line.text for line in attempt.complaints]
    said += [error.message for error in scene.timeline.of(PageError, since=entered.moment.at)]
    for text in filter(_EXPONENT.search, said):
        return Breach("small amount", _TINY, entered.field.ref, f"The page fails with {quoted(text[:200])}.")
    return None


def _failure_of(attempt: Attempt) -> str | None:
    """A wallet itself turns down a transaction whose gas the account cannot pay."""
    failed = (ask for ask in attempt.main if ask.outcome in ("reverted", "rejected") and not ask.injected)
    return next(
        (ask.describe() for ask in failed), attempt.moment.failed_estimate if attempt.moment.presses else None
    )
