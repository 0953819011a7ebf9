"""The record of one user's visit: each step with the screens around it, and the timeline."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from pydantic import TypeAdapter

from web3sentinel.page.control import Control
from web3sentinel.page.screen import Screen
from web3sentinel.records.plain import plain
from web3sentinel.records.steps import Step
from web3sentinel.records.timeline import (
    Entry,
    FailedRequest,
    GuardDecision,
    PageError,
    StepTaken,
    Timeline,
    WalletRequest,
)
from web3sentinel.trace.questions import OthersActed

Reading = tuple[float, Screen]
"""A screen, with the time at which it was first read."""
_ENTRY_TYPES = {
    kind.kind: kind for kind in (StepTaken, WalletRequest, GuardDecision, PageError, FailedRequest)
}


@dataclass(frozen=True)
class Press:
    button: Control
    before: Screen
    at: float
    reacted: bool
    """Anything at all followed: a change on screen, a request, a dialog."""


@dataclass
class Moment:
    """One step as it happened."""

    step: Step
    at: float
    before: Screen
    after: Screen
    control: Control | None = None
    presses: list[Press] = field(default_factory=list)
    reply: str | None = None
    """The answer to an API request."""
    accounts: list[str] = field(default_factory=list)
    """The wallet's afterwards, the selected one first."""
    chain_id: int | None = None
    """The one that the wallet was on afterwards."""
    block: int | None = None
    """The anvil's latest, as a page began to load."""
    tabs: int = 1
    unresponsive: str | None = None
    """What was seen, if the page froze or never came."""
    upset_at: float | None = None
    """When its mishap befell a transaction that had a hash, or when a rival last traded."""
    approval_overlooked: Control | None = None
    """A button that went on asking for a mined approval, until the user left the tab and came back."""
    estimated: dict[str, str] = field(default_factory=dict)
    """A transaction that the page tried out by itself, and that reverts."""
    failed_estimate: str | None = None
    """Why it does."""
    answers: dict[str, Any] = field(default_factory=dict)
    """To the questions that rules have asked about it, as JSON data."""

    @property
    def met_others(self) -> bool:
        """A rule has let something pass because other accounts had acted."""
        return any(answer for key, answer in self.answers.items() if key.startswith(OthersActed.__name__))


@dataclass
class Trace:
    origins: list[str]
    """The app's own, the one of its URL first."""
    chain_ids: list[int]
    """Those that the run has a node for."""
    moments: list[Moment]
    readings: Sequence[Reading]
    """The latest screens, since a toast may be gone by the end of a step."""
    timeline: Timeline

    def to_json(self) -> str:
        """With any secret masked."""
        parts = (self.origins, self.chain_ids, self.moments, list(self.readings))
        recorded = {
            "parts": self.timeline.redact(plain(_PARTS.dump_python(parts))),
            "entries": [self.timeline.export(entry) | {"at": entry.at} for entry in self.timeline.of(Entry)],
            "accounts_hidden": self.timeline.accounts_hidden,
        }
        return json.dumps(recorded)

    @classmethod
    def from_json(cls, text: str) -> Self:
        recorded = json.loads(text)
        adapters = {name: TypeAdapter(kind) for name, kind in _ENTRY_TYPES.items()}
        timeline = Timeline(adapters[entry["kind"]].validate_python(entry) for entry in recorded["entries"])
        timeline.accounts_hidden = recorded["accounts_hidden"]
        return cls(*_PARTS.validate_python(recorded["parts"]), timeline)


_PARTS = TypeAdapter(tuple[list[str], list[int], list[Moment], list[Reading]])
