"""Decode a request's body or a WebSocket frame, whatever its encoding."""

import binascii
import json
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any, NoReturn
from urllib.parse import unquote, unquote_plus, urlsplit

from web3sentinel.chain.policy import changes_state, is_for_a_node
from web3sentinel.guard.compression import (
    HEADERS,
    TooLarge,
    compressions_in,
    format_of,
    inflate_all,
    inflate_as_declared,
)
from web3sentinel.guard.sends import method_named_in, send_in
from web3sentinel.records.untrusted_json import load_json

MAX_BATCH = 1_000
_SHOWN_CHARACTERS = 4_000
_DEEPEST_SHOWN = 20
_BROADCAST_PATH = re.compile(r"/(broadcast_(?:tx_\w+|evidence)|(?<=service/)broadcasttx)/?$")
_FRAME_HEAD = 5
_SHORTEST_SEND = 90


class _Members(dict[str, Any]):
    """A JSON object that remembers whether another parser could read it differently."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.methods = [value for key, value in pairs if key.casefold() == "method"]
        self.ambiguous = len({key.casefold() for key, _ in pairs}) < len(pairs)


@dataclass(frozen=True)
class RpcCall:
    method: str
    """Empty if there is none, or parsers could disagree on it."""
    params: Any
    id: Any
    names: tuple[str, ...]
    """All that some parser might take for its method."""

    @cached_property
    def send(self) -> str | None:
        """The state-changing method that it names, or hides in its parameters."""
        named = next(filter(changes_state, self.names), None)
        return named or method_named_in(json.dumps(self.params))

    def rebuilt(self, request_id: Any) -> dict[str, Any]:
        """What is forwarded: exactly what was judged, and nothing else of the original."""
        params = {} if self.params is None else {"params": self.params}
        return {"jsonrpc": "2.0", "id": request_id, "method": self.method, **params}


class Content:
    def __init__(self, raw: bytes, *, limit: int, encoding: str = "", frame_encoding: str = "") -> None:
        """`encoding` is the body's Content-Encoding, and `frame_encoding` that of gRPC's messages in it."""
        self.raw = raw
        declared = _as_declared(raw, encoding, frame_encoding, limit)
        self.is_garbled = declared is None
        """It says that it is compressed, and cannot be inflated."""
        body = raw if declared is None else declared
        for _ in range(3):  # it may be compressed without saying so, or twice
            if not (name := format_of(body)) or not (inflated := inflate_all(body, name, limit).data):
                break
            body = inflated
        self.readable = not body.startswith(tuple(HEADERS.values()))
        self._bodies = dict.fromkeys([body, declared or body])  # plain text can happen to inflate
        self.text = body.decode("utf-8-sig", errors="replace")

    @classmethod
    def of_json(cls, value: Any) -> "Content":
        text = json.dumps(value).encode()
        return cls(text, limit=len(text))

    @cached_property
    def json(self) -> Any:
        """None if it is not strictly JSON."""
        try:
            return load_json(
                self.text, object_pairs_hook=_Members, parse_constant=_reject, parse_float=_finite
            )
        except (ValueError, RecursionError):
            return None

    @property
    def is_batch(self) -> bool:
        return isinstance(self.json, list)

    @cached_property
    def calls(self) -> list[RpcCall]:
        """Empty unless it has the shape of JSON-RPC."""
        items = self.json if self.is_batch else [self.json]
        if not any(isinstance(item, _Members) and item.methods for item in items):
            return []
        if len(items) > MAX_BATCH:
            raise TooLarge(f"a batch may hold at most {MAX_BATCH} calls")
        return [_call(item) for item in items]

    @cached_property
    def send(self) -> str | None:
        """The send that it carries in any form: a method's name, or such as "a signed transaction"."""
        return next(filter(None, map(send_in, self._bodies)), None) if self.raw else None

    @property
    def shown(self) -> Any:
        """For the timeline."""
        if self.json is not None:
            return _abridged(self.json, [_SHOWN_CHARACTERS], _DEEPEST_SHOWN)
        if "\ufffd" in self.text[:_SHOWN_CHARACTERS]:
            return f"({len(self.raw)} bytes of binary data)"
        return self.text[:_SHOWN_CHARACTERS] + ("…" if len(self.text) > _SHOWN_CHARACTERS else "")


def send_in_url(url: str) -> str | None:
    """Some nodes and explorers take a call as a GET."""
    parts = urlsplit(url)
    if broadcast := _BROADCAST_PATH.search(unquote(parts.path).lower()):
        return broadcast[1]
    tail = f"{parts.path} {parts.query}"
    # Most requests are for a file, by a URL that is too short to hold a signed transaction.
    return method_named_in(tail) if len(tail) < _SHORTEST_SEND else send_in(tail.encode(errors="replace"))


def node_method_in_url(url: str) -> str | None:
    query = urlsplit(url).query
    named = re.findall(r"""method["']?\s*[:=]\s*["']?(\w+)""", unquote_plus(query)) if query else []
    return next(filter(is_for_a_node, named), None)


def _abridged(value: Any, room: list[int], depth: int) -> Any:
    """Still JSON, so that its secret fields can be found by name. `room` counts down the characters left."""
    room[0] -= 2
    if isinstance(value, dict | list) and not depth:
        return "…"
    if isinstance(value, dict):
        members = takewhile(lambda _: room[0] > 0, value.items())
        kept = {_abridged(key, room, 0): _abridged(item, room, depth - 1) for key, item in members}
        return kept if len(kept) == len(value) else {**kept, "…": "…"}
    if isinstance(value, list):
        items = [_abridged(item, room, depth - 1) for item in takewhile(lambda _: room[0] > 0, value)]
        return items if len(items) == len(value) else [*items, "…"]
    if isinstance(value, str):
        value = value[:_SHOWN_CHARACTERS].encode(errors="replace").decode() + "…" * (
            len(value) > _SHOWN_CHARACTERS
        )
    room[0] -= len(str(value))
    return value


def _call(item: Any) -> RpcCall:
    if not isinstance(item, _Members):
        return RpcCall("", item, None, ())
    names = tuple(name for name in item.methods if isinstance(name, str))
    method = item.get("method")
    is_clear = isinstance(method, str) and not item.ambiguous
    return RpcCall(str(method) if is_clear else "", item.get("params"), item.get("id"), names)


def _as_declared(body: bytes, encoding: str, frame_encoding: str, limit: int) -> bytes | None:
    for compression in compressions_in(encoding) if body else ():
        if (inflated := inflate_as_declared(body, compression, limit)) is None:
            return None
        body = inflated
    for compression in compressions_in(frame_encoding)[:1]:
        return _messages_in(body, compression, limit)
    return body


def _messages_in(body: bytes, compression: str, limit: int) -> bytes | None:
    """Each of gRPC's frames says whether its message is compressed, and how long it is."""
    if body[:1].isalpha():  # gRPC-web's text form
        try:
            body = b"".join(binascii.a2b_base64(part + b"==") for part in body.split(b"="))
        except binascii.Error:
            return None
    messages, at = bytearray(), 0
    while at < len(body):
        end = at + _FRAME_HEAD + int.from_bytes(body[at + 1 : at + _FRAME_HEAD])
        message: bytes | None = body[at + _FRAME_HEAD : end]
        if body[at] & 1 and message:
            message = inflate_as_declared(message, compression, limit - len(messages))
        if message is None or end > len(body):
            return None
        messages += message
        at = end
    return bytes(messages)


def _reject(constant: str) -> NoReturn:
    raise ValueError(constant)


def _finite(digits: str) -> float:
    return number if abs(number := float(digits)) != float("inf") else _reject(digits)
