"""Everything that happened in one browser context, in order. Rules, reports and tests read it."""

import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal, TypeVar

from pydantic import TypeAdapter

from web3sentinel.records.intent import Effects, Intent, TokenAmount
from web3sentinel.records.plain import plain
from web3sentinel.records.redact import redact, redact_json

ABORTED = "aborted by a stub"
MAX_ENTRIES_OF_A_KIND = 5_000
"""Beyond this, entries are only counted, so a page in an error loop cannot exhaust memory."""
_MAX_READS = 400
_LONGEST_READ = 300_000

WalletOutcome = Literal[
    "held",  # waits for the user
    "pending",  # sent, and not mined yet
    "dropped",  # never mined, or undone by a rollback or a reorg
    "cancelled",  # replaced by a transfer of nothing
    "mined",
    "reverted",
    "signed",
    "answered",
    "rejected",  # by the user, or refused by the wallet
    "blocked",
]


@dataclass(kw_only=True)
class Entry:
    kind: str
    at: float = 0.0
    """Seconds since the context was opened."""

    def describe(self) -> str:
        raise NotImplementedError


@dataclass(kw_only=True)
class StepTaken(Entry):
    kind: str = "step"
    summary: str
    url: str = ""
    error: str | None = None

    def describe(self) -> str:
        return self.summary + (f": {self.error}" if self.error else "")


@dataclass(kw_only=True)
class WalletRequest(Entry):
    """A request that asks something of the wallet, or that it refused. Plain reads are only counted."""

    kind: str = "wallet"
    method: str
    params: Any = None
    origin: str = ""
    wallet: str = ""
    account: str | None = None
    chain_id: int | None = None
    outcome: WalletOutcome = "held"
    intent: Intent | None = None
    transaction_hash: str | None = None
    effects: Effects | None = None
    error_code: int | None = None
    error: str | None = None
    injected: bool = False
    """The test caused this outcome, so it is not the app's fault."""
    edited: bool = False
    """The user changed it in the prompt. `params` are what the page asked for, and `intent` what was sent."""
    replaced: Literal["repriced", "cancelled", "replaced"] | None = None
    """Another transaction took its nonce. If it is the same at a higher fee, the hash is the new one."""
    awaits_owner: bool = False
    """It is pending until a Safe's second owner signs."""
    stack: tuple[str, ...] = field(default=(), repr=False)
    """Where the page's scripts asked for it, as URL:line:column, the innermost first."""

    def describe(self) -> str:
        intent = f" ({self.intent.summary})" if self.intent else ""
        reason = self.error or (self.effects and self.effects.revert_reason)
        course = ["edited"] * self.edited + [self.replaced] * bool(self.replaced) + [self.outcome]
        course_text = ", ".join(map(str, dict.fromkeys(course)))
        return f"{self.method}{intent} → {course_text}" + (f": {reason}" if reason else "")


@dataclass(kw_only=True)
class GuardDecision(Entry):
    """A write that the page attempted, or a request that we answered. Plain reads are only counted."""

    kind: str = "guard"
    action: Literal["blocked", "allowed", "stubbed", "rerouted"]
    method: str
    """The HTTP method, or "WS" for a frame."""
    url: str
    rpc_method: str | None = None
    reason: str = ""
    body: Any = None
    """Decoded and cut to a readable size."""
    intent: Intent | None = None
    allow_with: str | None = None
    """The config line that would allow it. None for a send or an order."""
    is_read: bool = False
    """It is here only because a stub took it."""

    @property
    def went_nowhere(self) -> bool:
        return self.action == "blocked" or self.reason == ABORTED

    def describe(self) -> str:
        what = " ".join(filter(None, [self.method, self.url, self.rpc_method]))
        intent = f" ({self.intent.summary})" if self.intent else ""
        return f"{what}{intent} → {self.action}" + (f": {self.reason}" if self.reason else "")


@dataclass(kw_only=True)
class PageError(Entry):
    kind: str = "page-error"
    source: Literal["exception", "console", "overlay"]
    message: str
    url: str = ""
    stack: tuple[str, ...] = field(default=(), repr=False)

    def describe(self) -> str:
        return f"{self.source}: {self.message}"


@dataclass(kw_only=True)
class FailedRequest(Entry):
    kind: str = "failed-request"
    method: str
    url: str
    status: int | None = None
    error: str | None = None
    page_url: str = ""

    def describe(self) -> str:
        return f"{self.method} {self.url} → {self.status or self.error}"


@dataclass(frozen=True)
class ChainRead:
    """An `eth_call` or an `eth_estimateGas` of the page's, by whichever way it went."""

    to: str | None
    data: str
    sender: str | None
    value: str | None

    @property
    def as_call(self) -> dict[str, str]:
        parts = {"to": self.to, "data": self.data, "from": self.sender, "value": self.value}
        return {name: part for name, part in parts.items() if part}


