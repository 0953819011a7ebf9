"""After a mined transaction, a figure differs from the chain or changes only on reload."""

from collections.abc import AsyncIterator
from dataclasses import replace
from itertools import takewhile

from web3sentinel.browser import wording
from web3sentinel.browser.connecting import connect_buttons
from web3sentinel.browser.driver import Driver
from web3sentinel.browser.labels import Labelled, labelled_figures
from web3sentinel.browser.screen import Screen, shape
from web3sentinel.core import either
from web3sentinel.records.steps import Click, Connect, Open, quoted
from web3sentinel.verdict.attempt import Attempt
from web3sentinel.verdict.balances import balance_of, figures_showing
from web3sentinel.verdict.rule import Violation, rule
from web3sentinel.verdict.scene import Scene

POLLING_SECONDS = 11.0
_RECONNECT_SECONDS = 1.5
_PERSONAL = wording.words("you|your|my|dein\\w*|ihr\\w*|mein\\w*|tus?|votre|vos")
_ACCRUING = wording.words(
    r"rewards?|earn\w*|interest|pnl|p&l|profit|accru\w+|claimable|yield|value|worth|share|%"
)

Suspects = dict[tuple[object, ...], tuple[Labelled, str]]
"""By key: a figure that should have changed, and to what."""


@rule("stale-value", "medium")
async def stale_value(scene: Scene) -> AsyncIterator[Violation]:
    attempt = scene.attempt
    if not attempt or not attempt.is_fair or not any(r.outcome == "mined" for r in attempt.main):
        return
    suspects = await _behind_a_reload(scene, attempt) | await _behind_the_chain(scene, attempt)

    def unchanged(screen: Screen) -> Suspects:
        now = {figure.key: figure.number for figure in labelled_figures(screen)}
        return {key: suspect for key, suspect in suspects.items() if now.get(key) == suspect[0].number}

    waited = scene.timeline.now() - attempt.main[-1].at
    stale = await scene.lasting(unchanged, max(POLLING_SECONDS - waited, 2))
    for figure, right in list(stale.values())[:1]:
        others = ", ".join(quoted(other.label) for other, _ in list(stale.values())[1:4])
        yield Violation(
            title=f"{quoted(figure.label or figure.line.text)} is out of date after {quoted(attempt.name)}",
            expected=right,
            actual=f"It still shows {figure.line.text}."
            + (f" Also out of date: {others}." if others else ""),
            control=attempt.name,
            mark=figure.line.path[-1] if figure.line.path else None,
            subject=shape(figure.label),
            scope="route",
            requests=attempt.main,
        )


async def _behind_the_chain(scene: Scene, attempt: Attempt) -> Suspects:
    suspects: Suspects = {}
    for change in (amount for amount in attempt.moved if amount.token and amount.decimals is not None):
        balance = await balance_of(scene, str(attempt.main[0].account), change)
        for figure in figures_showing(attempt.moment.before, replace(balance, raw=balance.raw - change.raw)):
            if not figure.number.matches(balance.value):
                suspects[figure.key] = figure, f"{balance}, as on the chain."
    return suspects


async def _behind_a_reload(scene: Scene, attempt: Attempt) -> Suspects:
    now = {figure.key: figure.number for figure in labelled_figures(scene.screen)}
    still = [
        f for f in labelled_figures(attempt.moment.before) if now.get(f.key) == f.number and not f.line.live
    ]
    if not still:
        return {}
    fresh = {figure.key: figure for figure in labelled_figures(await _in_another_tab(scene))}
    return {
        figure.key: (figure, f"{fresh[figure.key].line.text}, as after a reload.")
        for figure in still
        if figure.key in fresh and _is_our_doing(figure, fresh[figure.key], attempt)
    }


def _is_our_doing(old: Labelled, new: Labelled, attempt: Attempt) -> bool:
    """Prices move and other users act, so a difference alone proves nothing."""
    if old.number == new.number or new.line.live:
        return False
    if _PERSONAL.search(str(old)) and not _ACCRUING.search(str(old)):
        return True
    amounts = [abs(amount.value) for amount in attempt.moved]
    amounts += [attempt.entered.value] if attempt.entered and attempt.entered.value else []
    slack = max(old.number.precision if old.number.value else 0, new.number.precision)
    changes = [abs(after - before) for after in new.number.readings for before in old.number.readings]
    return any(abs(change - amount) <= slack < amount * 2 for change in changes for amount in amounts)


async def _in_another_tab(scene: Scene) -> Screen:
    """The same page, loaded afresh. The first tab is left as it is, for it is the evidence."""
    since_open = list(takewhile(lambda step: not isinstance(step, Open), reversed(scene.driver.history)))
    page = await either(scene.tab.page.context.new_page())
    try:
        other = Driver(page, scene.driver.base_url)
        await other.perform(Open(url=scene.screen.route))
        if connect_buttons(await other.tab.until(lambda seen: not connect_buttons(seen), _RECONNECT_SECONDS)):
            await other.perform(Connect())
        for step in reversed(since_open):
            if isinstance(step, Click):
                await other.perform(step.model_copy(update={"optional": True}))
        return await other.tab.settle()
    finally:
        await either(page.close())
