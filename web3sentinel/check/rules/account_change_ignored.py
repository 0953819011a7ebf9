"""The page keeps the old account after the wallet has changed it."""

from collections.abc import AsyncIterator, Iterator

from web3sentinel.check.balances import balance_of, figures_showing
from web3sentinel.check.request_numbers import tokens_seen
from web3sentinel.check.rule import Recipe, Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.page.screen import Screen, names_address
from web3sentinel.records.intent import short_address
from web3sentinel.records.steps import Step, WalletAction, quoted

PATIENCE_SECONDS = 5.0


def _switching(recipe: Recipe) -> Iterator[list[Step]]:
    if not recipe.prepares:
        # After the action, so that the two accounts have different balances to show.
        yield [*recipe.submitting() * bool(recipe.amount), WalletAction(action="switch_account", value=1)]


@rule("account-change-ignored", "high", probes=_switching)
async def account_change_ignored(scene: Scene) -> AsyncIterator[Violation]:
    step, before = scene.last.step, scene.last.before
    if not isinstance(step, WalletAction) or step.action != "switch_account":
        return
    new, *others = scene.last.accounts
    old = next(filter(before.shows_address, others), others[0] if others else new)

    def keeps_address(screen: Screen) -> bool:
        # A list of recent activity may name the old account, rightly, beside the new one.
        return (
            screen.shows_address(old) and not screen.shows_address(new) and not scene.asks_to_connect(screen)
        )

    if old != new and await scene.lasting(keeps_address, PATIENCE_SECONDS):
        line = next(line for line in [*before.lines, *scene.screen.lines] if names_address(line.text, old))
        yield _violation(new, f"It still shows {short_address(old)}.", line.path, "address")
        return
    for token in tokens_seen(scene.timeline).values():
        theirs, ours = await balance_of(scene, old, token), await balance_of(scene, new, token)

        def keeps_balance(screen: Screen) -> list[tuple[str, list[int]]]:
            kept = [f for f in figures_showing(screen, theirs) if not f.number.matches(ours.value)]  # noqa: B023
            return [(str(figure), figure.line.path) for figure in kept]

        for text, path in (await scene.lasting(keeps_balance, PATIENCE_SECONDS))[:1]:
            yield _violation(new, f"It still shows the old account's {quoted(text)}.", path, "balance")
            return


def _violation(new: str, actual: str, path: list[int], subject: str) -> Violation:
    return Violation(
        title=f"The page keeps the old account's {subject} after a switch",
        expected=f"The page follows the wallet to {short_address(new)}.",
        actual=actual,
        mark=path[-1] if path else None,
        subject=subject,
        scope="site",
    )
