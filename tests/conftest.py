import sys
from contextlib import ExitStack

import pytest

from tests.support.servers import pages_app, serve
from web3sentinel.core import finish


def pytest_collection_modifyitems(items):
    # The longest files start first, so that no worker is left alone with one at the end.
    for marker in ("slow", "whole_run"):
        long_files = {item.path for item in items if item.get_closest_marker(marker)}
        items[:] = sorted(items, key=lambda item: item.path not in long_files)


@pytest.fixture(scope="session")
def chromium(playwright):
    """One browser with the guard's flags, for every test's own Sentinel."""
    from web3sentinel.drive.sentinel import launch_guarded

    browser = finish(launch_guarded(playwright.chromium))
    yield browser
    browser.close()


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def pytester(cleanup, pytester):
    """Keep what the test imported: pytester unloads it, and web3's native parts cannot load twice."""
    yield pytester
    cleanup.callback(sys.modules.update, dict(sys.modules))


@pytest.fixture
def site(cleanup):
    """Serve HTML (one page, or a mapping of path to page) and return the URL."""

    def start(pages="<title>blank</title>", **options):
        pages = {"/": pages} if isinstance(pages, str) else pages
        return cleanup.enter_context(serve(pages_app(pages, **options)))

    return start
