"""The client's Playwright objects, as if they were those of Python's sync API.

So the code that connects, submits and checks is the same in every language.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from playwright import sync_api

from web3sentinel.records.names import camel


@dataclass(frozen=True)
class Listener:
    """A function that is told of events, and whose result nobody waits for."""

    function: Callable[..., Any]


@dataclass(frozen=True)
class Script:
    """Python gives Playwright a function as text, and JavaScript as a function."""

    source: str


class PlaywrightObject:
    def __init__(self, number: int, kind: str, call: Callable[..., Any]) -> None:
        self.number, self.kind, self._call = number, kind, call
        self.facts: dict[str, Any] = {}
        """What never changes, and came along with it."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if not isinstance(inspect.getattr_static(getattr(sync_api, self.kind), name), property):
            return partial(self._invoke, name)
        value = self.facts[camel(name)] if camel(name) in self.facts else self._call(camel(name))
        return value["errorText"] if name == "failure" and value else value

    def _invoke(self, name: str, /, *arguments: Any, **options: Any) -> Any:
        given = list(arguments)
        if name in ("on", "once", "remove_listener"):
            given[1] = Listener(given[1])
        elif name.startswith("evaluate"):
            given[0] = Script(given[0])
        if named := {camel(key): value for key, value in options.items() if value is not None}:
            given.append(named)
        return self._call(camel(name), *given)
