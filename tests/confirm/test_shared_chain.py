"""Replays on one chain disturb each other, and a rule is lenient where others have acted."""

from tests.check.test_rules import FORECASTS
from tests.support.environments import opened
from tests.support.tipjar import tipjar
from web3sentinel import async_api
from web3sentinel.check.rulebook import Rulebook
from web3sentinel.config.schema import GateConfig
from web3sentinel.confirm.replay import verify
from web3sentinel.core import block_on
from web3sentinel.records.findings import Finding
from web3sentinel.records.steps import Connect, Open, Submit, Type, Wait


def test_a_disturbed_replay_is_made_again_on_its_own(site, tmp_path):
    url = site(tipjar(FORECASTS % ("Tipped after:", 2), "<p id=tick></p>"))
    about = {"rule": "preview-mismatch", "subject": "forecast", "severity": "high", "route": "/", "title": ""}
    ways = [[Type(target="Amount", text=text), Wait(seconds=3), Submit(target="Amount")] for text in "67"]
    findings = [
        Finding(id=str(n), steps=[Open(url="/"), Connect(), *way], **about) for n, way in enumerate(ways)
    ]

    async def visits():
        async with async_api.Anvil() as chain, opened(url, tmp_path, chain) as app:
            await verify(findings, app, Rulebook(GateConfig(), tmp_path))
            return len(app.visits)

    assert block_on(visits()) > len(findings)
    assert [finding.status for finding in findings] == ["confirmed", "confirmed"]
