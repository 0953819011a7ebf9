"""Rerun what a report has recorded, with no model and no exploring."""

from collections.abc import Sequence

from web3sentinel.check.rulebook import Rulebook
from web3sentinel.confirm.replay import verify
from web3sentinel.drive.environment import Environment
from web3sentinel.errors import UsageError
from web3sentinel.records.credentials import restored
from web3sentinel.records.findings import Finding
from web3sentinel.records.report import AgentFlow, Report
from web3sentinel.records.steps import Check, Flow, Submit
from web3sentinel.report.folder import claimed
from web3sentinel.run.agent import replay_advice
from web3sentinel.run.environment import opened_environment
from web3sentinel.run.flows import CompletedAction, follow_all
from web3sentinel.run.pipeline import RunOptions, baseline_of, new_stages, publish
from web3sentinel.run.stages import Progress, Stages, leave_incomplete, note_that_no_rule_ran

Recorded = Finding | Flow | AgentFlow


def recorded_in(report: Report) -> list[Recorded]:
    """Its confirmed findings, its flows, and those that the explorer or a model completed."""
    flows = [Flow(name=flow.name, steps=flow.steps) for flow in report.flows if flow.steps]
    for action in (action for action in report.actions if action.steps):
        outcome = (
            [Check(wallet=action.outcome)] if action.outcome and isinstance(action.steps[-1], Submit) else []
        )
        flows.append(
            CompletedAction(name=f"{action.name} on {action.route}", steps=[*action.steps, *outcome])
        )
    confirmed = [finding for finding in report.findings if finding.status == "confirmed"]
    return [*confirmed, *flows, *(flow for flow in report.agent_flows if flow.steps)]


def chosen(report: Report, name: str) -> Recorded:
    flows = (flow for flow in recorded_in(report) if not isinstance(flow, Finding) and flow.name == name)
    return next(flows, None) or finding_in(report, name)


def finding_in(report: Report, name: str) -> Finding:
    """By its id, or the start of it."""
    found = [finding for finding in report.findings if finding.id.startswith(name)]
    if len(found) == 1:
        return found[0]
    problem = "names several findings" if found else "is not in the report, whose findings are"
    raise UsageError(f"{name} {problem}: {', '.join(f.id for f in found or report.findings) or 'none'}.")


async def replay(items: Sequence[Recorded], options: RunOptions, progress: Progress) -> Report:
    config = options.config
    rulebook, baseline = Rulebook(config.gate, config.root), baseline_of(config)
    stage = new_stages(options, progress, ["chain", "app", "browser", "flows", "verify", "safety"])
    if not any(isinstance(one, Flow) or (isinstance(one, Finding) and one.source == "rule") for one in items):
        note_that_no_rule_ran(
            stage.report, "Only what a model reported was replayed. Use `run` for a verdict."
        )
    with claimed(options.out):
        with stage.catching():
            async with opened_environment(config, options.out, stage, headed=options.headed) as environment:
                await replay_on(environment, items, rulebook, stage)
        return publish(stage, options, baseline)


async def replay_on(
    environment: Environment, items: Sequence[Recorded], rulebook: Rulebook, stage: Stages
) -> None:
    items = restored(list(items), environment.config.app.url or "")
    flows = [item for item in items if isinstance(item, Flow)]
    findings = [
        item.model_copy(update={"screenshot": None, "trace": None})
        for item in items
        if isinstance(item, Finding)
    ]
    advice = [finding for finding in findings if finding.source == "model"]
    findings = [finding for finding in findings if finding.source == "rule"]
    agent_flows = [item for item in items if isinstance(item, AgentFlow)]
    if flows:
        await follow_all(flows, environment, stage)
    if findings:
        stage.report.findings = findings
        with stage("verify") as verifying:
            await verify(findings, environment, rulebook)
            for finding in (finding for finding in findings if finding.status == "suspected"):
                leave_incomplete(verifying, "NOT_REPLAYED", f"{finding.id}: {finding.note}")
    if agent_flows or advice:
        await replay_advice(agent_flows, advice, environment, rulebook, stage)
