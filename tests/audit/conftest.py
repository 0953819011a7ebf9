import pytest

from tests.support.servers import pages_app, serve
from web3sentinel import Sentinel
from web3sentinel.core import finish
from web3sentinel.drive.driver import Driver
from web3sentinel.records.steps import Open


@pytest.fixture(scope="module")
def show(chromium):
    """Open some HTML in the module's one page, and return its driver."""
    pages = {"/": ""}
    with serve(pages_app(pages)) as url, Sentinel([], wallet=[]) as sentinel:
        context = sentinel.new_context(chromium)
        page = context.new_page()

        def open_page(html, *steps):
            pages["/"] = f"<!doctype html><meta charset=utf-8>{html}<a href=/>Home</a>"
            driver = Driver(page, url)
            driver.patience = 0
            finish(driver.perform_all([Open(url="/"), *steps]))
            driver.tab.release()
            return driver

        yield open_page
        context.close()
