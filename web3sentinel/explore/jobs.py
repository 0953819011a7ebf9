"""One queue of all that is left to do. The seed settles the order among equals."""

import asyncio
import contextlib
import os
import random
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

import psutil

from web3sentinel.core import task_group

_GLANCE_SECONDS = 0.5
_BUSY_PERCENT = 80
CROWD = 7


class Urgency(IntEnum):
    """Every action once, before any is probed. A job goes back one for each like it on its page."""

    NEW_PAGE = 0
    NEW_FORM = 1
    FOLLOW_UP = 3
    SECOND_TRY = 4
    OTHER_VARIANT = 5
    ELSEWHERE = 6
    ODD_CORNER = 10
    LONG_SHOT = 18
    PROBE = 1_000
    OTHER_MARKETS = 1_500
    ODD_ENTRY = 2_000
    SLOW_PROBE = 2_500
    FURTHER_PROBE = 3_000
    OTHER_TOKENS = 4_000
    MINOR_PROBE = 5_000
    SPARE_TIME = 6_000
    """More tokens and more long shots. They are a sample, however long it goes on."""


_SAMPLED, _SAMPLE = (Urgency.OTHER_VARIANT, Urgency.LONG_SHOT), 10
"""Of these there may be no end. So many on each page come before the probes, and the rest after them."""


@dataclass(eq=False)
class Job:
    urgency: Urgency
    page: str
    name: str
    work: Callable[[], Awaitable[None]]
    alone_among: Hashable = None
    """No two jobs that share it run at once, since the first may make the second needless."""
    is_moot: Callable[[], bool] = lambda: False
    on_obstacle: Callable[[str], None] = lambda reason: None
    """Is told why the page stopped it."""
    spot: Hashable = None
    """Where its user stands. On a crowded page, one user does several jobs that share it."""
    work_in_passing: Callable[[Any], Awaitable[bool]] | None = None
    """The job as such a user would do it, and whether that has settled it."""
    order: tuple[int, int, float] = field(init=False)


class JobQueue:
    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._waiting: list[Job] = []
        self._running: list[Job] = []
        self._turns: Counter[tuple[Urgency, str]] = Counter()
        self._changed = asyncio.Event()
        self._measured_at = 0.0
        self._crowded: set[Hashable] = set()

    @property
    def unfinished(self) -> list[Job]:
        return [*self._running, *(job for job in self._waiting if not job.is_moot())]

    @property
    def due(self) -> list[Job]:
        """Those without which the exploration is incomplete."""
        return [job for job in self.unfinished if job.urgency < Urgency.SPARE_TIME]

    def add(self, job: Job) -> None:
        # Pages take turns, so that one with fifty forms holds up no other.
        if job.urgency in _SAMPLED and self._turns[job.urgency, job.page] >= _SAMPLE:
            job.urgency = Urgency.SPARE_TIME
        self._turns[job.urgency, job.page] += 1
        lot = random.Random(f"{self._seed} {job.page} {job.name}").random()
        job.order = job.urgency + self._turns[job.urgency, job.page], job.urgency, lot
        self._waiting.append(job)
        self._changed.set()

    async def do_in_passing(self, spot: Hashable, user: object) -> None:
        """Loading a page costs more than pressing a button, so where many jobs wait, one user does them."""

        def waiting() -> list[Job]:
            taken = {job.alone_among for job in self._running}
            ready = (job for job in self._waiting if job.spot == spot and job.alone_among not in taken)
            return [job for job in ready if job.work_in_passing and not job.is_moot()]

        if len(waiting()) < CROWD and spot not in self._crowded:
            return
        self._crowded.add(spot)
        while job := min(waiting(), key=lambda job: job.order, default=None):
            work, job.work_in_passing, is_settled = job.work_in_passing, None, False
            assert work
            self._waiting.remove(job)
            self._running.append(job)
            try:
                is_settled = await work(user)
            finally:
                self._running.remove(job)
                self._waiting += [job] * (not is_settled)

    async def run(
        self,
        do: Callable[[Job], Awaitable[None]],
        workers: int,
        when_only_probes_are_left: Callable[[], bool],
    ) -> None:
        """Until there is no job. The last argument may add some, and says whether it may again."""

        async def run_one(job: Job) -> None:
            await do(job)
            self._running.remove(job)
            self._changed.set()

        may_add = True
        async with task_group() as group:
            while self.unfinished or may_add:
                if may_add and all(job.urgency >= Urgency.PROBE for job in self.unfinished):
                    may_add = when_only_probes_are_left()
                    continue
                self._changed.clear()
                while len(self._running) < workers and (job := self._next()) and self._has_room():
                    self._waiting.remove(job)
                    self._running.append(job)
                    group.create_task(run_one(job))
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._changed.wait(), _GLANCE_SECONDS)

    def _next(self) -> Job | None:
        taken = {job.alone_among for job in self._running} - {None}
        ready = (job for job in self._waiting if job.alone_among not in taken and not job.is_moot())
        return min(ready, key=lambda job: job.order, default=None)

    def _has_room(self) -> bool:
        """On a machine that is busy, one more job would only slow those that are more urgent."""
        if len(self._running) <= (os.cpu_count() or 1):
            return True
        if time.monotonic() - self._measured_at < _GLANCE_SECONDS:
            return False
        self._measured_at = time.monotonic()
        return psutil.cpu_percent() < _BUSY_PERCENT
