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
# As Uniswap, CoW, Relay, Odos and LI.FI name them.
_QUOTE_PATH = re.compile(r"(?i)/(quotes?|indicative_quote|price|advanced/routes)(/v\d+)?/?$")
_TRADED = re.compile(r'(?i)"\w*(token|currency|asset)\w*"\s*:')
_SIGN_IN = re.compile(r"wants you to sign in with your Ethereum account")


def is_plain_read(url: str, content: Content) -> bool:
    """A GraphQL query, a subscription, a ping, an unsigned quote, a CCIP read, or a query to `/info`."""
    if _is_a_ccip_read(content.json):
        return True
    if _SIGNED.search(content.text):
        return False
    if isinstance(content.json, dict) and _QUOTE_PATH.search(urlsplit(url).path):
        return bool(_TRADED.search(content.text)) and not getattr(content.json, "ambiguous", False)
    if not isinstance(content.json, dict | list):
        return bool(_KEEP_ALIVE.fullmatch(content.text.strip()))
    messages = content.json if isinstance(content.json, list) else [content.json]
    at_info = urlsplit(url).path.rstrip("/").endswith("/info")
    return bool(messages) and all(_is_read(message, at_info) for message in messages)


def looks_like_order(url: str, content: Content) -> bool:
    """A sign-in is signed too, but allowing it moves nothing."""
    text = content.text
    if _SIGN_IN.search(text) and not (
        content.send or _ORDER_FIELD.search(text) or order_intent(content.json)
    ):
        return False
    by_words = _SIGNED.search(text) or _ORDER_FIELD.search(text) or _ORDER_PATH.search(urlsplit(url).path)
    return bool(by_words or content.send or order_intent(content.json))


def _is_a_ccip_read(message: Any) -> bool:
    """EIP-3668: a contract's address, and the calldata that it wants a gateway to answer."""
    match message:
        case {"sender": str(sender), "data": str(data)} if len(message) == 2:
            is_plain = not getattr(message, "ambiguous", False) and len(data) % 64 == 10
            return is_plain and bool(re.fullmatch(r"0x[0-9a-fA-F]{40} 0x[0-9a-fA-F]+", f"{sender} {data}"))
    return False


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
