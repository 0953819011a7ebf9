"""After a mined transaction, a figure differs from the chain or changes only on reload."""

from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Any

from web3sentinel.check.balances import balance_of, figures_showing
from web3sentinel.check.rule import Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.page import wording
from web3sentinel.page.labels import Labelled, labelled_figures
from web3sentinel.page.screen import Screen
from web3sentinel.page.texts import shape
from web3sentinel.records.destinations import destination_of
from web3sentinel.records.steps import quoted
from web3sentinel.trace.attempt import Attempt
from web3sentinel.trace.questions import InAnotherTab

POLLING_SECONDS = 8.0
"""On top of the page's own slowest timer."""
_PERSONAL = wording.words("you|your|my|dein\\w*|ihr\\w*|mein\\w*|tus?|votre|vos")
_ACCRUING = wording.words(
    r"rewards?|earn\w*|interest|pnl|p&l|profit|accru\w+|claimable|yield|value|worth|share|%"
)

Suspects = dict[tuple[object, ...], tuple[Labelled, str]]
"""By key: a figure that should have changed, and to what."""


@rule("stale-value", "medium", needs_a_request=True)
async def stale_value(scene: Scene) -> AsyncIterator[Violation]:
    attempt = scene.attempt
    if attempt and attempt.is_fair and (button := attempt.moment.approval_overlooked):
        yield Violation(
            title="The page goes on asking for an approval that it has",
            expected="Once the approval is mined, the form offers its action.",
            actual=f"It still offered {quoted(button.name)}, until the user left the tab and came back.",
            control=attempt.name,
            subject="approval",
            scope="route",
            requests=attempt.approvals,
        )
    if not attempt or not attempt.is_fair or attempt.step.first_request or scene.has_switched_account:
        return
    if not any(request.outcome == "mined" for request in attempt.main):
        return
    if not (
        attempt.moved
        or attempt.entered
        or any(_PERSONAL.search(str(f)) for f in labelled_figures(scene.screen))
    ):
        return  # no change could be traced to it
    # A second tab is costly, and one action updates its page in the same way each time, but for the first.
    is_a_second_go = bool(scene.earlier_attempt and scene.earlier_attempt.went_through)
    action = "stale-value", scene.screen.route, destination_of(attempt.main[-1]), attempt.name, is_a_second_go
    if not scene.is_new(action, tuple(one.token for one in attempt.moved)):
        return
    is_new = scene.is_new(action)  # with other tokens, only their balances are held against the chain
    fresh = await scene.ask(InAnotherTab()) if is_new else scene.screen
    suspects = _behind_a_reload(scene.screen, fresh, attempt) | await _behind_the_chain(scene, attempt)

    def unchanged(screen: Screen) -> list[tuple[Labelled, str]]:
        now = {figure.key: figure.number for figure in labelled_figures(screen)}
        return [suspect for key, suspect in suspects.items() if now.get(key) == suspect[0].number]

    def is_behind(screen: Screen) -> object:
        return unchanged(screen) or (is_new and _entries_missing(screen, fresh, attempt))

    screen = await scene.watch(lambda seen: not is_behind(seen), POLLING_SECONDS)
    common: dict[str, Any] = {"control": attempt.name, "scope": "route", "requests": attempt.main}
    if stale := unchanged(screen):
        (figure, right), others = stale[0], ", ".join(quoted(other.label) for other, _ in stale[1:4])
        yield Violation(
            title=f"{quoted(figure.label or figure.line.text)} is out of date after {quoted(attempt.name)}",
            expected=right,
            actual=f"It still shows {figure.line.text}." + (others and f" Also out of date: {others}."),
            mark=figure.line.path[-1] if figure.line.path else None,
            subject=shape(figure.label),
            **common,
        )
    elif is_new and (missing := _entries_missing(screen, fresh, attempt)):
        yield Violation(
            title=f"What {quoted(attempt.name)} did shows only after a reload",
            expected=f"{missing[0]}, as after a reload.",
            actual="That amount is nowhere on the page.",
            mark=attempt.mark,
            **common,
        )


def _entries_missing(screen: Screen, fresh: Screen, attempt: Attempt) -> list[Labelled]:
    """A new row, or a figure in a blank's place, that has the typed amount in the reloaded page alone."""
    typed = attempt.entered and attempt.entered.value

    def showing(where: Screen) -> list[Labelled]:
        figures = labelled_figures(where)
        return [f for f in figures if typed in f.number.readings and not (f.line.announced or f.line.live)]

    is_distinctive = len(str(typed).strip("0.")) > 1
    is_there = showing(screen) or any(
        f.line.live and typed in f.number.readings for f in labelled_figures(screen)
    )
    return showing(fresh) if is_distinctive and not is_there and not screen.dialog_controls else []


async def _behind_the_chain(scene: Scene, attempt: Attempt) -> Suspects:
    suspects: Suspects = {}
    for change in (amount for amount in attempt.moved if amount.token and amount.decimals is not None):
        balance = await balance_of(scene, str(attempt.main[0].account), change)
        for figure in figures_showing(attempt.moment.before, replace(balance, raw=balance.raw - change.raw)):
            if not figure.number.matches(balance.value):
                suspects[figure.key] = figure, f"{balance}, as on the chain."
    return suspects


def _behind_a_reload(screen: Screen, reloaded: Screen, attempt: Attempt) -> Suspects:
    now = {figure.key: figure.number for figure in labelled_figures(screen)}
    before = labelled_figures(attempt.moment.before)
    still = [figure for figure in before if now.get(figure.key) == figure.number and not figure.line.live]
    if attempt.entered:  # what the typing has brought up is lost in a reload, along with what was typed
        blank = {figure.key: figure.number for figure in labelled_figures(attempt.entered.moment.before)}
        still = [figure for figure in still if blank.get(figure.key, figure.number) == figure.number]
    fresh = {figure.key: figure for figure in labelled_figures(reloaded)}
    return {
        figure.key: (figure, f"{fresh[figure.key].line.text}, as after a reload.")
        for figure in still
        if figure.key in fresh and _is_our_doing(figure, fresh[figure.key], attempt)
    }


def _is_our_doing(old: Labelled, new: Labelled, attempt: Attempt) -> bool:
    """Prices move and other users act, so a difference alone proves nothing."""
    if old.number.readings == new.number.readings or new.line.live:
        return False
    if _PERSONAL.search(str(old)) and not _ACCRUING.search(str(old)):
        return True
    amounts = [abs(amount.value) for amount in attempt.moved]
    amounts += [attempt.entered.value] if attempt.entered and attempt.entered.value else []
    slack = max(old.number.precision if old.number.value else 0, new.number.precision)
    changes = [abs(after - before) for after in new.number.readings for before in old.number.readings]
    if max(changes) <= slack and not wording.BALANCE.search(str(old)):  # a count or a year ticks by one
        return False
    return any(abs(change - amount) <= slack < amount * 2 for change in changes for amount in amounts)
