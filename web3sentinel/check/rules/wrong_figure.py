"""A figure follows the chain, but shows another amount: a balance, a position, or a past transaction."""

from collections.abc import AsyncIterator, Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import chain, cycle

from web3sentinel.check.holdings import misstated_position
from web3sentinel.check.past_amounts import garbled, misreported_trades
from web3sentinel.check.pool_figures import misstated_pool
from web3sentinel.check.pool_shares import misstated_share
from web3sentinel.check.promises import Promises, dealing, shows
from web3sentinel.check.rule import Recipe, Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.check.shown_balances import (
    balances_on,
    misstated_balance,
    not_what_was_held,
    wrong_afterwards,
)
from web3sentinel.check.worth import contradicted_worth
from web3sentinel.page import wording
from web3sentinel.page.screen import Line, Screen
from web3sentinel.page.terms import Term, changed_terms, terms_on
from web3sentinel.page.texts import shape
from web3sentinel.records.chain_steps import WALLET, Deal
from web3sentinel.records.findings import Views
from web3sentinel.records.intent import TokenAmount
from web3sentinel.records.requests import asks_of
from web3sentinel.records.steps import Step, quoted
from web3sentinel.trace.questions import Holding, InAnotherTab, IsAsset, SupplyOfSymbol

_MARKED = (Decimal("73914.086537"), Decimal("73914.786537"))
"""Amounts that no other figure has: one whose fraction starts with a zero, and one that rounds up."""
_DERIVED = wording.listed("derived")
_HOLDING = wording.listed("put_in", "owed", "wallet_balance", "pooled", "reserves")
_DUST, _VAST, _FAR_OVER = Decimal("1e-6"), 10**12, 10**6
_REDRAWING_SECONDS = 2.0
_WRONG_POWERS = [power for power in range(-18, 19) if abs(power) > 1]


def _with_a_marked_balance(recipe: Recipe) -> Iterator[list[Step]]:
    tokens = [*recipe.tokens] * (1 if len(recipe.tokens) > 1 else len(_MARKED))
    for token, amount in zip(tokens, cycle(_MARKED)):
        yield [*recipe.chosen, dealing(amount, token)]


@rule("wrong-figure", "high", probes=_with_a_marked_balance)
async def wrong_figure(scene: Scene) -> AsyncIterator[Violation]:
    step = scene.last.step
    if violation := await _cannot_be(scene) or _garbles_the_past(scene) or await _disowns_the_past(scene):
        yield violation
    if violation := await _misprices_an_amount(scene):
        yield violation
    if not (scene.has_switched_account or scene.attempt):
        wrong = [await misstated_share(scene), await misstated_pool(scene), await misstated_balance(scene)]
        for term, truth in filter(None, wrong):
            yield _violation(term, scene.screen, truth, f"It shows {term.text}.")
    if isinstance(step, Deal) and step.address == WALLET and scene.last.accounts:
        held = await scene.ask(Holding(scene.last.accounts[0], step.token))
        units = {term.key: term.unit for term in balances_on(scene.last.before)}
        for _, term in changed_terms(scene.last.before, await scene.ask(InAnotherTab())):
            if term.key in units:
                scene.count_promise(term.key, checked=term.unit != "$")
                if await _is_wrong(replace(term, unit=term.unit or units[term.key]), held, scene):
                    truth = f"The wallet holds {held}."
                    yield _violation(term, scene.last.before, truth, f"It shows {term.text}.")
    elif not scene.has_switched_account and (promises := Promises.kept_by(scene)):
        if balance := await not_what_was_held(promises) or await wrong_afterwards(promises):
            yield _violation(balance[0], scene.screen, balance[1], f"It shows {balance[0].text}.")
            return
        previews = {term.key for term in promises.previews}
        for old, new in changed_terms(promises.form, scene.screen):
            change, is_a_holding = abs(new.number.value - old.number.value), wording.BALANCE.search(new.label)
            for amount in promises.attempt.moved if is_a_holding and new.key not in previews else ():
                if new.is_in(amount.symbol) and _is_misplaced(
                    change, abs(amount.value), new.number.precision
                ):
                    actual = f"It went from {old.number.text} to {new.number.text}."
                    yield _violation(new, scene.screen, f"The wallet's change was {amount}.", actual)
                    return


