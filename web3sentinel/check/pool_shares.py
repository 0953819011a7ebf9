"""Whether the share of a pool that a page shows is the wallet's part of that pool's token."""

from decimal import Decimal

from web3sentinel.check.promises import shows
from web3sentinel.check.scene import Scene
from web3sentinel.page.screen import Screen
from web3sentinel.page.terms import Term, terms_on
from web3sentinel.trace.questions import Balance, Supply, WordsRead

_ROUNDING = Decimal("0.005")
_REDRAWING_SECONDS = 2.0


async def misstated_share(scene: Scene) -> tuple[Term, str] | None:
    """The page may count what is staked too, or shares that are no token, if it has read them."""
    deposits = [
        changes for changes in scene.timeline.balance_changes() if sum(c.raw < 0 for c in changes) > 1
    ]
    tokens = {one.token: one for changes in deposits for one in changes if one.raw > 0 and one.token}
    if not tokens or not _shares_on(scene.screen):
        return None
    parts = []
    for token in sorted(tokens):
        if supply := await scene.ask(Supply(token)):
            parts.append((tokens[token], await scene.ask(Balance(scene.last.accounts[0], token)), supply))
    truths = [Decimal(held * 100) / supply for _, held, supply in parts]
    if not parts or not _unexplained(scene.screen, truths, scene):
        return None
    words = await scene.ask(WordsRead())
    truths += [
        Decimal(sum(amounts) * 100) / supply
        for _, held, supply in parts
        for word in words
        for amounts in ([word], [word, held])
        if sum(amounts) < supply
    ]
    term = await scene.lasting(lambda screen: _unexplained(screen, truths, scene), _REDRAWING_SECONDS)
    if not term or not await scene.was_quiet():
        return None
    return term, f"The wallet holds {truths[0]:.4g}% of all {parts[0][0].symbol}."


def _shares_on(screen: Screen) -> list[Term]:
    """Beside a field that is filled, a share is a preview."""
    is_blank = not any(c.value.strip("0.,") for c in screen.reachable if c.is_field and "%" not in c.name)
    return [term for term in terms_on(screen) if term.role == "share" and term.number.value > 0 and is_blank]


def _unexplained(screen: Screen, truths: list[Decimal], scene: Scene) -> Term | None:
    for term in _shares_on(screen):
        scene.count_promise(term.key, checked=True)
        if not any(shows(term.number, truth, _ROUNDING) for truth in truths):
            return term
    return None
