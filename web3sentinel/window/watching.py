"""Let the rules judge a person's steps, without touching the page that they are using."""

import asyncio
import contextlib
from collections.abc import Callable, Hashable
from typing import Any

from playwright.async_api import Error as PlaywrightError

from web3sentinel.check.rule import Violation
from web3sentinel.check.rulebook import Rulebook, judged
from web3sentinel.check.scene import Scene
from web3sentinel.drive.driver import Driver
from web3sentinel.drive.submitting import RECEIPT_SECONDS
from web3sentinel.drive.witness import LivePage
from web3sentinel.errors import SentinelError, StepFailed
from web3sentinel.page.progress import may_be_working
from web3sentinel.page.texts import shape
from web3sentinel.records.requests import asks_of, is_preliminary
from web3sentinel.records.steps import Click, Mishap, Submit, Wait
from web3sentinel.trace import questions
from web3sentinel.trace.trace import Moment, Press
from web3sentinel.window.deeds import Deed

_READING_SECONDS = Wait().seconds
_INTRUSIVE = questions.InAnotherTab | questions.AnswersAnotherPress | questions.DialogCloses


class _Onlooker(LivePage):
    async def answer(self, question: questions.Question[Any]) -> Any:
        if isinstance(question, _INTRUSIVE):
            raise StepFailed("that would get in the person's way")
        return await super().answer(question)


class Watcher:
    """Clicks that lead to the wallet, through an approval or a review, are one submission to the rules."""

    def __init__(
        self, driver: Driver, rulebook: Rulebook, on_found: Callable[[str, Violation], None]
    ) -> None:
        self._driver, self._on_found = driver, on_found
        self._rules = [rule for rule in rulebook if not rule.visual]
        self._seen: set[Hashable] = set()
        self._judging: asyncio.Task[None] | None = None
        self._judged_until = 0.0
        self.mishap: Mishap | None = None
        """What the person has let go wrong with the current request, or the next."""

    def note(self, deed: Deed, at: float) -> None:
        self.stop()
        moments = self._driver.moments
        before = deed.before or self._driver.screen
        moments[-1].after = before
        press = (
            Press(deed.control, before, at, True) if deed.control and isinstance(deed.step, Click) else None
        )
        last, field = moments[-1], deed.control and not press and deed.control.ref
        if press and self._goes_on_with(last, press):
            last.presses.append(press)
        elif last.control and last.control.ref == field and type(last.step) is type(deed.step):
            last.step = deed.step  # one more key
        else:
            if isinstance(moments[-1].step, Submit):
                self.mishap = None
            if press and at - moments[-1].at > _READING_SECONDS:
                moments.append(Moment(Wait(), at, before, before))
            moments.append(Moment(deed.step, at, before, before, deed.control, [press] if press else []))
        self.look()

    def look(self) -> None:
        """Judge the last step, once the page and the wallet are done with it."""
        self.stop()
        self._judging = asyncio.create_task(self._judge())

    def stop(self) -> None:
        if self._judging:
            self._judging.cancel()

    def _goes_on_with(self, last: Moment, press: Press) -> bool:
        asks = asks_of(self._driver.tab.timeline, last.at)
        if not last.presses or not all(is_preliminary(ask) and ask.outcome == "mined" for ask in asks):
            return False
        is_a_review = press.button.dialog and last.presses[-1].before.at(press.button.ref) is None
        is_filled = any(control.is_field and control.value for control in last.before.controls)
        return bool(asks) or (is_a_review and is_filled)

    async def _judge(self) -> None:
        driver, tab, last = self._driver, self._driver.tab, self._driver.moments[-1]
        with contextlib.suppress(PlaywrightError, StepFailed):  # the page has gone, or is on its way
            await tab.until(lambda _: False, _READING_SECONDS)
            if asks := asks_of(tab.timeline, last.at):
                if not last.presses or any(ask.outcome in ("held", "pending") for ask in asks):
                    return
                press = last.presses[-1]
                await tab.until(
                    lambda seen: not may_be_working(press.before, seen, press.button), RECEIPT_SECONDS
                )
                if len(asks_of(tab.timeline, last.at)) > len(asks):
                    return
                target = last.before.target_for(last.presses[0].button)
                last.step = Submit(target=target, mishap=self.mishap)
            last.after = await tab.settle()
            for wallet in tab.wallets:
                last.accounts, last.chain_id = (
                    list(dict.fromkeys([wallet.address, *wallet.addresses])),
                    wallet.chain_id,
                )
            scene = Scene(driver.trace, witness=_Onlooker(driver), since=self._judged_until)
            now = tab.timeline.now()
            for rule in self._rules:
                with contextlib.suppress(SentinelError):  # it needs more than an onlooker may do
                    for violation in await judged(scene, rule):
                        if (key := (rule.name, shape(violation.title))) not in self._seen:
                            self._seen.add(key)
                            self._on_found(rule.name, violation)
            self._judged_until = now
