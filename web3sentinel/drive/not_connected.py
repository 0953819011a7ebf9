"""Say what really happened when a page never asked for the wallet."""

import re

from web3sentinel.errors import NotConnected
from web3sentinel.page import wording
from web3sentinel.records.steps import quoted
from web3sentinel.records.timeline import FailedRequest, PageError, Timeline

_SCRIPT = re.compile(r"\.(m?js|[jt]sx?|vue|svelte)($|\?)")


class NoConnectButton(NotConnected):
    """The page does not ask for a wallet."""


def gave_up(timeline: Timeline, clicked: list[str], *, asks: bool) -> NotConnected:
    names = ", ".join(map(quoted, dict.fromkeys(clicked))) or "nothing"
    if asks or any(map(wording.CONNECT.search, clicked)):
        return NotConnected(
            f"The app never asked the wallet to connect. Clicked: {names}.{_trouble(timeline)}"
        )
    tried = f" Clicked, with no request to the wallet: {names}." if clicked else ""
    return NoConnectButton(f"The page has no connect button.{tried}{_trouble(timeline)}")


def _trouble(timeline: Timeline) -> str:
    scripts = [failed for failed in timeline.of(FailedRequest) if _SCRIPT.search(failed.url)]
    thrown = [error for error in timeline.of(PageError) if error.source == "exception"]
    if scripts:
        others = f", and {len(scripts) - 1} more" if scripts[1:] else ""
        return str(timeline.redact(f" A script failed to load: {scripts[0].describe()}{others}."))
    return str(timeline.redact(f" The page threw: {quoted(thrown[-1].message[:200])}.")) if thrown else ""
