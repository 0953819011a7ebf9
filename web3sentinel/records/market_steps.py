"""Steps that act on the page's feeds, venue and network. A `url` is a glob of the whole URL."""

import json
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from web3sentinel.records.strict import Strict
from web3sentinel.records.urls import require_url_glob

UrlGlob = Annotated[str, AfterValidator(require_url_glob)]


def _written(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


class OnFeed(Strict):
    url: UrlGlob
    containing: str = ""
    """Only the messages that hold this text."""

    @property
    def feed(self) -> str:
        return f"the feed {self.url}" + (
            f" where it holds {_written(self.containing)}" * bool(self.containing)
        )


class FreezeFeed(OnFeed):
    do: Literal["freeze_feed"] = "freeze_feed"

    def __str__(self) -> str:
        return f"freeze {self.feed}"


class RewriteFeed(OnFeed):
    do: Literal["rewrite_feed"] = "rewrite_feed"
    fields: dict[str, Any] = Field(min_length=1)
    """What to set, by paths such as "data.*.price"."""

    def __str__(self) -> str:
        return f"set {_written(self.fields)} in {self.feed}"


class RecordFeed(OnFeed):
    do: Literal["record_feed"] = "record_feed"
    file: str

    def __str__(self) -> str:
        return f"record {self.feed} in {self.file}"


class ReplayFeed(OnFeed):
    do: Literal["replay_feed"] = "replay_feed"
    file: str
    speed: float = Field(1, gt=0)

    def __str__(self) -> str:
        return f"replay {self.file} as {self.feed}"


class DropFeed(Strict):
    do: Literal["drop_feed"] = "drop_feed"
    url: UrlGlob

    def __str__(self) -> str:
        return f"drop the feed {self.url}"


class ResumeFeed(Strict):
    do: Literal["resume_feed"] = "resume_feed"
    url: UrlGlob | None = None

    def __str__(self) -> str:
        return f"resume the feed {self.url}" if self.url else "resume every feed"


class Push(Strict):
    do: Literal["push"] = "push"
    url: UrlGlob
    message: Any

    def __str__(self) -> str:
        return f"send the page {_written(self.message)} from {self.url}"


class AnswerOrders(Strict):
    """`$size`, `$price`, `$wallet`, `$body.id` and the like stand for parts of the order."""

    do: Literal["answer_orders"] = "answer_orders"
    url: UrlGlob
    reply: Any
    then: list[Any] = Field(default_factory=list)
    """Messages that follow the reply, over the venue's WebSocket."""
    status: int = Field(200, ge=200, le=599)

    def __str__(self) -> str:
        return f"answer orders to {self.url} with {_written(self.reply)}"


class SwitchNetwork(Strict):
    do: Literal["go_offline", "go_online"]

    def __str__(self) -> str:
        return self.do.replace("_", " ")


MarketStep = (
    (FreezeFeed | RewriteFeed | RecordFeed | ReplayFeed | DropFeed | ResumeFeed | Push)
    | AnswerOrders
    | SwitchNetwork
)
