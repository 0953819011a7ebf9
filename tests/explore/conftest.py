from dataclasses import dataclass
from functools import partial

import pytest

from tests.support.environments import opened
from web3sentinel import Anvil, async_api
from web3sentinel.check.rulebook import Rulebook
from web3sentinel.config.schema import Config, GateConfig
from web3sentinel.confirm.findings import Findings
from web3sentinel.confirm.gate import Baseline
from web3sentinel.core import block_on
from web3sentinel.explore.coverage import coverage_of, is_completed
from web3sentinel.explore.explorer import Explorer
from web3sentinel.records.requests import asks_of


@dataclass
class Explored:
    actions: list
    findings: list
    asks: list
    routes: list

    @property
    def completed(self):
        return [action for action in self.actions if action.is_completed]


@pytest.fixture
def anvil():
    with Anvil() as chain:
        yield chain


@pytest.fixture
def explore(anvil, tmp_path):
    """Explore an app with only the named rules on, and nothing verified."""

    async def run(url, rules, settings):
        async with async_api.Anvil.attach(anvil.url) as chain, opened(url, tmp_path, chain) as app:
            app.config = Config(**settings)
            off = {rule.name: "off" for rule in Rulebook(GateConfig(), tmp_path) if rule.name not in rules}
            explorer = Explorer(
                findings := Findings(
                    app, Rulebook(app.config.gate.model_copy(update={"rules": off}), tmp_path)
                )
            )
            await explorer.explore()
            if explorer.crash:
                raise explorer.crash
            findings.raise_for_a_failed_rule()
            return Explored(
                actions=coverage_of(explorer.exploration)[0],
                findings=findings.merged(Baseline(), is_completed=partial(is_completed, explorer.graph)),
                asks=[ask for visit in app.visits for ask in asks_of(visit.timeline, 0)],
                routes=list(explorer.graph.routes),
            )

    return lambda url, *rules, **settings: block_on(run(url, rules, settings))
