"""What a rule may look at: the page, the steps that led to it, and the timeline."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import TypeVar

from web3sentinel.browser.driver import Driver
from web3sentinel.browser.screen import Screen
from web3sentinel.records.steps import Submit
from web3sentinel.verdict.attempt import Attempt, Entered, entered_before

T = TypeVar("T")


class Scene:
    def __init__(self, driver: Driver, *, since: float = 0.0, seen: set[Hashable] | None = None) -> None:
        self.driver, self.tab, self.timeline = driver, driver.tab, driver.tab.timeline
        self.last = driver.moments[-1]
        self.screen = self.last.after
        self.since = since
        """Timeline entries before this time have been judged already."""
        self._seen = set() if seen is None else seen
        self.attempt = Attempt.of(driver) if isinstance(self.last.step, Submit) else None
        """The action that has just been submitted, if one has."""

    @cached_property
    def entered(self) -> Entered | None:
        """The amount that was last typed on this screen."""
        return entered_before(self.driver.moments, len(self.driver.moments))

    def is_new(self, *key: Hashable) -> bool:
        """True once in a run for each key, so that a costly check is not repeated."""
        new = key not in self._seen
        self._seen.add(key)
        return new

    async def lasting(self, fault: Callable[[Screen], T], seconds: float) -> T:
        """What `fault` finds on the screen, unless the page mends it in that time."""
        return fault(await self.tab.until(lambda screen: not fault(screen), seconds))
