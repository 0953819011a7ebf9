"""Answer the rules' questions about the chain."""

from decimal import Decimal
from typing import Any

from web3sentinel.chain.bounds import bounds_of
from web3sentinel.chain.node import Chain
from web3sentinel.core import either
from web3sentinel.drive.chain_actions import chain_in_use, with_the_wallet
from web3sentinel.drive.driver import Driver
from web3sentinel.drive.figures import answer_as_number
from web3sentinel.records.bounds import Bounds
from web3sentinel.records.chain_steps import CheckFigure
from web3sentinel.records.requests import SENDING, asks_of
from web3sentinel.trace import questions

_MOST_BLOCKS = 200


async def look_up_on_chain(question: questions.Question[Any], driver: Driver) -> Any:
    chain = driver.tab.user.chain
    match question:
        case questions.Balance():
            return await either(chain.balance(question.address, question.token))
        case questions.Holding():
            raw = await either(chain.balance(question.address, question.token))
            return await either(chain.amount(raw, question.token))
        case questions.Supply():
            return await either(chain.call(question.token, "totalSupply() returns (uint256)"))
        case questions.IsContract():
            return await either(chain.rpc("eth_getCode", question.address, "latest")) != "0x"
        case questions.ContractAnswer():
            return await _answer(CheckFigure.model_validate_json(question.call), driver)
        case questions.OthersActed():
            return await _have_others_acted(chain, question)
        case questions.BoundsOf():
            return await _bounds(chain, question.transaction_hash, driver)
    raise TypeError(f"{question!r} is no question that a page or a chain can answer")


async def _answer(call: CheckFigure, driver: Driver) -> Decimal:
    return await answer_as_number(chain_in_use(driver.tab.user), with_the_wallet(call, driver.tab))


async def _have_others_acted(chain: Chain, question: questions.OthersActed) -> bool:
    numbers = range(question.last_block, question.after_block, -1)
    for number in numbers[:_MOST_BLOCKS]:
        block = await either(chain.rpc("eth_getBlockByNumber", hex(number), True))
        if any(sent["from"].lower() != question.account.lower() for sent in block["transactions"]):
            return True
    return False


async def _bounds(chain: Chain, transaction_hash: str | None, driver: Driver) -> Bounds:
    if transaction_hash is None:
        estimated = driver.moments[-1].estimated
        return await bounds_of(chain, estimated, None, ()) if estimated else Bounds()
    for ask in asks_of(driver.tab.timeline, 0):
        if ask.transaction_hash == transaction_hash and ask.method == SENDING[0] and ask.effects:
            moved = ask.effects.changes_of(ask.account or "")
            return await bounds_of(chain, ask.params[0], ask.effects.block, moved)
    return Bounds()
