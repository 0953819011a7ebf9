"""Our objects as a client calls them, and the client's as we do.

A value that is no JSON crosses as an object whose "$" names its kind.
"""

import base64
import dataclasses
import inspect
import itertools
import re
from decimal import Decimal
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import TimeoutError as PlaywrightTimeout

from web3sentinel.core import Scope
from web3sentinel.errors import UsageError
from web3sentinel.records.log_text import fit_for_a_log
from web3sentinel.records.names import camel
from web3sentinel.serve.api import BIG_NUMBERS, KINDS, Member, bound, members_of
from web3sentinel.serve.channel import Channel, Message
from web3sentinel.serve.playwright_objects import Listener, PlaywrightObject, Script
from web3sentinel.serve.session import Session, Test
from web3sentinel.wallet.prompts import Expected
from web3sentinel.wallet.wallet import Wallet

_LARGEST_NUMBER = 2**53


class _Thrown(Exception):
    """By a function of the test's. The client gets its own error back."""


class Peer:
    def __init__(self, line: Channel, session: Session) -> None:
        self._channel, self._session = line, session
        self._counter = itertools.count(1)
        self._ours: dict[int, Any] = {0: session}
        self._numbers: dict[Any, int] = {}
        self._theirs: dict[int, PlaywrightObject] = {}

    def serve(self) -> None:
        self._channel.serve(self._answer)

    def _answer(self, request: Message) -> Message:
        try:
            target = self._ours[request["on"]]
            reply = {"result": self._perform(target, request["name"], request["args"])}
        except _Thrown as thrown:
            return {"error": thrown.args[0]}
        except Exception as error:
            return {"error": {"name": type(error).__name__, "message": fit_for_a_log(str(error))}}
        if isinstance(target, Test) and request["name"] == "end":
            self._forget_all_but_the_browser()
        wallets = (
            [one for one in self._ours.copy().values() if isinstance(one, Wallet)] if "id" in request else []
        )
        return reply | {"changed": self._encode(wallets)}

    def _perform(self, target: Any, name: str, given: list[Any]) -> Any:
        if isinstance(target, Listener):
            return self._encode(target.function(*self._decode(given)))
        if callable(target):
            return self._encode(target(*self._decode(given)))
        if (member := self._members_of(target).get(name)) is None:
            raise UsageError(f"{type(target).__name__} has no {name}.")
        return self._encode(self._use(target, member, given), big=member.name in BIG_NUMBERS)

    def _use(self, target: Any, member: Member, given: list[Any]) -> Any:
        if member.form == "setter":
            return setattr(target, member.name, self._decode(given[0]))
        if member.form in ("fact", "getter"):
            return getattr(target, member.name)
        body = self._decode(given.pop()) if member.form == "scope" and given else None
        arguments, options = bound(member, given, self._decode)
        if not isinstance(result := getattr(target, member.name)(*arguments, **options), Scope):
            return result
        if not callable(body):
            raise UsageError(f"The last argument of {member.written} is a function to run meanwhile.")
        with result as entered:
            body()
        return entered.value if isinstance(entered, Expected) else None

    def _ask(self, number: int, name: str, *arguments: Any) -> Any:
        reply = self._channel.ask({"on": number, "name": name, "args": self._encode(arguments)})
        if error := reply.get("error"):
            if not name:
                raise _Thrown(error)
            raise (PlaywrightTimeout if error["name"] == "TimeoutError" else PlaywrightError)(
                error["message"]
            )
        return self._decode(reply.get("result"))

    def _encode(self, value: Any, *, big: bool = False) -> Any:
        match value:
            case bool() | str() | float() | None:
                return value
            case int():
                return {"$": "bigint", "digits": str(value)} if big or abs(value) > _LARGEST_NUMBER else value
            case list() | tuple():
                return [self._encode(item, big=big) for item in value]
            case dict():
                entries = {str(key): self._encode(item, big=big) for key, item in value.items()}
                return {"$": "object", "entries": entries} if "$" in entries else entries
            case Decimal():
                return f"{value:f}"
            case Path():
                return str(value)
            case bytes():
                return {"$": "bytes", "base64": base64.b64encode(value).decode()}
            case re.Pattern():
                return {
                    "$": "regexp",
                    "source": value.pattern,
                    "flags": "i" * bool(value.flags & re.IGNORECASE),
                }
            case Script():
                return {"$": "script", "source": value.source}
            case PlaywrightObject():
                return {"$": "client", "number": value.number}
            case _ if isinstance(value, Listener) or callable(value):
                return {
                    "$": "function",
                    "number": self._number_of(value),
                    "listens": isinstance(value, Listener),
                }
            case _ if dataclasses.is_dataclass(value):
                return {
                    camel(name): self._encode(getattr(value, name), big=name in BIG_NUMBERS)
                    for name in fields_of(type(value))
                }
        members = self._members_of(value)
        facts = {
            name: self._encode(getattr(value, m.name)) for name, m in members.items() if m.form == "fact"
        }
        forms = {name: member.form for name, member in members.items()}
        return {
            "$": "server",
            "number": self._number_of(value),
            "kind": type(value).__name__,
            "forms": forms,
            "facts": facts,
        }

    def _decode(self, value: Any) -> Any:
        match value:
            case list():
                return list(map(self._decode, value))
            case {"$": "bigint", "digits": digits}:
                return int(digits)
            case {"$": "bytes", "base64": text}:
                return base64.b64decode(text)
            case {"$": "regexp", "source": source, "flags": flags}:
                return re.compile(source, re.IGNORECASE * ("i" in flags) | re.DOTALL * ("s" in flags))
            case {"$": "error", "name": name, "message": message, "stack": stack}:
                return SimpleNamespace(name=name, message=message, stack=stack)
            case {"$": "server", "number": number}:
                return self._ours[number]
            case {"$": "function", "number": number}:
                return partial(self._ask, number, "")
            case {"$": "client", "number": number, "kind": kind, "facts": facts}:
                theirs = self._theirs.setdefault(
                    number, PlaywrightObject(number, kind, partial(self._ask, number))
                )
                theirs.facts = self._decode(facts)
                return theirs
            case {"$": "object", "entries": entries} | (dict() as entries):
                return {key: self._decode(item) for key, item in entries.items()}
        return value

    def _members_of(self, target: Any) -> dict[str, Member]:
        for kind, owner in (KINDS | {"Session": Session, "Test": Test}).items():
            if isinstance(target, owner):
                return members_of(owner, kind)
        raise UsageError(f"A {type(target).__name__} cannot be given to a client.")

    def _number_of(self, ours: Any) -> int:
        self._ours[number := self._numbers.setdefault(ours, next(self._counter))] = ours
        return number

    def _forget_all_but_the_browser(self) -> None:
        self._ours, self._numbers = {0: self._session}, {}
        self._theirs = {number: one for number, one in self._theirs.items() if one.kind == "Browser"}


def fields_of(record: type) -> list[str]:
    """Those of a dataclass, and its properties."""
    properties = inspect.getmembers_static(record, lambda member: isinstance(member, property))
    return [*(field.name for field in dataclasses.fields(record)), *(name for name, _ in properties)]
