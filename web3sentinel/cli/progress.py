"""What a run says as it goes: a line for each piece of news, and in a terminal a status line below them."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from web3sentinel.cli.terminal import say

if TYPE_CHECKING:
    from web3sentinel.run.stages import Progress


def show_news(stage: str, news: str) -> None:
    from web3sentinel.run.stages import STATUS, UNDER_WAY

    if stage not in (STATUS, UNDER_WAY):
        say(_line(stage, news), err=True)


@contextmanager
def showing_progress() -> Iterator["Progress"]:
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    from web3sentinel.run.stages import STATUS, UNDER_WAY

    if not sys.stderr.isatty():
        yield show_news
        return
    started, latest = time.monotonic(), {UNDER_WAY: "", STATUS: ""}

    def status_line() -> Text:
        minutes, seconds = divmod(int(time.monotonic() - started), 60)
        parts = (latest[UNDER_WAY], "bold"), (f"  {minutes}:{seconds:02}  ", "cyan"), latest[STATUS]
        return Text.assemble(*parts, no_wrap=True, overflow="ellipsis")

    def show(stage: str, news: str) -> None:
        if stage in latest:
            latest[stage] = _short(news) or latest[stage]
        else:
            console.print(Text(_line(stage, news)), soft_wrap=True)

    console = Console(stderr=True)
    with Live(
        console=console, get_renderable=status_line, transient=True, redirect_stdout=sys.stdout.isatty()
    ):
        yield show


def _line(stage: str, news: str) -> str:
    return f"{stage:<8} {_short(news)}"


def _short(news: str) -> str:
    from web3sentinel.records.log_text import fit_for_a_log

    return fit_for_a_log(" ".join(news.split()))[:200]
