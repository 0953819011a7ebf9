"""A person at the window, played by Playwright's trusted clicks and keys."""

import asyncio
import tomllib

import pytest
from playwright.async_api import expect

from tests.support.environments import opened
from tests.support.exchange import exchange_app
from web3sentinel import Anvil, async_api
from web3sentinel.check.rulebook import Rulebook
from web3sentinel.config.schema import GateConfig
from web3sentinel.core import block_on
from web3sentinel.errors import UsageError
from web3sentinel.records.report import RunTarget
from web3sentinel.records.steps import Click, Flow, Type
from web3sentinel.run.by_hand import require_writable, write_recording
from web3sentinel.window.deeds import deed_in
from web3sentinel.window.session import opened_window

PATIENCE = {"timeout": 60_000}


async def deposit_by_hand(url, anvil_url, out):
    async with (
        async_api.Anvil.attach(anvil_url) as chain,
        opened(url, out, chain) as app,
        opened_window(app, Rulebook(GateConfig(), out), lambda *news: None) as window,
    ):
        showing = asyncio.create_task(window.until_closed())
        page, panel = window.driver.tab.page, window.panel.page

        async def answer(request, button="Approve"):
            await (
                panel.locator(".card", has_text=request).get_by_role("button", name=button).click(**PATIENCE)
            )

        await page.get_by_role("button", name="Connect wallet").click()
        await answer("connect to")
        await expect(panel.locator("#tokens option[value=USDT]")).to_be_attached(**PATIENCE)
        await panel.get_by_label("Token").fill("USDT")
        await panel.get_by_role("button", name="Deal").click()
        await expect(page.locator("#held")).to_have_text("1000 USDT", **PATIENCE)
        await page.get_by_label("Amount to deposit").press_sequentially("250")
        await page.get_by_role("button", name="Deposit").click()
        await answer("approve 252.5 USDT")
        await answer("-252.5 USDT")
        await expect(panel.locator("#findings")).to_contain_text(
            "sends another amount than was typed", **PATIENCE
        )
        await panel.get_by_label("Text to check").fill("Transaction confirmed")
        await panel.get_by_role("button", name="Check").click()
        await expect(panel.locator("#steps")).to_contain_text("shows", **PATIENCE)
        assert await page.evaluate("[typeof order, typeof showPanel]") == ["undefined"] * 2
        await page.close()
        await showing
        return window.steps, len(window.findings)


@pytest.mark.slow
def test_the_rules_watch_and_the_recording_passes(tmp_path, pytester, monkeypatch):
    monkeypatch.undo()  # pytester has moved HOME, away from the installed anvil
    with Anvil() as anvil, exchange_app("savings", anvil, "one-percent-more") as url:
        height = anvil.web3.eth.block_number
        steps, findings = block_on(deposit_by_hand(url, anvil.url, tmp_path))
        assert (findings, anvil.web3.eth.block_number) == (1, height)
        assert [step.text for step in steps if isinstance(step, Type)] == ["250"]
        file = write_recording(steps, RunTarget(url=url, anvil=anvil.url), pytester.path / "test_deposit.py")
        pytester.runpytest_subprocess(
            file, "-p", "no:hypothesispytest", "-p", "no:cacheprovider"
        ).assert_outcomes(passed=1)


def test_the_pages_text_stays_text_in_config_steps(tmp_path):
    steps = [
        Click(target='"}, { do = "reload" \\ \x7f\n'),
        Type(target={"name": "Größe", "nth": 1}, text="\x00"),
    ]
    file = write_recording(steps, RunTarget(), tmp_path / "my-flow.toml")
    assert Flow(**tomllib.loads(file.read_text())["flows"][0]) == Flow(name="my flow", steps=steps)


def test_a_file_is_checked_before_the_window_opens(tmp_path):
    (there := tmp_path / "test_there.py").touch()
    for file, problem in ((there, "exists already"), (tmp_path / "flow.txt", "must end in")):
        with pytest.raises(UsageError, match=problem):
            require_writable([file])


@pytest.mark.parametrize(
    "message", ["", "[]", '{"did": "click"}', '{"did": "type", "screen": {"controls": [{}]}}']
)
def test_what_a_page_makes_up_is_no_deed(message):
    assert deed_in(message, "http://app.test") is None
