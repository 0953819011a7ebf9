"""What a rule may look at: the page, the steps that led to it, and the timeline."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import TypeVar

from web3sentinel.check.attempt import Attempt, Entered, entered_before
from web3sentinel.drive.connecting import connect_buttons
from web3sentinel.drive.driver import Driver
from web3sentinel.page.screen import Screen, shape
from web3sentinel.records.steps import Connect, Submit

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

    def asks_to_connect(self, screen: Screen) -> bool:
        """Whether a button that connecting took away is back, whatever it is called."""
        connecting = [m for m in self.driver.moments if isinstance(m.step, Connect)]
        taken = {name for m in connecting for name in _buttons(m.before) - _buttons(m.after)}
        kept = {name for m in connecting for name in _buttons(m.after)}
        named = {shape(button.name) for button in connect_buttons(screen)}
        return bool(named - kept or (not named and taken and taken <= _buttons(screen)))

    def is_new(self, *key: Hashable) -> bool:
        """True once in a run for each key, so that a costly check is not repeated."""
        new = key not in self._seen
        self._seen.add(key)
        return new

    async def lasting(self, fault: Callable[[Screen], T], seconds: float) -> T:
        """What `fault` finds on the screen, unless the page mends it in that time."""
        return fault(await self.tab.until(lambda screen: not fault(screen), seconds))


def _buttons(screen: Screen) -> set[str]:
    return {shape(c.name) for c in screen.controls if c.role == "button" and not c.dialog and not c.disabled}
