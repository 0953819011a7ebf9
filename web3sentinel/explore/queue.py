"""One queue of all that is left to do. The seed settles the order among equals."""

import asyncio
import contextlib
import os
import random
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from enum import IntEnum, auto

import psutil

from web3sentinel.core import task_group
from web3sentinel.errors import SentinelError

_GLANCE_SECONDS = 0.5
_BUSY_PERCENT = 80


class Urgency(IntEnum):
    """Every action once, before any is probed."""

    NEW_PAGE = auto()
    NEW_FORM = auto()
    FOLLOW_UP = auto()
    OTHER_VARIANT = auto()
    SECOND_TRY = auto()
    ODD_CORNER = auto()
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
        self._measured_at = 0.0
        self.crash: Exception | None = None
        """The first error that nobody foresaw. It ends one job, and the others go on."""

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
                while self._waiting and len(self._running) < workers and self._has_room():
                    self._running.append(job := self._waiting.pop(0))
                    group.create_task(self._run(job))
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._changed.wait(), _GLANCE_SECONDS)

    def _has_room(self) -> bool:
        """On a machine that is busy, one more job would only slow those that are more urgent."""
        if len(self._running) <= (os.cpu_count() or 1):
            return True
        if time.monotonic() - self._measured_at < _GLANCE_SECONDS:
            return False
        self._measured_at = time.monotonic()
        return psutil.cpu_percent() < _BUSY_PERCENT

    async def _run(self, job: Job) -> None:
        try:
            await job.work()
        except SentinelError:
            raise
        except Exception as error:
            self.crash = self.crash or error
        self._running = [other for other in self._running if other is not job]
        self._changed.set()
