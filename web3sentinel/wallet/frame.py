"""One frame's end of the bridge."""

import asyncio
import contextlib
import itertools
from collections.abc import Callable
from typing import Any

from aiohttp import web

from web3sentinel.records.timeline import Timeline
from web3sentinel.wallet.merged_reads import MergedReads

_ACK_SECONDS = 5
"""A page that is stopped at a dialog or a breakpoint must not stop the test."""


class Frame:
    def __init__(
        self,
        socket: web.WebSocketResponse,
        origin: str,
        timeline: Timeline,
        is_stubbed: Callable[[str], object],
        *,
        third_party: bool,
    ) -> None:
        # Sandboxed frames and about:blank both call themselves "null", and must not share a permission.
        self.origin = "null (framed)" if third_party and origin == "null" else origin
        self.timeline, self.third_party = timeline, third_party
        self.is_stubbed = is_stubbed
        """Whether the guard keeps the page from a URL, which the wallet must then leave alone too."""
        self.closed: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.watches: dict[str, Any] = {}
        """Its filters and subscriptions, by id."""
        self.twins = MergedReads()
        self.uses_sessions = False
        self.is_offline = False
        """Its socket is held up, so the page comes to fetch what is posted."""
        self._socket = socket
        self._outbox: list[dict[str, Any]] = []
        self._has_mail = asyncio.Event()
        self._acks: dict[int, asyncio.Future[None]] = {}
        self._ack_ids = itertools.count(1)

    def post(self, message: dict[str, Any]) -> None:
        self._outbox.append(message)
        self._has_mail.set()

    async def deliver(self) -> None:
        """Send what is posted, in order, and one turn's messages together."""
        with contextlib.suppress(ConnectionError):
            while await self._has_mail.wait():
                self._has_mail.clear()
                if not self.is_offline and (messages := self.take_mail()):
                    await self._socket.send_json(messages)

    def take_mail(self) -> list[dict[str, Any]]:
        messages, self._outbox = self._outbox, []
        return messages

    def come_online(self) -> None:
        self.is_offline = False
        self._has_mail.set()

    async def caught_up(self) -> None:
        """Wait until the page has handled all that was posted so far."""
        number = next(self._ack_ids)
        ack = self._acks[number] = asyncio.get_running_loop().create_future()
        self.post({"ack": number})
        await asyncio.wait([ack, self.closed], timeout=_ACK_SECONDS, return_when=asyncio.FIRST_COMPLETED)
        self._acks.pop(number, None)

    def acknowledge(self, number: int) -> None:
        if ack := self._acks.pop(number, None):
            ack.set_result(None)
