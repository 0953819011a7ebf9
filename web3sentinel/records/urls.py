"""Origins, loopback, and URLs that are safe to print."""

import re
from fnmatch import fnmatchcase
from ipaddress import ip_address
from urllib.parse import urlsplit

from web3sentinel.errors import UsageError

_DEFAULT_PORTS = {"http": 80, "https": 443}
_HTTP_SCHEME_OF = {"ws": "http", "wss": "https"}


def require_http_url(url: str, what: str) -> str:
    """`url` without stray white space, or an error that calls it `what`."""
    url = url.strip()
    try:
        parts = urlsplit(url)
        valid = parts.scheme in _DEFAULT_PORTS and bool(parts.hostname) and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        # The path may hold an API key, so only the start is echoed.
        start = re.match(r"(\w+://)?[^/?#]*", re.sub(r"[^/]*@", "", url))
        raise UsageError(f"{what} must be an http:// or https:// URL, not {start and start[0]!r}")
    return url


def require_url_glob(glob: str) -> str:
    if not re.match(r"\*|[\w*?]+://", glob):
        raise UsageError(f'{glob!r} matches no URL: give the whole URL, or a glob such as "*{glob}"')
    return glob


def url_matches(url: str, glob: str) -> bool:
    """The glob is of the whole URL, and may leave out the query."""
    return url == glob or fnmatchcase(url, glob) or fnmatchcase(url.partition("?")[0], glob)


def origin_of(url: str) -> str:
    """The origin as a browser writes it. A WebSocket URL gives the matching HTTP origin."""
    parts = urlsplit(url)
    scheme = _HTTP_SCHEME_OF.get(parts.scheme, parts.scheme)
    host = parts.hostname or ""
    host = f"[{host}]" if ":" in host else host
    port = "" if parts.port in (None, _DEFAULT_PORTS.get(scheme)) else f":{parts.port}"
    return f"{scheme}://{host}{port}"


def is_loopback(url: str) -> bool:
    host = (urlsplit(url).hostname or "").removesuffix(".")
    if host == "localhost" or host.endswith(".localhost"):
        return True
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return False


def node_label(url: str) -> str:
    """A node's URL without the parts where providers put the API key."""
    parts = urlsplit(url)
    return origin_of(url) + ("/…" if parts.path.strip("/") or parts.query else "")
