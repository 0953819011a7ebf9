"""One queue of all that is left to do. The seed settles the order among equals."""

import asyncio
import random
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from enum import IntEnum, auto

from web3sentinel.core import task_group


class Urgency(IntEnum):
    """Every action once, before any is probed."""

    NEW_PAGE = auto()
    NEW_FORM = auto()
    FOLLOW_UP = auto()
    OTHER_VARIANT = auto()
    SECOND_TRY = auto()
    LONG_SHOT = auto()
    PROBE = auto()


@dataclass(order=True)
class Job:
    urgency: Urgency
    turn: int
    """Among the jobs of its urgency and page, so that no page holds up the others."""
    lot: float
    name: str = field(compare=False)
    work: Callable[[], Awaitable[None]] = field(compare=False)
    is_moot: Callable[[], bool] = field(compare=False)


class JobQueue:
    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._waiting: list[Job] = []
        self._running: list[Job] = []
        self._turns: Counter[tuple[Urgency, str]] = Counter()
        self._changed = asyncio.Event()

    @property
    def unfinished(self) -> list[Job]:
        return [*self._running, *(job for job in self._waiting if not job.is_moot())]

    def add(
        self,
        urgency: Urgency,
        page: str,
        name: str,
        work: Callable[[], Awaitable[None]],
        *,
        is_moot: Callable[[], bool] = lambda: False,
    ) -> None:
        self._turns[urgency, page] += 1
        lot = random.Random(f"{self._seed} {page} {name}").random()
        self._waiting.append(Job(urgency, self._turns[urgency, page], lot, name, work, is_moot))
        self._changed.set()

    async def run(self, workers: int, when_only_probes_are_left: Callable[[], bool]) -> None:
        """Until there is no job. The callback may add some, and says whether it may again."""
        may_add = True
        async with task_group() as group:
            while True:
                self._changed.clear()
                self._waiting = sorted(job for job in self._waiting if not job.is_moot())
                if may_add and all(job.urgency is Urgency.PROBE for job in self.unfinished):
                    may_add = when_only_probes_are_left()
                    continue
                if not self.unfinished:
                    return
                while (
                    self._waiting
                    and len(self._running) < workers
                    and not self._would_hold_up(self._waiting[0], workers)
                ):
                    self._running.append(job := self._waiting.pop(0))
                    group.create_task(self._run(job))
                await self._changed.wait()

    def _would_hold_up(self, job: Job, workers: int) -> bool:
        """While the app is still being mapped, probes take no more than half of the users."""
        probing = sum(other.urgency is Urgency.PROBE for other in self._running)
        return job.urgency is Urgency.PROBE and workers / 2 <= probing < len(self._running)

    async def _run(self, job: Job) -> None:
        await job.work()
        self._running = [other for other in self._running if other is not job]
        self._changed.set()
