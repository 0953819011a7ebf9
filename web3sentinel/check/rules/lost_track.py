"""The page misreports a transaction that is pending, replaced, dropped, or undone by a reorg."""

import re
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass, replace

from web3sentinel.check.promises import Promises, views_of
from web3sentinel.check.rule import Recipe, Violation, rule
from web3sentinel.check.rules.false_success import claims_success, saying
from web3sentinel.check.scene import Scene
from web3sentinel.page import wording
from web3sentinel.page.progress import is_working, says_it_waits
from web3sentinel.page.screen import Screen
from web3sentinel.page.terms import Term, changed_terms
from web3sentinel.records.findings import Severity
from web3sentinel.records.steps import AFTER_THE_HASH, Step, quoted
from web3sentinel.trace.attempt import Attempt
from web3sentinel.trace.questions import InAnotherTab

_RECOVERY_SECONDS = 5.0
_MINED_SECONDS = 15.0
_REPLACED = wording.words(r"replaced|repriced|sped up|speed[- ]?up")
_FAILED = wording.words("failed(?! to (load|fetch|get|read))|reverted|unsuccessful")
_NEVER_HAPPENED = {"cancel": "cancelled", "drop": "dropped", "reorg": "undone"}


@dataclass(frozen=True)
class _Breach:
    subject: str
    ending: str
    actual: str
    severity: Severity | None = None
    mark: int | None = None


def _through_its_life(recipe: Recipe) -> Iterator[list[Step]]:
    for mishap in AFTER_THE_HASH if not recipe.prepares else ():
        yield recipe.submitting(mishap=mishap)


@rule("lost-track", "medium", probes=_through_its_life, needs_a_request=True)
async def lost_track(scene: Scene) -> AsyncIterator[Violation]:
    attempt = scene.attempt
    if attempt and (breach := await _breach_of(scene, attempt)):
        yield Violation(
            title=f"{quoted(attempt.name)} {breach.ending}",
            expected="The page claims nothing that the chain has not done, and lets the user go on.",
            actual=breach.actual,
            control=attempt.name,
            mark=breach.mark or attempt.mark,
            subject=breach.subject,
            scope="site",  # one piece of code follows all of an app's transactions, as a rule
            severity=breach.severity,
            requests=attempt.main,
            views=views_of(attempt, breach.actual) if attempt.step.mishap in _NEVER_HAPPENED else None,
        )


async def _breach_of(scene: Scene, attempt: Attempt) -> _Breach | None:
    if Promises.kept_by(scene):
        return _false_failure(attempt) or await _never_notices(scene, attempt)
    if attempt.step.mishap not in AFTER_THE_HASH or attempt.moment.upset_at is None:
        return None
    stuck = await _stuck(scene, attempt)
    attempt = replace(attempt, screens=[one for one in scene.trace.readings if one[0] >= attempt.moment.at])
    return _false_claim(attempt) or await _phantom(scene, attempt) or _no_sign(attempt) or stuck


def _false_failure(attempt: Attempt) -> _Breach | None:
    """A user who believes it pays twice."""
    messages = attempt.messages(since=attempt.main[-1].at)
    subject = wording.words("transaction|tx", re.escape(attempt.name.split()[0]))
    failures = [line for line in messages if _FAILED.search(line.text) and subject.search(line.text)]
    if not failures or attempt.refusals or any(write.went_nowhere for write in attempt.writes):
        return None
    if any(wording.PLAIN_SUCCESS.search(line.text) and claims_success(line) for line in messages):
        return None
    return _Breach("succeeded", "reports a failure for a transaction that succeeded", saying(failures[0]))


async def _never_notices(scene: Scene, attempt: Attempt) -> _Breach | None:
    """Low, since it may be waiting for an indexer or a keeper that is not running."""
    press = attempt.moment.presses[-1]
    words = await scene.lasting(lambda seen: says_it_waits(press.before, seen, press.button), _MINED_SECONDS)
    if not words:
        return None
    return _Breach(
        "mined", "goes on waiting for a transaction that was mined", f"It says {quoted(words)}.", "low"
    )


