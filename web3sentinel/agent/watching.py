"""Let the rules judge a model's steps, as they do the explorer's."""

from collections.abc import Sequence

from web3sentinel.check.rulebook import Rulebook
from web3sentinel.confirm.findings import Findings
from web3sentinel.confirm.gate import Baseline
from web3sentinel.confirm.shrinking import Plot
from web3sentinel.drive.driver import Driver
from web3sentinel.drive.environment import Environment
from web3sentinel.records.findings import Finding
from web3sentinel.records.steps import Step


class Watch:
    def __init__(self, environment: Environment, rulebook: Rulebook, driver: Driver) -> None:
        self._findings, self._driver = Findings(environment, rulebook), driver
        self._told: set[str] = set()

    async def news(self, taken: Sequence[Step]) -> list[Finding]:
        """They are advice, like all that rests on a model's steps."""
        await self._findings.judge(self._driver, Plot.of(taken))
        new = [finding for finding in self._findings.merged(Baseline()) if finding.id not in self._told]
        self._told |= {finding.id for finding in new}
        return [
            one.model_copy(update={"source": "model", "note": "It has not been replayed."}) for one in new
        ]
