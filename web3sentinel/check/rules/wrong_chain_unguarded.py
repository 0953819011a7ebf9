"""With the wallet on another chain, the page still sends."""

from collections.abc import AsyncIterator, Iterator

from web3sentinel.check.rule import Recipe, Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.records.requests import SENDING
from web3sentinel.records.steps import Step, WalletAction, quoted

UNKNOWN_CHAIN = 7_357_001
"""No app supports it, whereas many do support mainnet beside the chain under test."""


def _on_another_chain(recipe: Recipe) -> Iterator[list[Step]]:
    if not recipe.prepares:
        yield [WalletAction(action="switch_chain", value=UNKNOWN_CHAIN), *recipe.submitting()]


@rule("wrong-chain-unguarded", "high", probes=_on_another_chain)
async def wrong_chain_unguarded(scene: Scene) -> AsyncIterator[Violation]:
    attempt = scene.attempt
    if not attempt or not attempt.off_chain:
        return
    # A request that names the right chain is refused by the wallet, which is a guard too.
    astray = [
        request
        for request in attempt.asks
        if request.chain_id == UNKNOWN_CHAIN and request.method in SENDING and request.outcome != "rejected"
    ]
    if astray:
        yield Violation(
            title=f"{quoted(attempt.name)} sends on the wrong chain",
            expected="The page asks to switch the network, and sends nothing until then.",
            actual=f"It asked for a transaction with the wallet on chain {UNKNOWN_CHAIN}, a made-up one.",
            control=attempt.name,
            mark=attempt.mark,
            scope="route",
            requests=astray,
        )
