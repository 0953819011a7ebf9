"""A request carries another amount than was typed."""

import re
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass, replace
from decimal import ROUND_DOWN, ROUND_UP, Context, Decimal
from itertools import product

from web3sentinel.check.promises import Breach, Promises, is_near, size_of, views_of, written
from web3sentinel.check.request_numbers import numbers_carried, parts_of, power_of_ten, tokens_seen, words_of
from web3sentinel.check.rule import Recipe, Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.check.typed_amounts import mixed_up, other_shares_spent
from web3sentinel.page import wording
from web3sentinel.page.fields import balances_for, lines_around, purpose_of
from web3sentinel.page.screen import Screen
from web3sentinel.page.settings import is_in_percent
from web3sentinel.page.terms import value_of
from web3sentinel.page.units import unit_of
from web3sentinel.records.intent import TokenAmount
from web3sentinel.records.numbers import Figure, numbers_in
from web3sentinel.records.steps import CloseDialog, Step, Type, Wait, quoted
from web3sentinel.trace.attempt import Attempt, Entered

_USUAL_DECIMALS = {0, 6, 8, 9, 18, 30}
_FIXED_POINT = {0, 18, 30}
"""Scales that venues use for sizes, whatever the token."""
_NATIVE_DECIMALS = 18
_DUST = Decimal("1e-6")
_FEE = Decimal("0.03")
_ROUNDING = Decimal("0.0005")
_FINE_DIGITS, _FINE_DECIMALS = "49", 4
"""As far from two decimals as an amount can be."""
_COARSER = [Decimal("0.1"), Decimal("0.01"), Decimal("0.001")]
_NEARLY_ALL, _THREE_DIGITS = Decimal("0.96"), Context(prec=3, rounding=ROUND_DOWN)
_AS_GOOD_AS_ALL = Decimal("0.99")
_TELLING_DIGITS = 3
"""With fewer, another number of the request may be the balance by chance."""
_WITH_NO_ZERO = ".37"
_GROUPED = Decimal("1234.5")
_LEVERAGE = wording.listed("leverage")


@dataclass(frozen=True)
class _Case:
    attempt: Attempt
    entered: Entered
    typed: Decimal
    numbers: list[Decimal]
    """Those in the action's own requests."""
    unit: TokenAmount | None
    """The token that the field counts in, if that is certain."""

    @property
    def scales(self) -> set[int]:
        return {power for n in self.numbers if (power := power_of_ten(n, self.typed)) is not None}

    def was_shown(self, value: Decimal) -> bool:
        """Whether the page gave this figure before the user confirmed."""
        return any(_shows(press.before, value) for press in self.attempt.moment.presses)

    def explains(self, value: Decimal) -> bool:
        """A figure that stood there before the typing may cap the amount, but cannot raise it."""
        was_there = _shows(self.entered.moment.before, value)
        return self.was_shown(value) and not (
            was_there and value > self.typed and len(self.attempt.moved) == 1
        )


def _other_amounts(recipe: Recipe) -> Iterator[list[Step]]:
    """Less than was approved, nearly all of a position, one over another, a second go, other spellings."""
    if recipe.amount and not recipe.prepares:
        if recipe.needs_approval and recipe.smaller:  # first, while the wallet has allowed nothing
            approving = replace(recipe, first_request=True).submitting()
            yield recipe.confirming(*approving, *recipe.typing(recipe.smaller)[len(recipe.chosen) :])
        if recipe.balance and not recipe.spends and recipe.balance > (recipe.value or 0):
            yield recipe.confirming(
                *recipe.typing(f"{_THREE_DIGITS.multiply(recipe.balance, _NEARLY_ALL):f}")
            )
        smaller = recipe.smaller or recipe.amount.text or ""
        over = recipe.amount.model_copy(update={"text": smaller})
        yield recipe.confirming(*recipe.fill, *recipe.told_apart, *recipe.controls.presets[:1], over)
        if recipe.smaller:
            once = [*recipe.submitting(), CloseDialog(), Wait(poll=True)]
            yield recipe.confirming(*once, *recipe.typing(smaller)[len(recipe.chosen) :])
        if "." in smaller:
            yield recipe.submitting(smaller[1:] if smaller.startswith("0.") else _WITH_NO_ZERO)
        if re.fullmatch(r"\d+\.\d{1,2}", text := recipe.amount.text or ""):
            yield recipe.submitting(text.replace(".", ","))
            if Decimal(text) < _GROUPED < (recipe.balance or 0) and recipe.spends:
                yield recipe.submitting(str(_GROUPED))
        takes_fractions = "." in text or (recipe.spends and "," not in text)
        if takes_fractions and recipe.smaller and recipe.places >= _FINE_DECIMALS:
            yield recipe.submitting(f"{Decimal(recipe.smaller):.2f}{_FINE_DIGITS}")
        if len(recipe.tokens) > 1 and any(isinstance(step, Type) for step in recipe.others):
            yield recipe.confirming(*reversed(recipe.entries))


