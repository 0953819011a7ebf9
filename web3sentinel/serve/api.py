"""Which of our classes and members a client sees, and how its arguments become ours."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, get_args, get_origin, get_type_hints

from web3sentinel import async_api
from web3sentinel.chain.amounts import Amount
from web3sentinel.chain.decoder import Decoder
from web3sentinel.core import Scope, verb
from web3sentinel.errors import UsageError
from web3sentinel.records.names import camel, snake
from web3sentinel.wallet.prompts import HeldRequest

KINDS: dict[str, type] = {
    "Wallet": async_api.Wallet,
    "HeldRequest": HeldRequest,
    "Anvil": async_api.Anvil,
    "RemoteChain": async_api.RemoteChain,
    "Decoder": Decoder,
    "Market": async_api.Market,
    "Dapp": async_api.Dapp,
    "WalletAssertions": async_api.expect_wallet,
    "ChainAssertions": async_api.expect_chain,
    "FigureAssertions": async_api.expect_figure,
    "DownloadAssertions": async_api.expect_download,
}
_OF_A_CHAIN = {"url": str, "chain_id": int, "decoder": Decoder}
FACTS: dict[str, dict[str, Any]] = {
    "Wallet": {"address": str, "addresses": list[str]},
    "HeldRequest": dict.fromkeys(["method", "params", "intent"]),
    "Anvil": _OF_A_CHAIN,
    "RemoteChain": _OF_A_CHAIN,
    "Dapp": dict.fromkeys(["page", "wallet"]),
}
"""What a client reads with no waiting. The type is None where the property states it."""
BIG_NUMBERS = {"balance", "call", "raw", "gas_fee", "token_id", "arguments"}
"""The members whose integers are a `bigint`."""
_PLAIN_METHODS = {"permits", "load", "learn_abi", "learn_address"}
_ONLY_FOR_PYTHON = {
    "start",
    "close",
    "started",
    "persona",
    "provider",
    "upstream_url",
    "impersonate",
    "start_keeper",
    "as_answer",
    "revert_reason",
}


@dataclass(frozen=True)
class Member:
    name: str
    form: Literal["fact", "getter", "setter", "verb", "scope"]
    """A scope is a `with` block, whose body the client gives as a last argument."""
    function: Any

    @property
    def written(self) -> str:
        return camel(f"set_{self.name}" if self.form == "setter" else self.name)


@cache
def members_of(owner: type, kind: str) -> dict[str, Member]:
    """By the name that the client uses."""
    return {member.written: member for member in _members(owner, kind)}


def _members(owner: type, kind: str) -> Iterator[Member]:
    facts = FACTS.get(kind, {})
    yield from (Member(name, "fact", getattr(getattr(owner, name, None), "fget", None)) for name in facts)
    for name in sorted(set(dir(owner)) - _ONLY_FOR_PYTHON - set(facts)):
        found = None if name.startswith("_") else inspect.getattr_static(owner, name)
        if isinstance(found, property):
            yield Member(name, "getter", found.fget)
            yield from [Member(name, "setter", found.fset)] if found.fset else ()
        elif (
            isinstance(found, verb)
            or name in _PLAIN_METHODS
            or (inspect.isfunction(found) and kind not in KINDS)
        ):
            yield Member(name, "verb", getattr(owner, name))
        elif inspect.isfunction(found) and get_origin(found.__annotations__.get("return")) is Scope:
            yield Member(name, "scope", found)


def bound(member: Member, given: list[Any], decode: Callable[[Any], Any]) -> tuple[list[Any], dict[str, Any]]:
    """An object after the positional arguments holds the keyword ones. `timeout` comes in milliseconds."""
    parameters = list(inspect.signature(member.function).parameters.values())[1:]
    positional = [
        one.name for one in parameters if one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD)
    ]
    keywords = {one.name for one in parameters if one.kind is one.KEYWORD_ONLY}
    options: dict[str, Any] = {}
    if len(given) > len(positional) and isinstance(last := given[-1], dict) and "$" not in last:
        is_an_argument = (
            any(one.kind is one.VAR_POSITIONAL for one in parameters) and set(map(snake, last)) - keywords
        )
        if not is_an_argument:
            given, options = given[:-1], {snake(name): value for name, value in last.items()}
    defaults = [one.default for one in parameters][: len(positional)]
    hints = get_type_hints(member.function)
    for name, value in [*zip(positional, given, strict=False), *options.items()]:
        if hints.get(name) in (Amount, Amount | None) or Amount in get_args(hints.get(name))[1:]:
            refuse_numbers(camel(name), value)
    if options.get("timeout") is not None:
        options["timeout"] /= 1000
    arguments = [
        defaults[at]
        if value is None and at < len(defaults) and defaults[at] is not inspect.Parameter.empty
        else decode(value)
        for at, value in enumerate(given)
    ]
    return arguments, {name: decode(value) for name, value in options.items()}


def refuse_numbers(name: str, value: Any) -> None:
    """A plain 5 could mean five tokens or five wei."""
    for one in value.values() if isinstance(value, Mapping) and "$" not in value else [value]:
        if isinstance(one, int | float) and one:
            raise UsageError(f'Give {name} as "{one}" in human units, or as a bigint in base units.')
