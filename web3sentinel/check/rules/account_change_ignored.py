"""The page keeps the old account after the wallet has changed it, or has disconnected."""

import json
from collections.abc import AsyncIterator, Iterator

from web3sentinel.check.balances import balance_of, figures_showing
from web3sentinel.check.promises import dealing, views_of
from web3sentinel.check.request_numbers import tokens_seen
from web3sentinel.check.rule import Recipe, Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.page import wording
from web3sentinel.page.labels import Labelled, labelled_figures
from web3sentinel.page.ownership import is_the_users
from web3sentinel.page.screen import Screen
from web3sentinel.page.texts import names_address
from web3sentinel.records.intent import TokenAmount, short_address
from web3sentinel.records.requests import asks_of
from web3sentinel.records.steps import Reload, Step, Wait, WalletAction, quoted
from web3sentinel.records.timeline import WalletRequest
from web3sentinel.trace.attempt import Attempt
from web3sentinel.trace.questions import InAnotherTab

PATIENCE_SECONDS = 5.0
_CONNECTING = {"eth_requestAccounts", "wallet_requestPermissions"}
_DONE, _DERIVED = wording.listed("put_in", "owed", "action", "success"), wording.listed("derived")
_SWITCH_BACK, _SWITCH = (WalletAction(action="switch_account", value=index) for index in (0, 1))


def _switching(recipe: Recipe) -> Iterator[list[Step]]:
    if recipe.prepares:
        return
    # After the action, so that the two accounts have different balances to show.
    acting: list[Step] = [*recipe.submitting(), Wait(poll=True)] if recipe.amount else []
    yield [*acting, _SWITCH]
    funds = [dealing(-token.value * 10, token) for token in recipe.tokens if token.raw < 0]
    if recipe.spends or (funds and recipe.amount):
        # Before the page is loaded, since it may read an account's balances only once.
        funding: list[Step] = [_SWITCH, *funds, _SWITCH_BACK, Reload()] if funds else []
        yield recipe.confirming(*funding, *recipe.chosen, _SWITCH, Wait(poll=True), *recipe.entries)


@rule("account-change-ignored", "high", probes=_switching)
async def account_change_ignored(scene: Scene) -> AsyncIterator[Violation]:
    step = scene.last.step
    action = step.action if isinstance(step, WalletAction) else None
    if action == "switch_account":
        violation = await _keeps_the_old_one(scene)
    elif action == "disconnect":
        violation = await _stays_connected(scene)
    else:
        violation = _acts_for_the_old_one(scene, scene.attempt) if scene.attempt else None
    if violation:
        yield violation


async def _keeps_the_old_one(scene: Scene) -> Violation | None:
    before, (new, *others) = scene.last.before, scene.last.accounts
    old = next(filter(before.shows_address, others), others[0] if others else new)

    def keeps_address(screen: Screen) -> bool:
        # A list of recent activity may name the old account, rightly, beside the new one.
        return (
            screen.shows_address(old) and not screen.shows_address(new) and not scene.asks_to_connect(screen)
        )

    if old != new and await scene.lasting(keeps_address, PATIENCE_SECONDS):
        line = next(line for line in [*before.lines, *scene.screen.lines] if names_address(line.text, old))
        return _keeping("address", new, f"It still shows {short_address(old)}.", line.path)
    tokens = tokens_seen(scene.timeline).values()
    balances = [
        (await balance_of(scene, old, token), await balance_of(scene, new, token)) for token in tokens
    ]
    changed = _changed_by_the_old_one(scene)
    fresh = await scene.ask(InAnotherTab()) if changed else None
    suspects = _gone_on_loading(changed, fresh, balances) if fresh else set()

    def kept(screen: Screen) -> list[Labelled]:
        named = [
            figure
            for theirs, ours in balances
            for figure in figures_showing(screen, theirs)
            if not figure.number.matches(ours.value)
        ]
        return named or [figure for figure in labelled_figures(screen) if _state_of(figure) in suspects]

    for figure in (await scene.lasting(kept, PATIENCE_SECONDS))[:1]:
        actual = f"It still shows the old account's {quoted(str(figure))}."
        return _keeping("balance", new, actual, figure.line.path)
    is_a_newcomer = not any(ask.account == new for ask in asks_of(scene.timeline, 0))
    if fresh and is_a_newcomer and fresh.shows_address(new) and (shared := _claimed_for(changed, fresh)):
        actual = f"Even after a reload, an account that has done nothing is shown {quoted(str(shared))}."
        return _keeping("record", new, actual, next(f.line.path for f in changed if f.key == shared.key))
    return None


