"""A feed's messages in a file, one JSON object to a line."""

import time
from base64 import b64encode
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from pydantic import Base64Bytes, Field, ValidationError

from web3sentinel.errors import UsageError
from web3sentinel.records.strict import Strict


@dataclass(frozen=True)
class Message:
    """A frame, a server-sent event, or the body of a reply."""

    data: str | bytes
    event: str | None = None
    """Of a server-sent event: its lines other than the data."""

    @property
    def body(self) -> bytes:
        return self.data.encode() if isinstance(self.data, str) else self.data


class RecordedMessage(Strict):
    at: float = Field(0, ge=0, allow_inf_nan=False)
    """Seconds since the first message."""
    source: str = ""
    """What was asked for. Left out, it answers anything."""
    text: str = ""
    binary: Base64Bytes | None = None
    event: str | None = None

    @property
    def message(self) -> Message:
        return Message(self.text if self.binary is None else self.binary, self.event)


def source_of(url: str, body: str = "") -> str:
    """Without the origin, since a port changes from run to run."""
    parts = urlsplit(url)
    return f"{parts.path}?{parts.query} {body}".strip("? ")


class Recorder:
    def __init__(self, file: Path, redact: Callable[[str], str]) -> None:
        self._file, self._redact = file, redact
        self._began: float | None = None
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch()
        except OSError as error:
            raise UsageError(f"Cannot write {file}: {error.strerror}.") from None
        try:
            if file.stat().st_size:
                FeedRecording.read(file, 1)
        except UsageError:
            raise UsageError(
                f"{file} is not a recording, so it was not replaced. Name another file."
            ) from None

    def add(self, source: str, message: Message) -> None:
        """An earlier recording is replaced only once there is something to replace it with."""
        mode, now = "w" if self._began is None else "a", time.monotonic()
        self._began = self._began or now
        data = message.data
        if isinstance(data, bytes):
            with suppress(UnicodeDecodeError):  # many feeds send their JSON in binary frames
                data = self._redact(data.decode()).encode()
        one = RecordedMessage(
            at=round(now - self._began, 3),
            source=self._redact(source),
            text=self._redact(data) if isinstance(data, str) else "",
            binary=b64encode(data) if isinstance(data, bytes) else None,
            event=message.event,
        )
        with self._file.open(mode, encoding="utf-8") as file:
            print(one.model_dump_json(exclude_defaults=True), file=file)


class FeedRecording:
    def __init__(self, recorded: list[RecordedMessage], speed: float) -> None:
        self._recorded, self.speed = recorded, speed
        self._asked: Counter[str] = Counter()

    @classmethod
    def read(cls, file: Path, speed: float) -> Self:
        if not speed > 0:
            raise UsageError(f"The speed of a replay must be above 0, not {speed}.")
        try:
            lines = file.read_bytes().splitlines()
        except OSError as error:
            raise UsageError(f"Cannot read {file}: {error.strerror}.") from None
        recorded = []
        for number, line in enumerate(lines, start=1):
            try:
                recorded += [RecordedMessage.model_validate_json(line)] if line.strip() else []
            except ValidationError as error:
                problem = error.errors()[0]
                cause = ": ".join([*map(str, problem["loc"]), problem["msg"]])
                raise UsageError(f"Line {number} of {file} is not a recorded message. {cause}") from None
        if not recorded:
            raise UsageError(f"{file} holds no messages.")
        return cls(recorded, speed)

    def messages_from(self, source: str) -> list[RecordedMessage]:
        """Those of this very request, or else of its path: a query often holds the time."""
        exact = [one for one in self._recorded if one.source == source]
        return exact or [one for one in self._recorded if _path(one.source) in ("", _path(source))]

    def next_reply(self, recorded: list[RecordedMessage]) -> Message:
        """Each in turn, and then the last for ever."""
        turn = min(self._asked[recorded[0].source], len(recorded) - 1)
        self._asked[recorded[0].source] += 1
        return recorded[turn].message


def _path(source: str) -> str:
    return source.partition("?")[0]
