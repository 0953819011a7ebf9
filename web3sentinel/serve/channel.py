"""Requests and replies, in both directions, as lines of JSON."""

import io
import itertools
import json
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from web3sentinel.errors import BrowserError

Message = dict[str, Any]
_GONE: Message = {"error": {"name": "Error", "message": "The client has gone."}}


class Channel:
    """Events are handled one at a time, and nothing that came after one overtakes it."""

    def __init__(self, stream: io.BufferedIOBase) -> None:
        self._stream, self._writing = stream, threading.Lock()
        self._numbers = itertools.count(1)
        self._waiting: dict[int, tuple[Future[Message], threading.Thread]] = {}
        self._inbox: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        self._is_open = True

    def serve(self, answer: Callable[[Message], Message]) -> None:
        """Until the client hangs up. Each request is answered on a thread of its own."""
        in_order = threading.Thread(target=self._deliver, args=[answer], daemon=True)
        in_order.start()
        try:
            for message in map(json.loads, self._stream):
                # An event's handler cannot wait for its own reply behind itself.
                if "name" not in message and self._waiting[message["id"]][1] is in_order:
                    self._settle(message)
                else:
                    self._inbox.put(message)
        finally:
            self._is_open = False
            self._inbox.put(None)
            for number in list(self._waiting):
                self._settle({"id": number, **_GONE})

    def ask(self, request: Message) -> Message:
        number, reply = next(self._numbers), Future[Message]()
        self._waiting[number] = reply, threading.current_thread()
        if not self._is_open:
            raise BrowserError("The client has gone.")
        self._send({"id": number, **request})
        return reply.result()

    def _deliver(self, answer: Callable[[Message], Message]) -> None:
        def reply_to(request: Message) -> None:
            self._send({"id": request["id"], **answer(request)})

        for message in iter(self._inbox.get, None):
            if "name" not in message:
                self._settle(message)
            elif "id" in message:
                threading.Thread(target=reply_to, args=[message], daemon=True).start()
            else:
                answer(message)

    def _settle(self, reply: Message) -> None:
        if waiting := self._waiting.pop(reply["id"], None):
            waiting[0].set_result(reply)

    def _send(self, message: Message) -> None:
        with self._writing:
            if self._is_open:
                self._stream.write(json.dumps(message).encode() + b"\n")
                self._stream.flush()
