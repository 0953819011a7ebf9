"""How far to move the clock: by the times that a transaction stores, or that the page reads."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

from web3sentinel.chain.answers import words_answering
from web3sentinel.chain.anvil import Anvil
from web3sentinel.chain.phrases import quantity
from web3sentinel.errors import ChainError
from web3sentinel.explore.states import Episode
from web3sentinel.records.chain_steps import Mine, MoveTime
from web3sentinel.records.timeline import Timeline

_DAY = 24 * 3600
_HORIZON = 5 * 365 * _DAY
_MARGIN = 60
_GUESSES = (8 * _DAY, 400 * _DAY)
_BLOCKS = 200


@dataclass(frozen=True)
class Wait:
    seconds: int
    is_a_guess: bool
    """The contract has noted only when something began."""
    is_own: bool = True
    """The user's action has set it. A time that the page only reads is the same for every user."""

    @property
    def episode(self) -> Episode:
        amount, unit = (
            (self.seconds / _DAY, "days") if self.seconds >= 2 * _DAY else (self.seconds / 60, "minutes")
        )
        steps = (
            MoveTime(seconds=self.seconds, page_clock=True),
            Mine(blocks=_BLOCKS if self.is_a_guess else 2),
        )
        return Episode(f"{amount:.0f} {unit}", None, steps)


async def waits_for(chain: Anvil, timeline: Timeline, transaction_hash: str | None) -> list[Wait]:
    """Until the nearest two of those times, and the farthest."""
    now = quantity((await chain.rpc("eth_getBlockByNumber", "latest", False))["timestamp"])
    stored = await _stored_by(chain, transaction_hash) if transaction_hash else []
    ahead = range(now + 6, now + _HORIZON)
    times = sorted({time for time in stored if time in ahead})
    is_own = bool(times)
    times = times or sorted(
        {word for word in await words_answering(chain, timeline.reads()) if word in ahead}
    )
    waits = [Wait(time - now + _MARGIN, False, is_own) for time in dict.fromkeys([*times[:2], *times[-1:]])]
    has_noted_now = any(abs(time - now) < 5 * _MARGIN for time in stored)
    return waits or [Wait(seconds, True) for seconds in _GUESSES if has_noted_now]


async def _stored_by(chain: Anvil, transaction_hash: str) -> list[int]:
    with contextlib.suppress(ChainError):
        tracer = {"tracer": "prestateTracer", "tracerConfig": {"diffMode": True}}
        accounts = (await chain.rpc("debug_traceTransaction", transaction_hash, tracer))["post"].values()
        return [
            time
            for account in accounts
            for slot in account.get("storage", {}).values()
            for time in _packed(slot)
        ]
    return []


def _packed(slot: str) -> Iterator[int]:
    """Each run of four bytes that could be a time in a field of 40 bits or more."""
    data = int(slot, 16).to_bytes(32)
    for start in range(1, 29):
        if not data[start - 1] and data[start] and (28 - start) % 4 in (0, 1, 2):
            yield int.from_bytes(data[start : start + 4])
