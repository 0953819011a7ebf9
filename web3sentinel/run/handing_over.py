"""Between the agent and the explorer: probe an action that a model has completed, and keep its steps."""

import asyncio
import contextlib
import tomllib
from functools import partial
from pathlib import Path

from web3sentinel.agent.findings import merge
from web3sentinel.config.flow_text import toml_of
from web3sentinel.config.load import load_config
from web3sentinel.confirm.findings import Findings
from web3sentinel.confirm.gate import Baseline
from web3sentinel.confirm.replay import verify
from web3sentinel.errors import UsageError
from web3sentinel.explore.coverage import coverage_of, is_completed, same_place
from web3sentinel.explore.explorer import Explorer
from web3sentinel.explore.journey import Exploration
from web3sentinel.records.atomic import write_atomically
from web3sentinel.records.report import AgentFlow, Report
from web3sentinel.records.steps import Flow, Step, quoted
from web3sentinel.run.stages import Stages


async def hand_back(
    action: str, steps: list[Step], result: AgentFlow, exploration: Exploration, stage: Stages
) -> None:
    """Until a person keeps the steps, the action stays untested, and what is found is advice."""
    environment, graph = exploration.findings.environment, exploration.graph
    findings = Findings(environment, exploration.findings.rulebook)
    explorer = Explorer(findings, announce=partial(stage.progress, "agent"), earlier=exploration)
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(environment.config.explore.seconds):
            await explorer.go_on_from(Flow(name=result.name, steps=steps))
    if any(one.id == action and not one.is_completed for one in coverage_of(explorer.exploration)[0]):
        result.note = "Its steps do not complete the action when they are taken again."
    else:
        result.completes, result.steps = action, steps
        result.note = f"To cover this action with no model: web3sentinel keep {action}"
    found = findings.merged(
        Baseline(), same_place=partial(same_place, graph), is_completed=partial(is_completed, graph)
    )
    advice = merge([one.model_copy(update={"source": "model"}) for one in found], stage.report.findings)
    await verify(advice, environment, findings.rulebook, findings.plots)


def keep(report: Report, names: list[str], file: Path) -> list[str]:
    """Add the named flows to the config, or else all that complete an action. Returns the new ones."""
    flows = [flow for flow in report.agent_flows if flow.steps]
    for name in names:
        if not any(name in (flow.name, flow.completes) for flow in flows):
            known = ", ".join(quoted(flow.name) for flow in flows) or "none"
            raise UsageError(f"{name} is not one of the flows that a model has finished, which are: {known}.")
    chosen = [
        flow for flow in flows if ({flow.name, flow.completes} & set(names) if names else flow.completes)
    ]
    if not chosen:
        raise UsageError("No model has completed an untested action in this report. Name a flow to keep.")
    configured = {flow.name for flow in load_config(file).flows} if file.exists() else set()
    new = [
        Flow(name=flow.name, steps=flow.steps, explore=True) for flow in chosen if flow.name not in configured
    ]
    before = file.read_text("utf-8-sig") if file.exists() else ""
    text = "\n".join(filter(None, [before and before.rstrip("\n") + "\n", *map(toml_of, new)]))
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        raise UsageError(f"Cannot add to {file}: write its flows as [[flows]] tables.") from None
    write_atomically(file, text)
    return [flow.name for flow in new]