def _false_claim(attempt: Attempt) -> _Breach | None:
    mishap, upset_at = attempt.step.mishap, attempt.moment.upset_at or 0.0
    if mishap == "reorg":  # it was true when it was said
        return None
    while_pending = replace(attempt, screens=[one for one in attempt.screens if one[0] < upset_at])
    early = [] if attempt.approvals else while_pending.messages(since=attempt.main[-1].at)
    afterwards = attempt.messages(since=upset_at)
    failures = [line for line in afterwards if wording.FAILURE.search(line.text)]
    if claim := next((x for x in early if claims_success(x) and wording.PLAIN_SUCCESS.search(x.text)), None):
        return _Breach("pending", "claims success while its transaction is pending", saying(claim))
    fate = _NEVER_HAPPENED.get(mishap or "")
    if fate and not failures and (claim := next(filter(claims_success, afterwards), None)):
        return _Breach(fate, f"claims success for a transaction that was {fate}", saying(claim))
    is_explained = any(claims_success(line) or _REPLACED.search(line.text) for line in afterwards)
    failures = [line for line in failures if wording.PLAIN_FAILURE.search(line.text)]
    if mishap == "speed-up" and failures and not is_explained:
        ending = "reports a failure for a transaction that was sped up"
        return _Breach("sped up", ending, saying(failures[0]), "low")
    return None


def _no_sign(attempt: Attempt) -> _Breach | None:
    """A user who sees the form as it was, and no word of the transaction, presses again."""
    press, upset_at = attempt.moment.presses[-1], attempt.moment.upset_at or 0.0
    pending = replace(attempt, screens=[one for one in attempt.screens if one[0] < upset_at])
    if attempt.step.mishap not in ("cancel", "speed-up") or not attempt.entered or not pending.screens:
        return None
    last = pending.screens[-1][1]
    has_spoken = any(line.control != press.button.ref for line in pending.messages(since=press.at))
    is_as_it_was = not last.differs_from(press.before) and last.spinners == press.before.spinners
    if has_spoken or not is_as_it_was:
        return None
    actual = (
        f"The form is still filled, {quoted(press.button.name)} can be pressed again, and nothing says so."
    )
    return _Breach("no sign", "gives no sign that its transaction is pending", actual)


async def _phantom(scene: Scene, attempt: Attempt) -> _Breach | None:
    """Few pages watch for a reorg, so after one only what outlasts a reload counts."""
    entered, before = attempt.entered, attempt.moment.presses[0].before
    if (
        not entered
        or not (typed := entered.value)
        or not (fate := _NEVER_HAPPENED.get(attempt.step.mishap or ""))
    ):
        return None
    previews = {term.key for _, term in changed_terms(entered.moment.before, before)}

    def counting_it(screen: Screen) -> Term | None:
        for old, new in changed_terms(before, screen):
            is_by_it = abs(abs(new.number.value - old.number.value) - typed) <= new.number.precision < typed
            if is_by_it and wording.BALANCE.search(new.label) and new.key not in previews:
                return new
        return None

    if fate == "undone":
        term = counting_it(scene.screen) and counting_it(await scene.ask(InAnotherTab()))
    else:
        term = await scene.lasting(counting_it, _RECOVERY_SECONDS)
    ending = f"goes on counting a transaction that was {fate}"
    return _Breach("figure", ending, f"It shows {term.text}.", mark=term.mark) if term else None


async def _stuck(scene: Scene, attempt: Attempt) -> _Breach | None:
    """A page cannot tell a dropped transaction from a slow one, so it may wait for that."""
    press = attempt.moment.presses[-1]
    if attempt.step.mishap in ("drop", "reorg"):
        return None
    if not await scene.lasting(lambda seen: is_working(press.before, seen, press.button), _RECOVERY_SECONDS):
        return None
    fate = "mined after a reload" if attempt.step.mishap == "reload" else "replaced"
    return _Breach(
        "stuck", f"waits for ever for a transaction that was {fate}", "The page stays busy.", "low"
    )