@rule("amount-mismatch", "high", probes=_other_amounts, needs_a_request=True)
async def amount_mismatch(scene: Scene) -> AsyncIterator[Violation]:
    attempt, promises = scene.attempt, Promises.kept_by(scene)
    if promises and (breach := mixed_up(promises)):
        yield _violation(promises.attempt, breach, "mixed up")
        return
    if not attempt or not attempt.is_fair or not (entered := attempt.entered) or not (typed := entered.value):
        return
    label = entered.moment.before.label_of(entered.field)
    if is_in_percent(entered.field, entered.moment.before):
        return
    now = entered.moment.after.at(entered.field.ref)
    if ("," in entered.text or entered.text.endswith(_FINE_DIGITS)) and now and now.value != entered.text:
        return  # a field that takes a comma for grouping, or drops digits, has shown what it makes of it
    requests = attempt.main or attempt.writes
    numbers = [number.value for request in requests for number in numbers_carried(request)]
    case = _Case(attempt, entered, typed, numbers, _unit_of(scene, attempt, entered))
    # A field that does not say that it is an amount may hold an id, a count, or base units.
    if purpose_of(entered.field, entered.moment.before) != "amount" and not case.scales - {0}:
        return
    if actual := (
        _wrong_in_tokens(case)
        or _wrong_in_scale(case)
        or _rounded_off(case)
        or _wrong_altogether(case)
        or _takes_all(case)
        or (promises and _wrong_in_effect(case, promises))
        or (promises and not case.scales and await other_shares_spent(promises, entered))
    ):
        said = f"{label}: {entered.text}"
        yield _violation(
            attempt, Breach(entered.text, said, entered.field.ref, actual, _excess(case)), _kind_of(case)
        )


def _kind_of(case: _Case) -> str:
    """Each kind has a cause of its own, so one form may have a finding of each."""
    if _rounded_off(case):
        return "rounded"
    return "comma" if "," in case.entered.text else "whole balance" if _takes_all(case) else ""


def _violation(attempt: Attempt, breach: Breach, kind: str) -> Violation:
    return Violation(
        title=f"{quoted(attempt.name)} sends another amount than was typed",
        expected=f"The request is for {breach.subject}, as typed.",
        actual=breach.actual,
        control=attempt.name,
        mark=breach.mark,
        subject=kind,
        requests=attempt.evidence,
        views=views_of(attempt, breach.said, breach.loss) if attempt.main else None,
    )


def _wrong_in_tokens(case: _Case) -> str | None:
    """Where the decimals are known: the right digits, with the point in the wrong place."""
    attempt = case.attempt
    stated = [a for request in attempt.main for part in parts_of(request.intent) for a in part.amounts]
    approved = [a for request in attempt.approvals if request.intent for a in request.intent.amounts]
    # A round multiple in an approval alone is generous rather than wrong, unless the action never followed.
    spent = [a for a in approved if not a.unlimited and (a.raw in case.numbers or not attempt.went_through)]
    amounts = [a for a in [*attempt.moved, *stated, *spent] if a.decimals is not None]
    if any(is_near(abs(amount.value), case.typed) for amount in attempt.moved or stated):
        return None
    # Ten times as much may be by a leverage or a price, but then the request has the amount itself too.
    is_carried = case.scales & {*_USUAL_DECIMALS, *(amount.decimals for amount in amounts)}
    for amount in amounts:
        power = power_of_ten(abs(amount.value), case.typed)
        is_off = power and (abs(power) > 1 or (power > 0 and case.scales and not is_carried))
        if is_off and not case.was_shown(abs(amount.value)):
            return f"It is for {replace(amount, raw=abs(amount.raw))}."
    return None


