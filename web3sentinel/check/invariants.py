"""The user's own invariants, as a rule: each says that a figure equals a contract's answer."""

from collections.abc import AsyncIterator, Sequence
from fnmatch import fnmatchcase

from web3sentinel.check.rule import Rule, Violation
from web3sentinel.check.scene import Scene
from web3sentinel.config.schema import Invariant
from web3sentinel.page.labels import Labelled, labelled_figures
from web3sentinel.page.screen import Screen
from web3sentinel.page.texts import shape
from web3sentinel.records.chain_steps import WALLET
from web3sentinel.records.findings import Views
from web3sentinel.records.steps import Connect, WalletAction, quoted
from web3sentinel.trace.questions import ContractAnswer

_CATCHING_UP_SECONDS = 8.0


def invariant_rule(invariants: Sequence[Invariant]) -> Rule:
    async def judge(scene: Scene) -> AsyncIterator[Violation]:
        for invariant in invariants:
            if violation := await _broken(invariant, scene):
                yield violation

    return Rule("invariant-broken", "high", judge)


async def _broken(invariant: Invariant, scene: Scene) -> Violation | None:
    def figure_on(screen: Screen) -> Labelled | None:
        labelled = [one for one in labelled_figures(screen) if shape(one.label) == shape(invariant.label)]
        return (
            next(iter(labelled[invariant.nth :]), None)
            if fnmatchcase(screen.route, invariant.route)
            else None
        )

    if not figure_on(scene.screen) or not _is_meant_to_hold(invariant, scene):
        return None
    call = invariant.model_dump_json(exclude={"route"})
    truth = await scene.ask(ContractAnswer(call))

    def wrong(screen: Screen) -> Labelled | None:
        figure = figure_on(screen)
        return figure if figure and not figure.number.matches(truth, invariant.margin(truth)) else None

    scene.count_promise(invariant.label, checked=True)
    if not (figure := await scene.lasting(wrong, _CATCHING_UP_SECONDS)):
        return None
    # What has moved on the chain meanwhile, the page may have followed.
    if await scene.ask(ContractAnswer(call, again=True)) != truth:
        return None
    answer = f"{invariant.written} answers {truth.normalize():f}."
    return Violation(
        title=f"{quoted(invariant.label)} does not agree with {invariant.written}",
        expected=answer,
        actual=f"The page shows {figure}.",
        mark=figure.line.path[-1] if figure.line.path else None,
        subject=shape(invariant.label),
        scope="route",
        views=Views(screen=str(figure), request="None.", chain=answer),
    )


def _is_meant_to_hold(invariant: Invariant, scene: Scene) -> bool:
    """Not on a chain that the app does not use, nor about a wallet that it has not been given."""
    steps = [moment.step for moment in scene.trace.moments]
    is_connected = any(isinstance(step, Connect) for step in steps) and not scene.asks_to_connect(
        scene.screen
    )
    is_disturbed = isinstance(steps[-1], WalletAction) or scene.last.chain_id not in scene.trace.chain_ids
    return not is_disturbed and (is_connected or WALLET not in invariant.arguments)
