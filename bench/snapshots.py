"""The agent's snapshots against Playwright's full ARIA snapshot, over 20 steps: python -m bench.snapshots"""

import asyncio
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.npm import npm_project
from web3sentinel.agent.page_text import PageText
from web3sentinel.config.load import load_config
from web3sentinel.records.steps import Click, Connect, Open, Slide, Submit, Type
from web3sentinel.run.environment import opened_environment
from web3sentinel.run.stages import Stages

TARGET = 0.4
FLOW = [
    Open(url="/"),
    Connect(),
    Submit(target="Get test USDC"),
    Type(target="Collateral", text="100"),
    Slide(target="Leverage", value=10),
    Submit(target="Collateral"),
    Click(target="Short"),
    Type(target="Collateral", text="50"),
    Submit(target="Collateral"),
    Submit(target="Close long"),
    Click(target="Limit"),
    Click(target="Market"),
    Submit(target="Close short"),
    Click(target="Vault"),
    Type(target="Deposit amount", text="200"),
    Submit(target="Deposit amount"),
    Type(target="Withdraw amount", text="50"),
    Submit(target="Withdraw amount"),
    Click(target="Portfolio"),
    Submit(target="Sign in"),
]


async def measure(out):
    npm_project("anvil")
    config = load_config(npm_project("examples/perps") / "web3sentinel.toml")
    ours = full = 0
    async with opened_environment(config, out, Stages()) as site, site.visit("bench") as driver:
        snapshots = PageText(driver.tab.timeline.redact)
        for step in FLOW:
            sent = len(snapshots.changes((await driver.perform(step)).after))
            aria = len(await driver.tab.page.locator("body").aria_snapshot())
            ours, full = ours + sent, full + aria
            print(f"{sent:6} {aria:6}  {step}")
    print(f"{ours:6} {full:6}  characters: ours, and the full ARIA snapshot at each step")
    return ours / full


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        ratio = asyncio.run(measure(Path(folder)))
    print(f"ratio {ratio:.2f} (target {TARGET})")
    sys.exit(ratio > TARGET)
