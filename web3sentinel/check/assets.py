"""Whether an action pays and gives the tokens that its form names."""

import re

from web3sentinel.check.claims import Claim, amount_fields, amounts_named
from web3sentinel.check.promises import ROUNDING, Breach, Promises, shows, size_of
from web3sentinel.page.terms import unit_of
from web3sentinel.records.intent import TokenAmount, is_one_for_another
from web3sentinel.trace.questions import IsAsset


async def wrong_token(promises: Promises, moved: list[TokenAmount]) -> Breach | None:
    """The form has an amount in a token that did not move, and none in one that did."""
    attempt, claims = promises.attempt, amounts_named(promises)
    symbols, units = {str(one.symbol).casefold() for one in moved}, {one.unit.casefold() for one in claims}
    is_a_trade = is_one_for_another(moved)
    for amount in (one for one in moved if str(one.symbol).casefold() not in units):
        is_a_share = amount.token and (attempt.has_minted(amount.token) or attempt.has_burnt(amount.token))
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
    if amount.symbol in {unit_of(*old) for old in olds}:  # before the user chose another
        return True
    # A page may call a wrapped token by what it wraps, unless it knows both.
    is_akin = claim.unit.casefold() in str(amount.symbol).casefold()
    is_alike = is_akin or str(amount.symbol).casefold() in claim.unit.casefold()
    word = re.compile(rf"(?<!\w){re.escape(str(amount.symbol))}(?!\w)")
    is_told_apart = any(word.search(screen.text) for _, screen in promises.scene.trace.readings)
    is_its_size = shows(claim.number, abs(amount.value), ROUNDING)
    is_on_the_form = any(word.search(screen.text) for screen in promises.screens)
    if (is_alike and not is_told_apart) or (is_on_the_form and not is_its_size):
        return False
    return await promises.scene.ask(IsAsset(claim.unit))
