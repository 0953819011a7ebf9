"""Who holds what, among some addresses. A pool is a contract that holds just two tokens."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from web3sentinel.chain.answers import number_answering
from web3sentinel.chain.node import Chain
from web3sentinel.chain.prices import frames_in
from web3sentinel.core import either
from web3sentinel.errors import ChainError
from web3sentinel.records.intent import TokenAmount
from web3sentinel.records.pools import Pool

_MOST_CONTRACTS, _MOST_TOKENS = 30, 12
_BALANCE_OF, _TOTAL_SUPPLY = "0x70a08231", "0x18160ddd"
_OWN_TOKENS = ("0x0dfe1681", "0xd21220a7")  # token0() and token1()


async def pools_among(chain: Chain, addresses: Sequence[str], wallet: str) -> list[Pool]:
    """Their tokens are among the addresses too, unless they name them."""
    unique = list(dict.fromkeys(address.lower() for address in addresses))[:_MOST_CONTRACTS]
    contracts = [one for one in unique if await either(chain.rpc("eth_getCode", one, "latest")) != "0x"]
    tokens, pools = (await _units(chain, contracts))[:_MOST_TOKENS], []
    for contract in contracts:
        named = [await number_answering(chain, contract, selector) for selector in _OWN_TOKENS]
        own = await _units(chain, [f"0x{word:040x}" for word in named if 0 < word < 2**160])
        units = own or [await either(chain.amount(0)), *tokens]
        held = [
            await _holding(chain, contract, unit) for unit in units if str(unit.token).lower() != contract
        ]
        if len(held := [amount for amount in held if amount.raw]) == 2:
            supply = await number_answering(chain, contract, _TOTAL_SUPPLY)
            shares = await number_answering(chain, contract, f"{_BALANCE_OF}{wallet[2:]:0>64}")
            pools.append(Pool((held[0], held[1]), Decimal(shares) / supply if supply else Decimal(0)))
    return pools


async def pools_called_by(chain: Chain, call: dict[str, str], tokens: Sequence[str]) -> list[Pool]:
    """Whether or not the call succeeds."""
    sent = {name: call[name] for name in ("from", "to", "data", "input", "value") if call.get(name)}
    try:
        trace = await either(chain.rpc("debug_traceCall", sent, "latest", {"tracer": "callTracer"}))
    except ChainError:  # it cannot even start
        return []
    called = [frame["to"] for frame in frames_in(trace) if frame.get("to")]
    return await pools_among(chain, [*called, *tokens], call["from"])


async def holdings_of(chain: Chain, holder: str, addresses: Sequence[str]) -> list[TokenAmount]:
    """Of the chain's own currency, and of those addresses that are tokens."""
    units = [await either(chain.amount(0)), *await _units(chain, addresses[:_MOST_CONTRACTS])]
    return [await _holding(chain, holder, unit) for unit in {unit.token: unit for unit in units}.values()]


async def _units(chain: Chain, addresses: Sequence[str]) -> list[TokenAmount]:
    units = [await either(chain.amount(0, address)) for address in addresses]
    return [unit for unit in units if unit.decimals is not None and unit.symbol]


async def _holding(chain: Chain, holder: str, unit: TokenAmount) -> TokenAmount:
    if unit.token is None:
        return replace(unit, raw=await either(chain.balance(holder)))
    return replace(unit, raw=await number_answering(chain, unit.token, f"{_BALANCE_OF}{holder[2:]:0>64}"))
