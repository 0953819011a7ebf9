"""Answer the rules' questions about the chain."""

import contextlib
from dataclasses import replace
from decimal import Decimal
from typing import Any

from web3sentinel.chain.allowances import allowance_before, shortfall_of
from web3sentinel.chain.answers import addresses_answering, addresses_in, times_set_in, words_answering
from web3sentinel.chain.anvil import Anvil
from web3sentinel.chain.bounds import bounds_of
from web3sentinel.chain.forks import Fork
from web3sentinel.chain.node import Chain
from web3sentinel.chain.pool_fees import pool_fee_of, price_impact_of
from web3sentinel.chain.pools import holdings_of, pools_among
from web3sentinel.chain.positions import Position
from web3sentinel.chain.prices import Feed, call_trace, frames_in
from web3sentinel.core import either
from web3sentinel.drive.chain_actions import chain_in_use, with_the_wallet
from web3sentinel.drive.driver import Driver
from web3sentinel.drive.figures import answer_as_number
from web3sentinel.errors import ChainError
from web3sentinel.records.bounds import Bounds, Shortfall
from web3sentinel.records.chain_steps import CheckFigure, MovePrice
from web3sentinel.records.intent import Effects, TokenAmount
from web3sentinel.records.pools import Pool
from web3sentinel.records.requests import SENDING, asks_of
from web3sentinel.trace import questions

_MOST_BLOCKS = 200
_MOST_ASSETS = 5
_MOST_READS = 400
"""A figure is doubted if none of them explains it, so a page with a long list needs them all."""
_TOTAL_SUPPLY = "totalSupply() returns (uint256)"
_BALANCE_OF = "0x70a08231"


async def look_up_on_chain(question: questions.Question[Any], driver: Driver) -> Any:
    chain = driver.tab.user.chain
    match question:
        case questions.Balance():
            return await either(chain.balance(question.address, question.token))
        case questions.Holding():
            raw = await either(chain.balance(question.address, question.token))
            return await either(chain.amount(raw, question.token))
        case questions.Holdings():
            return await holdings_of(
                chain, driver.tab.user.wallet.address, addresses_in(driver.tab.timeline.reads())
            )
        case questions.AllowanceBefore():
            sent, effects = await _mined(chain, question.transaction_hash, driver)
            return await allowance_before(chain, sent, effects.block) if effects and effects.block else None
        case questions.Supply():
            return await _supply(question.token, chain)
        case questions.SupplyOfSymbol():
            return await _supply_of(question.symbol, chain, driver)
        case questions.IsAsset():
            is_native = question.symbol == chain.decoder.directory.native(0).symbol
            return is_native or await _supply_of(question.symbol, chain, driver) is not None
        case questions.IsContract():
            return await either(chain.rpc("eth_getCode", question.address, "latest")) != "0x"
        case questions.ContractAnswer():
            return await _answer(CheckFigure.model_validate_json(question.call), driver)
        case questions.OthersActed():
            # To the app's server, a fork is as far from the chain as another's trades would take it.
            is_unseen = isinstance(chain, Fork) and driver.tab.timeline.uses_local_server
            return is_unseen or await _have_others_acted(chain, question)
        case questions.BoundsOf():
            return await _bounds(chain, question.transaction_hash, driver)
        case questions.PoolFee():
            sent, effects = await _mined(chain, question.transaction_hash, driver)
            return await pool_fee_of(chain, effects, sent["from"]) if effects else None
        case questions.PriceImpact():
            sent, effects = await _mined(chain, question.transaction_hash, driver)
            return await price_impact_of(chain, effects, sent["from"]) if effects else None
        case questions.PoolsRead():
            return await _pools(chain, driver)
        case questions.AllowanceLacking():
            return await _shortfall(chain, question.transaction_hash, driver)
        case questions.HasCalled():
            frames = frames_in(await call_trace(chain, question.transaction_hash))
            return (question.caller, question.called.lower()) in [
                (one["from"], one.get("to")) for one in frames
            ]
        case questions.BaseFee():
            header = await either(chain.rpc("eth_getBlockByNumber", hex(question.block), False))
            return int(header.get("baseFeePerGas") or "0x0", 16)
        case questions.LackedGas():
            return not await either(
                chain.revert_reason(await _as_a_call(chain, question.transaction_hash, driver))
            )
        case questions.WordsRead():
            return sorted(set(await words_answering(chain, driver.tab.timeline.reads(), _MOST_READS)))
        case questions.TimesSet():
            _, effects = await _mined(chain, question.transaction_hash, driver)
            return await times_set_in(chain, effects.block if effects else None, driver.tab.timeline.reads())
        case questions.GainFromMove() | questions.LiquidationPrice():
            return await _about_a_position(chain, question, driver)
        case questions.MoveToLiquidation():
            return await _about_a_loan(chain, question, driver)
    raise TypeError(f"{question!r} is no question that a page or a chain can answer")


async def _answer(call: CheckFigure, driver: Driver) -> Decimal:
    return await answer_as_number(chain_in_use(driver.tab.user), with_the_wallet(call, driver.tab))


