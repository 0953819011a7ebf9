"""Whether a quote that is within the stated tolerance is still wrong, on a chain where nothing has moved."""

from decimal import Decimal

from web3sentinel.check.claims import Claim
from web3sentinel.check.promises import ROUNDING, Breach, Promises, is_near, shows, size_of, written
from web3sentinel.page import wording
from web3sentinel.records.intent import TokenAmount
from web3sentinel.trace.questions import BoundsOf, PoolFee

_EARNED = wording.listed("earned")
_NOTICEABLE = Decimal("0.0025")


async def near_miss(claims: list[Claim], got: TokenAmount, promises: Promises) -> Breach | None:
    is_an_exchange = got.raw > 0 and any(amount.raw < 0 for amount in promises.attempt.moved)
    if not is_an_exchange or any(claim.live for claim in claims) or not claims[0].is_sure:
        return None
    breach = await _too_high(claims, got, promises) or await _too_low(claims, got, promises)
    return breach if breach and await promises.is_on_a_quiet_chain() else None


async def _too_high(claims: list[Claim], got: TokenAmount, promises: Promises) -> Breach | None:
    """A broker's fee may come off a quote. A pool's is part of its price, wherever else the page lists it."""
    least = got.value * (1 + ROUNDING)
    if not promises.trade or any(one.number.value - one.number.precision < least for one in claims):
        return None
    claim, sent = claims[0], str(promises.attempt.main[-1].transaction_hash)
    if not (fee := await promises.scene.ask(PoolFee(sent))):
        return None
    said, excess = claim.number.value, claim.number.value - got.value
    loss = written(excess, got)
    if is_near(said, got.value / (1 - fee), fee / 3):
        actual = f"The wallet got {size_of(got)}: the quote leaves out the pool's {fee:.2%}."
        return Breach("quote", claim.text, claim.mark, actual, loss)
    if shows(claim.number, got.value, _NOTICEABLE) or promises.fees_explain(excess, got, [said, got.value]):
        return None
    actual = f"The wallet got {size_of(got)}, although nobody else has traded."
    return Breach("amount", claim.text, claim.mark, actual, loss)


async def _too_low(claims: list[Claim], got: TokenAmount, promises: Promises) -> Breach | None:
    """A page may show the least that it will accept, and rewards may come on top of what it shows."""
    if any(one.number.value > got.value or shows(one.number, got.value, _NOTICEABLE) for one in claims):
        return None
    bounds = await promises.scene.ask(BoundsOf(promises.attempt.main[-1].transaction_hash))
    meant = [bound.amount.value for bound in bounds.amounts if bound.amount.token == got.token]
    meant += [got.value - term.number.value for term in promises.terms if _EARNED.search(term.label)]
    if stated := promises.stated("tolerance"):
        meant.append(got.value * (1 - stated[0] / 100))
    if any(shows(claim.number, value, ROUNDING / 10) for claim in claims for value in meant):
        return None
    return Breach("amount", claims[0].text, claims[0].mark, f"The wallet got {size_of(got)}, which is more.")
