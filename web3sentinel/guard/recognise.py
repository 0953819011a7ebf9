"""Requests that are plainly reads though they have a body, and those that look like orders."""

import re
from typing import Any
from urllib.parse import urlsplit

from web3sentinel.chain.orders import order_intent
from web3sentinel.chain.policy import OTHER_CHAINS_READS
from web3sentinel.guard.content import Content

_VERB_KEYS = {"method", "type", "op", "action", "event", "cmd", "command"}
_READING_VERB = re.compile(
    r"(public/)?((un)?sub(scribe)?(_all)?|ping|pong|heartbeat|ka|connection_init|complete|stop)",
    re.IGNORECASE,
)
# Bare pings, and Socket.IO's handshake and subscriptions.
_KEEP_ALIVE = re.compile(
    r'(?i)"?(ping|pong|heartbeat)"?|[2356]|[23]probe|4[01](/\w+,)?|42\d*\["(un)?subscribe".*|'
)
_GRAPHQL_NOISE = re.compile(r'"""(?:\\"""|(?!""").)*+(?:""")?|"(?:\\.|[^"\\\n])*+"?|#[^\n\r]*', re.DOTALL)
_GRAPHQL_KEYS = {"query", "variables", "operationName", "extensions", "id"}
_GRAPHQL_READ = re.compile(r"\s*(\{|(query|subscription|fragment)\b)")
_SIGNED = re.compile(r'(?i)"\w*signatures?"\s*:|"(sig|r)"\s*:\s*"0x|\b0x[0-9a-f]{130}\b|\bsignature=')
_ORDER_FIELD = re.compile(
    r'(?i)["&]?\b(orders?|side|is_?buy|is_?long|qty|quantity|leverage|limit_?price|tx_?bytes)["=]'
)
_ORDER_PATH = re.compile(r"(?i)order|exchange|trade|relay|withdraw|transfer|swap|bundle|/txs?\b|broadcast")


def is_plain_read(url: str, content: Content) -> bool:
    """A GraphQL query, a subscription, a ping, or a query to an `/info` endpoint."""
    if _SIGNED.search(content.text):
        return False
    if not isinstance(content.json, dict | list):
        return bool(_KEEP_ALIVE.fullmatch(content.text.strip()))
    messages = content.json if isinstance(content.json, list) else [content.json]
    at_info = urlsplit(url).path.rstrip("/").endswith("/info")
    return bool(messages) and all(_is_read(message, at_info) for message in messages)


def looks_like_order(url: str, content: Content) -> bool:
    text = content.text
    by_words = _SIGNED.search(text) or _ORDER_FIELD.search(text) or _ORDER_PATH.search(urlsplit(url).path)
    return bool(by_words or content.send or order_intent(content.json))


def _is_read(message: Any, at_info: bool) -> bool:
    if not isinstance(message, dict) or getattr(message, "ambiguous", False):
        return False
    match message:
        case {"query": str(query)}:
            return _is_graphql_read(query) and message.keys() <= _GRAPHQL_KEYS
        case {"type": "subscribe" | "start", "payload": {"query": _} as payload}:
            return _is_read(payload, at_info=False)
        case {"payload": {"extensions": {"persistedQuery": _}}}:  # a hash does not say what it does
            return False
        case {"method": "post", "request": {"type": kind} as request}:
            return bool(kind == "info") and not getattr(request, "ambiguous", False)
        case {"jsonrpc": "2.0", "method": str(method)} if method in OTHER_CHAINS_READS:
            return True
        case {"type": str()} if at_info and "action" not in message:
            return order_intent(message) is None
    verbs = [value for key, value in message.items() if key.casefold() in _VERB_KEYS]
    if not verbs:  # {"ping": 1}, {"sub": "market.btc"}
        verbs = [key for key in message if key != "id"]
    return bool(verbs) and all(isinstance(verb, str) and _READING_VERB.fullmatch(verb) for verb in verbs)


def _is_graphql_read(query: str) -> bool:
    code = _GRAPHQL_NOISE.sub(" ", query)
    return bool(_GRAPHQL_READ.match(code)) and not re.search(r"\bmutation\b", code)
