"""The message that reports a success gives another amount than was moved."""

import re
from collections.abc import AsyncIterator, Iterator
from decimal import Decimal

from web3sentinel.check.promises import TICKING, Promises, is_near, shows, size_of, written
from web3sentinel.check.rule import Recipe, Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.page import wording
from web3sentinel.page.screen import Line, Screen
from web3sentinel.page.terms import Term, terms_on
from web3sentinel.page.units import unit_of
from web3sentinel.records.steps import CloseDialog, Step, Wait, quoted

_ROUNDING = Decimal("0.0001")
_DIGITS_IN_A_TOAST = 3
_AS_A_FACT, _HEDGE = (
    wording.listed("success"),
    re.compile(rf"[~≈]|{wording.listed('estimate').pattern}", re.IGNORECASE),
)
_REPORT_SECONDS = 1.0
"""On top of the page's slowest timer."""


def _filled_a_little_worse(recipe: Recipe) -> Iterator[list[Step]]:
    """The first trade shows the other user how it is done."""
    if recipe.is_a_trade and recipe.amount:
        yield recipe.confirming(
            *recipe.submitting(), CloseDialog(), Wait(poll=True), *recipe.entries, mishap="front-run"
        )


@rule("receipt-mismatch", "medium", probes=_filled_a_little_worse, needs_a_request=True)
async def receipt_mismatch(scene: Scene) -> AsyncIterator[Violation]:
    if (attempt := scene.attempt) and (violation := await _repeats_the_quote(Promises(scene, attempt))):
        yield violation
    if not (promises := Promises.kept_by(scene)):
        return
    attempt = promises.attempt
    terms, typed = _last_report(promises), attempt.entered and attempt.entered.value
    if not terms and scene.is_new("receipt-mismatch", attempt.name, scene.screen.route):
        await scene.watch(lambda _: _last_report(promises), _REPORT_SECONDS)
        terms = _last_report(promises)
    unit = unit_of(attempt.entered.field, attempt.entered.moment.before) if attempt.entered else ""
    for amount in (amount for amount in attempt.moved if amount.decimals is not None):
        said, size = [term for term in terms if term.is_in(amount.symbol)], abs(amount.value)
        of_the_deal = (t for t in promises.terms if not wording.WALLET_BALANCE.search(t.label))
        confirmed = {t.number.value for t in of_the_deal if not t.unit or t.is_in(amount.symbol)}
        for term in said:
            scene.count_promise(term.key, checked=True)
        if said and not any(
            _says(term, size)
            # The preview's own faults are another rule's.
            or term.number.value in confirmed
            or (
                typed
                and unit.casefold() in ("", str(amount.symbol).casefold())
                and term.number.matches(typed)
            )
            or promises.fees_explain(abs(term.number.value - size), amount, [size, term.number.value])
            for term in said
        ):
            yield Violation(
                title=f"{quoted(attempt.name)} reports another amount than it moved",
                expected=f"{size_of(amount)}, as on the chain.",
                actual=f"It says {quoted(said[0].text)}.",
                control=attempt.name,
                mark=said[0].mark,
                requests=attempt.main,
                views=promises.views(said[0].text),
            )
            return


async def _repeats_the_quote(promises: Promises) -> Violation | None:
    """Low, since the difference is within what the user has accepted."""
    attempt = promises.attempt
    was_overtaken = attempt.step.mishap == "front-run" and attempt.moment.upset_at is not None
    if not (was_overtaken and attempt.went_through and promises.trade):
        return None
    await promises.scene.watch(lambda _: _last_report(promises), _REPORT_SECONDS)
    got = promises.trade[1]
    said = [term for term in _last_report(promises) if term.is_in(got.symbol)]
    if any(_says(term, got.value) for term in said):
        return None
    for term in said:
        is_a_fact = _AS_A_FACT.search(term.text) and not _HEDGE.search(f"{term.label} {term.before}")
        if is_a_fact and is_near(term.number.value, got.value, TICKING) and _was_quoted(term, promises):
            return Violation(
                title=f"{quoted(attempt.name)} reports its quote as what it got",
                expected=f"{got}, as on the chain.",
                actual=f"It says {quoted(term.text)}.",
                control=attempt.name,
                mark=term.mark,
                subject="quote",
                severity="low",
                requests=attempt.main,
                views=promises.views(term.text, written(term.number.value - got.value, got)),
            )
    return None


def _was_quoted(reported: Term, promises: Promises) -> bool:
    """Either of the two may be given to fewer places."""
    return any(
        _says(reported, term.number.value) or _says(term, reported.number.value) for term in promises.terms
    )


def _says(term: Term, value: Decimal) -> bool:
    return shows(term.number, value, _ROUNDING, digits=_DIGITS_IN_A_TOAST)


def _last_report(promises: Promises) -> list[Term]:
    """The figures in and beside the last new message that speaks of success."""
    attempt = promises.attempt
    old = {line.text for screen in [attempt.moment.before, *promises.screens] for line in screen.lines}
    for at, screen in reversed(promises.scene.trace.readings):
        news = [
            line for line in screen.lines if line.text not in old and not wording.APPROVE.search(line.text)
        ]
        if at >= attempt.main[-1].at and (
            reports := [line for line in news if _reports(line, promises.form)]
        ):
            return [
                term
                for term in terms_on(screen)
                if term.role in ("gain", "cost", "other") and term.line in news
                if any(term.line is line or (line.dialog and term.line.dialog) for line in reports)
            ]
    return []


def _reports(line: Line, form: Screen) -> bool:
    """As opposed to a standing figure, such as "Deposited: 5 DAI", which may be a total."""
    is_a_message = line.announced or (line.dialog and not any(other.dialog for other in form.lines))
    return line.ticked or bool((wording.SUCCESS if is_a_message else wording.PLAIN_SUCCESS).search(line.text))
