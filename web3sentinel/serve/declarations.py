"""Write the TypeScript client's types from our own: `python -m web3sentinel.serve.declarations`."""

import dataclasses
import inspect
import json
import re
from collections import abc
from decimal import Decimal
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, Unpack, get_args, get_origin, get_type_hints

from playwright.async_api import Page

from web3sentinel.chain.amounts import Amount
from web3sentinel.records.names import camel
from web3sentinel.serve.api import BIG_NUMBERS, FACTS, KINDS, Member, members_of
from web3sentinel.serve.peer import fields_of
from web3sentinel.wallet.prompts import Expected

_HEAD = """\
// Generated from the Python API by `python -m web3sentinel.serve.declarations`. Do not edit it.
// A `timeout` is in milliseconds, as elsewhere in Playwright.
import type { Page } from "@playwright/test";

/** A bigint is in base units, and a string in human units. */
export type Amount = bigint | string;
"""
_RESERVED = {"function": "fn", "arguments": "args"}
_PLAIN: dict[Any, str] = {
    **dict.fromkeys([str, Decimal, Path], "string"),
    **{bool: "boolean", float: "number", NoneType: "null", bytes: "Uint8Array"},
    **{Any: "any", object: "unknown", Page: "Page", Amount: "Amount", Amount | None: "Amount"},
    **{owner: kind for kind, owner in KINDS.items()},
}


class _Writer:
    def __init__(self) -> None:
        self._records: list[type] = []

    def module(self) -> str:
        blocks = [
            _interface(kind, [self._member(kind, one) for one in members_of(owner, kind).values()])
            for kind, owner in KINDS.items()
        ]
        for record in self._records:  # which grows as they name each other
            blocks.append(
                _interface(record.__name__, [self._field(record, name) for name in fields_of(record)])
            )
        return "\n".join([_HEAD, *blocks])

    def _field(self, record: type, name: str) -> str:
        kind = get_type_hints(record).get(name) or get_type_hints(getattr(record, name).fget)["return"]
        return f"{camel(name)}: {self._type(kind, _integer_in(name))};"

    def _member(self, kind: str, member: Member) -> str:
        hints = get_type_hints(member.function) if member.function else {"return": FACTS[kind][member.name]}
        result, doc = hints["return"], _comment(member.function)
        if member.form in ("fact", "getter"):
            written = self._type(result, "number")
            return f"{doc}readonly {member.written}: " + (
                f"{written};" if member.form == "fact" else f"Promise<{written}>;"
            )
        parameters = self._parameters(member.function, hints)
        if member.form != "scope":
            written = "void" if result is NoneType else self._type(result, _integer_in(member.name))
            return f"{doc}{member.written}({', '.join(parameters)}): Promise<{written}>;"
        written = "HeldRequest" if get_args(result) == (Expected,) else "void"
        required = sum("?:" not in one.partition(" ")[0] for one in parameters)
        ways = (parameters[:count] for count in range(required, len(parameters) + 1))
        lists = (
            ", ".join([*(re.sub(r"^(\w+)\?", r"\1", one) for one in way), "body: () => unknown"])
            for way in ways
        )
        return "\n  ".join(f"{doc}{member.written}({listed}): Promise<{written}>;" for listed in lists)

    def _parameters(self, function: Any, hints: dict[str, Any]) -> list[str]:
        listed, options, rest, is_required = [], [], None, False
        for one in list(inspect.signature(function).parameters.values())[1:]:
            kind, mark = hints[one.name], "" if one.default is one.empty else "?"
            if one.kind is one.VAR_POSITIONAL:
                rest = camel(one.name)
            elif get_origin(kind) is Unpack:
                options += [
                    f"{camel(n)}?: {self._given(t)}" for n, t in get_type_hints(get_args(kind)[0]).items()
                ]
            elif one.kind is one.VAR_KEYWORD:
                options.append("[field: string]: unknown")
            elif one.kind is one.KEYWORD_ONLY:
                options.append(f"{camel(one.name)}{mark}: {self._given(kind)}")
                is_required |= not mark
            else:
                listed.append(f"{_RESERVED.get(one.name) or camel(one.name)}{mark}: {self._given(kind)}")
        bag = f"{{ {'; '.join(options)} }}"
        if rest:
            ways = [f"[...args: unknown[], options: {bag}]", *([] if is_required else ["unknown[]"])]
            return [*listed, f"...args: {' | '.join(ways) if options else 'unknown[]'}"]
        return listed + [f"options{'' if is_required else '?'}: {bag}"] * bool(options)

    def _given(self, kind: Any) -> str:
        return self._type(kind, "number | bigint").replace(" | null", "")

    def _type(self, kind: Any, integer: str) -> str:
        """Empty for what only Python has."""
        origin, parts = get_origin(kind), get_args(kind)
        if kind is int:
            return integer
        if kind in _PLAIN:
            return _PLAIN[kind]
        if origin is Literal:
            return " | ".join(map(json.dumps, parts))
        if origin in (Union, UnionType):
            written = (self._type(part, integer) for part in parts)
            return " | ".join(dict.fromkeys(filter(None, written)))
        if origin in (list, tuple, abc.Sequence, abc.Iterable):
            return f"Array<{self._type(parts[0], integer)}>"
        if origin in (dict, abc.Mapping):
            return f"Record<string, {self._type(parts[1], integer)}>"
        if origin is abc.Callable:
            given = "".join(f"value: {self._type(one, 'number')}" for one in parts[0])
            return f"(({given}) => {self._type(parts[1], integer)})"
        if origin is re.Pattern:
            return "RegExp"
        if isinstance(kind, type) and dataclasses.is_dataclass(kind):
            self._records += [] if kind in self._records else [kind]
            return kind.__name__
        return ""


def _integer_in(member: str) -> str:
    return "bigint" if member in BIG_NUMBERS else "number"


def _comment(function: Any) -> str:
    text = " ".join(((function and inspect.getdoc(function)) or "").split())
    text = re.sub(r"`(\w+)`", lambda name: f"`{camel(name[1])}`", text).replace(
        "`timeout` seconds", "`timeout`"
    )
    text = text.replace("None", "Null").replace("*/", "* /")
    return f"/** {text} */\n  " if text else ""


def _interface(name: str, members: list[str]) -> str:
    return f"export interface {name} {{\n" + "".join(f"  {member}\n" for member in members) + "}\n"


def declarations() -> str:
    return _Writer().module()


if __name__ == "__main__":
    print(declarations(), end="")
