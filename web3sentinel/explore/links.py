"""Which links of a screen are worth following."""

from collections import Counter, defaultdict
from urllib.parse import urlsplit

from web3sentinel.page import wording
from web3sentinel.page.control import Control
from web3sentinel.page.routes import leads_to_a_route, route_of
from web3sentinel.page.screen import Screen
from web3sentinel.records.urls import origin_of

_FEW_ITEMS = 5
_NEVER = wording.listed("leave", "destructive", "connect")


def links_on(screen: Screen) -> list[Control]:
    """Those to the app's own routes."""
    own = [
        c for c in screen.controls if leads_to_a_route(c.href) and origin_of(c.href) == origin_of(screen.url)
    ]
    return [link for link in own if not _NEVER.search(f"{link.name} {urlsplit(link.href).path}")]


def without_most_items(links: list[Control]) -> list[Control]:
    """Of a long list, such as /vaults/usdc, /vaults/dai…, the first two and the last stand for all."""
    names = Counter(link.name for link in links)
    lists: defaultdict[tuple[object, ...], dict[str, Control]] = defaultdict(dict)
    for link in links:
        folder = route_of(link.href).rpartition("/")[0].strip("/#!")
        # A menu's entries have names of their own, and no figures.
        is_an_item = folder and (names[link.name] > _FEW_ITEMS or any(map(str.isdigit, link.name)))
        lists[(folder, link.style, len(link.path)) if is_an_item else ()].setdefault(link.href, link)
    kept = list(lists.pop((), {}).values())
    for items in (list(by_address.values()) for by_address in lists.values()):
        kept += items if len(items) <= _FEW_ITEMS else [*items[:2], items[-1]]
    return kept
