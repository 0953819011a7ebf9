"""Playwright's own records of a visit: a trace, a video, and a picture of how it ended."""

import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from pathlib import Path

from playwright.async_api import Error as PlaywrightError

from web3sentinel.drive.driver import Driver
from web3sentinel.records.findings import TRACE_TITLE


@dataclass
class Recording:
    folder: Path
    name: str = "trace"
    trace: bool = False
    video: bool = False
    screenshot: bool = False
    is_wanted: bool = True
    """It is read when the visit ends, by when it may have turned out to show nothing."""
    traces: list[Path] = field(default_factory=list)
    _visits: int = 0

    @contextlib.asynccontextmanager
    async def of(self, driver: Driver) -> AsyncIterator[None]:
        self._visits += 1
        name = self.name + (f"-{self._visits}" if self._visits > 1 else "")
        tracing = driver.tab.page.context.tracing
        if self.trace:
            await tracing.start(title=TRACE_TITLE, snapshots=True)
        yield
        if not self.is_wanted or any(moment.unresponsive for moment in driver.moments[-1:]):
            return
        with contextlib.suppress(PlaywrightError, OSError):  # a result is worth more than its record
            if self.screenshot:
                await driver.tab.page.screenshot(
                    path=self.folder / f"screenshot{name.removeprefix(self.name)}.png"
                )
            if self.trace:
                await tracing.stop(path=(file := self.folder / f"{name}.zip"))
                self.traces.append(file)
