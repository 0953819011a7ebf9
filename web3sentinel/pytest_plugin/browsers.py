"""Put a guarded browser under pytest-playwright's fixtures, for the tests that ask for us and no others."""

from collections.abc import Generator, Iterator
from typing import Any

import pytest

from web3sentinel.errors import UsageError
from web3sentinel.pytest_plugin.fixtures import SENTINELS, WORLD
from web3sentinel.pytest_plugin.options import MARKER

_ASKS = pytest.StashKey[bool]()
_UNGUARDED = (
    "This test's page is not guarded, and has no wallet. Name `wallet` among the test's arguments, "
    "and make its context in a function-scoped fixture, from `new_context` or `browser`."
)


@pytest.fixture(scope="session")
def guarded_browser(
    browser_type: Any, browser_type_launch_args: dict[str, Any], connect_options: Any
) -> Iterator[Any]:
    """The worker's Chromium with the guard's flags, for `Sentinel.new_context`."""
    from web3sentinel.core import finish
    from web3sentinel.drive.sentinel import launch_guarded

    if connect_options:
        raise UsageError("A remote browser cannot be guarded: the guard listens on loopback only.")
    browser: Any = finish(launch_guarded(browser_type, **browser_type_launch_args))
    yield browser
    browser.close()


class GuardingBrowser:
    """A browser whose contexts are made by the running test's Sentinel."""

    def __init__(self, browser: Any, config: pytest.Config) -> None:
        self._browser, self._config = browser, config

    def __getattr__(self, name: str) -> Any:
        return getattr(self._browser, name)

    def new_context(self, **options: Any) -> Any:
        if sentinels := self._config.stash.get(SENTINELS, None):
            return sentinels[0].new_context(
                self._browser, **self._config.stash[WORLD].context_options | options
            )
        return self._browser.new_context(**options)  # for a fixture that outlives the test

    def new_page(self, **options: Any) -> Any:
        return self.new_context(**options).new_page()


@pytest.fixture(scope="session")
def _web3sentinel_browser(guarded_browser: Any, pytestconfig: pytest.Config) -> GuardingBrowser:
    return GuardingBrowser(guarded_browser, pytestconfig)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    if not isinstance(item, pytest.Function):
        return
    asks = "_web3sentinel_options" in item.fixturenames or any(map(item.get_closest_marker, (MARKER, "dapp")))
    if item.stash.setdefault(_ASKS, asks):
        # pytest has no public way to override a fixture for one test, and a plugin's override reaches all.
        ours = item.session._fixturemanager.getfixturedefs("_web3sentinel_browser", item)
        item._request._arg2fixturedefs["browser"] = ours or ()  # type: ignore[index]


@pytest.hookimpl(wrapper=True)
def pytest_fixture_setup(fixturedef: Any, request: pytest.FixtureRequest) -> Generator[None, Any, Any]:
    """Start the Sentinel before any context, whatever the order of the test's arguments."""
    __tracebackhide__ = True
    asks = request.node.stash.get(_ASKS, False)
    if asks and "browser" in fixturedef.argnames:
        request.getfixturevalue("_web3sentinel")
    made = yield
    if asks and fixturedef.argname == "page" and "page" not in fixturedef.argnames:
        request.getfixturevalue("_web3sentinel_world").prepare(made)
    return made


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item: Any) -> None:
    __tracebackhide__ = True
    if not item.stash.get(_ASKS, False):
        return
    from playwright.sync_api import BrowserContext, Page

    from web3sentinel.drive.user import user_of

    if "browser" in item.fixturenames:
        item._request.getfixturevalue("_web3sentinel")
    for given in map(item.funcargs.get, ("page", "context")):
        context = given.context if isinstance(given, Page) else given
        if isinstance(context, BrowserContext) and user_of(context) is None:
            raise UsageError(_UNGUARDED)