def _garbles_the_past(scene: Scene) -> Violation | None:
    """What is on screen while an amount is typed, or just after, is another rule's."""
    transactions = scene.timeline.balance_changes()
    # A row for a request that failed has no amounts to go by.
    are_all_mined = all(ask.outcome in ("mined", "signed") for ask in asks_of(scene.timeline, 0))
    found = chain(
        garbled(scene.screen, transactions) if not (scene.entered or scene.attempt) else (),
        misreported_trades(scene.screen, transactions) if are_all_mined else (),
    )
    wrong = ((term, truth) for term, truth in found if not (scene.attempt and _is_a_receipt(term.line)))
    return next(
        (_violation(term, scene.screen, truth, f"It shows {term.text}.") for term, truth in wrong), None
    )


async def _misprices_an_amount(scene: Scene) -> Violation | None:
    wrong = contradicted_worth(scene.screen) and await scene.lasting(contradicted_worth, _REDRAWING_SECONDS)
    if not wrong:
        return None
    term, truth = wrong
    return _violation(term, scene.screen, truth, f"It shows {term.text}.", "is not the amount's worth")


def _is_a_receipt(line: Line) -> bool:
    return line.ticked or line.announced or bool(wording.PLAIN_SUCCESS.search(line.text))


async def _disowns_the_past(scene: Scene) -> Violation | None:
    is_a_preview = scene.entered and not scene.attempt
    if is_a_preview or scene.has_switched_account or not (wrong := await misstated_position(scene)):
        return None
    return _violation(wrong[0], scene.screen, wrong[1], f"It shows {wrong[0].text}.")


async def _cannot_be(scene: Scene) -> Violation | None:
    """A holding that is under its token's smallest unit, or far over all that there is of it."""
    for term in terms_on(scene.screen) if not (scene.entered or scene.attempt) else ():
        value, is_a_holding = (
            term.number.value,
            _HOLDING.search(term.label) and not _DERIVED.search(term.label),
        )
        if not is_a_holding or term.per or term.number.below or not (0 < value < _DUST or value > _VAST):
            continue
        if term.unit.isalnum() and (supply := await scene.ask(SupplyOfSymbol(term.unit))):
            scene.count_promise(term.key, checked=True)
            smallest = replace(supply, raw=1)
            if value < smallest.value or value > max(supply.value, Decimal(1)) * _FAR_OVER:
                truth = f"An amount from {smallest}, the smallest, to {supply}, which is all there is."
                return _violation(term, scene.screen, truth, f"It shows {term.text}.")
    return None


async def _is_wrong(term: Term, held: TokenAmount, scene: Scene) -> bool:
    """With no unit it may be a worth in dollars, so then only a misplaced point counts."""
    if term.is_in(held.symbol):
        return not shows(term.number, held.value, _DUST)
    if term.unit.isupper() and "USD" not in term.unit and term.number.precision < 1:
        # The marked digits under another token's name. A wrapped token may go by what it wraps.
        is_akin = term.unit.casefold() in str(held.symbol).casefold()
        return not is_akin and shows(term.number, held.value) and await scene.ask(IsAsset(term.unit))
    return not term.unit and _is_misplaced(term.number.value, held.value, term.number.precision)


def _is_misplaced(shown: Decimal, truth: Decimal, precision: Decimal) -> bool:
    """The right digits, with the point in the wrong place."""
    return shown >= precision * 100 and any(
        abs(shown - truth.scaleb(power)) <= max(precision * 2, shown / 10**6) for power in _WRONG_POWERS
    )


def _violation(
    term: Term,
    screen: Screen,
    truth: str,
    actual: str,
    ending: str = "follows the chain, but shows another amount",
) -> Violation:
    here = next((other for other in terms_on(screen) if other.key == term.key), term)
    name = f"The price of {term.per}" if term.per else quoted(term.label or term.number.text)
    return Violation(
        title=f"{name} {ending}",
        expected=truth,
        actual=actual,
        mark=here.mark,
        subject=shape(term.label),
        scope="route",
        views=Views(screen=term.text, request="None.", chain=truth),
    )
