import json

import pytest

from tests.support.reports import failed_run, finding, report_saying
from web3sentinel.records.report import Report, Stage


@pytest.fixture
def sarif(written):
    return lambda report: json.loads(written(report, "report.sarif"))["runs"][0]


def test_levels_follow_the_gate_and_refuted_findings_are_left_out(sarif):
    run = sarif(failed_run())
    results = {result["ruleId"]: result for result in run["results"]}
    assert {rule: result["level"] for rule, result in results.items()} == {
        "flow-failed": "error",
        "amount-mismatch": "error",
        "double-submit": "error",
        "accessibility": "warning",
        "stale-value": "note",
        "misleading-label": "note",
        "action-untested": "note",
    }
    assert results["amount-mismatch"]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "app/%5Bmarket%5D/Ticket.tsx"},
        "region": {"startLine": 41},
    }
    assert {rule["id"] for rule in run["tool"]["driver"]["rules"]} == results.keys()
    assert run["invocations"][0]["executionSuccessful"]


@pytest.mark.parametrize(
    "report", [Report(), Report(verdict="fail", stages={"a": Stage(status="incomplete")})]
)
def test_a_run_that_was_cut_short_raises_an_alert(sarif, report):
    run = sarif(report)
    assert [(result["ruleId"], result["level"]) for result in run["results"]] == [("run-incomplete", "error")]
    assert not run["invocations"][0]["executionSuccessful"]


def test_page_text_makes_no_link_or_placeholder(sarif):
    (result,) = sarif(Report(verdict="fail", findings=[finding("r", title=r"\[pay](1) {0}")]))["results"]
    assert result["message"]["text"].startswith(r"Confirmed: \\\[pay\](1) {{0}}")


def test_page_text_is_well_formed_unicode(sarif, hostile):
    text = json.dumps(sarif(report_saying(hostile)), ensure_ascii=False)
    assert text.encode(errors="ignore").decode() == text
