"""Find the app's tokens in what its pages read, and deal those that a user would have bought elsewhere."""

import asyncio
import contextlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from zlib import crc32

from eth_utils.address import to_checksum_address

from web3sentinel.chain.answers import number_answering
from web3sentinel.chain.anvil import Anvil
from web3sentinel.chain.node import Chain
from web3sentinel.chain.transfers import is_minted_for_deposits, recent_transfers
from web3sentinel.errors import ChainError
from web3sentinel.records.chain_steps import Deal
from web3sentinel.records.intent import wraps
from web3sentinel.records.requests import SENDING, asks_of, is_approval
from web3sentinel.records.timeline import ChainRead, Timeline, WalletRequest

DEALT_AMOUNT = 100_000
_KIT = 6
"""Of a list of tokens, this many are dealt before any is chosen."""
_TRACES_AT_ONCE = 40
_ALLOWANCE = "0xdd62ed3e"
_ABOUT_A_HOLDER = ("0x70a08231", _ALLOWANCE, "0x23b872dd")  # with balanceOf and transferFrom
_NAMES_WHAT_BACKS_IT = (
    "0x0dfe1681",  # token0()
    "0x38d52e0f",  # asset()
    "0x6f307dc3",  # underlying()
    "0xb16a19de",  # UNDERLYING_ASSET_ADDRESS()
    "0xfc0c546a",  # token()
    "0x1f1fcd51",  # want()
)
_TOTAL_SUPPLY = "0x18160ddd"


@dataclass
class Token:
    address: str
    symbol: str
    decimals: int
    is_a_share: bool
    """It stands for something that a contract holds. Dealt, it would break that contract's books."""
    is_unissued: bool
    """Nobody has any, so the app may be what mints it."""
    wraps_native: bool
    transfers: int = 0


