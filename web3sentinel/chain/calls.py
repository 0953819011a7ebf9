"""Say what a transaction's call means."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from eth_utils.address import is_hex_address

from web3sentinel.chain.abi import Fragment, decode
from web3sentinel.chain.catalog import STANDARD, Catalog
from web3sentinel.chain.directory import Directory
from web3sentinel.chain.phrases import Phrase, as_limit, listed, one_line
from web3sentinel.chain.standards import ROUTER_COMMANDS
from web3sentinel.chain.swaps import swap_phrase
from web3sentinel.records.intent import Intent, TokenAmount

_MAX_DEPTH = 3
_MAX_CALLS = 50
_COMMAND_BITS = 0x3F
_AMOUNT_BESIDE = {
    "token": ("amount", "amountTokenDesired"),
    "asset": ("amount",),
    "tokenA": ("amountADesired",),
    "tokenB": ("amountBDesired",),
}


class CallReader:
    def __init__(self, catalog: Catalog, directory: Directory) -> None:
        self._catalog, self._directory = catalog, directory

    async def intent(self, to: str, data: bytes, value: int, depth: int = 0) -> Intent:
        paid = (self._directory.native(value),) if value else ()
        place = self._directory.label(to)
        if not data:
            summary = f"send {self._directory.native(value)} to {place}"
            return Intent(summary=summary, action="send", to=to, amounts=paid)
        paying = "".join(f", paying {amount}" for amount in paid)
        if not (known := self._catalog.decode("function", data)):
            selector = "0x" + data[:4].hex()
            return Intent(summary=f"call {selector} on {place}{paying}", action=selector, to=to, amounts=paid)

        function, arguments = known
        calls: tuple[Intent, ...] = ()
        if standard := STANDARD.decode("function", data):
            if phrase := await self._standard_phrase(to, *standard, value):
                summary, amounts = phrase
                return Intent(
                    summary=summary, action=function.name, to=to, arguments=standard[1], amounts=amounts
                )
            if depth < _MAX_DEPTH:
                calls = await self._parts(to, *standard, depth + 1)
        if calls:
            summary = f"{function.name} on {place}{paying}: " + "; ".join(call.summary for call in calls)
            amounts = tuple(amount for call in calls for amount in call.amounts if amount.token)
        else:
            shown = await self._with_amounts(arguments)
            amounts = tuple(value for value in shown.values() if isinstance(value, TokenAmount))
            details = listed({k: str(v) if v in amounts else v for k, v in shown.items()}, self._directory)
            summary = f"{function.name}({details}) on {place}{paying}"
        return Intent(
            summary=one_line(summary),
            action=function.name,
            to=to,
            arguments=arguments,
            amounts=paid + amounts,
            calls=calls,
        )

    async def _standard_phrase(
        self, to: str, function: Fragment, arguments: dict[str, Any], value: int
    ) -> Phrase | None:
        directory, label = self._directory, self._directory.label
        match function.name, arguments:
            case "approve", {"token": token, "spender": spender, "amount": raw}:
                amount = as_limit(await directory.amount(token, raw))
                return f"approve {amount} to {label(spender)} through Permit2", (amount,)
            case "approve", {"spender": spender, "amount": raw}:
                amount = as_limit(await self._amount_or_item(to, raw))
                return f"approve {amount} to {label(spender)}", (amount,)
            case "permit", {"spender": spender, "value": raw}:
                amount = as_limit(await directory.amount(to, raw))
                return f"permit {label(spender)} to spend {amount}", (amount,)
            case "increaseAllowance" | "decreaseAllowance", {"spender": spender, "amount": raw}:
                amount, verb = await directory.amount(to, raw), function.name.removesuffix("Allowance")
                amount = as_limit(amount) if verb == "increase" else amount
                return f"{verb} the allowance of {label(spender)} by {amount}", (amount,)
            case "setApprovalForAll", {"operator": operator, "approved": approved}:
                amount = replace(await directory.amount(to, 0), unlimited=approved)
                verb = "approve" if approved else "withdraw the approval of"
                return f"{verb} every {amount.symbol or label(to)} item to {label(operator)}", (amount,)
            case "transfer" | "transferFrom" | "safeTransferFrom" | "safeBatchTransferFrom", _:
                amounts = await self._transferred(to, function.name, arguments)
                source = f" from {label(arguments['from'])}" if "from" in arguments else ""
                return f"transfer {', '.join(map(str, amounts))}{source} to {label(arguments['to'])}", amounts
        return await swap_phrase(function.name, arguments, value, directory)

    async def _transferred(self, token: str, name: str, arguments: dict[str, Any]) -> tuple[TokenAmount, ...]:
        match arguments:
            case {"ids": ids, "amounts": counts}:
                items = list(zip(ids, counts, strict=False))[:_MAX_CALLS]
            case {"id": item, "amount": count}:
                items = [(item, count)]
            case {"tokenId": item}:
                items = [(item, 1)]
            case _:
                read = self._directory.amount if name == "transfer" else self._amount_or_item
                return (await read(token, arguments["amount"]),)
        return tuple([await self._directory.item(token, *item) for item in items])

    async def _amount_or_item(self, token: str, number: int) -> TokenAmount:
        """ERC-20 and ERC-721 share the selectors of `approve` and `transferFrom`."""
        amount = await self._directory.amount(token, number)
        if amount.decimals is None and await self._directory.is_collectible(token):
            return await self._directory.item(token, number, 1)
        return amount

    async def _with_amounts(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """The arguments, with each number that stands beside its token as a `TokenAmount`."""
        shown = dict(arguments)
        for token_name, amount_names in _AMOUNT_BESIDE.items():
            for name in amount_names:
                if is_hex_address(arguments.get(token_name)) and type(arguments.get(name)) is int:
                    shown[name] = await self._directory.amount(shown.pop(token_name, None), arguments[name])
                    break
        return shown

    async def _parts(
        self, to: str, function: Fragment, arguments: dict[str, Any], depth: int
    ) -> tuple[Intent, ...]:
        if function.name == "execute":
            commands = zip(bytes.fromhex(arguments["commands"][2:]), arguments["inputs"], strict=False)
            return tuple(
                [await self._router_command(to, *command) for command in list(commands)[:_MAX_CALLS]]
            )
        inner = list(_inner_calls(to, function, arguments))[:_MAX_CALLS]
        return tuple(
            [await self.intent(at, bytes.fromhex(data[2:]), paid, depth) for at, data, paid in inner]
        )

    async def _router_command(self, router: str, code: int, data: str) -> Intent:
        if not (signature := ROUTER_COMMANDS.get(code & _COMMAND_BITS)):
            return Intent(summary=f"command {code:#04x}", action=f"{code:#04x}", to=router)
        command = Fragment.parse(signature)
        arguments = decode(command.inputs, bytes.fromhex(data[2:]))
        swap = await swap_phrase(command.name, arguments, 0, self._directory)
        summary, amounts = swap or (command.name, ())
        return Intent(summary=summary, action=command.name, to=router, arguments=arguments, amounts=amounts)


def _inner_calls(to: str, function: Fragment, arguments: dict[str, Any]) -> Iterator[tuple[str, str, int]]:
    if function.name == "multicall":
        yield from ((to, data, 0) for data in arguments["data"])
    for call in arguments.get("calls", ()):
        yield call["target"], call["callData"], call.get("value", 0)
