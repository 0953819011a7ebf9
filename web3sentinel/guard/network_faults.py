"""The frozen feeds, scripted venues and outages that a test has set up. None lets more traffic out."""

import asyncio
import contextlib
from collections import deque
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from aiohttp import web

from web3sentinel.errors import SentinelError, UsageError
from web3sentinel.guard.content import Content
from web3sentinel.guard.decision_log import DecisionLog
from web3sentinel.guard.feed_recording import FeedRecording, Message, Recorder, source_of
from web3sentinel.guard.judge import Ruling
from web3sentinel.guard.replies import hang_up
from web3sentinel.guard.scripts import Order, call, filled, parsed, serialised
from web3sentinel.records.timeline import MAX_ENTRIES_OF_A_KIND
from web3sentinel.records.urls import url_matches

_ANSWERED = Ruling("refuse", "answered by a stub venue")


@dataclass(eq=False)
class Feed:
    glob: str
    containing: str = ""
    frozen: bool = False
    dropped: bool = False
    rewrite: Callable[[Any], Any] | None = None
    recorder: Recorder | None = None
    recording: FeedRecording | None = None
    held: dict[str, Message] = field(default_factory=dict)
    """The replies that polls get while it is frozen."""

    def covers(self, text: str | bytes) -> bool:
        return self.containing in text if isinstance(text, str) else self.containing.encode() in text


@dataclass(frozen=True)
class Venue:
    glob: str
    answers: Sequence[Any]
    """The reply, and the messages that follow it. Each is a template, or a function of the `Order`."""
    status: int


@dataclass(eq=False)
class OpenStream:
    """An open WebSocket or event stream."""

    url: str
    send: Callable[[Message], Awaitable[None]]
    replays: dict[Feed, asyncio.Task[None]] = field(default_factory=dict)


class NetworkFaults:
    def __init__(self, log: DecisionLog, on_failure: Callable[[SentinelError], None]) -> None:
        self._log, self._on_failure = log, on_failure
        self.offline = False
        self.venues: dict[str, Venue] = {}
        self.orders: deque[Order] = deque(maxlen=MAX_ENTRIES_OF_A_KIND)
        self._feeds: dict[tuple[str, str], Feed] = {}
        self._streams: set[OpenStream] = set()
        self._in_flight: dict[int, tuple[str, web.BaseRequest]] = {}

    def feed(self, glob: str, containing: str = "") -> Feed:
        return self._feeds.setdefault((glob, containing), Feed(glob, containing))

    def feeds_at(self, url: str) -> list[Feed]:
        return [feed for feed in self._feeds.values() if url_matches(url, feed.glob)]

    def venue_at(self, url: str) -> Venue | None:
        return next((v for v in reversed(self.venues.values()) if url_matches(url, v.glob)), None)

    def streams_at(self, glob: str) -> list[OpenStream]:
        return [stream for stream in self._streams if url_matches(stream.url, glob)]

    def is_cut_off(self, url: str) -> bool:
        return self.offline or any(feed.dropped for feed in self.feeds_at(url))

    def cut(self, url: str, request: web.BaseRequest) -> web.Response:
        self._log.timeline.note_cut(url)
        return hang_up(request)

    def cut_in_flight(self) -> None:
        for url, request in self._in_flight.values():
            if self.is_cut_off(url):
                self.cut(url, request)

    def resume(self, glob: str | None) -> None:
        ended = [feed for feed in self._feeds.values() if glob in (None, feed.glob)]
        if glob is not None and not ended:
            raise UsageError(f"Nothing was done to the feed {glob}, so it cannot be resumed.")
        for feed in ended:
            del self._feeds[feed.glob, feed.containing]
            for stream in self._streams:
                if feed in stream.replays:
                    stream.replays.pop(feed).cancel()

    def replay(self, feed: Feed, recording: FeedRecording) -> None:
        feed.recording = recording
        for stream in self.streams_at(feed.glob):
            self._start_replay(stream, feed)

    @contextlib.contextmanager
    def carrying(self, url: str, request: web.BaseRequest) -> Iterator[None]:
        self._log.timeline.cut_urls.discard(url)
        self._in_flight[id(request)] = (url, request)
        try:
            yield
        finally:
            del self._in_flight[id(request)]

    @contextlib.contextmanager
    def stream(self, url: str, send: Callable[[Message], Awaitable[None]]) -> Iterator[None]:
        self._streams.add(stream := OpenStream(url, send))
        for feed in self.feeds_at(url):
            self._start_replay(stream, feed)
        try:
            yield
        finally:
            self._streams.remove(stream)
            for replay in stream.replays.values():
                replay.cancel()

    async def passed(self, url: str, message: Message, *, live: bool = True) -> Message | None:
        """What the page gets of a message on a stream."""
        feeds = [feed for feed in self.feeds_at(url) if feed.covers(message.data)]
        if live:
            self.record(feeds, source_of(url), message)
        if any(feed.frozen or (live and feed.recording) for feed in feeds):
            return None
        return await self.rewritten(feeds, message)

    def record(self, feeds: list[Feed], source: str, message: Message) -> None:
        for feed in feeds:
            if feed.recorder:
                with self._scripted(feed.glob):
                    feed.recorder.add(source, message)

    async def rewritten(self, feeds: list[Feed], message: Message) -> Message | None:
        for feed in feeds:
            if feed.rewrite is None:
                continue
            result = None
            with self._scripted(feed.glob):
                result = await call(feed.rewrite, parsed(message.data))
            if result is None:
                return None
            if result != parsed(message.data):  # or its digits would go through a float for nothing
                new = replace(message, data=serialised(result))
                message = Message(new.body) if isinstance(message.data, bytes) else new
        return message

    async def answers(
        self, venue: Venue, method: str, url: str, content: Content, address: str
    ) -> list[Message]:
        """Empty if the venue stays silent."""
        intent = self._log.request("stubbed", method, url, content, _ANSWERED).intent
        order = Order(method, url, content.raw if "\ufffd" in content.text else parsed(content.text), intent)
        self.orders.append(order)
        with self._scripted(venue.glob):
            made = [await call(a, order) if callable(a) else filled(a, order, address) for a in venue.answers]
            return [Message(serialised(answer)) for answer in made if answer is not None]
        return []

    async def push(self, glob: str, message: Message) -> None:
        for stream in self.streams_at(glob):
            with contextlib.suppress(ConnectionError):
                await stream.send(message)

    def _start_replay(self, stream: OpenStream, feed: Feed) -> None:
        if feed in stream.replays:
            stream.replays[feed].cancel()
        if feed.recording:
            stream.replays[feed] = asyncio.create_task(self._play(stream, feed.recording))

    async def _play(self, stream: OpenStream, recording: FeedRecording) -> None:
        recorded = recording.messages_from(self._log.timeline.redact(source_of(stream.url)))
        clock = asyncio.get_running_loop().time
        began = clock()
        with contextlib.suppress(ConnectionError):
            for one in recorded:
                await asyncio.sleep(began + (one.at - recorded[0].at) / recording.speed - clock())
                if message := await self.passed(stream.url, one.message, live=False):
                    await stream.send(message)

    @contextlib.contextmanager
    def _scripted(self, glob: str) -> Iterator[None]:
        """A test's own code runs far from the test, so its error is kept as the guard's failure."""
        try:
            yield
        except Exception as error:
            cause = self._log.timeline.redact(f"{type(error).__name__}: {error}")
            failure = UsageError(f"The script for {self._log.timeline.redact(glob)} failed. {cause}")
            failure.__cause__ = error
            self._on_failure(failure)