class Funds:
    def __init__(self, hinted: Iterable[str], chains: Sequence[Chain]) -> None:
        self._hinted, self._chains = list(hinted), chains
        self.tokens: dict[str, Token] = {}
        self.kit: list[str] = []
        """What each user is dealt."""
        self._earned: set[str | None] = set()
        self._given_out: set[str] = set()
        self._spendable: set[str] = set()
        """Those whose allowance a page has read."""
        self._spenders: set[str] = set()
        self._computed: set[str] = set()
        """They compute their balances, so only the app can give any."""
        self._examined: set[str] = set()
        self._traced: set[ChainRead] = set()
        self._learning = asyncio.Lock()

    @property
    def choices(self) -> list[Token]:
        """The tokens that can be dealt, the likeliest to have a market first."""
        plain = [token for token in self.tokens.values() if not token.is_a_share and not token.is_unissued]
        return sorted(plain, key=lambda token: (token.address not in self.kit, -token.transfers))

    def want(self, address: str) -> None:
        if address not in self.kit and not self.tokens[address].is_a_share:
            self.kit.append(address)

    def take_the_unearned(self) -> list[str]:
        """Those that no action has paid out, such as a farm's LP tokens. Each is given out once."""
        known = {*self.kit, *self._earned, *self._computed, *self._given_out}
        tokens = [token for token in self.tokens.values() if token.address not in known]
        wanted = [
            t.address for t in tokens if t.is_unissued or (t.is_a_share and t.address in self._spendable)
        ]
        self._given_out.update(wanted[:_KIT])
        return wanted[:_KIT]

    def note_earned(self, request: WalletRequest) -> None:
        """A token that is minted in return for a payment is a share, whatever it looked like."""
        effects, account = request.effects, request.account or ""
        self._earned |= {c.token for c in (effects.changes_of(account) if effects else ()) if c.raw > 0}
        if effects and any(change.raw < 0 for change in effects.changes_of(account)):
            minted = (
                e.address
                for e in effects.events
                if e.name == "Transfer" and _is_zero(e.arguments.get("from"))
            )
            for token in filter(None, map(self.tokens.get, minted)):
                token.is_a_share |= token.is_unissued

    async def learn(self, chain: Anvil, timeline: Timeline, wallet: str) -> None:
        """Trace each read about the wallet, since a multicall or a lens hides the tokens that it asks."""
        async with self._learning:
            hinted = [await chain.address(name) for name in self._hinted]
            await self._examine(hinted)
            self.kit += [address for address in hinted if address in self.tokens and address not in self.kit]
            for call in list(self._new_calls(timeline, wallet.lower()))[-_TRACES_AT_ONCE:]:
                with contextlib.suppress(ChainError):
                    trace = await chain.rpc("debug_traceCall", call, "latest", {"tracer": "callTracer"})
                    frames = list(_calls_about(trace, wallet.lower()))
                    self._note_allowances(frames)
                    await self._add(list(dict.fromkeys(to_checksum_address(frame["to"]) for frame in frames)))
            approved = [ask.intent.to for ask in asks_of(timeline, 0) if is_approval(ask) and ask.intent]
            await self._add([address for address in approved if address])

    async def deal(self, chain: Anvil, wallet: str, *, dealt: set[str]) -> bool:
        """Give what `dealt` lacks of the kit, and add it there. Whether there was anything."""
        missing = [address for address in self.kit if address not in dealt]
        for address in missing:
            try:
                wanted = await chain.amount(deal_step(address).amount, address)
                if await chain.balance(wallet, address) < wanted.raw:
                    await chain.deal(address, wallet, wanted.raw)
                dealt.add(address)
            except ChainError:
                self._computed.add(address)
                self.tokens[address].is_a_share = True
                self.kit = [other for other in self.kit if other != address]
        return any(address in dealt for address in missing)

    def _new_calls(self, timeline: Timeline, wallet: str) -> Iterator[dict[str, Any]]:
        failed = [
            ask for ask in asks_of(timeline, 0) if ask.outcome == "reverted" and ask.method == SENDING[0]
        ]
        sent = [
            ChainRead(
                a.params[0].get("to"), a.params[0].get("data") or "0x", wallet, a.params[0].get("value")
            )
            for a in failed
        ]
        for read in [*timeline.reads(), *sent]:
            anyones = ChainRead(read.to, read.data.replace(wallet[2:], "$"), None, None)
            if (read.sender == wallet or anyones.data != read.data) and anyones not in self._traced:
                self._traced.add(anyones)
                yield read.as_call

    def _note_allowances(self, frames: list[dict[str, Any]]) -> None:
        """A token that takes other tokens in is a pool's or a vault's share."""
        for frame in (frame for frame in frames if frame["input"].startswith(_ALLOWANCE)):
            token, spender = frame["to"], f"0x{frame['input'][98:138]:0>40}"
            self._spendable.add(to_checksum_address(token))
            self._spenders |= {to_checksum_address(spender)} if spender != token.lower() else set()
        for share in filter(None, map(self.tokens.get, self._spenders)):
            if not share.is_a_share:
                share.is_a_share, self.kit = True, [other for other in self.kit if other != share.address]

    async def _add(self, addresses: list[str]) -> None:
        await self._examine(addresses)
        plain = [token for token in self.choices if token.address in addresses]
        for token in plain if len(plain) <= _KIT else plain[: max(_KIT - len(self.kit), 0)]:
            self.want(token.address)

    async def _examine(self, addresses: list[str]) -> None:
        chain = self._chains[
            0
        ]  # a token that one user has deployed on their fork is not there for the others
        new = [address for address in addresses if address not in self._examined]
        self._examined.update(new)
        found = [token for address in new if (token := await _token_at(chain, address))]
        self.tokens |= {token.address: token for token in found}
        if found:
            logs = await recent_transfers(chain, [token.address for token in found])
            for token in found:
                transfers = [log for log in logs if log["address"].lower() == token.address.lower()]
                token.transfers = len(transfers)
                token.is_a_share |= token.address in self._spenders or await self._holds_others(chain, token)
                if not (token.is_a_share or token.wraps_native):
                    supply = await number_answering(chain, token.address, _TOTAL_SUPPLY)
                    token.is_a_share = await is_minted_for_deposits(chain, transfers, supply)

    async def _holds_others(self, chain: Chain, token: Token) -> bool:
        """More than the dust that people send to a token's address by mistake."""
        if token.wraps_native:
            return False
        supply = (
            await chain.amount(await number_answering(chain, token.address, _TOTAL_SUPPLY), token.address)
        ).value
        for other in [None, *[address for address in self.tokens if address != token.address][:_KIT]]:
            with contextlib.suppress(ChainError):
                held = await chain.amount(await chain.balance(token.address, other), other)
                if held.value * 1000 > supply > 0:
                    return True
        return False


def deal_step(address: str) -> Deal:
    """Each token has an amount of its own, so that a page cannot show one balance for another unnoticed."""
    return Deal(token=address, amount=str(DEALT_AMOUNT + 10 * (crc32(address.lower().encode()) % 1_000)))


def _calls_about(frame: dict[str, Any], wallet: str) -> Iterator[dict[str, Any]]:
    data = frame.get("input", "")
    is_about_us = data.startswith(_ABOUT_A_HOLDER) and data[34:74] == wallet[2:]
    has_code = frame.get("output", "0x") != "0x" or frame.get("error") or data.startswith(_ABOUT_A_HOLDER[2])
    if is_about_us and has_code and frame["type"] != "DELEGATECALL":
        yield frame
    for inner in frame.get("calls") or ():
        yield from _calls_about(inner, wallet)


async def _token_at(chain: Chain, address: str) -> Token | None:
    unit = await chain.amount(0, address)
    if unit.decimals is None:
        return None
    backing = await asyncio.gather(
        *(number_answering(chain, address, selector) for selector in _NAMES_WHAT_BACKS_IT)
    )
    supply, symbol = await number_answering(chain, address, _TOTAL_SUPPLY), unit.symbol or ""
    wraps_native = wraps(symbol, (await chain.amount(0)).symbol)
    is_a_share = any(2**80 < answer < 2**160 for answer in backing)
    return Token(address, symbol, unit.decimals, is_a_share, not supply and not wraps_native, wraps_native)


def _is_zero(address: object) -> bool:
    return isinstance(address, str) and not int(address, 16)
