"""Steps and rules as a test calls them."""

from typing import Any, Literal, TypedDict, Unpack

from playwright.async_api import Page
from pydantic import TypeAdapter

from web3sentinel.check.rulebook import Rulebook
from web3sentinel.confirm.replay import violation_of
from web3sentinel.core import either, page_verb
from web3sentinel.drive.driver import Driver
from web3sentinel.errors import SentinelError
from web3sentinel.records.check_steps import ControlState
from web3sentinel.records.credentials import restored
from web3sentinel.records.log_text import fit_for_a_log
from web3sentinel.records.steps import Mishap, Step, Target
from web3sentinel.records.timeline import WalletOutcome
from web3sentinel.wallet.wallet import Wallet

_STEP: TypeAdapter[Step] = TypeAdapter(Step)


class Which(TypedDict, total=False):
    """Tells a control from its namesakes. With `optional`, it is no failure if there is none."""

    role: str
    within: str
    nth: int
    optional: bool


class Claims(TypedDict, total=False):
    text: str
    no_text: str
    never_said: str
    in_controls: bool
    control: str
    state: ControlState
    value: str
    url: str
    wallet: WalletOutcome
    readable: str
    reachable: str
    fits: bool


class Dapp:
    """One user of an app. A control is given by its name, and if need be by `role`, `within` and `nth`."""

    def __init__(self, driver: Driver, rulebook: Rulebook) -> None:
        self._driver, self._rulebook = driver, rulebook

    @property
    def page(self) -> Page:
        """Playwright's."""
        return self._driver.tab.page

    @property
    def wallet(self) -> Wallet:
        """The one that is installed in the page."""
        return self._driver.tab.user.wallet

    @page_verb
    async def open(self, url: str = "") -> None:
        """Go to a path in the app, or to a whole URL."""
        __tracebackhide__ = True
        await either(self.do("open", url=url))

    @page_verb
    async def reload(self) -> None:
        """Load the page again."""
        __tracebackhide__ = True
        await either(self.do("reload"))

    @page_verb
    async def connect(self) -> None:
        """Find the connect button, and the wallet's entry in any picker."""
        __tracebackhide__ = True
        await either(self.do("connect"))

    @page_verb
    async def click(self, name: str, **which: Unpack[Which]) -> None:
        """Click it, once it is there and enabled."""
        __tracebackhide__ = True
        await either(self.do("click", **_on(name, which)))

    @page_verb
    async def type(
        self, name: str, text: str | None = None, *, text_env: str | None = None, **which: Unpack[Which]
    ) -> None:
        """Type the text, or the secret that the variable `text_env` holds, so that it stays."""
        __tracebackhide__ = True
        await either(self.do("type", text=text, text_env=text_env, **_on(name, which)))

    @page_verb
    async def select(self, name: str, option: str, **which: Unpack[Which]) -> None:
        """Choose in a list, be it the browser's or the app's own."""
        __tracebackhide__ = True
        await either(self.do("select", option=option, **_on(name, which)))

    @page_verb
    async def submit(
        self, name: str, *, mishap: Mishap | None = None, first_request: bool = False, **which: Unpack[Which]
    ) -> None:
        """See an action through: its button, any approval, any confirmation, and the wait for the result."""
        __tracebackhide__ = True
        await either(self.do("submit", mishap=mishap, first_request=first_request, **_on(name, which)))

    @page_verb
    async def press(self, key: str) -> None:
        """Press a key, as Playwright names it."""
        __tracebackhide__ = True
        await either(self.do("press", key=key))

    @page_verb
    async def view(
        self, device: Literal["desktop", "mobile"] = "desktop", *, theme: Literal["light", "dark"] = "light"
    ) -> None:
        """Resize the window, and set the preferred colour scheme."""
        __tracebackhide__ = True
        await either(self.do("view", device=device, theme=theme))

    @page_verb
    async def check(self, **claims: Unpack[Claims]) -> None:
        """Wait until all of them hold."""
        __tracebackhide__ = True
        await either(self.do("check", **claims))

    @page_verb
    async def do(self, step: str | Step, /, **fields: Any) -> None:
        """Any step, as a flow in the config would write it."""
        __tracebackhide__ = True
        given = _STEP.validate_python({"do": step, **fields}) if isinstance(step, str) else step
        try:
            await self._driver.perform(restored(given, self._driver.base_url))
        except SentinelError as error:  # its text, and that of its cause, comes from the page
            raise _quoting(error) from None

    @page_verb
    async def assert_rule(self, name: str, *, about: str | None = None) -> None:
        """Fail if the rule objects to what has just happened."""
        __tracebackhide__ = True
        about = restored(about, self._driver.base_url)
        if violation := await violation_of(self._driver, self._rulebook.named(name), about):
            facts = f"  expected: {violation.expected}\n  actual:   {violation.actual}"
            raise AssertionError(fit_for_a_log(f"{name}: {violation.title}\n{facts}"))


def _quoting(error: SentinelError) -> SentinelError:
    error.args = (fit_for_a_log(str(error)),)
    return error.with_traceback(None)


def _on(name: str, which: Which) -> dict[str, Any]:
    target = {key: value for key, value in which.items() if key in Target.model_fields}
    return {"target": {"name": name, **target}} | {k: v for k, v in which.items() if k not in target}
