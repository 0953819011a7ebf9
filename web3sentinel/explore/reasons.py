"""Collect what the page and the chain said when a form did not go through."""

from web3sentinel.page import wording
from web3sentinel.page.control import Control
from web3sentinel.page.screen import Screen
from web3sentinel.page.texts import has_letters
from web3sentinel.records.steps import quoted
from web3sentinel.trace.attempt import Attempt

_WORDS_OF_A_SENTENCE = 4


def feedback_of(attempt: Attempt, blank: Screen) -> list[str]:
    """Complaints, the button's label and the revert's reason; in an unknown language, any new sentence."""
    after, moment = attempt.moment.after, attempt.moment
    lines = [
        line
        for line in [*after.lines_since(blank), *attempt.messages()]
        if has_letters(line.text) and not line.live
    ]
    said = [
        line.text
        for line in lines
        if wording.COMPLAINT.search(line.text) or wording.ABOUT_THE_INPUT.search(line.text)
    ]
    said = said or [
        line.text
        for line in lines
        if line.announced or line.control is not None or len(line.text.split()) >= _WORDS_OF_A_SENTENCE
    ]
    reverts = [ask.effects.revert_reason for ask in attempt.asks if ask.effects]
    return list(dict.fromkeys(filter(None, [*said, moment.failed_estimate, *reverts])))


def reason_for(attempt: Attempt, button: Control) -> str:
    moment = attempt.moment
    complaint = f" The page said {quoted(attempt.complaints[-1].text)}." if attempt.complaints else ""
    if failed := [request for request in attempt.asks if request.outcome not in ("mined", "signed")]:
        return f"It did not go through: {failed[-1].describe()}"
    if writes := [*attempt.refusals, *attempt.writes]:
        return f"It did not go through: {writes[0].describe()}"
    if moment.failed_estimate:
        return f"The page tried it on the chain, where it reverts: {moment.failed_estimate}"
    now = moment.after.again(button)
    if attempt.asks:
        return f"After the approval, the button stayed {quoted((now or button).name)}.{complaint}"
    if not moment.presses:
        is_repeated = now and now.name in complaint
        stayed = f"The button stayed {quoted((now or button).name)}, and disabled."
        return stayed if is_repeated else stayed + complaint
    shown = [line.text for line in attempt.messages() if has_letters(line.text) and not line.live]
    said = complaint or (f" The page said {quoted(shown[-1])}." if shown else " Nothing changed on screen.")
    return f"Pressing {quoted(moment.presses[-1].button.name)} led to no request.{said}"