def _wrong_in_scale(case: _Case) -> str | None:
    """The digits are in the request, at a scale that cannot be right."""
    attempt, scales, unit = case.attempt, case.scales, case.unit
    is_paid_along = any(
        words_of(request)[0] == case.typed.scaleb(_NATIVE_DECIMALS) for request in attempt.main
    )
    if not scales or (unit and unit.decimals in scales) or is_paid_along:
        return None
    power = max(scales)
    carries = f"It carries {case.typed.scaleb(power):f}"
    if attempt.moved:
        is_dust = all(abs(amount.value) < min(case.typed, Decimal(1)) * _DUST for amount in attempt.moved)
        return f"{carries}, which moves only {attempt.moved[0]}." if is_dust else None
    if unit and (not scales & _FIXED_POINT or (attempt.main and not attempt.went_through and power)):
        return f"{carries}, which is {replace(unit, raw=int(case.typed.scaleb(power)), unlimited=False)}."
    for decimals in _USUAL_DECIMALS - {power}:
        misread = case.typed.scaleb(power - decimals)
        after = attempt.moment.after
        if abs(power - decimals) > 3 and _shows(after, misread) and not _shows(after, case.typed):
            return f"{carries}, and the page then shows {misread:f}."
    return None


def _rounded_off(case: _Case) -> str | None:
    """To fewer decimals than its token has."""
    roundings = {case.typed.quantize(places, way) for places in _COARSER for way in (ROUND_DOWN, ROUND_UP)}
    for amount in case.attempt.moved if not case.scales else ():
        is_rounded = amount.value % 1 and abs(amount.value) in roundings and abs(amount.raw) in case.numbers
        is_noticeable = abs(abs(amount.value) - case.typed) >= replace(amount, raw=1).value
        if is_rounded and is_noticeable and (amount.decimals or 0) >= _FINE_DECIMALS:
            return f"It is for {size_of(amount)}: the amount was rounded."
    return None


