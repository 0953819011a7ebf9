"""Let the rules judge a model's steps, as they do the explorer's."""

from collections.abc import Sequence
from typing import Any

from web3sentinel.check.rulebook import Rulebook
from web3sentinel.confirm.findings import Findings
from web3sentinel.confirm.gate import Baseline
from web3sentinel.confirm.shrinking import Plot
from web3sentinel.drive.driver import Driver
from web3sentinel.drive.environment import Environment
from web3sentinel.drive.witness import LivePage
from web3sentinel.records.findings import Finding
from web3sentinel.records.steps import Step, Submit
from web3sentinel.trace import questions
from web3sentinel.trace.attempt import Attempt


class _HandsOff(LivePage):
    """A press of ours would leave the model with a request that it has not made."""

    async def answer(self, question: questions.Question[Any]) -> Any:
        return isinstance(question, questions.AnswersAnotherPress) or await super().answer(question)


class Watch:
    def __init__(self, environment: Environment, rulebook: Rulebook, driver: Driver) -> None:
        self._findings, self._driver = Findings(environment, rulebook), driver
        self._told: set[str] = set()

    async def news(self, taken: Sequence[Step]) -> list[Finding]:
        """They are advice, like all that rests on a model's steps."""
        last = self._driver.moments[-1]
        if isinstance(last.step, Submit) and _has_only_looked_up(Attempt.of(self._driver.trace)):
            return []
        await self._findings.judge(self._driver, Plot.of(taken), witness=_HandsOff)
        new = [finding for finding in self._findings.merged(Baseline()) if finding.id not in self._told]
        self._told |= {finding.id for finding in new}
        return [
            one.model_copy(update={"source": "model", "note": "It has not been replayed."}) for one in new
        ]


def _has_only_looked_up(attempt: Attempt) -> bool:
    """The explorer knows an action by what it does. A model may submit a button that fetches a quote."""
    before, after = attempt.moment.before, attempt.moment.after
    return not attempt.evidence and not attempt.complaints and before.text != after.text
