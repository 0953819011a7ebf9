"""Every format tells how far the run got."""

import html
import json

import pytest

from tests.support.reports import explored
from web3sentinel.records.report import FunctionCoverage, Stage
from web3sentinel.report.outline import Outline


@pytest.fixture
def shown(written, printed):
    return lambda report, name: (
        printed(report) if name == "terminal" else html.unescape(written(report, name))
    )


@pytest.mark.parametrize("name", ["report.html", "report.md", "junit.xml", "report.sarif", "terminal"])
def test_each_untested_action_is_told_with_its_reason_and_id(shown, name):
    text = shown(report := explored(12, 40), name)
    assert "24 of 40 actions completed, 8 accepted as untested" in text
    for number, action in enumerate(report.actions):
        if not action.is_completed and not (action.accepted and name == "report.sarif"):
            assert action.id in text and f"({number})" in text
            assert (f"Accepted in the baseline. {action.reason}" in text) == action.accepted


def test_an_accepted_action_raises_no_alert(written):
    results = json.loads(written(explored(3, 5), "report.sarif"))["runs"][0]["results"]
    assert [one["ruleId"] for one in results].count("action-untested") == 1


@pytest.mark.parametrize(
    ("reason", "detail", "start"),
    [
        ("NOTHING_TESTED", "", "Nothing was tested, so this is not a pass."),
        ("ACTIONS_UNTESTED", "", "1 action is left untested, so"),
        ("BUDGET_EXHAUSTED", "The 300 s ran out.", "The run ran out of time, so"),
        ("BUDGET_EXHAUSTED", "4 more routes are past explore.max_routes.", "The app has more routes"),
        ("LOGIN_FAILED", "", "Not everything was checked, so"),
    ],
)
def test_the_headline_says_why_a_run_is_incomplete(reason, detail, start):
    report = explored(3, 5)
    report.stages = {
        "agent": Stage(status="incomplete", reason="BUDGET_EXHAUSTED", gates=False),
        "explore": Stage(status="incomplete", reason=reason, detail=detail),
    }
    assert Outline(report).headline.startswith(start)


@pytest.mark.parametrize("name", ["report.html", "report.md", "terminal"])
def test_functions_are_listed_as_reached_or_not(shown, name):
    report = explored(1, 0)
    report.functions = [FunctionCoverage(name="unstake", named_in="src/App.tsx:12")]
    assert "unstake" in shown(report, name).rpartition("not reached")[2]
    report.functions = [FunctionCoverage(name="harvest", reached=True, outcome="mined", requests=1)]
    assert (
        "harvest" in shown(report, name)
        and "not reached" not in shown(report, name).rpartition("</style>")[2]
    )
