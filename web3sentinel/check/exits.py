"""Whether a button that speaks of taking a position out has done anything to it."""

import re
from decimal import Decimal

from web3sentinel.check.promises import Breach, Promises, is_near
from web3sentinel.page import wording
from web3sentinel.page.ownership import is_the_users
from web3sentinel.page.terms import nearest_to, terms_on
from web3sentinel.page.texts import shape
from web3sentinel.trace.questions import InAnotherTab

_PUT_IN, _DERIVED = wording.listed("put_in"), wording.listed("derived")
_TAKES_IT_OUT = re.compile(
    rf"(^|[&+] |and |^(review|confirm) )\W*({wording.listed('way_out').pattern}|exit)( all)?($| [&+] | and )",
    re.IGNORECASE,
)
"""As "Unstake all" and "Claim & withdraw" do. "Request withdrawal" and "Withdraw rewards" do not."""
_ABOUT = Decimal("0.2")


async def leaves_the_position(promises: Promises) -> Breach | None:
    """One that only starts a waiting time changes what the page says."""
    attempt, before = promises.attempt, promises.form
    if attempt.entered or not attempt.button or not _TAKES_IT_OUT.search(attempt.button.name):
        return None
    own = [
        term
        for term in terms_on(before)
        if _PUT_IN.search(term.label) and not _DERIVED.search(term.label) and term.unit not in ("%", "$")
        if is_the_users(term.label, term.line, before)
    ]
    if not (position := nearest_to(attempt.button, own)) or not position.number.value:
        return None
    promises.scene.count_promise(position.key, checked=True)
    if any(is_near(abs(amount.value), position.number.value, _ABOUT) for amount in attempt.moved):
        return None
    after = await promises.scene.ask(InAnotherTab())
    seen = {shape(line.text) for moment in promises.scene.trace.moments for line in moment.before.lines}
    news = [line for line in after.lines if shape(line.text) not in seen]
    is_as_it_was = all(wording.SUCCESS.search(line.text) for line in news)  # a receipt may show in each tab
    alike = [term.key for term in terms_on(after) if term.number == position.number and term.line not in news]
    were_alike = sum(term.number == position.number for term in terms_on(before))
    if not is_as_it_was or position.key not in alike or len(alike) > were_alike:
        return None
    return Breach(
        "exit",
        position.text,
        position.mark,
        f"A reload still shows {position.text}, and the wallet got none of it.",
    )
