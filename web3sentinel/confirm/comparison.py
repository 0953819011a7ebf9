"""What has changed since an earlier report."""

from web3sentinel.page.texts import shape
from web3sentinel.records.findings import Finding
from web3sentinel.records.report import Change, Comparison, Report


def compare(earlier: Report, now: Report) -> Comparison:
    before, after = _confirmed_in(earlier), _confirmed_in(now)
    completed = {name for a in now.actions if a.is_completed for name in (a.id, (a.route, a.control)) if name}
    lost = [a for a in earlier.actions if a.is_completed and not completed & {a.id, (a.route, a.control)}]
    comparison = Comparison(no_longer_completed=[Change(id=a.id, title=a.name, route=a.route) for a in lost])
    for finding in after:
        (comparison.unchanged if _is_among(finding, before) else comparison.new).append(_change(finding))
    for finding in (finding for finding in before if not _is_among(finding, after)):
        is_fixed = _was_tested_again(finding, now) and not any(
            action.route == finding.route for action in lost
        )
        (comparison.fixed if is_fixed else comparison.not_rechecked).append(_change(finding))
    return comparison


def _confirmed_in(report: Report) -> list[Finding]:
    return [one for one in report.findings if one.status == "confirmed" and one.source == "rule"]


def _is_among(finding: Finding, others: list[Finding]) -> bool:
    """By its title too, since an earlier release gave other ids."""
    likeness = finding.rule, finding.route, shape(finding.title)
    return any(
        other.id == finding.id or (other.rule, other.route, shape(other.title)) == likeness
        for other in others
    )


def _was_tested_again(finding: Finding, now: Report) -> bool:
    stages = [now.stages.get(name) for name in ("explore", "verify")]
    has_finished = all(
        one and (one.status == "complete" or one.reason == "ACTIONS_UNTESTED") for one in stages
    )
    is_left_out = any(
        a.status != "tested" and (a.route, a.control) == (finding.route, finding.control) for a in now.actions
    )
    return (
        has_finished
        and not is_left_out
        and not _is_among(finding, [f for f in now.findings if f.status == "suspected"])
    )


def _change(finding: Finding) -> Change:
    return Change(id=finding.id, title=finding.title, route=finding.route)
