"""Which origins are the app's own, and which pages may reach this machine's services."""

from collections.abc import Mapping

from web3sentinel.guard.settings import GuardSettings
from web3sentinel.process.hosts import Hosts
from web3sentinel.records.urls import origin_of


class Origins:
    """For one context. It goes by the headers that the browser sets and a page cannot."""

    def __init__(self, settings: GuardSettings, hosts: Hosts) -> None:
        self._declared = set(settings.app_origins)
        self._confined = settings.confine_tabs
        self._opened: set[str] = set()
        self._hosts = hosts
        self._has_public_page = False

    async def note_navigation(self, url: str, headers: Mapping[str, str]) -> None:
        if not is_navigation(headers):
            return
        if self._is_by_user(headers):
            self._opened.add(origin_of(url))
        self._has_public_page |= not await self._hosts.is_local(url)

    def is_own(self, url: str) -> bool:
        return origin_of(url) in self._opened | self._declared

    def strays(self, url: str, headers: Mapping[str, str]) -> bool:
        """Whether it would take a confined tab out of the app. Each hop of a redirect comes here."""
        moves_a_tab = is_navigation(headers) and headers.get("Sec-Fetch-Dest", "document") == "document"
        return self._confined and moves_a_tab and origin_of(url) not in self._declared

    async def may_reach(self, url: str, headers: Mapping[str, str]) -> bool:
        """Chromium keeps public pages from local addresses itself, but not when it has a proxy."""
        if not self._has_public_page or not await self._hosts.is_local(url):
            return True
        if origin_of(url) in self._declared or headers.get("Sec-Fetch-Site") in ("none", "same-origin"):
            return True
        initiator = headers.get("Origin") or headers.get("Referer") or ""
        return initiator.startswith("http") and await self._hosts.is_local(initiator)

    def _is_by_user(self, headers: Mapping[str, str]) -> bool:
        # Plain http to a public host carries no Sec-Fetch headers. No page can have asked for the first.
        return headers.get("Sec-Fetch-Site") == "none" or not self._opened


def is_navigation(headers: Mapping[str, str]) -> bool:
    if mode := headers.get("Sec-Fetch-Mode"):
        return mode == "navigate"
    return "Upgrade-Insecure-Requests" in headers
