"""What a request's body or a WebSocket frame holds, whatever it is dressed as."""

import json
import re
import zlib
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any, NoReturn
from urllib.parse import unquote_plus, urlsplit

from web3sentinel.chain.policy import changes_state, is_for_a_node

MAX_BATCH = 1_000
_SHOWN_CHARACTERS = 4_000
_DEEPEST_SHOWN = 20
_GZIP = b"\x1f\x8b"
_ESCAPE = re.compile(r"\\{1,8}u00([0-7][0-9a-fA-F])")
# As a JSON member, a form field or a part of a multipart body.
_NAMED_METHOD = re.compile(r"""(?:method|action)[\\"'\]]*+(?:\s*+[:=]|\s)[\\"'\s]*+(\w{4,80})""")
_BROADCAST_PATH = re.compile(r"/(broadcast_(?:tx_\w+|evidence))/?$")
# An RLP list of 56 bytes or more, bare or in a typed envelope.
_RLP_LIST = re.compile(
    r"(?<![0-9a-f])(?:0[1-4])?(?:f8([0-9a-f]{2})|f9([0-9a-f]{4})|fa([0-9a-f]{6}))([0-9a-f]{130,})"
)
_ENDS_IN_SIGNATURE = re.compile(r"(?:a0[0-9a-f]{64}|9f[0-9a-f]{62}|9e[0-9a-f]{60}){2}$")


class TooLarge(Exception):
    """Past a stated limit."""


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
        return named or _named_method(_plain(json.dumps(self.params)))

    def rebuilt(self, request_id: Any) -> dict[str, Any]:
        """What is forwarded: exactly what was judged, and nothing else of the original."""
        params = {} if self.params is None else {"params": self.params}
        return {"jsonrpc": "2.0", "id": request_id, "method": self.method, **params}


class Content:
    def __init__(self, raw: bytes, *, limit: int, encoding: str = "") -> None:
        self.raw = raw
        self.readable = encoding.lower() in ("", "identity")
        body = raw
        for _ in range(3):  # it may be compressed without saying so, or twice
            if not _is_compressed(body) or (inflated := _inflate(body, limit)) is None:
                break
            body, self.readable = inflated, True
        if encoding.lower() == "deflate" and not self.readable and (inflated := _inflate(raw, limit, -15)):
            body, self.readable = inflated, True
        self.readable &= not body.startswith(_GZIP)
        self._inflated = body is not raw
        self.text = body.decode("utf-8-sig", errors="replace")

    @classmethod
    def of_json(cls, value: Any) -> "Content":
        text = json.dumps(value).encode()
        return cls(text, limit=len(text))

    @cached_property
    def json(self) -> Any:
        """None if it is not strictly JSON."""
        try:
            return json.loads(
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
        """The send that it carries in any form: a method's name, or "a signed transaction"."""
        # Plain text can happen to inflate.
        return _send_in(self.text) or (
            _send_in(self.raw.decode(errors="replace")) if self._inflated else None
        )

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
    if broadcast := _BROADCAST_PATH.search(_plain(parts.path)):
        return broadcast[1]
    return _send_in(parts.query) or _signed_transaction(parts.path.lower())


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


def _send_in(text: str) -> str | None:
    plain = _plain(text)
    return _named_method(plain) or _signed_transaction(plain)


def _named_method(plain: str) -> str | None:
    return next((found[1] for found in _NAMED_METHOD.finditer(plain) if changes_state(found[1])), None)


def _signed_transaction(plain: str) -> str | None:
    for found in _RLP_LIST.finditer(plain):
        length, payload = int(found[1] or found[2] or found[3], 16), found[4]
        if len(payload) == 2 * length and _ENDS_IN_SIGNATURE.search(payload[-132:]):
            return "a signed transaction"
    return None


def _plain(text: str) -> str:
    """Without the disguises that some server would see through: percent and JSON escapes, UTF-16, case."""
    text = unquote_plus(text.replace("\0", ""))
    return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text).casefold()


def _is_compressed(data: bytes) -> bool:
    is_zlib = len(data) > 2 and data[0] & 0x8F == 0x08 and int.from_bytes(data[:2]) % 31 == 0
    return is_zlib or data.startswith(_GZIP)


def _inflate(data: bytes, limit: int, window: int = 47) -> bytes | None:
    inflated = b""
    try:
        for _ in range(100):  # gzip members can be joined end to end
            stream = zlib.decompressobj(window)
            inflated += stream.decompress(data, limit + 1 - len(inflated))
            if len(inflated) > limit:
                raise TooLarge(f"it inflates to over {limit // 2**20} MB")
            if not (data := stream.unused_data):
                return inflated
    except zlib.error:
        return inflated or None
    return None


def _reject(constant: str) -> NoReturn:
    raise ValueError(constant)


def _finite(digits: str) -> float:
    return number if abs(number := float(digits)) != float("inf") else _reject(digits)
