"""Perform steps, and keep what the screen was before and after each."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from playwright.async_api import ElementHandle
from playwright.async_api import Error as PlaywrightError

from web3sentinel.config.schema import secret_from
from web3sentinel.core import either
from web3sentinel.drive import page_actions
from web3sentinel.drive.appearance import set_view
from web3sentinel.drive.chain_actions import perform_on_chain
from web3sentinel.drive.connecting import connect_buttons, connect_wallet
from web3sentinel.drive.market_actions import perform_on_market
from web3sentinel.drive.submitting import Press, submit
from web3sentinel.drive.tab import ACTION_TIMEOUT_MS, Tab
from web3sentinel.drive.text_entry import type_into
from web3sentinel.errors import BrowserError, SentinelError, StepFailed
from web3sentinel.page.screen import Control, Screen
from web3sentinel.records import steps
from web3sentinel.records.chain_steps import WALLET
from web3sentinel.records.market_steps import MarketStep
from web3sentinel.records.steps import Step, quoted
from web3sentinel.records.timeline import StepTaken

PATIENCE_SECONDS = 10.0
_OPTIONAL_PATIENCE_SECONDS = 1.0
_RECONNECT_SECONDS = 2.5
_NAMING_THE_WALLET = steps.Open | steps.Type | steps.ApiRequest | steps.Check
_ROLES: dict[type, Callable[[Control], bool]] = {
    steps.Type: lambda control: control.is_field or control.role == "combobox",
    steps.Select: lambda control: control.role == "combobox" or control.opens,
    steps.Slide: lambda control: control.role == "slider",
}


@dataclass
class Moment:
    """One step as it happened."""

    step: Step
    at: float
    before: Screen
    after: Screen
    control: Control | None = None
    presses: list[Press] = field(default_factory=list)
    reply: str | None = None
    """The answer to an API request."""


class Driver:
    def __init__(self, page: Any, base_url: str, *, root: Path | None = None) -> None:
        self.tab = Tab(page)
        self.tab.answer_dialogs()
        self.base_url = base_url
        self.root = root or Path.cwd()
        self.patience = PATIENCE_SECONDS
        self.moments: list[Moment] = []

    @property
    def screen(self) -> Screen:
        """As the last step left it."""
        return self.moments[-1].after if self.moments else Screen("about:blank", "", [], [])

    @property
    def history(self) -> list[Step]:
        return [moment.step for moment in self.moments]

    async def perform_all(self, sequence: Iterable[Step]) -> None:
        for step in sequence:
            await self.perform(step)

    async def perform(self, step: Step) -> Moment:
        entry = self.tab.timeline.add(StepTaken(summary=str(step), url=self.tab.page.url))
        moment = Moment(step, entry.at, self.screen, self.screen)
        try:
            await self._do(step, moment)
            moment.after = await self.tab.settle()
        except PlaywrightError as error:
            entry.error = page_actions.explain(error)
            failure = BrowserError if self.tab.page.is_closed() else StepFailed
            raise failure(f"Could not {step}: {entry.error}") from error
        except SentinelError as error:
            entry.error = str(error)
            if isinstance(error, StepFailed):
                raise StepFailed(f"Could not {step}: {error}") from None
            raise
        self.moments.append(moment)
        return moment

    async def reconnects(self) -> bool:
        """Whether a page that has just loaded drops its connect button by itself."""
        screen = await self.tab.until(lambda seen: not connect_buttons(seen), _RECONNECT_SECONDS)
        self.moments[-1].after = await self.tab.settle()
        return not connect_buttons(screen)

    async def _do(self, step: Step, moment: Moment) -> None:
        tab = self.tab
        if isinstance(step, _NAMING_THE_WALLET) and WALLET in (written := step.model_dump_json()):
            step = step.model_validate_json(written.replace(WALLET, tab.user.wallet.address))
        match step:
            case steps.Open():
                await page_actions.open_url(tab, urljoin(self.base_url, step.url))
            case steps.Reload():
                await either(tab.page.reload(wait_until="domcontentloaded"))
            case steps.Connect():
                await connect_wallet(tab, tab.user.wallet)
            case steps.Press():
                await either(tab.page.keyboard.press(step.key))
            case steps.SwitchTab():
                self.tab = await page_actions.other_tab(tab, step.index, self.patience)
                self.tab.answer_dialogs()
            case steps.View():
                await set_view(tab, step)
            case steps.WalletAction():
                await page_actions.act_in_wallet(tab, step, self.patience)
            case steps.ApiRequest():
                moment.reply = await page_actions.call_api(tab, step, self.base_url)
            case steps.Check():
                await page_actions.check(tab, step, self.patience)
            case steps.OnControl():
                await self._do_on_control(step, moment)
            case _ if isinstance(step, MarketStep):
                await perform_on_market(tab.page, step, self.root, self.patience)
            case _:
                await perform_on_chain(tab, step, self.patience)

    async def _do_on_control(self, step: steps.OnControl, moment: Moment) -> None:
        if self._may_yet_reconnect():
            await self.reconnects()
        for attempts_left in reversed(range(3)):
            moment.before, moment.control = await self._find_hydrated(step)
            if moment.control is None:
                return
            try:
                await self._work(step, moment.control, moment)
                return
            except PlaywrightError as error:
                # Redrawn between finding and touching it. Playwright says so only if nothing was clicked.
                if not attempts_left or "not attached" not in error.message:
                    raise

    def _may_yet_reconnect(self) -> bool:
        if not self.moments or not isinstance((last := self.moments[-1]).step, steps.Open | steps.Reload):
            return False
        asks_anew = connect_buttons(last.after) and not connect_buttons(last.before)
        return bool(asks_anew) and any(wallet.is_connected for wallet in self.tab.user.wallets)

    async def _work(self, step: steps.OnControl, control: Control, moment: Moment) -> None:
        tab = self.tab
        match step:
            case steps.Click():
                await tab.click(control)
            case steps.Submit():
                moment.presses = await submit(tab, step, control)
            case steps.Type():
                text = secret_from(step.text_env) if step.text_env else step.text or ""
                if step.text_env:
                    tab.timeline.keep_secret(text)
                await type_into(tab, lambda: self._field(step, control), text, insist=not step.optional)
            case steps.Select():
                await page_actions.select(tab, control, step.option, self.patience)
            case steps.Slide():
                await page_actions.slide(tab, control, step.value)
            case steps.Hover():
                await either((await tab.element(control.ref)).hover(timeout=ACTION_TIMEOUT_MS))
            case steps.Upload():
                await page_actions.upload(tab, control, page_actions.file_of(step, self.root))

    async def _field(self, step: steps.Type, control: Control) -> ElementHandle:
        # By its element while that lasts, since a field's label may change with what it holds.
        screen = await self.tab.read()
        again = (
            next((c for c in screen.controls if c.ref == control.ref), None) or (await self._find(step))[1]
        )
        return await self.tab.element((again or control).ref)

    async def _find_hydrated(self, step: steps.OnControl) -> tuple[Screen, Control | None]:
        """Or what the page does as it starts up would pass for the step's doing."""
        screen, control = await self._find(step)
        if control and not control.wired and await self.tab.hydration_of(await self.tab.element(control.ref)):
            await self.tab.settle()
            return await self._find(step)
        return screen, control

    async def _find(self, step: steps.OnControl) -> tuple[Screen, Control | None]:
        fits = _ROLES.get(type(step), lambda _: True)

        def usable(screen: Screen) -> Control | None:
            control = screen.find(step.target, fits=fits)
            waits_itself = isinstance(step, steps.Submit | steps.Hover)
            return control if control and (waits_itself or not control.disabled) else None

        screen = await self.tab.until(usable, _OPTIONAL_PATIENCE_SECONDS if step.optional else self.patience)
        if (control := usable(screen)) or step.optional:
            return screen, control
        if screen.find(step.target, fits=fits):
            raise StepFailed("it stays disabled")
        names = dict.fromkeys(quoted(c.name) for c in screen.reachable if c.name and fits(c))
        raise StepFailed(f"there is no such control. The page has: {', '.join(list(names)[:25]) or 'none'}")
