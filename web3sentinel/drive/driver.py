"""Perform steps, and keep what the screen was before and after each."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from playwright.async_api import ElementHandle
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import TimeoutError as PlaywrightTimeout

from web3sentinel.chain.anvil import Anvil
from web3sentinel.chain.forks import Fork
from web3sentinel.config.schema import secret_from
from web3sentinel.core import either
from web3sentinel.drive import page_actions
from web3sentinel.drive.appearance import set_view
from web3sentinel.drive.chain_actions import perform_on_chain
from web3sentinel.drive.connecting import connect_wallet
from web3sentinel.drive.dialogs import close_dialog
from web3sentinel.drive.estimates import failed_estimate
from web3sentinel.drive.market_actions import perform_on_market
from web3sentinel.drive.page_checks import check
from web3sentinel.drive.request_checks import check_request
from web3sentinel.drive.submitting import submit
from web3sentinel.drive.tab import ACTION_TIMEOUT_MS, Tab
from web3sentinel.drive.text_entry import type_into
from web3sentinel.errors import BrowserError, SentinelError, StepFailed, Unresponsive
from web3sentinel.page import wording
from web3sentinel.page.control import Control
from web3sentinel.page.forms import is_approval
from web3sentinel.page.screen import Screen
from web3sentinel.page.wallet_controls import connect_buttons
from web3sentinel.records import steps
from web3sentinel.records.chain_steps import WALLET
from web3sentinel.records.market_steps import MarketStep
from web3sentinel.records.steps import Step, quoted
from web3sentinel.records.timeline import StepTaken
from web3sentinel.records.urls import origin_of
from web3sentinel.trace.trace import Moment, Trace

PATIENCE_SECONDS = 10.0
_OPTIONAL_PATIENCE_SECONDS = 1.0
_RECONNECT_SECONDS = 2.5
_NAMING_THE_WALLET = steps.Open | steps.Type | steps.ApiRequest | steps.Check | steps.CheckRequest
_PRESSING = steps.Click | steps.Submit | steps.Press
_ROLES: dict[type, Callable[[Control], bool]] = {
    steps.Type: lambda control: control.is_field or control.role == "combobox",
    steps.Select: lambda control: control.role in ("combobox", "button") or control.opens,
    steps.Slide: lambda control: control.role == "slider",
}


class Driver:
    def __init__(self, page: Any, base_url: str, *, root: Path | None = None) -> None:
        self.tab = Tab(page)
        self.tab.answer_dialogs()
        self.base_url = base_url
        self.root = root or Path.cwd()
        self.patience = PATIENCE_SECONDS
        self.moments: list[Moment] = []
        self.had_to_connect_again = False
        """A page asked a user who was connected to connect."""

    @property
    def screen(self) -> Screen:
        """As the last step left it."""
        return self.moments[-1].after if self.moments else Screen("about:blank", "", [], [])

    @property
    def history(self) -> list[Step]:
        return [moment.step for moment in self.moments]

    @property
    def trace(self) -> Trace:
        user = self.tab.user
        origins = [origin_of(self.base_url), *user.guard.settings.app_origins]
        chain_ids = [chain.chain_id for chain in user.chains]
        return Trace(origins, chain_ids, self.moments, self.tab.glimpses, self.tab.timeline)

    @property
    def is_on_a_shared_chain(self) -> bool:
        """An anvil on which the run's other users act too."""
        return any(isinstance(one, Anvil) and not isinstance(one, Fork) for one in self.tab.user.chains)

    @property
    def _pressed_at(self) -> float:
        return max((moment.at for moment in self.moments if isinstance(moment.step, _PRESSING)), default=0)

    async def perform_all(self, sequence: Iterable[Step]) -> None:
        for step in sequence:
            await self.perform(step)

    async def perform(self, step: Step) -> Moment:
        entry = self.tab.timeline.add(StepTaken(summary=str(step), url=self.tab.page.url))
        moment = Moment(step, entry.at, self.screen, self.screen)
        try:
            await self._do_and_settle(step, moment)
        except Unresponsive as error:  # which is the page's doing, and so is for the rules to see
            entry.error = moment.unresponsive = str(error)
            self.moments.append(moment)
            raise Unresponsive(f"Could not {step}. {error}") from None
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

    async def look_again(self, seconds: float, *, paced: bool = False) -> Screen:
        """Give the page that long, and take what it then shows for the last step's result."""
        await self.tab.until(lambda _: False, seconds, paced=paced)
        self.moments[-1].after = await self.tab.settle()
        return self.screen

    async def _do_and_settle(self, step: Step, moment: Moment) -> None:
        if isinstance(step, steps.Open | steps.Reload):
            moment.block = await self._latest_block()
        try:
            await self._do(step, moment)
        except PlaywrightTimeout:
            await self.tab.changes_seen()  # a click on a button that freezes the page times out too
            raise
        moment.after = await self.tab.settle()
        moment.tabs = len(self.tab.page.context.pages)
        for wallet in self.tab.wallets[:1]:
            moment.accounts = list(dict.fromkeys([wallet.address, *wallet.addresses]))
            moment.chain_id = wallet.chain_id
            if isinstance(step, steps.Submit | steps.Click):
                moment.estimated, moment.failed_estimate = await failed_estimate(
                    self.tab.user, since=moment.at
                )

    async def _latest_block(self) -> int | None:
        chain = next(iter(self.tab.user.chains), None) if self.tab.wallets else None
        return int(await either(chain.rpc("eth_blockNumber")), 16) if isinstance(chain, Anvil) else None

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
                was_connected = (wallet := tab.user.wallet).is_connected
                pressed = await connect_wallet(tab, wallet, try_any_button=True)
                self.had_to_connect_again |= was_connected and pressed
            case steps.Scroll():
                await tab.reader.scroll_to_end()
                await tab.until(lambda screen: screen.differs_from(moment.before), _OPTIONAL_PATIENCE_SECONDS)
            case steps.Wait():
                await tab.until(lambda _: False, step.seconds, paced=step.poll)
            case steps.CloseDialog():
                if self._has_brought_up_a_dialog():
                    await close_dialog(tab)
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
                await check(tab, step, self._pressed_at, self.patience)
            case steps.CheckRequest():
                await check_request(tab, step, self._pressed_at, self.patience)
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
                if (
                    step.optional and "intercepts pointer events" in error.message
                ):  # a dialog has come over it
                    return
                # Redrawn between finding and touching it. Playwright says so only if nothing was clicked.
                if not attempts_left or "not attached" not in error.message:
                    raise

    def _has_brought_up_a_dialog(self) -> bool:
        """The one that holds the form which has just been submitted stays open."""
        last = next((moment for moment in reversed(self.moments) if moment.control), None)
        used = last.control if last and isinstance(last.step, steps.Submit) else None
        is_in_use = used and used.dialog and self.screen.at(used.ref) in self.screen.reachable
        return any(line.dialog for line in self.screen.lines) and not is_in_use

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
                await submit(tab, step, control, moment)
            case steps.Type():
                text = secret_from(step.text_env) if step.text_env else step.text or ""
                if step.text_env:
                    tab.timeline.keep_secret(text)
                if control.role == "button":
                    moment.before, moment.control = await self._edit(control, moment.before)
                    control = moment.control
                await self._type(step, control, text)
            case steps.Select():
                await page_actions.select(tab, control, step.option, self.patience)
            case steps.Slide():
                await page_actions.slide(tab, control, step.value)
            case steps.Hover():
                await either((await tab.element(control.ref)).hover(timeout=ACTION_TIMEOUT_MS))
            case steps.Upload():
                await page_actions.upload(tab, control, page_actions.file_of(step, self.root))

    async def _type(self, step: steps.Type, control: Control, text: str) -> None:
        try:
            await type_into(self.tab, lambda: self._field(step, control), text, insist=not step.optional)
        except StepFailed as error:
            # If the text has crashed the page, that is for the rules to see.
            if (
                isinstance(error, Unresponsive)
                or not step.optional
                or any(c.is_field for c in (await self.tab.read()).controls)
            ):
                raise

    async def _edit(self, figure: Control, before: Screen) -> tuple[Screen, Control]:
        """Press a figure that turns into a field."""

        def field_on(screen: Screen) -> Control | None:
            return next((c for c in screen.controls if c.is_field and before.at(c.ref) is None), None)

        await self.tab.click(figure)
        if field := field_on(screen := await self.tab.until(field_on, _OPTIONAL_PATIENCE_SECONDS)):
            return screen, field
        raise StepFailed("it is no field, and does not turn into one")

    async def _field(self, step: steps.Type, control: Control) -> ElementHandle:
        # By its element while that lasts, since a field's label may change with what it holds.
        screen = await self.tab.read()
        again = screen.again(control) or (await self._find(step))[1]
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
        names_no_approval = isinstance(step, steps.Submit) and not wording.APPROVE.search(step.target.name)

        def usable(screen: Screen) -> Control | None:
            control = screen.find(step.target, fits=fits)
            if names_no_approval and control and is_approval(control):
                # The field "DAI" is still meant once its form's button has come to say "Approve DAI".
                control = (
                    screen.find(step.target, fits=lambda other: bool(other.is_field and other.value))
                    or control
                )
            if control is None and isinstance(step, steps.Type):
                control = screen.find(step.target, fits=lambda other: other.may_be_a_figure)
            waits_itself = isinstance(step, steps.Submit | steps.Hover)
            is_usable = (
                control and (waits_itself or not control.disabled) and not (step.optional and control.covered)
            )
            return control if is_usable else None

        screen = await self.tab.until(usable, _OPTIONAL_PATIENCE_SECONDS if step.optional else self.patience)
        if (control := usable(screen)) or step.optional:
            return screen, control
        if screen.find(step.target, fits=fits):
            raise StepFailed("it stays disabled")
        names = dict.fromkeys(quoted(c.name) for c in screen.reachable if c.name and fits(c))
        raise StepFailed(f"there is no such control. The page has: {', '.join(list(names)[:25]) or 'none'}")
