"""Functions, events and errors, from JSON ABIs or from signatures as Solidity writes them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from eth_abi import abi as eth_abi
from eth_abi.exceptions import DecodingError, EncodingError
from eth_utils.address import to_checksum_address
from eth_utils.crypto import keccak

from web3sentinel.errors import UsageError

_SIGNATURE = re.compile(r"\s*(?:(function|event|error)\s+)?([\w$]+)\s*(\(.*)", re.DOTALL)
_ARRAY = re.compile(r"\[\d*\]$")
_NOT_NAMES = {"indexed", "memory", "calldata", "payable"}
_ALIASES = {"uint": "uint256", "int": "int256"}


class Undecodable(ValueError):
    """The bytes do not fit the types."""


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    components: tuple["Parameter", ...] = ()
    indexed: bool = False

    @classmethod
    def from_json(cls, item: Mapping[str, Any]) -> Self:
        components = tuple(map(cls.from_json, item.get("components", ())))
        return cls(item.get("name") or "", item["type"], components, bool(item.get("indexed")))

    @property
    def canonical(self) -> str:
        return re.sub("^tuple", lambda _: _type_list(self.components), self.type)

    @property
    def element(self) -> "Parameter | None":
        """What an array holds."""
        return replace(self, type=_ARRAY.sub("", self.type)) if _ARRAY.search(self.type) else None

    def plain(self, value: Any) -> Any:
        """A decoded value as JSON holds it. A struct is a dict."""
        if element := self.element:
            return [element.plain(item) for item in value]
        if self.type == "tuple":
            return _named(self.components, value)
        if self.type == "address":
            return to_checksum_address(value)
        return "0x" + value.hex() if isinstance(value, bytes) else value


@dataclass(frozen=True)
class Fragment:
    kind: str
    name: str
    inputs: tuple[Parameter, ...]
    outputs: tuple[Parameter, ...] = ()

    @classmethod
    def from_json(cls, item: Mapping[str, Any]) -> Self:
        inputs, outputs = (tuple(map(Parameter.from_json, item.get(k) or ())) for k in ("inputs", "outputs"))
        return cls(item.get("type", "function"), item["name"], inputs, outputs)

    @classmethod
    def parse(cls, signature: str) -> Self:
        """From `balanceOf(address owner) view returns (uint256)`, or `balanceOf(address)(uint256)`."""
        try:
            if not (found := _SIGNATURE.fullmatch(signature)):
                raise ValueError
            tokens = iter(re.findall(r"[\w$]+|\[\d*\]|\S", found[3]))
            inputs, *outputs = [_parse_list(tokens) for token in tokens if token == "("]
        except (ValueError, RecursionError):
            raise UsageError(
                f'{signature!r} is not a signature: write it like "balanceOf(address) returns (uint256)"'
            ) from None
        return cls(found[1] or "function", found[2], inputs, *outputs[:1])

    @cached_property
    def signature(self) -> str:
        return self.name + _type_list(self.inputs)

    @cached_property
    def selector(self) -> bytes:
        """For an event, its whole topic."""
        return keccak(text=self.signature)[: 32 if self.kind == "event" else 4]

    def arguments(self, calldata: bytes) -> dict[str, Any]:
        return decode(self.inputs, calldata[4:])

    def event_arguments(self, topics: Sequence[bytes], data: bytes) -> dict[str, Any]:
        indexed = [parameter for parameter in self.inputs if parameter.indexed]
        if len(indexed) != len(topics) - 1:
            raise Undecodable(self.signature)
        from_topics = iter(map(_from_topic, indexed, topics[1:]))
        from_data = iter(decode([p for p in self.inputs if not p.indexed], data).values())
        return {
            parameter.name or str(index): next(from_topics if parameter.indexed else from_data)
            for index, parameter in enumerate(self.inputs)
        }


def decode(parameters: Sequence[Parameter], data: bytes) -> dict[str, Any]:
    """The values by name; an unnamed one, by its position."""
    try:
        return _named(parameters, eth_abi.decode([p.canonical for p in parameters], data))
    except (DecodingError, ValueError, OverflowError) as error:
        raise Undecodable(str(error)) from None


def encode(parameters: Sequence[Parameter], values: Sequence[Any]) -> bytes:
    try:
        return eth_abi.encode([parameter.canonical for parameter in parameters], values)
    except EncodingError as error:
        raise UsageError(f"The values do not fit {_type_list(parameters)}: {error}") from None


def _named(parameters: Sequence[Parameter], values: Sequence[Any]) -> dict[str, Any]:
    pairs = enumerate(zip(parameters, values, strict=True))
    return {parameter.name or str(index): parameter.plain(value) for index, (parameter, value) in pairs}


def _from_topic(parameter: Parameter, topic: bytes) -> Any:
    only_its_hash = parameter.element or parameter.type in ("string", "bytes", "tuple")
    return "0x" + topic.hex() if only_its_hash else decode([parameter], topic).popitem()[1]


def _type_list(parameters: Sequence[Parameter]) -> str:
    return f"({','.join(parameter.canonical for parameter in parameters)})"


def _parse_list(tokens: Iterator[str]) -> tuple[Parameter, ...]:
    """The parameters up to the closing bracket."""
    parameters: list[Parameter] = []
    words: list[str] = []
    components: tuple[Parameter, ...] = ()
    for token in tokens:
        if token == "(":
            words, components = ["tuple"], _parse_list(tokens)
        elif token.startswith("[") and words:
            words[0] += token
        elif token not in (",", ")"):
            words.append(token if words else _ALIASES.get(token, token))
        else:
            if words:
                name = next((word for word in words[1:] if word not in _NOT_NAMES), "")
                parameters.append(Parameter(name, words[0], components, "indexed" in words))
                if not eth_abi.is_encodable_type(parameters[-1].canonical):
                    raise ValueError(words[0])
            if token == ")":
                return tuple(parameters)
            words, components = [], ()
    raise ValueError("unclosed bracket")
