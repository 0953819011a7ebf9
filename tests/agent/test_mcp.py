"""`web3sentinel mcp`, through the SDK's own client."""

import os
import sys

import pytest
from mcp import Client, StdioServerParameters

from tests.agent.scripts import ref_in
from tests.agent.shop import PAYEE
from tests.support.contracts import deploy
from tests.support.npm import npm_project
from web3sentinel.agent.tools import TOOLS
from web3sentinel.records.report import RunTarget
from web3sentinel.report.files import read_report
from web3sentinel.run import mcp_tools
from web3sentinel.run.pipeline import RunOptions
from web3sentinel.run.replaying import replay
from web3sentinel.run.target import config_for

pytestmark = pytest.mark.slow


def connected():
    command = {"command": sys.executable, "args": ["-m", "web3sentinel.cli", "mcp"]}
    return Client(StdioServerParameters(**command, env=dict(os.environ)))


async def use(client, tool, *, fails=False, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error == fails, result.content[0].text
    return result.content[0].text


def test_a_coding_agent_works_the_page_the_wallet_and_the_chain(shop, anvil, wait, tmp_path):
    usdc, paid_before = deploy(anvil, "TestUSDC", 0), anvil.balance(PAYEE)
    known = f'[chain]\nabis = ["{npm_project("anvil") / "out"}"]\naddresses = {{ usdc = "{usdc}" }}'
    shop.config.write_text(shop.config.read_text().replace("[chain]", known))

    async def drive():
        async with connected() as client:
            assert [tool.name for tool in (await client.list_tools()).tools] == [*mcp_tools.TOOLS, *TOOLS]
            assert "Call start" in await use(client, "snapshot", fails=True)
            assert "ref: Field required" in await use(client, "click", fails=True)

            page = await use(client, "start", name="Pay")
            address = page.partition("The wallet is ")[2][:42]
            assert "Chose Large" in await use(client, "select", ref=ref_in(page, "Size"), option="Large")
            receipt = {"ref": ref_in(page, "Receipt"), "file": "receipt.txt", "content": "One apple"}
            assert "One apple" in await use(client, "upload", **receipt)

            await use(client, "wallet", action="approve_manually")
            assert "→ held" in await use(client, "click", ref=ref_in(page, "Pay"))
            await use(client, "wallet", action="reject")
            assert "Check 1 holds" in await use(client, "check_page", text="Declined", wallet="rejected")
            await use(client, "click", ref=ref_in(page, "Pay"))
            await use(client, "wallet", action="approve")
            assert "Check 2 holds" in await use(client, "check_page", text="Paid", wallet="mined")
            assert "balance -1 ETH" in await use(client, "read_timeline")

            functions = await use(client, "list_functions", contract="usdc")
            assert "faucet()" in functions
            assert "openPosition" not in functions
            await use(client, "give_tokens", token="usdc", amount=5)
            balance = {"contract": "usdc", "function": "balanceOf", "arguments": [address.lower()]}
            assert "returns 5000000" in await use(client, "read_chain", **balance)
            assert "Check 3 holds" in await use(client, "check_chain", **balance, returns="5 USDC")
            assert "no label" in await use(client, "check_figure", **balance, label="Balance", fails=True)

            shop.forgets = False
            await use(client, "api_request", url=f"{shop.url}/api/profile", method="POST", body=address)
            assert "Check 4 holds" in await use(client, "check_api", url="/api/profile", contains=address)

            await use(client, "click", ref=ref_in(page, "Help"))
            assert 'Page /help "Help"' in await use(client, "switch_tab")
            assert "The report is in" in await use(client, "finish", status="passed", summary="It pays.")

            await use(client, "start", name="Left halfway")
            assert "Check 1 failed" in await use(client, "check_api", url="/api/profile", lacks="nickname")
            bug = {
                "title": "Leak",
                "severity": "low",
                "expected": "None",
                "evidence": ["HTTP 200"],
                "check": 1,
            }
            await use(client, "report_bug", **bug)
        return address

    address = wait(drive())

    report = read_report(tmp_path / ".web3sentinel/mcp")
    assert (report.verdict, report.stages["rules"].reason) == ("incomplete", "NO_RULE_RAN")
    assert (
        "The rules made no run of their own, so this is not a pass."
        in (tmp_path / ".web3sentinel/mcp/report.md").read_text()
    )
    paying, halfway = report.agent_flows
    assert anvil.balance(PAYEE) - paid_before == 10**18
    assert (paying.status, halfway.status) == ("passed", "incomplete")
    assert [finding.status for finding in report.findings] == ["suspected"]
    assert address.lower() not in paying.model_dump_json().lower()
    assert shop.url not in paying.model_dump_json()

    # Saved steps hold for another wallet. Those that do not hold, or cannot be taken, fail no run.
    broken = [
        paying.model_validate({"name": step["do"], "steps": [{"do": "open", "url": "/"}, step]})
        for step in [{"do": "api", "url": "/gone"}, {"do": "deal", "token": "gone", "amount": "1"}]
    ]
    unreplayable = report.findings[0].model_copy(update={"steps": broken[1].steps})
    order = RunOptions(config=config_for(RunTarget()), target=RunTarget(), out=tmp_path / "again")
    again = wait(replay([paying, *broken, unreplayable], order, print))
    assert [flow.status for flow in again.agent_flows] == ["passed", "failed", "incomplete"]
    assert (again.findings[0].status, again.verdict) == ("suspected", "incomplete")


def test_an_app_that_does_not_boot_is_an_answer_and_can_be_tried_again(tmp_path, monkeypatch, wait):
    monkeypatch.chdir(tmp_path)
    config = '[app]\nurl = "http://127.0.0.1:${PORT}"\n[[app.services]]\ncommand = "cat missing-file"'
    (tmp_path / "web3sentinel.toml").write_text(config)

    async def drive():
        async with connected() as client:
            return [await use(client, "start", name="Any", fails=True) for _ in range(2)]

    assert all("BOOT_FAILED" in answer and "missing-file" in answer for answer in wait(drive()))
