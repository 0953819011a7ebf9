"""Hold a loan's health factor against the price at which the contract lets a stranger liquidate it."""

from decimal import Decimal

from web3sentinel.check.scene import Scene
from web3sentinel.page.terms import Term, terms_on
from web3sentinel.records.chain_steps import MovePrice
from web3sentinel.trace.questions import InAnotherTab, MoveToLiquidation

_INTEREST = Decimal("0.01")


async def wrong_health(scene: Scene, move: MovePrice) -> tuple[Term, Decimal] | None:
    """The figure, and what it should be. It counts only if it has followed that price in proportion."""
    before = {term.key: term.number for term in terms_on(scene.last.before) if term.role == "health"}
    if not before or not (loan := scene.earlier_attempt) or not loan.went_through or not loan.main:
        return None
    for term in terms_on(await scene.ask(InAnotherTab())):
        if term.key not in before or not (old := before[term.key]).value:
            continue
        scene.count_promise(term.key)
        slack = old.precision * 2 + old.value * _INTEREST
        followed = [old.value * move.factor, old.value / move.factor]
        if term.number == old or not any(term.number.matches(value, slack) for value in followed):
            continue
        if factor := await scene.ask(
            MoveToLiquidation(str(loan.main[-1].transaction_hash), move.model_dump_json())
        ):
            scene.count_promise(term.key, checked=True)
            truth = max(factor, 1 / factor)
            # Some pages give it in percent.
            if not any(term.number.matches(value, value * _INTEREST) for value in (truth, truth * 100)):
                return term, truth
    return None
