"""Answer the rules' questions from the live page."""

import contextlib
from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import Any

from playwright.async_api import Error as PlaywrightError

from web3sentinel.core import either
from web3sentinel.drive import appearance
from web3sentinel.drive.axe import run_axe
from web3sentinel.drive.chain_witness import look_up_on_chain
from web3sentinel.drive.dialogs import close_dialog
from web3sentinel.drive.driver import Driver
from web3sentinel.drive.page_actions import explain
from web3sentinel.drive.submitting import REACTION_SECONDS
from web3sentinel.errors import NotConnected, StepFailed
from web3sentinel.page.measurements import Obstacle, primary_controls
from web3sentinel.page.screen import Screen
from web3sentinel.records.requests import asks_of
from web3sentinel.records.steps import Click, Connect, Open, Select
from web3sentinel.trace import questions
from web3sentinel.trace.questions import Question

_LOADING_SECONDS = 1.5


class LivePage:
    def __init__(self, driver: Driver) -> None:
        self._driver, self._tab = driver, driver.tab

    async def watch(self, holds: Callable[[Screen], object], seconds: float, *, paced: bool) -> Screen:
        """A page gets the time for one poll after the last event, however many waits there are."""
        moment = self._driver.moments[-1]
        events = [moment.at, moment.upset_at or 0.0, *(one.at for one in moment.presses)]
        events += [ask.at for ask in asks_of(self._tab.timeline, moment.at)]
        with _as_our_error():
            return await self._tab.until(
                holds, seconds, paced=paced and self._tab.has_polled_since < max(events)
            )

    async def answer(self, question: Question[Any]) -> Any:
        with _as_our_error():
            return await self._look_up(question)

    async def _look_up(self, question: Question[Any]) -> Any:
        tab = self._tab
        match question:
            case questions.InAnotherTab():
                return await self._in_another_tab()
            case questions.AnswersAnotherPress():
                return await self._answers_another_press(question.ref)
            case questions.DialogCloses():
                return await close_dialog(tab)
            case questions.AxeResults():
                return await run_axe(tab, question.rules)
            case questions.Inks():
                return await appearance.inks_of(tab)
            case questions.PaintedContrast():
                return await appearance.painted_contrast(tab, question.ink)
            case questions.PageLayout():
                return await appearance.layout_of(tab)
            case questions.StrayObstacles():
                return await self._stray_obstacles(question.seconds)
        return await look_up_on_chain(question, self._driver)

    async def _in_another_tab(self) -> Screen:
        driver = self._driver
        since_open = list(takewhile(lambda step: not isinstance(step, Open), reversed(driver.history)))
        page = await either(self._tab.page.context.new_page())
        other = Driver(page, driver.base_url)
        other.tab.hurried = self._tab.hurried
        try:
            await other.perform_all([Open(url=driver.screen.route), Connect()])
            for step in reversed(since_open):
                if isinstance(step, Click | Select):
                    await other.perform(step.model_copy(update={"optional": True}))
            return await other.look_again(_LOADING_SECONDS)
        except (StepFailed, NotConnected):
            return other.screen
        finally:
            await either(page.close())

    async def _answers_another_press(self, ref: int) -> bool:
        tab, wallet = self._tab, self._tab.user.wallet
        if (button := (await tab.read()).at(ref)) is None:
            return True
        at, changes = tab.timeline.now(), await tab.changes_seen()
        await either(wallet.reject_next())
        try:
            await tab.click(button)
            await tab.until(lambda _: asks_of(tab.timeline, at), REACTION_SECONDS)
            await tab.settle()
        except PlaywrightError:  # something covers it, which is for the user to close
            return True
        finally:
            await either(wallet.clear_faults())
        return bool(asks_of(tab.timeline, at)) or await tab.changes_seen() > changes

    async def _stray_obstacles(self, seconds: float) -> list[Obstacle]:
        async with contextlib.aclosing(self._tab.readings(seconds)) as screens:
            async for screen in screens:
                found = await appearance.obstacles_to(self._tab, primary_controls(screen))
                if not (stray := [obstacle for obstacle in found if obstacle.stray]):
                    break
        return stray


@contextlib.contextmanager
def _as_our_error() -> Iterator[None]:
    """The rules know nothing of Playwright."""
    try:
        yield
    except PlaywrightError as error:
        raise StepFailed(explain(error)) from error