E = TypeVar("E", bound=Entry)


class Timeline:
    """Written from the core thread and the caller's. Entries are updated in place as they settle."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self._entries = list(entries)
        self._opened = time.monotonic() - (self._entries[-1].at if self._entries else 0)
        self._secrets: set[str] = set()
        self.counts: Counter[str] = Counter()
        """How many entries there were of each kind, and tallies of what is too frequent to list."""
        self.cut_urls: set[str] = set()
        """Those whose last request a test or a stub cut off, so that its failure is not the app's."""
        self.accounts_hidden = False
        """The page asked a node for its unlocked accounts, and was told of none."""
        self.uses_local_server = False
        """The page got data from a server on this machine that is no node."""
        self.server_knows_the_user = False
        """The page has written to such a server, or has asked it about the account or a transaction."""
        self.provider_reads: set[str] = set()
        """The methods that a real network's node has answered in a fork's place."""
        self.earlier_changes: list[list[TokenAmount]] = []
        """For a user who goes on from a checkpoint: the `balance_changes` up to there."""
        self._reads: dict[ChainRead, float] = {}

    def now(self) -> float:
        return time.monotonic() - self._opened

    def add(self, entry: E) -> E:
        entry.at = self.now()
        self.counts[entry.kind] += 1
        if self.counts[entry.kind] <= MAX_ENTRIES_OF_A_KIND:
            self._entries.append(entry)
        return entry

    def of(self, kind: type[E], *, since: float = 0.0) -> list[E]:
        return [entry for entry in self._entries.copy() if isinstance(entry, kind) and entry.at >= since]

    def balance_changes(self) -> list[list[TokenAmount]]:
        """What the account gained and lost, for each of its transactions."""
        mined = (ask for ask in self.of(WalletRequest) if ask.outcome == "mined")
        return [
            *self.earlier_changes,
            *(ask.effects.changes_of(ask.account or "") for ask in mined if ask.effects),
        ]

    def note_read(self, method: str, params: Any) -> None:
        match method, params:
            case "eth_call" | "eth_estimateGas", [dict() as call, *_]:
                given = (
                    call.get("to"),
                    call.get("data") or call.get("input"),
                    call.get("from"),
                    call.get("value"),
                )
                to, data, sender, value = (part.lower() if isinstance(part, str) else None for part in given)
                if len(data or "") <= _LONGEST_READ:
                    first_made = self._reads.pop(read := ChainRead(to, data or "0x", sender, value), None)
                    # A poll is no news, but an estimate is each time.
                    self._reads[read] = (
                        self.now() if first_made is None or method != "eth_call" else first_made
                    )
                    if len(self._reads) > _MAX_READS:
                        del self._reads[next(iter(self._reads))]

    def reads(self, *, since: float = 0.0) -> list[ChainRead]:
        """Each once, the most recently made last."""
        return [read for read, at in self._reads.copy().items() if at >= since]

    def forget_reads(self) -> None:
        """They are large, and of no use once the context has closed."""
        self._reads.clear()

    def note_cut(self, url: str) -> None:
        if len(self.cut_urls) >= MAX_ENTRIES_OF_A_KIND:
            self.cut_urls.pop()
        self.cut_urls.add(url)

    def keep_secret(self, secret: str) -> None:
        """Mask `secret` wherever it turns up in what this timeline exports."""
        if secret:
            self._secrets.add(secret)

    def redact(self, value: Any) -> Any:
        """Text or a JSON value, made safe to show."""
        return redact_json(value, self._secrets.copy())

    def export(self, entry: Entry, *, with_stack: bool = False) -> dict[str, Any]:
        left_out = None if with_stack else {"stack"}
        fields = plain(_adapter(type(entry)).dump_python(entry, exclude_none=True, exclude=left_out))
        exported: dict[str, Any] = self.redact({**fields, "at": round(entry.at, 3), "text": entry.describe()})
        return exported

    def __str__(self) -> str:
        """A line that comes again before the user's next step or request is counted, not listed."""
        firsts: dict[tuple[int, str], Entry] = {}
        times, turn = Counter[tuple[int, str]](), 0
        for entry in self.of(Entry):
            turn += isinstance(entry, StepTaken) or (isinstance(entry, WalletRequest) and bool(entry.intent))
            firsts.setdefault(key := (turn, entry.describe()), entry)
            times[key] += 1
        lines = [
            f"{entry.at:7.2f}s  {entry.kind:<14} {key[1]}"
            + (f" ({times[key]} times)" if times[key] > 1 else "")
            for key, entry in firsts.items()
        ]
        return redact("\n".join(lines), self._secrets.copy())


_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)
