"""The browser's launch keeps Playwright's own switches, and starts nothing for the browser's window."""

import pytest

from web3sentinel.core import finish
from web3sentinel.drive.sentinel import launch_guarded
from web3sentinel.process.toolchain import find_browser


def disabled_features(browser):
    command = browser.new_browser_cdp_session().send("SystemInfo.getInfo")["commandLine"]
    last = [word for word in command.split() if word.startswith("--disable-features=")][-1]
    return set(last.partition("=")[2].split(","))


@pytest.mark.slow
def test_what_playwright_disables_stays_disabled(playwright):
    chromium = playwright.chromium
    with (
        chromium.launch(executable_path=find_browser(chromium.executable_path)) as plain,
        finish(launch_guarded(chromium)) as ours,
    ):
        assert disabled_features(plain) < disabled_features(ours)

        ours.new_page()
        targets = ours.new_browser_cdp_session().send("Target.getTargets", {"filter": [{}]})["targetInfos"]
        assert {target["url"] for target in targets} == {"about:blank"}