def _wrong_altogether(case: _Case) -> str | None:
    """The digits are nowhere: rounded off, or multiplied."""
    attempt = case.attempt
    if case.scales or any(is_near(abs(a.value), case.typed, _FEE) for a in attempt.moved if a.value % 1):
        return None
    rounded = {case.typed // 1, case.typed // 1 + 1} if case.typed % 1 else set()
    for number in case.numbers:
        for whole in rounded:
            if power_of_ten(number, whole) in _USUAL_DECIMALS - {0}:
                return f"It carries {number:f}: the amount was rounded to {whole}."
    moved = [a for a in attempt.moved if case.unit and a.token == case.unit.token]
    if moved and not any(case.explains(abs(amount.value)) for amount in attempt.moved):
        return f"It is for {replace(moved[0], raw=abs(moved[0].raw))}."
    return None


def _takes_all(case: _Case) -> str | None:
    """In place of the amount, the request has the balance that is shown beside its field."""
    entered = case.entered
    shown = balances_for(entered.field, entered.form, entered.moment.before)[:1]
    is_as_typed = any(is_near(abs(one.value), case.typed, _ROUNDING) for one in case.attempt.moved)
    if not shown or case.scales or is_as_typed or case.typed > shown[0] * _AS_GOOD_AS_ALL:
        return None
    if len(shown[0].normalize().as_tuple().digits) < _TELLING_DIGITS:
        return None
    balance, scaled = Figure(str(shown[0]), (shown[0],)), product(case.numbers, _USUAL_DECIMALS - {0})
    is_carried = any(balance.matches(number.scaleb(-decimals)) for number, decimals in scaled)
    return f"It is for the whole {shown[0]:f}." if is_carried else None


def _wrong_in_effect(case: _Case, promises: Promises) -> str | None:
    """The field plainly counts in a token of which the wallet gained or lost another amount."""
    attempt, typed, unit = case.attempt, case.typed, unit_of(case.entered.field, case.entered.moment.before)
    moved = [amount for amount in attempt.moved if amount.decimals is not None]
    own = next((amount for amount in moved if unit.casefold() == str(amount.symbol).casefold()), None)
    if not own or any(is_near(abs(amount.value), typed, _ROUNDING) for amount in moved):
        return None
    size, is_carried = abs(own.value), own.decimals in case.scales
    is_close = typed * 4 / 5 < size < typed * 5 / 4
    if own.raw > 0:  # rewards may come with a withdrawal, and there may be less to take than was asked for
        is_understandable = is_carried and (size > typed or not is_close)
    else:  # what is not needed is left, and a position is larger than its margin
        is_understandable = bool(case.scales & {own.decimals, *_FIXED_POINT}) and not typed < size < typed * 2
    is_a_side_cost = own.raw < 0 and not is_close and any(one.raw < 0 and one is not own for one in moved)
    if is_understandable or is_a_side_cost or (is_carried and case.was_shown(size)):
        return None
    figures = [
        number.value
        for screen in [case.entered.moment.before, *promises.screens]
        for number in _numbers(screen)
    ]
    if promises.fees_explain(abs(size - typed), own, [typed, size, *figures]) or _follows(
        size, typed, promises, figures
    ):
        return None
    return f"The wallet {'got' if own.raw > 0 else 'paid'} {size_of(own)}."


def _follows(size: Decimal, typed: Decimal, promises: Promises, figures: list[Decimal]) -> bool:
    """Whether the entry is a new total, one part of a sum, or a size that a leverage divides."""
    sums = (total for f in figures if f for total in (typed + f, abs(typed - f)) if not is_near(f, size))
    screen = promises.form
    leverages = [
        value_of(c) for c in screen.controls if c.takes_a_value and _LEVERAGE.search(screen.label_of(c))
    ]
    leverages += [Decimal(found) for found in re.findall(r"(\d+(?:\.\d+)?)\s?[x\u00d7](?!\w)", screen.text)]
    margins = (typed / leverage for leverage in leverages if leverage and leverage != 1)
    return any(is_near(size, total, _ROUNDING) for total in sums) or any(
        is_near(size, m, _FEE) for m in margins
    )


def _numbers(screen: Screen) -> list[Figure]:
    return [
        figure for text in [screen.text, *(c.value for c in screen.controls)] for figure in numbers_in(text)
    ]


def _excess(case: _Case) -> str:
    paid = [
        a for a in case.attempt.moved if case.unit and a.token == case.unit.token and -a.value > case.typed
    ]
    return f"{written(-paid[0].value - case.typed, paid[0])} more than they meant to pay" if paid else ""


def _unit_of(scene: Scene, attempt: Attempt, entered: Entered) -> TokenAmount | None:
    """The token in the field's own label; else the one approved; else the only one that its form names."""
    tokens = [token for token in tokens_seen(scene.timeline).values() if token.symbol]
    around = " ".join(line.text for line in lines_around(entered.field, entered.form, entered.moment.before))
    approved = [a for request in attempt.approvals if request.intent for a in request.intent.amounts]

    def named_in(text: str) -> list[TokenAmount]:
        return [token for token in tokens if re.search(rf"\b{re.escape(token.symbol or '')}\b", text)]

    if re.search(r"\b[A-Z]{3,5}\b", entered.field.name):
        return next(iter(named_in(entered.field.name)), None)
    others = (
        set(re.findall(r"\b[a-z]?[A-Z]{3,5}\b", around)) - {t.symbol for t in tokens} - {"MAX", "APR", "APY"}
    )
    candidates = [] if others else named_in(around) or approved
    return candidates[0] if len(candidates) == 1 and candidates[0].decimals is not None else None


def _shows(screen: Screen, value: Decimal) -> bool:
    texts = [screen.text, *(control.value for control in screen.controls if control.disabled)]
    figures = [figure for text in texts for figure in numbers_in(text)]
    return any(is_near(reading, value, Decimal("0.005")) for figure in figures for reading in figure.readings)
