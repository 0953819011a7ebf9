"""Retry an assertion until it holds, as Playwright's do."""

import time
from collections.abc import Awaitable, Callable

from web3sentinel.errors import StepFailed

TIMEOUT_SECONDS = 10.0


async def eventually(
    problem: Callable[[], Awaitable[str | None]], timeout: float, pause: Callable[[float], Awaitable[object]]
) -> None:
    """Wait for `problem` to find none. Otherwise fail with the last that it found."""
    __tracebackhide__ = True
    deadline, interval = time.monotonic() + timeout, 0.02
    while found := await problem():
        if time.monotonic() >= deadline:
            raise StepFailed(found)
        await pause(interval)
        interval = min(interval * 2, 0.25)


def mismatch(what: str, expected: object, actual: object) -> str:
    return f"{what}\n  Expected: {expected}\n  Actual:   {actual}"
