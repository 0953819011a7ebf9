"""A pass means that something was tested, and that nothing was left out."""

import pytest

from web3sentinel.config.schema import Config
from web3sentinel.confirm.gate import Baseline, accept, read_baseline
from web3sentinel.records.report import ActionCoverage, FlowResult, Report, Stage
from web3sentinel.run.pipeline import conclude

SWAP = ActionCoverage(id="action-1", route="/", control="Swap", status="tested")
CLAIM = ActionCoverage(id="action-2", route="/farm", control="Claim", status="untested")
FLOW = FlowResult(name="tip", status="passed", steps=[], steps_done=0)
SWITCHED_OFF = {"explore": {"enabled": False}}


def concluded(config, baseline=None, **parts):
    report = Report(stages={"explore": Stage(status="complete")}, **parts).model_copy(deep=True)
    return conclude(report, Config(**config), baseline or Baseline())


@pytest.mark.parametrize(
    ("config", "parts", "reason"),
    [
        ({}, {"actions": [SWAP]}, None),
        ({}, {"actions": [SWAP, CLAIM]}, "ACTIONS_UNTESTED"),
        ({}, {}, "NOTHING_TESTED"),
        ({}, {"flows": [FLOW]}, "NOTHING_TESTED"),
        ({"app": {"has_actions": False}}, {}, None),
        ({"app": {"has_actions": False}}, {"actions": [CLAIM]}, "ACTIONS_UNTESTED"),
        (SWITCHED_OFF, {"flows": [FLOW]}, None),
        (SWITCHED_OFF, {}, "NOTHING_TESTED"),
    ],
)
def test_what_it_takes_to_pass(config, parts, reason):
    report = concluded(config, **parts)
    assert (report.verdict, report.stages["explore"].reason) == ("incomplete" if reason else "pass", reason)


def test_an_untested_action_is_named_and_can_be_accepted(tmp_path):
    detail = concluded({}, actions=[SWAP, CLAIM]).stages["explore"].detail
    assert '"Claim" on /farm' in detail
    assert "Swap" not in detail
    accept([], [CLAIM], file := tmp_path / "baseline.json")
    report = concluded({}, read_baseline(file), actions=[SWAP, CLAIM])
    assert (report.verdict, [action.accepted for action in report.actions]) == ("pass", [False, True])
