"""Find a wallet's balance on the screen, by what the chain says it is."""

from dataclasses import replace

from web3sentinel.check.scene import Scene
from web3sentinel.page import wording
from web3sentinel.page.labels import Labelled, labelled_figures
from web3sentinel.page.screen import Screen
from web3sentinel.records.intent import TokenAmount
from web3sentinel.trace.questions import Balance

_WALLET_BALANCE = wording.words(wording.WALLET_BALANCE.pattern, "available")


async def balance_of(scene: Scene, address: str, token: TokenAmount) -> TokenAmount:
    return replace(token, raw=await scene.ask(Balance(address, token.token)), unlimited=False)


def figures_showing(screen: Screen, balance: TokenAmount) -> list[Labelled]:
    """None for a balance of zero, which too many figures would match."""
    return [
        figure
        for figure in labelled_figures(screen)
        if figure.number.value
        and figure.number.matches(balance.value)
        and _WALLET_BALANCE.search(str(figure))
        and not wording.FAUCET.search(str(figure))
        and not figure.line.announced
    ]
