"""Switching and adding chains, and watching assets."""

import contextlib
import re
from typing import Any

from eth_abi.abi import decode
from eth_abi.exceptions import DecodingError
from eth_utils.address import is_hex_address

from web3sentinel.chain.node import RemoteChain
from web3sentinel.errors import ChainError
from web3sentinel.process.hosts import Hosts
from web3sentinel.records.intent import Intent
from web3sentinel.records.urls import is_loopback, require_http_url
from web3sentinel.wallet.call import Call
from web3sentinel.wallet.network import Network
from web3sentinel.wallet.refusals import UNKNOWN_CHAIN, USER_REJECTED, Refusal, invalid_params

_CHAIN_ID = re.compile(r"0x[1-9a-f][0-9a-f]{0,12}", re.IGNORECASE)
_ADD_KEYS = {"chainId", "chainName", "blockExplorerUrls", "nativeCurrency", "rpcUrls", "iconUrls"}
_SYMBOL, _DECIMALS = "0x95d89b41", "0x313ce567"


async def chain_id(call: Call) -> str:
    return hex(call.network.chain_id)


async def net_version(call: Call) -> str:
    return str(call.network.chain_id)


async def switch_chain(call: Call) -> None:
    wanted = _requested_id(call, {"chainId"})
    if (network := call.state.networks.get(wanted)) is None:
        raise Refusal(
            UNKNOWN_CHAIN,
            f'Unrecognized chain ID "{hex(wanted)}". '
            "Try adding the chain using wallet_addEthereumChain first.",
        )
    await _switch(call, network)


async def add_chain(call: Call) -> None:
    wanted, options = _requested_id(call, _ADD_KEYS), call.options()
    url, symbol = _rpc_url(options), _currency_symbol(options)
    if not isinstance(name := options.get("chainName"), str) or not name:
        raise invalid_params("Expected non-empty string 'chainName'.")

    if known := call.state.networks.get(wanted):
        if symbol and known.symbol not in (None, symbol):
            raise invalid_params(
                "nativeCurrency.symbol does not match currency symbol for a network the user has."
            )
        try:
            await _switch(call, known)
        except Refusal as refusal:
            if refusal.code != USER_REJECTED:
                raise
            call.entry.outcome = "rejected"  # the page is not told: the chain is there, as it asked
        return

    await call.confirm(Intent(summary=f"add chain {wanted} ({name[:60]})", action="add-chain"))
    # We would read from that URL on the page's behalf, which must not open a way to local services.
    hosts = Hosts()
    may_read = not call.frame.is_stubbed(url) and (
        await hosts.is_local(call.origin) or not await hosts.is_local(url)
    )
    node = RemoteChain(url, chain_id=wanted) if may_read else None
    network = call.state.networks.setdefault(wanted, Network(wanted, node, configured=False, symbol=symbol))
    _activate(call, network)


async def watch_asset(call: Call) -> bool | None:
    params = call.params[0] if isinstance(call.params, list) and call.params else call.params
    match params:
        case {
            "type": "ERC20" | "ERC721" | "ERC1155" as kind,
            "options": {"address": str(address)} as options,
        }:
            if not is_hex_address(address):
                raise invalid_params(f'Invalid address "{address}"')
        case _:
            raise invalid_params("Expected a supported asset type, and options with an address.")
    name = await _checked_symbol(call, options) if kind == "ERC20" else kind
    await call.confirm(Intent(summary=f"watch {name} at {address}", action="watch-asset", to=address))
    return call.persona.watch_asset_result


async def _switch(call: Call, network: Network) -> None:
    if network is call.state.network:
        await call.suffer_named_faults()
        return
    intent = Intent(summary=f"switch to chain {network.chain_id}", action="switch-chain")
    permission = call.state.permissions.get(call.origin)
    if permission and (network.chain_id in permission.chain_ids or not call.persona.permits_chains):
        call.entry.intent = intent
        await call.suffer_named_faults()
    else:
        await call.confirm(intent)
    _activate(call, network)


def _activate(call: Call, network: Network) -> None:
    if permission := call.state.permissions.get(call.origin):
        permission.chain_ids.add(network.chain_id)
    call.state.network = network
    call.state.announce()


def _requested_id(call: Call, keys: set[str]) -> int:
    options = call.options()
    given = options.get("chainId")
    if call.persona.takes_numeric_chain_ids:
        if re.fullmatch(r"0x[0-9a-fA-F]{1,13}|[1-9][0-9]{0,15}", str(given)):
            return int(str(given), 0)
    elif extra := sorted(options.keys() - keys):
        raise invalid_params(
            f"Received unexpected keys on object parameter. Unsupported keys:\n{','.join(extra)}"
        )
    if not isinstance(given, str) or not _CHAIN_ID.fullmatch(given):
        raise invalid_params(
            f"Expected 0x-prefixed, unpadded, non-zero hexadecimal string 'chainId'. Received:\n{given}"
        )
    return int(given, 16)


def _rpc_url(options: dict[str, Any]) -> str:
    urls = options.get("rpcUrls")
    for url in urls if isinstance(urls, list) else []:
        with contextlib.suppress(ValueError):
            if isinstance(url, str) and (require_http_url(url, "").startswith("https:") or is_loopback(url)):
                return url
    raise invalid_params("Expected an array with at least one valid string HTTPS url 'rpcUrls'.")


def _currency_symbol(options: dict[str, Any]) -> str | None:
    match options.get("nativeCurrency"):
        case None:
            return None
        case {"decimals": 18, "symbol": str(symbol)} if 1 <= len(symbol) <= 6:
            return symbol
    raise invalid_params("Expected 'nativeCurrency' to have 18 decimals, and a symbol of 1 to 6 characters.")


async def _checked_symbol(call: Call, options: dict[str, Any]) -> str:
    async def on_chain(selector: str, kind: str) -> Any:
        try:
            answer = await call.read("eth_call", {"to": options["address"], "data": selector}, "latest")
            return decode([kind], bytes.fromhex(answer[2:]))[0]
        except (ChainError, DecodingError):
            return None

    actual = {"symbol": await on_chain(_SYMBOL, "string"), "decimals": await on_chain(_DECIMALS, "uint8")}
    for key, value in actual.items():
        given = options.get(key)
        if None not in (given, value) and str(given).upper() != str(value).upper():
            raise invalid_params(f"The {key} in the request ({given}) does not match the contract ({value}).")
    symbol, decimals = (options.get(key, value) for key, value in actual.items())
    if not isinstance(symbol, str) or not 1 <= len(symbol) <= 11:
        raise invalid_params(f'Invalid symbol "{symbol}": it must be a string of 1 to 11 characters.')
    if str(decimals) not in map(str, range(37)):
        raise invalid_params(f'Invalid decimals "{decimals}": must be an integer 0 <= 36.')
    return symbol
