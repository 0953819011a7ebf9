"""One attempt at one flow: a model, a new user's browser, and a limit on calls."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from web3sentinel.agent import tools
from web3sentinel.agent.confinement import works_on_forks
from web3sentinel.agent.findings import AgentFindings
from web3sentinel.agent.plan import PlannedFlow
from web3sentinel.agent.toolbox import Toolbox
from web3sentinel.check.rulebook import Rulebook
from web3sentinel.drive.environment import Environment
from web3sentinel.errors import SentinelError
from web3sentinel.model.client import ModelClient
from web3sentinel.model.conversation import Conversation, Tool, ToolCall
from web3sentinel.model.errors import BudgetExhausted, OutputInvalid
from web3sentinel.model.prompts import untrusted
from web3sentinel.records.findings import Finding
from web3sentinel.records.redact import redact
from web3sentinel.records.report import AgentAttempt

SYSTEM = f"""\
You are a careful QA engineer who tests one flow of a Web3 app. Complete the flow as a user would, \
verify each result, then try its edge cases. Report only what you saw, and only faults of the app.

{tools.MANUAL}"""
CLOSING_CALLS = 5
"""Past the limit, for the last reports and `finish`."""
_MAX_USELESS_TURNS = 4
_MOST_FILED = 30
_TOOLS = [Tool(name, tools.description_of(tool), tool) for name, tool in tools.TOOLS.items()]
_LIMIT_REACHED = "Refused: this attempt has used its calls. Only report_bug and finish are left."
_WORST_FIRST = ("failed", "incomplete", "passed")


@dataclass(frozen=True)
class Outcome:
    record: AgentAttempt
    notes: AgentFindings
    error: SentinelError | None
    """What kept the model from finishing."""


async def attempt(
    flow: PlannedFlow,
    environment: Environment,
    rulebook: Rulebook,
    client: ModelClient,
    *,
    max_calls: int,
    filed: Sequence[Finding],
) -> Outcome:
    """What was reported before a failure is kept."""
    before, notes, failure = client.usage, AgentFindings(), None
    record = AgentAttempt(status="incomplete", summary="")
    try:
        async with environment.visit(f"agent {flow.name}", fork=works_on_forks(environment)) as driver:
            toolbox = Toolbox(environment, rulebook, driver)
            notes = toolbox.notes
            conversation = Conversation(client, system=SYSTEM, tools=_TOOLS)
            conversation.say(f"Test this flow, in at most {max_calls} calls.")
            conversation.say(flow.brief())
            if titles := "\n".join(one.title for one in filed[:_MOST_FILED] if one.status != "refuted"):
                conversation.say(f"Filed already, and not to be reported again:\n{untrusted(titles)}")
            conversation.say(await toolbox.begin())
            await _converse(conversation, toolbox, record, max_calls)
            record.screenshot = await toolbox.screenshot()
    except SentinelError as error:
        failure, record.reason, record.summary = error, error.reason, redact(str(error))
    record.tokens = client.usage.tokens - before.tokens
    if client.usage.dollars is not None and before.dollars is not None:
        record.dollars = client.usage.dollars - before.dollars
    return Outcome(record, notes, failure)


def worst_of(attempts: list[AgentAttempt]) -> Literal["passed", "failed", "incomplete"]:
    return min((one.status for one in attempts), key=_WORST_FIRST.index, default="incomplete")


async def _converse(
    conversation: Conversation, toolbox: Toolbox, record: AgentAttempt, max_calls: int
) -> None:
    async def answer(call: ToolCall) -> str:
        if not isinstance(call.arguments, tools.Call):
            return call.problem or ""
        if record.calls > max_calls and not isinstance(call.arguments, tools.ReportBug):
            record.reason = BudgetExhausted.reason
            return _LIMIT_REACHED
        return (await toolbox.call(call.arguments)).text

    useless_turns = 0
    while useless_turns < _MAX_USELESS_TURNS:
        turn = await conversation.turn()
        useless_turns = 0 if any(call.arguments for call in turn.calls) else useless_turns + 1
        if not turn.calls:
            conversation.say("Call a tool. When you are done, call finish.")
        for call in turn.calls:
            record.calls += 1
            if isinstance(ending := call.arguments, tools.Finish):
                # A flow that was stopped on the way has not passed.
                stopped = record.reason and ending.status == "passed"
                record.status, record.summary = "incomplete" if stopped else ending.status, ending.summary
                return
            if record.calls >= max_calls + CLOSING_CALLS:
                record.reason = BudgetExhausted.reason
                record.summary = f"The model did not finish within {max_calls} calls. See FLOW_STEPS."
                return
            conversation.answer(call, await answer(call))
    raise OutputInvalid(f"{_MAX_USELESS_TURNS} replies in a row held no tool call that could be used.")
