"""Whether the lock, term or due date that a page shows is the one that the transaction has set."""

from datetime import timedelta
from itertools import product

from web3sentinel.check.promises import Breach, Promises
from web3sentinel.page import wording
from web3sentinel.page.screen import Screen
from web3sentinel.page.texts import shape
from web3sentinel.page.times import Ending, endings_on
from web3sentinel.trace.questions import TimesSet

_COUNTDOWN = wording.words("^time (remaining|left)")
_SLACK = 0.02
_REDRAWING_SECONDS = 1.5


async def wrong_time(promises: Promises) -> Breach | None:
    """The form's are judged together, and so are those that the action has brought up."""
    scene, form = promises.scene, promises.screens[-1]
    if not any(any(endings_on(screen, 0)) for screen in (form, scene.screen)):
        return None
    now, lengths = await scene.ask(TimesSet(str(promises.attempt.main[-1].transaction_hash)))
    standing = {shape(ending.text) for ending in endings_on(form, now)}
    previews = {term.line.text for term in promises.previews}

    def brought_up(screen: Screen) -> Breach | None:
        return _missed([one for one in endings_on(screen, now) if shape(one.text) not in standing], lengths)

    promised = [one for one in endings_on(form, now) if one.line.text in previews and not one.line.live]
    return _missed(promised, lengths) or await scene.lasting(brought_up, _REDRAWING_SECONDS)


def _missed(endings: list[Ending], lengths: list[int]) -> Breach | None:
    """But for a countdown, one may be about something else, such as a grace period, if another is right."""

    def is_right(ending: Ending) -> bool:
        pairs = product(ending.seconds, lengths)
        return any(abs(shown - length) <= ending.precision + length * _SLACK for shown, length in pairs)

    wrong = [one for one in endings if one.seconds and lengths and not is_right(one)]
    if any(map(is_right, endings)):
        wrong = [one for one in wrong if _COUNTDOWN.search(one.text)]
    if not wrong:
        return None
    actual = (
        f"The contract has set it to {str(timedelta(seconds=lengths[0])).removesuffix(', 0:00:00')} from now."
    )
    return Breach("time", wrong[0].text, next(reversed(wrong[0].line.path), None), actual)