def _changed_by_the_old_one(scene: Scene) -> list[Labelled]:
    """The figures that its action changed, or added with the typed amount, and that are still on screen."""
    attempt = scene.earlier_attempt
    if not attempt or not attempt.went_through:
        return []
    entered = attempt.entered
    blank = entered.moment.before if entered else attempt.moment.before
    at_first, filled = (
        {f.key: f.number for f in labelled_figures(s)} for s in (blank, attempt.moment.before)
    )

    def is_its_doing(figure: Labelled) -> bool:
        if figure.key in filled:
            return figure.number != filled[figure.key] == at_first.get(figure.key)
        return bool(entered and figure.number.value == entered.value)

    now = set(map(_state_of, labelled_figures(scene.screen)))
    return [
        figure
        for figure in labelled_figures(scene.last.before)
        if figure.number.value and _state_of(figure) in now and is_its_doing(figure)
        if not (figure.line.live or figure.line.announced)
    ]


def _gone_on_loading(
    changed: list[Labelled], fresh: Screen, balances: list[tuple[TokenAmount, TokenAmount]]
) -> set[object]:
    """Those for which a new tab has zero or the new one's balance, which tells whose they are."""
    numbers = {figure.key: figure.number for figure in labelled_figures(fresh)}
    return {
        _state_of(figure)
        for figure in changed
        if (right := numbers.get(figure.key)) and right != figure.number
        if not right.value or any(right.matches(ours.value) for _, ours in balances)
    }


def _claimed_for(changed: list[Labelled], fresh: Screen) -> Labelled | None:
    """One that a new tab calls the new account's own: a total, or a list of everyone's doings."""
    states = set(map(_state_of, changed))
    return next(
        (
            figure
            for figure in labelled_figures(fresh)
            if _state_of(figure) in states and is_the_users(figure.label, figure.line, fresh)
            if _DONE.search(figure.label) and not _DERIVED.search(figure.label)
        ),
        None,
    )


def _state_of(figure: Labelled) -> object:
    return figure.key, figure.number


async def _stays_connected(scene: Scene) -> Violation | None:
    account = scene.last.accounts[0]

    def naming(screen: Screen) -> list[list[int]]:
        lines = [line.path for line in screen.lines if names_address(line.text, account)]
        asked = (request.method for request in scene.timeline.of(WalletRequest, since=scene.last.at))
        return [] if scene.asks_to_connect(screen) or _CONNECTING.intersection(asked) else lines

    if not (paths := await scene.lasting(naming, PATIENCE_SECONDS)):
        return None
    return Violation(
        title="The page stays connected after the wallet has disconnected",
        expected="The page offers to connect again.",
        actual=f"It still shows {short_address(account)}.",
        mark=paths[0][-1] if paths[0] else None,
        subject="connection",
        scope="site",
        severity="medium",
    )


def _acts_for_the_old_one(scene: Scene, attempt: Attempt) -> Violation | None:
    """Where the page still shows the old account too, that is the finding."""
    if not scene.has_switched_account or not attempt.undisturbed or not attempt.moment.presses:
        return None
    (new, *others), screens = attempt.moment.accounts, [press.before for press in attempt.moment.presses]
    for request in attempt.asks:
        sent = json.dumps(request.params).lower()
        for old in (old for old in others if old[2:].lower() in sent):
            is_entered = any(c.value.lower() == old.lower() for screen in screens for c in screen.controls)
            if not is_entered and not any(screen.shows_address(old) for screen in screens):
                said = f"The account is {short_address(new)}."
                return Violation(
                    title=f"{quoted(attempt.name)} acts for the old account after a switch",
                    expected=f"The request is from and for {short_address(new)}.",
                    actual=f"It names {short_address(old)}: {request.describe()}",
                    control=attempt.name,
                    mark=attempt.mark,
                    subject="request",
                    requests=[request],
                    views=views_of(attempt, said, "All that it gives"),
                )
    return None


def _keeping(subject: str, new: str, actual: str, path: list[int]) -> Violation:
    return Violation(
        title=f"The page keeps the old account's {subject} after a switch",
        expected=f"The page follows the wallet to {short_address(new)}.",
        actual=actual,
        mark=path[-1] if path else None,
        subject=subject,
        scope="site",
    )
