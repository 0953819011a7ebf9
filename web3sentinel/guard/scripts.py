"""What a test puts in the place of a feed's message or a venue's answer: data, or a function."""

import asyncio
import inspect
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from web3sentinel.errors import UsageError
from web3sentinel.records.intent import Intent
from web3sentinel.records.untrusted_json import load_json


@dataclass(frozen=True)
class Order:
    """A write that the page sent to a venue."""

    method: str
    """The HTTP method, or "WS" for a frame."""
    url: str
    body: Any = field(repr=False)
    """Parsed, if it is JSON. It holds the signature."""
    intent: Intent | None
    """None if it does not read as an order, as a login does not."""


def parsed(data: str | bytes) -> Any:
    try:
        return load_json(data)
    except (ValueError, RecursionError):
        return data


def serialised(value: Any) -> str | bytes:
    return value if isinstance(value, str | bytes) else json.dumps(value, default=str, separators=(",", ":"))


async def call(function: Callable[[Any], Any], argument: Any) -> Any:
    # On a thread, where the sync API's verbs can wait for this loop.
    result = await asyncio.to_thread(function, argument)
    return await result if inspect.isawaitable(result) else result


def setting(fields: Mapping[str, Any]) -> Callable[[Any], Any]:
    """A rewrite that sets each field, such as "data.*.price", in the messages that have it."""

    def rewrite(message: Any) -> Any:
        for path, value in fields.items():
            for holder, key in _places(message, path.split(".")):
                holder[key] = value
        return message

    return rewrite


def filled(template: Any, order: Order, address: str) -> Any:
    """`template` with `$wallet`, `$body.some.field` and the order's terms, such as `$size`, put in."""
    match template:
        case list():
            return [filled(item, order, address) for item in template]
        case dict():
            return {key: filled(item, order, address) for key, item in template.items()}
        case str() if template[:1] == "$" and template[1:2].isalpha():
            known = {
                **(order.intent.arguments if order.intent else {}),
                "wallet": address,
                "body": order.body,
            }
            for holder, key in _places(known, template[1:].split(".")):
                return holder[key]
            raise UsageError(f"The order has no {template}. It has ${', $'.join(known)}.")
    return template


def _places(value: Any, path: list[str]) -> list[tuple[Any, Any]]:
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    found = [key for key in keys if path[0] in ("*", str(key))]
    if len(path) == 1:
        return [(value, key) for key in found]
    return [place for key in found for place in _places(value[key], path[1:])]
