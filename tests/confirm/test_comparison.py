from web3sentinel.confirm.comparison import compare
from web3sentinel.records.findings import Finding
from web3sentinel.records.report import ActionCoverage, Report, Stage

FINISHED = {"explore": Stage(status="complete"), "verify": Stage(status="complete")}


def bug(name, route="/"):
    return Finding(
        id=name, rule="x", severity="high", status="confirmed", route=route, title=name, control="Buy"
    )


def buy(status, route="/"):
    return ActionCoverage(id=f"buy {route}", route=route, control="Buy", status=status)


def ids(changes):
    return [change.id for change in changes]


def test_findings_are_new_fixed_or_unchanged():
    earlier = Report(findings=[bug("old"), bug("mended")], actions=[buy("tested")])
    changed = compare(
        earlier, Report(findings=[bug("old"), bug("fresh")], actions=[buy("tested")], stages=FINISHED)
    )
    assert (ids(changed.new), ids(changed.fixed), ids(changed.unchanged)) == (["fresh"], ["mended"], ["old"])


def test_a_finding_whose_action_no_longer_completes_is_not_fixed():
    earlier = Report(findings=[bug("hidden")], actions=[buy("tested")])
    changed = compare(earlier, Report(actions=[buy("untested")], stages=FINISHED))
    assert (changed.fixed, ids(changed.not_rechecked), ids(changed.no_longer_completed)) == (
        [],
        ["hidden"],
        ["buy /"],
    )


def test_a_run_that_did_not_finish_has_fixed_nothing():
    cut_short = {"explore": Stage(status="incomplete", reason="BUDGET_EXHAUSTED")}
    assert compare(Report(findings=[bug("old")]), Report(stages=FINISHED | cut_short)).fixed == []
