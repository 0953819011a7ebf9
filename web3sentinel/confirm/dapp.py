"""Steps and rules as a test calls them."""

from typing import Any

from pydantic import TypeAdapter

from web3sentinel.check.rulebook import Rulebook
from web3sentinel.confirm.replay import violation_of
from web3sentinel.core import finish
from web3sentinel.drive.driver import Driver
from web3sentinel.errors import SentinelError
from web3sentinel.records.credentials import restored
from web3sentinel.records.log_text import fit_for_a_log
from web3sentinel.records.steps import Step, Target

_STEP: TypeAdapter[Step] = TypeAdapter(Step)


class Dapp:
    """A control is given by its name, and if need be by `role`, `within` and `nth`."""

    def __init__(self, driver: Driver, rulebook: Rulebook) -> None:
        self._driver, self._rulebook = driver, rulebook

    @property
    def page(self) -> Any:
        """Playwright's."""
        return self._driver.tab.page

    @property
    def wallet(self) -> Any:
        return self._driver.tab.user.wallet

    def open(self, url: str = "") -> None:
        __tracebackhide__ = True
        self.do("open", url=url)

    def reload(self) -> None:
        __tracebackhide__ = True
        self.do("reload")

    def connect(self) -> None:
        __tracebackhide__ = True
        self.do("connect")

    def click(self, name: str, **options: Any) -> None:
        __tracebackhide__ = True
        self.do("click", **_on(name, options))

    def type(self, name: str, text: str | None = None, **options: Any) -> None:
        __tracebackhide__ = True
        self.do("type", text=text, **_on(name, options))

    def select(self, name: str, option: str, **options: Any) -> None:
        __tracebackhide__ = True
        self.do("select", option=option, **_on(name, options))

    def submit(self, name: str, **options: Any) -> None:
        """See an action through: its button, any approval, any confirmation, and the wait for the result."""
        __tracebackhide__ = True
        self.do("submit", **_on(name, options))

    def press(self, key: str) -> None:
        __tracebackhide__ = True
        self.do("press", key=key)

    def view(self, device: str = "desktop", *, theme: str = "light") -> None:
        __tracebackhide__ = True
        self.do("view", device=device, theme=theme)

    def check(self, **claims: Any) -> None:
        __tracebackhide__ = True
        self.do("check", **claims)

    def do(self, step: str | Step, /, **fields: Any) -> None:
        """Any step, as a flow in the config would write it."""
        __tracebackhide__ = True
        given = _STEP.validate_python({"do": step, **fields}) if isinstance(step, str) else step
        try:
            finish(self._driver.perform(restored(given, self._driver.base_url)))
        except SentinelError as error:  # its text, and that of its cause, comes from the page
            raise _quoting(error) from None

    def assert_rule(self, name: str, *, about: str | None = None) -> None:
        """Fail if the rule objects to what has just happened."""
        __tracebackhide__ = True
        about = restored(about, self._driver.base_url)
        if violation := finish(violation_of(self._driver, self._rulebook.named(name), about)):
            facts = f"  expected: {violation.expected}\n  actual:   {violation.actual}"
            raise AssertionError(fit_for_a_log(f"{name}: {violation.title}\n{facts}"))


def _quoting(error: SentinelError) -> SentinelError:
    error.args = (fit_for_a_log(str(error)),)
    return error.with_traceback(None)


def _on(name: str, options: dict[str, Any]) -> dict[str, Any]:
    target = {key: value for key, value in options.items() if key in Target.model_fields}
    return {"target": {"name": name, **target}} | {k: v for k, v in options.items() if k not in target}
