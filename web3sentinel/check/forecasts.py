"""Whether a figure is the same in the form as in its review, and turns out as it was forecast."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise, permutations

from web3sentinel.check.promises import Breach, Promises, shows
from web3sentinel.page import wording
from web3sentinel.page.screen import Screen
from web3sentinel.page.terms import Term, terms_on
from web3sentinel.page.texts import has_letters, shape

_FORECAST, _GAS = wording.listed("forecast"), wording.listed("gas")
_FILLERS = wording.words(_FORECAST.pattern, "your|my|current|est(imated)?")
_ARROW = re.compile(r"→|➔|➜|⟶|⇒|->")
_PAIR = re.compile(r"[A-Z]{2}[A-Z\d]*/\w+")
_OF_THE_CHANGE, _OF_THE_WHOLE = Decimal("0.03"), Decimal("0.005")
_OF_THE_DEAL = ("least", "most", "fee", "rate", "share", "impact", "tolerance", "deadline", "health")
_REDRAWING_SECONDS = 3.0


def review_differs(promises: Promises) -> Breach | None:
    """Both are on the last screen, so they are of the same moment."""
    terms = [
        term
        for term in terms_on(promises.screens[-1])
        if term.role in _OF_THE_DEAL and not (term.line.live or term.line.control or term.number.below)
        if has_letters(term.label) and not _GAS.search(term.label)
    ]
    previews = {term.key for term in promises.previews}
    for term in terms if len(promises.screens) > 1 else ():
        alike = [other for other in terms if (_topic(other), other.per) == (_topic(term), term.per)]
        if [other.line.dialog for other in alike] == [False, True] and alike[0].key in previews:
            form, review = alike
            promises.scene.count_promise(review.key, checked=True)
            if not _agree(form, review):
                return Breach("review", form.text, form.mark, f"Its review says {review.text}.")
    return _turned_over(promises)


def _turned_over(promises: Promises) -> Breach | None:
    """The price of "A/B" may be meant either way round, but not one way in the form and one in its review."""
    terms = terms_on(promises.screens[-1]) if len(promises.screens) > 1 else []
    priced = [
        (found[0], term) for term in terms if (found := _PAIR.search(term.label)) and term.number.value > 0
    ]
    for (pair, form), (same, review) in permutations(priced, 2):
        if pair == same and review.line.dialog and not form.line.dialog:
            slack = form.number.precision + review.number.precision
            is_inverse = form.number.matches(1 / review.number.value, slack)
            if is_inverse and not form.number.matches(review.number.value, slack * 3):
                return Breach("review", form.text, form.mark, f"Its review says {review.text}.")
    return None


async def forecast_missed(promises: Promises) -> Breach | None:
    """A figure such as "New health factor", or the second of "1.8 → 1.4", against the page afterwards."""
    entered = promises.attempt.entered
    blank, previews = terms_on(entered.moment.before) if entered else [], {t.key for t in promises.previews}
    shown = [term for screen in promises.screens for term in _forecasts_on(screen)]
    forecasts = [t for t in shown if t.key in previews and entered and t.number.value != entered.value]

    def outcomes(screen: Screen) -> Iterator[tuple[Term, Term, Decimal]]:
        """Those that the page has brought up to date, each with its change."""
        still_forecasts = {term.key for term in _forecasts_on(screen)}
        standing = [term for term in terms_on(screen) if term.key not in still_forecasts]
        for forecast in forecasts:
            old = {term.number.value for term in _nearest_alike(forecast, blank)}
            now = _nearest_alike(forecast, standing)
            if len({term.number.value for term in now}) == 1 and now[0].number.value not in old:
                yield forecast, now[0], min(abs(now[0].number.value - v) for v in old or {Decimal(0)})

    def missed(screen: Screen) -> Breach | None:
        for forecast, outcome, change in outcomes(screen):
            promises.scene.count_promise(forecast.key, checked=True)
            if not _agree(forecast, outcome, change * _OF_THE_CHANGE):
                return Breach("forecast", forecast.text, outcome.mark, f"It came to {outcome.text}.")
        return None

    if not forecasts:
        return None
    await promises.scene.watch(lambda screen: any(outcomes(screen)), _REDRAWING_SECONDS)
    breach = await promises.scene.lasting(missed, _REDRAWING_SECONDS)
    return breach if breach and await promises.is_on_a_quiet_chain() else None


def _nearest_alike(forecast: Term, terms: list[Term]) -> list[Term]:
    """Of a page with a card for each market, those in the forecast's own."""
    alike = [term for term in terms if _topic(term) == _topic(forecast)]
    depths = [len(set(term.line.path) & set(forecast.line.path)) for term in alike]
    return [term for term, depth in zip(alike, depths, strict=True) if depth == max(depths)]


def _forecasts_on(screen: Screen) -> Iterator[Term]:
    terms = terms_on(screen)
    yield from (term for term in terms if _FORECAST.search(term.label))
    for now, then in pairwise(terms):
        lines = screen.lines[screen.index_of(now.line) : screen.index_of(then.line) + 1]
        between = (
            " ".join(line.text for line in lines)
            .partition(now.number.text)[2]
            .rpartition(then.number.text)[0]
        )
        if (
            _ARROW.search(between)
            and now.unit in (then.unit, "")
            and not has_letters(between.replace(now.unit, ""))
        ):
            yield replace(then, label=now.label, text=f"{now.label}: {then.number.text} {then.unit}".strip())


def _topic(term: Term) -> tuple[str, str]:
    return " ".join(re.findall(r"\w+", shape(_FILLERS.sub("", term.label)))), term.unit.casefold()


def _agree(one: Term, other: Term, slack: Decimal = Decimal(0)) -> bool:
    slack += abs(other.number.value) * _OF_THE_WHOLE + other.number.precision
    return one.number.matches(other.number.value, slack) or shows(other.number, one.number.value)
