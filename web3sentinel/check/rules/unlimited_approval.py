"""An approval is far above the amount, is for a stranger, or changes nothing."""

from collections.abc import AsyncIterator

from web3sentinel.check.request_numbers import numbers_carried, parts_of, power_of_ten, words_of
from web3sentinel.check.rule import Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.page import wording
from web3sentinel.page.labels import labelled_figures
from web3sentinel.records.destinations import destination_of
from web3sentinel.records.intent import TokenAmount, short_address
from web3sentinel.records.requests import SENDING, asks_of, is_approval
from web3sentinel.records.steps import quoted
from web3sentinel.records.timeline import WalletRequest
from web3sentinel.trace.attempt import Attempt
from web3sentinel.trace.questions import AllowanceBefore, HasCalled

_WELL_ABOVE, _FAR_ABOVE, _AS_GOOD_AS_UNLIMITED = 2, 10, 2**200
_WORDS_OF_APPROVE = 3
"""With its value. Permit2 has a function of that name, whose first word is a token."""
_SAYS_SO = wording.words(
    r"unlimited|infinit\w+|∞|max(imum)? (approval|allowance)|approve (the )?max\w*|any amount|all (of )?your",
    r"(no|without( a)?) (spending )?(limit|cap)|unbegrenzt\w*|ilimitad[oa]|illimitée?",
)


@rule("unlimited-approval", "medium", needs_a_request=True)
async def unlimited_approval(scene: Scene) -> AsyncIterator[Violation]:
    attempt = scene.attempt
    if not attempt or not attempt.is_fair:
        return
    if violation := await _for_a_stranger(scene, attempt) or await _changes_nothing(scene, attempt):
        yield violation
    screens = [press.before for press in attempt.moment.presses]
    said = "\n".join(
        [screen.text for screen in screens] + [c.name for s in screens for c in s.controls if c.on]
    )
    # The balance is on every form, and says nothing of an approval.
    figures = [
        f.number for s in screens for f in labelled_figures(s) if not wording.WALLET_BALANCE.search(f.label)
    ]
    parts = [part for request in attempt.approvals for part in parts_of(request.intent)]
    for amount in (amount for part in parts for amount in part.amounts):
        stated = _SAYS_SO.search(said) or any(amount.value in figure.readings for figure in figures)
        is_far_above = _is_far_above(amount, attempt)
        if (is_far_above or _is_well_above(amount, attempt)) and not stated:
            needed = attempt.entered.text if attempt.entered else "what the action needs"
            yield Violation(
                title=f"{quoted(attempt.name)} asks for a far larger approval than it needs",
                expected=f"An approval for {needed}, or a page that says that it asks for more.",
                actual=f"It asks for {amount}, and the page does not say so.",
                control=attempt.name,
                mark=attempt.mark,
                requests=attempt.approvals,
                severity=None if is_far_above else "low",
            )
            return


async def _for_a_stranger(scene: Scene, attempt: Attempt) -> Violation | None:
    """The action has spent that token, and the spender had no part in it."""
    spent = {amount.token for amount in attempt.moved if amount.raw < 0}
    sent = [ask for ask in attempt.main if ask.outcome == "mined" and ask.method == SENDING[0]]
    targets = {str(ask.intent.to).lower() for ask in sent if ask.intent}
    for ask in (ask for ask in attempt.approvals if sent and _allows_one_of(spent, ask)):
        spender, token = f"0x{words_of(ask)[1]:040x}", ask.params[0]["to"]
        questions = [HasCalled(str(one.transaction_hash), spender, token) for one in sent]
        if spender not in targets and not any([await scene.ask(question) for question in questions]):
            return Violation(
                title=f"{quoted(attempt.name)} asks for an approval that it does not use",
                expected="Only the contract that takes the tokens is allowed to.",
                actual=f"{short_address(spender)} took none of them, and still may: {ask.describe()}",
                control=attempt.name,
                mark=attempt.mark,
                subject="spender",
                requests=[ask, *sent],
            )
    return None


async def _changes_nothing(scene: Scene, attempt: Attempt) -> Violation | None:
    """One of two approvals for the same token, or one that follows an unlimited one."""
    asks = [ask for ask in asks_of(scene.timeline, 0) if is_approval(ask) and ask.outcome == "mined"]
    plain = [ask for ask in asks if ask.method == SENDING[0] and len(words_of(ask)) == _WORDS_OF_APPROVE]
    for ask in (ask for ask in plain if ask in attempt.approvals and ask not in attempt.main):
        allowed, alike = (
            words_of(ask)[2],
            [one for one in plain if destination_of(one) == destination_of(ask)],
        )
        if len(alike) < 2 or 0 < allowed < _AS_GOOD_AS_UNLIMITED:
            continue
        before = await scene.ask(AllowanceBefore(str(ask.transaction_hash)))
        if before is not None and (before >= _AS_GOOD_AS_UNLIMITED if allowed else before == 0):
            return Violation(
                title=f"{quoted(attempt.name)} asks for an approval that changes nothing",
                expected="No transaction that the action does not need.",
                actual=f"The allowance was {'unlimited' if allowed else 'zero'} already: {ask.describe()}",
                control=attempt.name,
                mark=attempt.mark,
                subject="needless",
                scope="site",
                severity="low",
                requests=[ask],
            )
    return None


def _allows_one_of(tokens: set[str | None], ask: WalletRequest) -> bool:
    is_plain = ask.method == SENDING[0] and ask.intent and ask.intent.action == "approve"
    amounts = (
        ask.intent.amounts if ask.intent and is_plain and len(words_of(ask)) == _WORDS_OF_APPROVE else ()
    )
    return any(amount.raw and amount.token in tokens for amount in amounts)


def _is_far_above(approved: TokenAmount, attempt: Attempt) -> bool:
    if approved.unlimited:
        return True
    if not attempt.entered or not (typed := attempt.entered.value) or approved.decimals is None:
        return False
    # Where the action asks for all of it, the amount is wrong rather than the approval.
    asked = [number.value for request in attempt.main for number in numbers_carried(request)]
    if approved.raw in asked or (not attempt.went_through and power_of_ten(approved.value, typed)):
        return False
    needed = [abs(amount.value) for amount in attempt.moved if amount.token == approved.token]
    return approved.value >= _FAR_ABOVE * max([typed, *needed])


def _is_well_above(approved: TokenAmount, attempt: Attempt) -> bool:
    """By more than any slippage, where the action took just what was typed."""
    typed = attempt.entered and attempt.entered.value
    is_as_typed = any(one.token == approved.token and -one.value == typed for one in attempt.moved)
    return bool(typed and is_as_typed and approved.value >= typed * _WELL_ABOVE)
