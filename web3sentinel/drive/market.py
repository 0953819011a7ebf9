"""Move the market under a page: its feeds, its venue and its network."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from playwright.async_api import Error as PlaywrightError

from web3sentinel.core import either, page_verb, verb
from web3sentinel.drive.user import user_of
from web3sentinel.drive.waiting import TIMEOUT_SECONDS, eventually
from web3sentinel.errors import UsageError
from web3sentinel.guard.feed_recording import FeedRecording, Message, Recorder
from web3sentinel.guard.network_faults import Venue
from web3sentinel.guard.scripts import Order, serialised, setting
from web3sentinel.records.urls import require_url_glob

# Playwright's own set_offline would also cut the page off from its wallet.
_TELL_PAGE = """online => {
  if (navigator.onLine === online) return;
  Object.defineProperty(navigator, "onLine", { value: online, configurable: true });
  dispatchEvent(new Event(online ? "online" : "offline"));
}"""


class Market:
    """Acts on every page of `page`'s context. Each `url` is a glob of the whole URL, such as "*/ws/price".

    With `containing`, only the messages that hold that text are touched, or the polls whose request does.
    """

    def __init__(self, page: Any) -> None:
        if (user := user_of(page.context)) is None:
            raise UsageError("This page is not guarded: open it with the `wallet` fixture or a Sentinel.")
        self._context, self._timeline = page.context, user.timeline
        self._faults = user.guard.proxy_of(user.timeline).faults

    @property
    def orders(self) -> list[Order]:
        """Those that `answer_orders` has taken, oldest first."""
        return list(self._faults.orders.copy())

    @verb
    async def freeze(self, url: str, *, containing: str = "") -> None:
        """A socket or stream stays open and falls silent. A poll gets the same reply each time."""
        self._faults.feed(require_url_glob(url), containing).frozen = True

    @verb
    async def drop(self, url: str) -> None:
        """Cut its connections, and refuse new ones."""
        self._faults.feed(require_url_glob(url)).dropped = True
        self._faults.cut_in_flight()

    @verb
    async def rewrite(
        self, url: str, change: Mapping[str, Any] | Callable[[Any], Any], *, containing: str = ""
    ) -> None:
        """`change` is fields to set, or a function from message to message. None withholds the message."""
        feed = self._faults.feed(require_url_glob(url), containing)
        feed.rewrite = change if callable(change) else setting(change)

    @verb
    async def record(self, url: str, file: str | Path, *, containing: str = "") -> None:
        """Write its messages to `file` as they come, before any rewrite."""
        recorder = Recorder(Path(file), self._timeline.redact)
        self._faults.feed(require_url_glob(url), containing).recorder = recorder

    @verb
    async def replay(self, url: str, file: str | Path, *, speed: float = 1, containing: str = "") -> None:
        """Play a recording in the feed's place. Its server need not exist."""
        recording = FeedRecording.read(Path(file), speed)
        self._faults.replay(self._faults.feed(require_url_glob(url), containing), recording)

    @verb
    async def resume(self, url: str | None = None) -> None:
        """End all that was done to this feed, or to every feed."""
        self._faults.resume(url)

    @verb
    async def push(self, url: str, message: Any, *, timeout: float = TIMEOUT_SECONDS) -> None:
        """Send the page a message on its sockets and event streams at `url`, once it has one."""

        async def problem() -> str | None:
            return (
                None if self._faults.streams_at(url) else f"The page has no socket or stream open at {url}."
            )

        require_url_glob(url)
        await eventually(problem, timeout, asyncio.sleep)
        await self._faults.push(url, Message(serialised(message)))

    @verb
    async def answer_orders(
        self, url: str, reply: Any, *, then: Sequence[Any] = (), status: int = 200
    ) -> None:
        """Stand in for a venue: its writes are answered here, and its reads go on to it.

        `reply`, and each message of `then`, is JSON or a function of the `Order`.
        """
        if status not in range(200, 600):
            raise UsageError(f"A status is from 200 to 599, not {status}.")
        if isinstance(then, Mapping | str):
            raise UsageError("`then` is a list of messages.")
        self._faults.venues.pop(require_url_glob(url), None)  # the newest is asked first
        self._faults.venues[url] = Venue(url, [reply, *then], status)

    @page_verb
    async def go_offline(self) -> None:
        """Cut all the page's connections but the one to its wallet, and tell the page."""
        await self._switch(online=False)

    @page_verb
    async def go_online(self) -> None:
        await self._switch(online=True)

    async def _switch(self, *, online: bool) -> None:
        await either(self._switch_the_proxy(online))
        for frame in [frame for page in self._context.pages for frame in page.frames]:
            with suppress(PlaywrightError):  # it is navigating, or gone
                await either(frame.evaluate(_TELL_PAGE, online))

    @verb
    async def _switch_the_proxy(self, online: bool) -> None:
        self._faults.offline = not online
        self._faults.cut_in_flight()
