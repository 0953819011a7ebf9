"""Keep a real node's URL, and the API key in it, from the processes that we start."""

import re
from collections.abc import Mapping
from urllib.parse import unquote, urlsplit

from web3sentinel.records.redact import MASK

_TOKEN = re.compile(r"[\w-]{8,}")
_NETWORK_NAME = re.compile(r"[a-z]{1,15}\d?([-_]([a-z]{1,15}\d?|\d+))*|\d+")
_SHORTEST_PASSWORD = 8


def keys_in(node_url: str) -> list[str]:
    """The parts that look like a credential, and not like `arbitrum-sepolia`."""
    parts = urlsplit(node_url)
    tokens = _TOKEN.findall(f"{parts.username or ''} {parts.path} {parts.query}")
    password = parts.password or ""
    passwords = [password, unquote(password)] if len(password) >= _SHORTEST_PASSWORD else []
    return [*passwords, *(token for token in tokens if not _NETWORK_NAME.fullmatch(token))]


def without_keys(text: str, node_url: str) -> str:
    for key in keys_in(node_url):
        text = text.replace(key, MASK)
    return text


def redirected(variables: Mapping[str, str], node_url: str, local_url: str) -> dict[str, str]:
    """With `local_url` wherever the node's stood, as HTTP or WebSocket, and none that still holds its key."""
    rest = re.escape(node_url.removeprefix("http").rstrip("/"))
    spelt = re.compile(rf"(http|ws){rest}/?(?![\w/.:@-])")
    changed = {
        name: spelt.sub(lambda found: found[1] + local_url.removeprefix("http"), value)
        for name, value in variables.items()
    }
    keys = keys_in(node_url)
    return {name: value for name, value in changed.items() if not any(key in value for key in keys)}
