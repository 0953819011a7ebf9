"""The app's addresses: which lead to one page, and which a screen links to."""

import re
from urllib.parse import urlsplit

_ID = r"\d+|0x[0-9a-fA-F]+|[0-9a-f-]{16,}"
_TICKER = r"[a-z]{0,2}[A-Z][A-Z0-9]{1,6}"
_PARAMETER = re.compile(rf"/(?:{_ID}|{_TICKER}|\$wallet)(?:(?:[-_]|%20)(?:{_ID}|{_TICKER}))*(?=[/#]|$)")
_A_FILE = re.compile(r"\.(?!html?$|php$)[a-z][a-z0-9]{1,4}$")


def route_of(url: str) -> str:
    """The URL without its origin."""
    parts = urlsplit(url)
    query = f"?{parts.query}" if parts.query else ""
    return (parts.path or "/") + query + (f"#{parts.fragment}" if parts.fragment.strip("/") else "")


def route_pattern(route: str) -> str:
    """The route with its ids and query values left out: /pool/12 and /pool/0xab… are one pattern."""
    return re.sub(rf"(?<==)[^&#]*\d[^&#]*|(?<=/)({_ID})(?=[/?#]|$)", ":id", route)


def page_of(route: str) -> str:
    """The page that a route shows, whatever is chosen on it: /add, /add/ETH/0xab… and /add?fee=3 are one.

    A list and its items are kept apart by what they offer, so /pool and /pool/12 may be one too.
    """
    plain = re.sub(r"\?[^#]*|#(?![/!]).*", "", route)
    return _PARAMETER.sub("", plain).rstrip("/#") or "/"


def with_ids_of(other: str, route: str) -> str | None:
    """The route for the other's item: /pool/7/add for /pool/7 and /pool/12/add. None if it has no such."""
    item, own = (re.match(rf"(.*?[/=])({_ID})(?=[/?#&]|$)", one) for one in (other, route))
    return item[0] + route[own.end() :] if item and own and item[1] == own[1] else None


def leads_to_a_route(href: str) -> bool:
    """As opposed to a file, or a place on a page such as "#faq". "#/path" is a route."""
    parts = urlsplit(href)
    is_anchor = bool(parts.fragment) and not parts.fragment.startswith(("/", "!"))
    return href.startswith("http") and not is_anchor and not _A_FILE.search(parts.path)
