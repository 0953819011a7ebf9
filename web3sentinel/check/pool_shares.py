"""Whether the share of a pool that a page shows is the wallet's part of that pool."""

from decimal import Decimal

from web3sentinel.check.claims import amount_fields
from web3sentinel.check.promises import Breach, Promises, is_near, shows, written
from web3sentinel.check.scene import Scene
from web3sentinel.page.ownership import is_about_the_user, is_the_users
from web3sentinel.page.screen import Screen
from web3sentinel.page.terms import Term, terms_on
from web3sentinel.records.intent import is_one_for_another
from web3sentinel.trace.questions import Balance, Supply, WordsRead

_ROUNDING, _UNEVEN = Decimal("0.005"), Decimal("0.05")
_EXACT, _OFF_THE_RATIO = Decimal("0.0005"), Decimal("0.0025")
_REDRAWING_SECONDS = 2.0


async def wrong_share(promises: Promises) -> Breach | None:
    """In a preview, it may be of this deposit alone or of all the user's."""
    shares = [term for term in promises.previews if term.role == "share"]
    if not shares or not (found := await _by_its_token(promises) or await _by_the_reserves(promises)):
        return None
    truths, whole = found
    for term in shares:
        promises.scene.count_promise(term.key, checked=True)
    is_right = any(shows(term.number, truth, _ROUNDING) for term in shares for truth in truths)
    if is_right or not truths or not await promises.is_on_a_quiet_chain():
        return None
    return Breach("share", shares[-1].text, shares[-1].mark, f"The wallet holds {truths[0]:.4g}% of {whole}.")


async def _by_its_token(promises: Promises) -> tuple[list[Decimal], str] | None:
    scene, attempt = promises.scene, promises.attempt
    gained = [amount for amount in attempt.moved if amount.raw > 0]
    if len(gained) != 1 or not (token := gained[0].token) or not attempt.has_minted(token):
        return None
    supply = await scene.ask(Supply(token))
    held = await scene.ask(Balance(str(attempt.main[0].account), token))
    if held > supply:  # it was dealt, and is no part of the supply
        return None
    truths = [Decimal(part * 100) / supply for part in (held, gained[0].raw)]
    return truths, f"all {gained[0].symbol}"


async def _by_the_reserves(promises: Promises) -> tuple[list[Decimal], str] | None:
    """For a pool whose shares are no token. It holds no other pool's reserves if both give the same."""
    attempt, parts = promises.attempt, []
    paid = [amount for amount in attempt.moved if amount.raw < 0]
    pools = {change.holder for change in attempt.changes if change.amount.raw > 0}
    if len(paid) != 2 or len(attempt.moved) != 2 or len(pools) != 1:
        return None
    deposits = [c for c in promises.scene.timeline.balance_changes() if not is_one_for_another(c)]
    for amount in paid:
        reserve = await promises.scene.ask(Balance(min(pools), amount.token))
        in_all = -sum(one.raw for changes in deposits for one in changes if one.token == amount.token)
        parts.append([Decimal(part * 100) / max(reserve, 1) for part in (in_all, -amount.raw)])
    is_one_pool = is_near(parts[0][1], parts[1][1], _UNEVEN)
    return ([*parts[0], *parts[1]], "the pool's reserves") if is_one_pool else None


async def excess_paid(promises: Promises) -> str | None:
    """The page has filled in one of two amounts, and the pool has counted only the other in full."""
    attempt, scene = promises.attempt, promises.scene
    minted = attempt.minted
    gains = [change for change in attempt.changes if change.amount.raw > 0 and change.amount not in minted]
    typed = [field for field in amount_fields(promises) if promises.was_typed(field)]
    is_one_pool = len(gains) == 2 and gains[0].holder == gains[1].holder
    if len(minted) != 1 or not is_one_pool or len(typed) != 1 or not promises.were_read_at_leisure:
        return None
    share = Decimal(minted[0].raw) / max(await scene.ask(Supply(str(minted[0].token))), 1)
    parts = {
        gain.amount: Decimal(gain.amount.raw)
        / max(await scene.ask(Balance(gain.holder, gain.amount.token)), 1)
        for gain in gains
    }
    less, more = sorted(parts, key=parts.__getitem__)
    if not is_near(parts[less], share, _EXACT) or is_near(parts[more], share, _OFF_THE_RATIO):
        return None
    fair = share / (1 - share) * (1 - parts[more]) / parts[more]
    return written(more.value * (1 - fair), more) if await promises.is_on_a_quiet_chain() else None


async def misstated_share(scene: Scene) -> tuple[Term, str] | None:
    """The page may count what is staked too, or shares that are no token, if it has read them."""
    transactions = scene.timeline.balance_changes()
    deposits = [changes for changes in transactions if sum(one.raw < 0 for one in changes) > 1]
    tokens = {one.token: one for changes in deposits for one in changes if one.raw > 0 and one.token}
    if not tokens or not _shares_on(scene.screen, len(tokens)):
        return None
    parts = []
    for token in sorted(tokens):
        if supply := await scene.ask(Supply(token)):
            parts.append((tokens[token], await scene.ask(Balance(scene.last.accounts[0], token)), supply))
    truths = [Decimal(held * 100) / supply for _, held, supply in parts]

    def unexplained(screen: Screen) -> Term | None:
        for term in _shares_on(screen, len(tokens)):
            scene.count_promise(term.key, checked=True)
            if not any(shows(term.number, truth, _ROUNDING) for truth in truths):
                return term
        return None

    if not parts or not unexplained(scene.screen):
        return None
    words = await scene.ask(WordsRead())
    maybe_staked = {one.token for changes in transactions for one in changes if one.raw < 0}
    truths += [
        Decimal(owned * 100) / supply
        for token, held, supply in parts
        for word in words
        for owned in (word, word + held * (token.token in maybe_staked))
        if owned < supply
    ]
    term = await scene.lasting(unexplained, _REDRAWING_SECONDS)
    if not term or not await scene.was_quiet():
        return None
    held_of = (
        f"{truth:.4g}% of all {token.symbol}" for truth, (token, *_) in zip(truths, parts, strict=False)
    )
    return term, f"The wallet holds {' and '.join(held_of)}."


def _shares_on(screen: Screen, pools: int) -> list[Term]:
    """The user's own, who is in so many `pools`. Beside a field that is filled, a share is a preview."""
    if any(c.value.strip("0.,") for c in screen.reachable if c.is_field and "%" not in c.name):
        return []
    shares = [term for term in terms_on(screen) if term.role == "share" and term.number.value > 0]
    are_all_its_own = len(shares) <= pools and all(is_about_the_user(term.line, screen) for term in shares)
    return [term for term in shares if are_all_its_own or is_the_users(term.label, term.line, screen)]
