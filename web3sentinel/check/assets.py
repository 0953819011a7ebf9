"""Whether an action pays and gives the tokens that its form names."""

import re

from web3sentinel.check.balances import balance_of
from web3sentinel.check.claims import Claim, amount_fields, amounts_named
from web3sentinel.check.promises import ROUNDING, Breach, Promises, shows, size_of
from web3sentinel.page.terms import terms_on
from web3sentinel.page.units import unit_of
from web3sentinel.records.intent import TokenAmount, is_one_for_another, wraps
from web3sentinel.records.steps import Select
from web3sentinel.trace.questions import IsAsset


async def wrong_token(promises: Promises, moved: list[TokenAmount]) -> Breach | None:
    """The form has an amount in a token that did not move, and none in one that did."""
    attempt, claims = promises.attempt, amounts_named(promises)
    symbols, units = {str(one.symbol).casefold() for one in moved}, {one.unit.casefold() for one in claims}
    if len(symbols) < len(moved):  # a page has to tell two tokens of one symbol apart somehow
        return None
    is_a_trade = is_one_for_another(moved)
    for amount in (one for one in moved if str(one.symbol).casefold() not in units):
        is_a_share = attempt.is_a_share(amount)
        for claim in (one for one in claims if one.unit.casefold() not in symbols and not is_a_share):
            is_its_place = (is_a_trade and claim.is_sure) or shows(claim.number, abs(amount.value), ROUNDING)
            if is_its_place and await _stands_for(claim, amount, promises):
                return Breach("token", claim.text, claim.mark, f"It was for {size_of(amount)}.")
    return None


async def _stands_for(claim: Claim, amount: TokenAmount, promises: Promises) -> bool:
    entered = promises.attempt.entered
    was_typed = entered and entered.value == abs(amount.value)
    is_the_typed_one = entered and claim.mark == entered.field.ref
    if bool(was_typed) != bool(is_the_typed_one):
        return False
    fields = [field for field in amount_fields(promises) if field.ref == claim.mark]
    olds = [(old, m.before) for field in fields for m in promises.edits if (old := m.before.at(field.ref))]
    if amount.token and amount.symbol in {unit_of(*old) for old in olds}:  # before the user chose another
        return True
    is_its_size = shows(claim.number, abs(amount.value), ROUNDING)
    word = re.compile(rf"(?<!\w){re.escape(str(amount.symbol))}(?!\w)")
    if any(word.search(screen.text) for screen in promises.screens) and not is_its_size:
        return False
    is_told_apart = any(word.search(screen.text) for _, screen in promises.scene.trace.readings)
    symbols = claim.unit.casefold(), str(amount.symbol).casefold()
    if (symbols[0] in symbols[1] or symbols[1] in symbols[0]) and not is_told_apart:
        return await _is_left_wrapped(claim, amount, promises)
    choices = (moment.step.option for moment in promises.edits if isinstance(moment.step, Select))
    # On a local chain, its own currency may go by any name.
    was_chosen = amount.token and any(claim.unit in option.split() for option in choices)
    return bool(was_chosen and is_told_apart) or await promises.scene.ask(IsAsset(claim.unit))


async def _is_left_wrapped(claim: Claim, got: TokenAmount, promises: Promises) -> bool:
    """A page may call a wrapped token by what it wraps, but then shows the wrapped one's balance."""
    attempt = promises.attempt
    if got.raw < 0 or not promises.trade or not wraps(got.symbol, claim.unit):
        return False
    held = await balance_of(promises.scene, str(attempt.main[0].account), got)
    screens = [*promises.screens, promises.scene.screen]
    figures = [term.number for screen in screens for term in terms_on(screen) if term.role == "standing"]
    is_shown = any(
        shows(figure, value) for figure in figures for value in (held.value, held.value - got.value)
    )
    return not is_shown and await promises.scene.ask(IsAsset(claim.unit))
