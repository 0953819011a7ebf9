"""Turn a call as a tester writes it, with names for addresses, into bytes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from web3sentinel.chain.abi import Fragment, Parameter, Undecodable, decode, encode
from web3sentinel.chain.amounts import Amount, to_base_units
from web3sentinel.chain.catalog import Catalog
from web3sentinel.chain.directory import Directory, Read
from web3sentinel.errors import ChainError, UsageError
from web3sentinel.records.intent import TokenAmount

_WITH_TOKEN = re.compile(r"(\S+) +(\S+)")


@dataclass(frozen=True)
class Function:
    """One function of one contract."""

    address: str
    fragment: Fragment

    def result(self, answer: str) -> Any:
        """One value as it is, several as a dict, and hex if the types are not known."""
        if not self.fragment.outputs:
            return None if answer == "0x" else answer
        try:
            values = decode(self.fragment.outputs, bytes.fromhex(answer[2:]))
        except Undecodable:
            raise ChainError(
                f"{self.address} answered {self.fragment.signature} with {answer[:80]}, "
                "which does not fit its return types."
            ) from None
        return values if len(values) > 1 else values.popitem()[1]


class Contracts:
    def __init__(self, read: Read, catalog: Catalog, directory: Directory) -> None:
        self._read, self._catalog, self._directory = read, catalog, directory

    async def function(self, contract: str, name: str, argument_count: int | None) -> Function:
        address = await self._directory.resolve(contract)
        code = await self._read("eth_getCode", [address, "latest"])
        if code == "0x" and int(address, 16) > 0xFFFF:  # precompiles have no code
            raise UsageError(f"There is no contract at {self._directory.label(address)} on this chain.")
        overloads = self._catalog.find("function", name)
        fitting = [f for f in overloads if argument_count in (None, len(f.inputs))]
        fitting = [f for f in fitting if f.selector.hex() in code] or fitting
        if len(fitting) != 1:
            options = " or ".join(fragment.signature for fragment in fitting or overloads)
            problem = "is overloaded" if fitting else f"does not take {argument_count} argument(s)"
            raise UsageError(f"{name} {problem}: it is {options}.")
        return Function(address, fitting[0])

    async def calldata(self, function: Function, arguments: Sequence[Any] | None) -> bytes:
        """With no `arguments`, just the selector."""
        encoded = b"" if arguments is None else await self._encode(function.fragment.inputs, arguments)
        return function.fragment.selector + encoded

    async def answer(self, function: Function, value: Any) -> bytes:
        """The bytes by which `function` returns `value`."""
        if not (outputs := function.fragment.outputs):
            signature = function.fragment.signature
            raise UsageError(f'What {signature} returns is not known: write "{signature} returns (uint256)".')
        return await self._encode(outputs, value if len(outputs) > 1 else [value])

    async def request(
        self, function: Function, arguments: Sequence[Any], sender: str | None
    ) -> dict[str, str]:
        """As `eth_call` takes it."""
        call = {"to": function.address, "data": "0x" + (await self.calldata(function, arguments)).hex()}
        return call | ({"from": await self._directory.resolve(sender)} if sender else {})

    async def _encode(self, parameters: Sequence[Parameter], values: Any) -> bytes:
        return encode(parameters, await self._fields(parameters, values))

    async def log_filter(self, event: str, contract: str | None) -> dict[str, Any]:
        topics = ["0x" + fragment.selector.hex() for fragment in self._catalog.find("event", event)]
        return {"topics": [topics]} | (
            {"address": await self._directory.resolve(contract)} if contract else {}
        )

    async def amount(self, token: str | None, amount: Amount) -> TokenAmount:
        """An amount of a token that is given by address or name. None is the chain's own currency."""
        directory = self._directory
        address = None if token is None or directory.is_native(token) else await directory.resolve(token)
        unit = await directory.amount(address, 0)
        if unit.decimals is None and not isinstance(amount, int):
            raise UsageError(
                f"{directory.label(str(address))} does not answer decimals(), so it is no ERC-20 token on "
                "this chain. If it is one, give the amount in base units, as an int."
            )
        return replace(unit, raw=to_base_units(amount, unit.decimals or 0))

    async def _fields(self, parameters: Sequence[Parameter], values: Any) -> list[Any]:
        names = [parameter.name or str(index) for index, parameter in enumerate(parameters)]
        if isinstance(values, Mapping) and set(values) == set(names):
            values = [values[name] for name in names]
        if not isinstance(values, list | tuple) or len(values) != len(parameters):
            raise UsageError(f"Expected a value for each of {', '.join(names) or 'nothing'}: got {values!r}.")
        return [await self._value(*pair) for pair in zip(parameters, values, strict=True)]

    async def _value(self, parameter: Parameter, value: Any) -> Any:
        if element := parameter.element:
            return (
                [await self._value(element, v) for v in value] if isinstance(value, list | tuple) else value
            )
        if parameter.type == "tuple":
            return await self._fields(parameter.components, value)
        if parameter.type == "address":
            return await self._directory.resolve(value)
        if parameter.type.startswith(("uint", "int")):
            if isinstance(value, str) and (found := _WITH_TOKEN.fullmatch(value)):
                return (await self.amount(found[2], found[1])).raw
            return to_base_units(value, 0)
        if parameter.type.startswith("bytes") and re.fullmatch("0x([0-9a-fA-F]{2})*", str(value)):
            return bytes.fromhex(value[2:])
        return value
