"""report.sarif: SARIF 2.1.0, as GitHub code scanning reads it."""

import json
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from web3sentinel.records.findings import Location, finding_id
from web3sentinel.records.report import EXIT_CODES
from web3sentinel.report.outline import Outline, Standing, cause_of, gap_of, place_of, stop_of
from web3sentinel.report.text import one_line, printable

Json = dict[str, Any]

_LEVELS = {
    Standing.FAILING: "error",
    Standing.MINOR: "warning",
    Standing.SUSPECTED: "note",
    Standing.ADVICE: "note",
}
# In a message, brackets make a link and braces a placeholder (sections 3.11.5 and 3.11.6).
_ESCAPES = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})
_CONFIG = Location(file="web3sentinel.toml", line=1, by="text")
"""Code scanning wants a file for each result, even where none is known."""


def sarif_of(outline: Outline) -> str:
    results = list(_results(outline))
    rules = [_rule(name) for name in sorted({result["ruleId"] for result in results})]
    run = {
        "tool": {"driver": {"name": "web3sentinel", "version": version("web3sentinel"), "rules": rules}},
        "invocations": [_invocation(outline)],
        "results": results,
        "properties": {
            "verdict": outline.report.verdict,
            "headline": outline.headline,
            "actionsFound": len(outline.report.actions),
            "actionsCompleted": outline.actions_completed,
        },
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=2) + "\n"


def _results(outline: Outline) -> Iterator[Json]:
    """What the baseline accepts is left out, since GitHub ignores SARIF's suppressions."""
    url = outline.report.url
    if outline.is_cut_short:
        # Code scanning shows a log with no results as clean, whatever its invocation says.
        causes = [f"{name}: {cause_of(stage)}" for name, stage in outline.incomplete_stages.items()]
        text = "\n".join(["The run did not finish its checks.", outline.headline, *causes])
        yield _result("run-incomplete", "run-incomplete", "error", url, text)
    for flow in outline.unpassed_flows:
        rule = f"flow-{flow.status}"
        text = f"Flow {flow.name} stopped: {stop_of(flow)}"
        yield _result(rule, finding_id(rule, flow.name), "error", url, text)
    for standing, level in _LEVELS.items():
        for finding in (one for one in outline.groups.get(standing, []) if not one.accepted):
            text = f"{standing.heading}: {outline.account_of(finding)}"
            result = _result(finding.rule, finding.id, level, finding.route, text, finding.location)
            result["properties"] = finding.model_dump(include={"severity", "status", "source"})
            yield result
    for action in (action for action in outline.untested if not (action.is_completed or action.accepted)):
        identity = action.id or finding_id("action", action.route, action.control)
        text = f"Not completed: {place_of(action)} ({identity}). {gap_of(action)}"
        yield _result("action-untested", identity, "note", action.route, text)


def _result(rule: str, identity: str, level: str, route: str, text: str, at: Location | None = None) -> Json:
    at = at or _CONFIG
    file = {"artifactLocation": {"uri": quote(at.file, errors="replace")}, "region": {"startLine": at.line}}
    return {
        "ruleId": one_line(rule, 255),
        "level": level,
        "message": _message(text),
        "locations": [{"physicalLocation": file, "logicalLocations": [{"name": one_line(route)}]}],
        # The one fingerprint by which code scanning follows an alert from run to run.
        "partialFingerprints": {"primaryLocationLineHash": one_line(identity)},
    }


def _rule(name: str) -> Json:
    return {
        "id": name,
        "shortDescription": _message(name.replace("-", " ").capitalize()),
        "fullDescription": _message(f"web3sentinel reported {name} while it used the app in a browser."),
        "help": _message("The run's report.html has the steps, the screenshot and the decoded requests."),
    }


def _invocation(outline: Outline) -> Json:
    return {
        "executionSuccessful": not outline.is_cut_short,
        "exitCode": EXIT_CODES[outline.report.verdict],
        "toolExecutionNotifications": [
            {
                "level": "error" if stage.gates else "warning",
                "message": _message(f"{name}: {cause_of(stage)}"),
            }
            for name, stage in outline.incomplete_stages.items()
        ],
    }


def _message(text: str) -> Json:
    return {"text": printable(text, 20_000).translate(_ESCAPES)}