async def _supply_of(symbol: str, chain: Chain, driver: Driver) -> TokenAmount | None:
    for address in addresses_in(driver.tab.timeline.reads()):
        unit = await either(chain.amount(0, address))
        if unit.symbol == symbol and unit.decimals is not None and (supply := await _supply(address, chain)):
            return replace(unit, raw=supply)
    return None


async def _pools(chain: Chain, driver: Driver) -> list[Pool]:
    timeline = driver.tab.timeline
    handled = [one.token for changes in timeline.balance_changes() for one in changes if one.token]
    answered = await addresses_answering(chain, timeline.reads())
    named = [*handled, *addresses_in(timeline.reads()), *answered]
    return await pools_among(chain, named, driver.tab.user.wallet.address)


async def _supply(token: str, chain: Chain) -> int:
    """Zero for a token that does not say, as an ERC-1155 does not."""
    with contextlib.suppress(ChainError):
        return int(await either(chain.call(token, _TOTAL_SUPPLY)))
    return 0


async def _have_others_acted(chain: Chain, question: questions.OthersActed) -> bool:
    last = question.last_block or int(await either(chain.rpc("eth_blockNumber")), 16)
    numbers = range(last, question.after_block, -1)
    account = question.account.lower()
    for number in numbers[:_MOST_BLOCKS]:
        block = await either(chain.rpc("eth_getBlockByNumber", hex(number), True))
        # A Safe's transactions are sent to it, by an owner.
        if any(account not in (sent["from"], sent["to"]) for sent in block["transactions"]):
            return True
    return False


async def _bounds(chain: Chain, transaction_hash: str | None, driver: Driver) -> Bounds:
    if transaction_hash is None:
        estimated = driver.moments[-1].estimated
        return await bounds_of(chain, estimated, None, ()) if estimated else Bounds()
    sent, effects = await _mined(chain, transaction_hash, driver)
    return (
        await bounds_of(chain, sent, effects.block, effects.changes_of(sent["from"])) if effects else Bounds()
    )


async def _shortfall(chain: Chain, transaction_hash: str | None, driver: Driver) -> Shortfall | None:
    call = (
        await _as_a_call(chain, transaction_hash, driver)
        if transaction_hash
        else driver.moments[-1].estimated
    )
    return await shortfall_of(chain, call) if call and isinstance(chain, Anvil) else None


async def _as_a_call(chain: Chain, transaction_hash: str, driver: Driver) -> dict[str, str]:
    sent, _ = await _mined(chain, transaction_hash, driver)
    return {name: sent[name] for name in ("from", "to", "input", "value") if sent.get(name)}


async def _about_a_position(
    chain: Chain, question: questions.GainFromMove | questions.LiquidationPrice, driver: Driver
) -> Decimal | None:
    sent, effects = await _mined(chain, question.transaction_hash, driver)
    if not effects or not effects.block:
        return None
    move, block = MovePrice.model_validate_json(question.move), hex(effects.block - 1)
    position = Position(chain, sent, question.transaction_hash, block, await Feed.of(chain, move, block))
    if isinstance(question, questions.LiquidationPrice):
        factor = await position.move_to_liquidation()
        return factor and factor * position.feed.price
    paid = next(amount for amount in effects.changes_of(sent["from"]) if amount.raw > 0)
    # Its own limit on the price may forbid going back, and then it allows going as far on.
    back = await position.payout_at(1 / move.factor, paid)
    onward = await position.payout_at(2 - 1 / move.factor, paid)
    return paid.value - back if back is not None else None if onward is None else onward - paid.value


async def _about_a_loan(
    chain: Chain, question: questions.MoveToLiquidation, driver: Driver
) -> Decimal | None:
    sent, effects = await _mined(chain, question.transaction_hash, driver)
    gained = [amount for amount in effects.changes_of(sent["from"]) if amount.raw > 0] if effects else []
    if not effects or not gained:
        return None
    feed = await Feed.of(chain, MovePrice.model_validate_json(question.move))
    # A debt token is minted beside what is lent, which some other account has lost.
    lent = {change.amount.token for change in effects.balance_changes if change.amount.raw < 0}
    debt = max(gained, key=lambda amount: amount.token in lent)
    read = [one.to for one in driver.tab.timeline.reads() if one.to and one.data.startswith(_BALANCE_OF)]
    assets = list(dict.fromkeys(filter(None, [debt.token, *read])))[:_MOST_ASSETS]
    loan = Position(chain, sent, question.transaction_hash, "latest", feed, assets, debt)
    return await loan.move_to_liquidation()


async def _mined(
    chain: Chain, transaction_hash: str, driver: Driver
) -> tuple[dict[str, Any], Effects | None]:
    """As the chain has it, since a wallet mends what is malformed. A batch has no effects here."""
    for ask in asks_of(driver.tab.timeline, 0):
        if ask.transaction_hash == transaction_hash and ask.method == SENDING[0]:
            sent = await either(chain.rpc("eth_getTransactionByHash", transaction_hash))
            is_by_an_owner = sent["from"].lower() != str(ask.account).lower()
            own = {"input": ask.params[0].get("data") or "0x", "value": "0x0"} | ask.params[0]
            return (own if is_by_an_owner else sent) | {"from": ask.account}, ask.effects
    return {}, None
