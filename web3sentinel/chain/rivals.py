"""Have a stranger repeat a trade, at a size that moves the price. It takes no ABI."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from web3sentinel.chain.anvil import GAS_MONEY, Anvil
from web3sentinel.chain.phrases import quantity
from web3sentinel.core import either
from web3sentinel.errors import ChainError
from web3sentinel.records.intent import TokenAmount

_RIVAL = "0x" + "71" * 20
_MOST_HALVINGS, _MOST_DOUBLINGS = 12, 30
_FINE = 10**6
"""With fewer base units, rounding blurs the price."""
_GAS = 5_000_000
_LARGEST_OFFSET = 10_000


async def repeat_as_a_rival(
    chain: Anvil, trade: dict[str, Any], moved: Sequence[TokenAmount], worse: float
) -> bool:
    """At the first size whose price is that much `worse`, if any. `moved` is what `trade` did."""
    paid, got = min(moved, key=lambda one: one.raw), max(moved, key=lambda one: one.raw)
    if not await _equip(chain, paid, trade["to"]):
        return False
    first_rate, halvings = None, min((min(-paid.raw, got.raw) // _FINE).bit_length(), _MOST_HALVINGS)
    for times in (Fraction(2) ** power for power in range(-halvings, _MOST_DOUBLINGS)):
        bigger = _scaled(trade, -paid.raw, got.raw, times)
        effects = await either(chain.simulate(bigger))
        changes = effects.changes_of(_RIVAL) if effects and effects.succeeded else []
        if not (gained := next((one.raw for one in changes if one.token == got.token), 0)):
            return False
        first_rate = first_rate or gained / times
        if gained / times < first_rate * (1 - worse):
            # An estimate is too low for a pool that writes its price once in each new block.
            await either(chain.rpc("eth_sendUnsignedTransaction", bigger | {"gas": hex(_GAS)}))
            await either(chain.rpc("anvil_mine", 1))
            return True
    return False


async def _equip(chain: Anvil, paid: TokenAmount, spender: str) -> bool:
    fortune = -paid.raw << _MOST_DOUBLINGS
    try:
        await either(chain.deal("native", _RIVAL, GAS_MONEY + (0 if paid.token else fortune)))
        if paid.token:
            await either(chain.deal(paid.token, _RIVAL, fortune))
            await either(chain.set_allowance(paid.token, _RIVAL, spender, "unlimited"))
    except ChainError:
        return False
    return True


def _scaled(trade: dict[str, Any], paid: int, got: int, times: Fraction) -> dict[str, str]:
    """For the rival, who takes any price. A least amount is a word that is a little less than was got."""
    data = trade["input"].replace(trade["from"][2:].lower(), _RIVAL[2:])
    for start in (10, 18):  # after the selector, and after that of a call inside a multicall
        for at in range(start, len(data) - 63, 64):
            word = int(data[at : at + 64], 16)
            is_the_least = max(got * 4 // 5, _LARGEST_OFFSET) < word <= got
            if word == paid or is_the_least:
                data = f"{data[:at]}{int(paid * times) if word == paid else 1:064x}{data[at + 64 :]}"
    value = int(quantity(trade["value"]) * times)
    return {"from": _RIVAL, "to": trade["to"], "data": data, "value": hex(value)}
