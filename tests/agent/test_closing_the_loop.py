"""Over MCP: a rule fires, a check fails, and each is read, replayed after a fix and promoted."""

import os
import re

import pytest
from aiohttp import web
from mcp import Client, StdioServerParameters

from tests.agent.scripts import ref_in
from tests.agent.test_mcp import use
from tests.support.cli import COMMAND, pytest_in
from tests.support.servers import serve
from tests.support.tipjar import tipjar

pytestmark = pytest.mark.slow
TEN_TIMES = "toWei = (text) => BigInt(Math.round(Number(text) * 1e6)) * 10n ** 13n"
SLIDER = '<input type="range" aria-label="ltv_range_input_01">'


def test_a_coding_agent_goes_from_a_finding_to_a_fix_and_a_test(cleanup, anvil, wait, tmp_path):
    page = [tipjar(TEN_TIMES, SLIDER)]

    async def index(request):
        return web.Response(text=page[0], content_type="text/html")

    app = web.Application()
    app.router.add_get("/", index)
    arguments = [*COMMAND[1:], "mcp", cleanup.enter_context(serve(app)), "--anvil", anvil.url, "--repo", "."]
    (tmp_path / "index.html").write_text(page[0])
    beats = []

    async def on_progress(progress, total, message):
        beats.append(message)

    async def drive():
        server = StdioServerParameters(command=COMMAND[0], args=arguments, cwd=tmp_path, env=dict(os.environ))
        async with Client(server) as client:
            hints = {tool.name: tool.annotations.read_only_hint for tool in (await client.list_tools()).tools}
            assert (hints["snapshot"], hints["submit"]) == (True, False)
            shown = await use(client, "start", name="Tip")
            amount, send = ref_in(shown, "Amount"), ref_in(shown, "Send tip")
            short = re.search(r"0x\w{4}…\w{4}", await use(client, "connect_wallet"))[0]
            assert (await client.call_tool("screenshot")).content[1].mime_type == "image/jpeg"
            await use(client, "move_time", seconds=3600)

            await use(client, "type", ref=amount, text="many")
            await use(client, "submit", ref=send)
            assert "Check 1 holds" in await use(client, "check_request", none=True)
            assert "Check 2 holds" in await use(client, "check_page", text="ltv_range_input_01")
            assert "Check 3 holds" in await use(
                client, "check_page", text=short, control="Send tip", state="enabled"
            )
            await use(client, "reload")

            await use(
                client, "type", ref=ref_in(shown := await use(client, "snapshot"), "Amount"), text="0.5"
            )
            sent = await use(client, "submit", ref=ref_in(shown, "Send tip"))
            by_rule = re.search(r"rule amount-mismatch has filed (\S+):", sent)[1]
            assert "Check 4 failed" in await use(client, "check_page", never_said="Sending…")
            failed = await use(client, "check_request", balance_changes={"ETH": "-0.5"}, tolerance="1%")
            assert "it changes ETH by -5" in failed
            bug = {"title": "Tenfold", "severity": "high", "expected": "0.5", "evidence": ["ETH by -5"]}
            by_check = re.search(r"agent-\w+", await use(client, "report_bug", **bug, check=5))[0]

            ending = {"status": "failed", "summary": "Tenfold."}
            fates = (await client.call_tool("finish", ending, progress_callback=on_progress)).content[0].text
            assert f"{by_rule} is confirmed" in fates
            assert f"{by_check} is confirmed" in fates
            assert "Source: index.html:" in await use(client, "read_finding", id=by_rule)
            assert '"many"' not in await use(client, "read_finding", id=by_check)

            assert "still there" in await use(client, "replay", id=by_check)
            await use(client, "promote", id=by_check)
            page[0] = tipjar()
            assert "is gone" in await use(client, "replay", id=by_rule)

    wait(drive())

    assert any("replaying" in beat for beat in beats)
    assert pytest_in(tmp_path, "tests").code == 0
    page[0] = tipjar(TEN_TIMES)
    assert "it changes ETH by -5" in pytest_in(tmp_path, "tests").output
