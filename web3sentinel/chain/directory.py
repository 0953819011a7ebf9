"""Who is at an address: the names that the user gave, and what tokens say of themselves."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from eth_utils.address import is_hex_address, to_checksum_address

from web3sentinel.chain.abi import Parameter, Undecodable, decode
from web3sentinel.chain.amounts import NATIVE_DECIMALS
from web3sentinel.chain.standards import TOKENS
from web3sentinel.errors import ChainError, UsageError
from web3sentinel.records.intent import TokenAmount, short_address

Read = Callable[[str, Any], Awaitable[Any]]

ZERO_ADDRESS = "0x" + "0" * 40
NATIVE_PLACEHOLDER = "0x" + "e" * 40
"""What routers, and `eth_simulateV1`, write for the chain's own currency."""
_NATIVE_SYMBOLS = {56: "BNB", 100: "xDAI", 137: "POL", 146: "S", 999: "HYPE", 5000: "MNT", 43114: "AVAX"}
_DECIMALS, _SYMBOL = "0x313ce567", "0x95d89b41"
_SUPPORTS_ERC721 = "0x01ffc9a7" + "80ac58cd".ljust(64, "0")
_MAX_DECIMALS = 77
_MAX_SYMBOL = 24
_LOOKUP_SECONDS = 5


class Directory:
    def __init__(self, read: Read) -> None:
        self._read = read
        self._addresses: dict[str, str] = {}
        self._names: dict[str, str] = {}
        self._tokens: dict[str, TokenAmount] = {}
        self.chain_id: int | None = None

    def learn(self, name: str, address: str) -> None:
        if not is_hex_address(address):
            raise UsageError(f"{name} = {address!r} is not an address: it needs 0x and 40 hex digits.")
        self._addresses[name.casefold()] = to_checksum_address(address)
        self._names.setdefault(address.lower(), name)

    def learn_from(self, other: "Directory") -> None:
        self._addresses |= other._addresses
        self._names |= other._names

    @property
    def names(self) -> list[str]:
        return list(self._names.values())

    def forget_tokens(self) -> None:
        """After a rollback, another contract may come to the same address."""
        self._tokens.clear()

    def label(self, address: str) -> str:
        name = self._names.get(address.lower())
        return f"{name} ({short_address(address)})" if name else short_address(address)

    async def resolve(self, given: str) -> str:
        """The address that an address, a known name, or a known token's symbol stands for."""
        if is_hex_address(given):
            return to_checksum_address(given)
        wanted = str(given).casefold()
        if wanted in self._addresses:
            return self._addresses[wanted]
        for address in list(self._addresses.values()):
            if ((await self.amount(address, 0)).symbol or "").casefold() == wanted:
                return address
        if common := TOKENS.get(self.chain_id or 0, {}).get(wanted):
            return to_checksum_address(common)
        known = f" Known names: {', '.join(list(self._names.values())[:20])}." if self._names else ""
        raise UsageError(f"{given!r} is neither an address nor a known name.{known}")

    def is_native(self, token: str | None) -> bool:
        names = ("native", str(self.native(0).symbol).casefold(), ZERO_ADDRESS, NATIVE_PLACEHOLDER)
        return token is None or (token.casefold() in names and token.casefold() not in self._addresses)

    def native(self, raw: int) -> TokenAmount:
        symbol = _NATIVE_SYMBOLS.get(self.chain_id or 0, "ETH")
        return TokenAmount(raw=raw, symbol=symbol, decimals=NATIVE_DECIMALS)

    async def amount(self, token: str | None, raw: int) -> TokenAmount:
        """With the token's symbol and decimals, as far as it tells them."""
        if token is None or self.is_native(token):
            return self.native(raw)
        token = to_checksum_address(token)
        if (unit := self._tokens.get(token)) is None:
            decimals, symbol = await asyncio.gather(self._ask(token, _DECIMALS), self._ask(token, _SYMBOL))
            unit = TokenAmount(raw=0, token=token, symbol=_as_symbol(symbol), decimals=_as_decimals(decimals))
            if unit.symbol and unit.decimals is not None:
                self._tokens[token] = unit
        return replace(unit, raw=raw)

    async def item(self, collection: str, token_id: int, count: int) -> TokenAmount:
        return replace(await self.amount(collection, count), decimals=None, token_id=token_id)

    async def is_collectible(self, token: str) -> bool:
        return int.from_bytes(await self._ask(token, _SUPPORTS_ERC721)) == 1

    async def _ask(self, token: str, data: str) -> bytes:
        with suppress(ChainError, TimeoutError, ValueError, TypeError):
            async with asyncio.timeout(_LOOKUP_SECONDS):
                answer = await self._read("eth_call", [{"to": token, "data": data}, "latest"])
            return bytes.fromhex(answer[2:])
        return b""


def _as_decimals(answer: bytes) -> int | None:
    decimals = int.from_bytes(answer[:32])
    return decimals if len(answer) >= 32 and decimals <= _MAX_DECIMALS else None


def _as_symbol(answer: bytes) -> str | None:
    try:
        text = decode([Parameter("symbol", "string")], answer)["symbol"]
    except Undecodable:
        text = answer[:32].decode(errors="ignore")  # a bytes32, as MKR has
    return "".join(filter(str.isprintable, text)).strip()[:_MAX_SYMBOL] or None
