"""Tell a model of the wallet requests, errors and messages that have come since its last call."""

import json
from collections import Counter
from collections.abc import Iterator

from web3sentinel.drive.request_checks import arguments_of
from web3sentinel.drive.tab import Tab
from web3sentinel.page import wording
from web3sentinel.page.screen import Screen
from web3sentinel.records.plain import plain
from web3sentinel.records.requests import is_ask
from web3sentinel.records.timeline import Entry, StepTaken, Timeline, WalletRequest
from web3sentinel.trace.trace import Moment

_MAX_ENTRY = 1_000
_MAX_NEWS = 15


class EventDigest:
    def __init__(self) -> None:
        self._told: dict[int, str] = {}
        """By entry. A wallet request is told again when its outcome changes."""
        self._tabs = 1

    def skip_repeats(self, timeline: Timeline) -> None:
        known = set(self._told.values())
        self._told |= {id(entry): text for entry in timeline.of(Entry) if (text := entry.describe()) in known}

    def of(self, tab: Tab, screen: Screen, since: float) -> list[str]:
        entries = [entry for entry in tab.timeline.of(Entry) if not isinstance(entry, StepTaken)]
        fresh = [entry for entry in entries if self._told.get(id(entry)) != entry.describe()]
        self._told |= {id(entry): entry.describe() for entry in fresh}
        counted = Counter(told(entry, tab.timeline) for entry in fresh)
        news = [text if count == 1 else f"{text} ({count} times)" for text, count in counted.items()]
        if len(news) > _MAX_NEWS:
            news[_MAX_NEWS:] = [f"({len(news) - _MAX_NEWS} more: use read_timeline)"]
        if (tabs := len(tab.page.context.pages)) != self._tabs:
            self._tabs = tabs
            news.append(f"Open tabs: {tabs}")
        return [*news, *_passing_messages(tab, screen, since)]


def told(entry: Entry, timeline: Timeline) -> str:
    text = f"{entry.kind}: {entry.describe()}"
    if isinstance(entry, WalletRequest) and entry.effects:
        own = [change.amount for change in entry.effects.balance_changes if change.holder == entry.account]
        text += "".join(f", balance {'+' if amount.raw > 0 else ''}{amount}" for amount in own)
    if isinstance(entry, WalletRequest) and is_ask(entry) and (arguments := arguments_of(entry)):
        text += f", arguments: {json.dumps(plain(arguments), ensure_ascii=False)}"
    return " ".join(timeline.redact(text).split())[:_MAX_ENTRY]


def reviews_in(moment: Moment) -> Iterator[str]:
    """The dialogs that a submission has confirmed on its way, which the model would otherwise never see."""
    for press in (press for press in moment.presses[1:] if press.button.dialog):
        said = " | ".join(line.text for line in press.before.lines if line.dialog)
        yield f"confirmed a dialog: {said[:_MAX_ENTRY]}"


def _passing_messages(tab: Tab, screen: Screen, since: float) -> Iterator[str]:
    """A toast may be gone by the time the page is at rest."""
    first, *later = tab.seen_since(since) or [screen]
    lines = (line for glimpse in later for line in glimpse.lines_since(first) if line.announced)
    gone = dict.fromkeys(line.text for line in lines if not screen.shows(line.text))
    for text in [text for text in gone if not wording.PENDING.search(text)][-3:]:
        yield f"shown for a moment: {text}"
