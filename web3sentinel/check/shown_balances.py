"""Whether each balance that a page shows is the wallet's, and of the token that it stands beside."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import partial

from web3sentinel.check.balances import balance_of
from web3sentinel.check.promises import DECIMALS_APART, Promises, shows
from web3sentinel.check.scene import Scene
from web3sentinel.page import wording
from web3sentinel.page.fields import lines_around
from web3sentinel.page.screen import Screen
from web3sentinel.page.terms import Term, terms_on
from web3sentinel.page.units import unit_beside
from web3sentinel.records.chain_steps import Deal
from web3sentinel.records.intent import TokenAmount
from web3sentinel.records.numbers import Figure
from web3sentinel.records.steps import Submit
from web3sentinel.trace.attempt import Attempt
from web3sentinel.trace.questions import Holdings

_OF_MORE_THAN_THE_WALLET = wording.listed("total")
_MAY_BE_HELD = wording.words(wording.WALLET_BALANCE.pattern, "^(max|available)$")
_DIGITS, _ROUNDING = 2, Decimal("0.0001")
_REDRAWING_SECONDS = 2.0


def balances_on(screen: Screen, label: re.Pattern[str] = wording.WALLET_BALANCE) -> Iterator[Term]:
    """A bare "Balance: 5" counts in the token that its box names."""
    terms = [term for term in terms_on(screen) if label.search(term.label)]
    for term in (term for term in terms if not _OF_MORE_THAN_THE_WALLET.search(term.label)):
        others = [other.line for other in terms if other.line is not term.line]
        yield term if term.unit else replace(term, unit=unit_beside(term.line, others, screen))


async def misstated_balance(scene: Scene) -> tuple[Term, str] | None:
    """It may not be the wallet's at all, so it must be that garbled, or the wallet's of another token."""
    named = [
        f"{term.text} {term.unit}" for term in balances_on(scene.screen, _MAY_BE_HELD) if term.unit.isalnum()
    ]
    if not named or not scene.last.accounts or not scene.is_new("balances", scene.screen.route, *named):
        return None
    held = await scene.ask(Holdings())

    def misstated(screen: Screen) -> tuple[Term, str] | None:
        terms = (term for term in balances_on(screen, _MAY_BE_HELD) if _is_fine(term.number))
        return next(((term, truth) for term in terms if (truth := _in_place_of(term, held, scene))), None)

    return await scene.lasting(misstated, _REDRAWING_SECONDS)


def _in_place_of(term: Term, held: list[TokenAmount], scene: Scene) -> str | None:
    """The truth, if it is plain what the figure has made of it."""
    if not (own := [amount for amount in held if term.is_in(amount.symbol)]):
        return None
    if any(shows(term.number, amount.value, _ROUNDING) for amount in own):
        scene.count_promise(term.key, checked=True)
        return None
    truth = f"The wallet holds {own[0]}."
    if any(_is_garbled(term.number, amount.value) for amount in own):
        return truth
    others = (one for one in held if shows(term.number, one.value) and not _are_akin(one, own[0]))
    return next((f"{truth} It is {other.symbol} of which it has that much." for other in others), None)


async def not_what_was_held(promises: Promises) -> tuple[Term, str] | None:
    """A trade or a pool takes from the wallet, so a balance in its form can be no other than the wallet's."""
    attempt, scene, form = promises.attempt, promises.scene, promises.form
    has_changed = any(isinstance(moment.step, Deal | Submit) for moment in scene.since_load[:-1])
    shares = [one for one in attempt.moved if attempt.is_a_share(one)]
    is_from_the_wallet = (promises.trade and not shares) or sum(one.raw < 0 for one in attempt.moved) > 1
    if not (attempt.entered and promises.were_read_at_leisure and is_from_the_wallet) or has_changed:
        return None
    around = {tuple(line.path) for line in lines_around(attempt.entered.field, attempt.entered.form, form)}
    for amount in (one for one in _plain_tokens_of(attempt) if one not in shares):
        own = [term for term in balances_on(form) if term.is_in(amount.symbol)]
        if beside := [term for term in own if tuple(term.line.path) in around]:
            scene.count_promise(beside[0].key, checked=True)
            before, _ = await _held_around(amount, promises)
            if not any(shows(term.number, before.value, _ROUNDING, digits=3) for term in own):
                return beside[0], f"The wallet held {before}."
    return None


async def wrong_afterwards(promises: Promises) -> tuple[Term, str] | None:
    """A balance that was right has changed to something else than the wallet's. One that stays is stale."""
    attempt, scene = promises.attempt, promises.scene
    for amount in _plain_tokens_of(attempt):
        if not (terms := [term for term in balances_on(promises.form) if term.unit in (amount.symbol, "LP")]):
            continue
        before, after = await _held_around(amount, promises)
        right = {t.key: t.number for t in terms if _is_fine(t.number) and t.number.matches(before.value)}
        if wrong := await scene.lasting(partial(_changed_to_another, right, after), _REDRAWING_SECONDS):
            return wrong, f"The wallet holds {after}."
    return None


def _changed_to_another(
    right: dict[tuple[object, ...], Figure], held: TokenAmount, screen: Screen
) -> Term | None:
    """A form may go back to other tokens once it is done, and may show zero while it loads."""
    changed = (term for term in balances_on(screen) if right.get(term.key, term.number) != term.number)
    same_token = (term for term in changed if term.number.value and term.unit in (held.symbol, "LP"))
    return next((term for term in same_token if not shows(term.number, held.value, _ROUNDING / 100)), None)


def _plain_tokens_of(attempt: Attempt) -> list[TokenAmount]:
    """Gas blurs the chain's own currency, and a symbol that two tokens have names neither."""
    tokens = [amount for amount in attempt.moved if amount.token and amount.decimals is not None]
    return [one for one in tokens if all(o.token == one.token or o.symbol != one.symbol for o in tokens)]


async def _held_around(moved: TokenAmount, promises: Promises) -> tuple[TokenAmount, TokenAmount]:
    """Before the action, which may have taken several transactions, and after it."""
    now = await balance_of(promises.scene, str(promises.attempt.main[0].account), moved)
    change = sum(one.raw for one in promises.attempt.moved if one.token == moved.token)
    return replace(now, raw=now.raw - change), now


def _is_fine(figure: Figure) -> bool:
    return figure.precision.scaleb(_DIGITS) <= figure.value


def _is_garbled(figure: Figure, held: Decimal) -> bool:
    """With its point in the wrong place, or cut off at its first separator of thousands."""
    first_group, *others = f"{held:,.0f}".split(",")
    is_cut = others and figure.value == Decimal(first_group)
    return bool(held and (is_cut or any(shows(figure, held.scaleb(power)) for power in DECIMALS_APART)))


def _are_akin(one: TokenAmount, other: TokenAmount) -> bool:
    """A wrapped token may go by what it wraps, and a local chain's own currency by any name."""
    symbols = sorted((str(amount.symbol).casefold() for amount in (one, other)), key=len)
    return symbols[0] in symbols[1] or (one.token is None and not other.raw)
