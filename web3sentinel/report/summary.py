"""The end of a run in the terminal. It is built from `Text`, so nothing in it is read as markup."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from web3sentinel.records.findings import Finding
from web3sentinel.records.log_text import fit_for_a_log
from web3sentinel.records.report import ActionCoverage, Report
from web3sentinel.report.outline import (
    Outline,
    Standing,
    cause_of,
    endpoint_of,
    gap_of,
    place_of,
    result_of,
    stop_of,
)
from web3sentinel.report.text import duration, ending, one_line, spending

Row = tuple[Text, Text]
_COLOURS = {
    **dict.fromkeys(["pass", "reached", "fixed"], "green"),
    **dict.fromkeys(["fail", "failed", "new", "no longer completed", "critical", "high"], "red"),
    **dict.fromkeys(["incomplete", "medium", "untested", "not reached", "blocked"], "yellow"),
}
_MAX_FAILING = 25
_MAX_ROWS = 5


def summary_of(report: Report) -> RenderableType:
    return Group(*_parts(Outline(report)))


def _parts(outline: Outline) -> Iterator[RenderableType]:
    report = outline.report
    badge = (f" {report.verdict.upper()} ", f"bold reverse {_COLOURS[report.verdict]}")
    yield Text.assemble(badge, " ", (outline.headline, "bold"))
    yield Text(f"{outline.reach}, in {duration(report.seconds)}", "dim")
    if outline.caveat:
        yield Text(outline.caveat, "yellow")
    for standing, findings in outline.groups.items():
        if standing is not Standing.REFUTED:
            limit = _MAX_FAILING if standing is Standing.FAILING else _MAX_ROWS
            yield from _section(standing.heading, [_finding(finding) for finding in findings], limit)
    if report.comparison:
        changed = {name: some for name, some in report.comparison.by_name.items() if name != "unchanged"}
        rows = [_row(name, f"{one.title} on {one.route}") for name, some in changed.items() for one in some]
        yield from (
            _section(outline.changes, rows, _MAX_FAILING) if rows else [Text(f"\n{outline.changes}", "bold")]
        )
    if outline.funnel:
        fates = ", ".join(f"{count} {fate}" for fate, count in outline.funnel.items())
        yield Text(f"\nModel findings do not gate: {fates}", "dim")
    yield from _section(
        "Flows tested by a model (do not gate)",
        [_row(flow.status, flow.name, one_line(flow.note or "")) for flow in report.agent_flows],
    )
    yield from _section(
        "Model use", [_row(name, f"{use.model}: {spending(use)}") for name, use in report.model_use.items()]
    )
    yield from _section(
        "Flows that did not pass",
        [_row(flow.status, flow.name, one_line(stop_of(flow), 600)) for flow in outline.unpassed_flows],
    )
    yield from _section(
        "Incomplete stages",
        [
            _row(
                "incomplete",
                name + ("" if stage.gates else " (does not gate)"),
                ending(cause_of(stage), 25),
            )
            for name, stage in outline.incomplete_stages.items()
        ],
        limit=len(report.stages),
    )
    left = sum(not action.is_completed for action in report.actions)
    yield from _section("Not tested", list(map(_action, outline.untested)), max(left, _MAX_ROWS))
    functions = {"reached": outline.reached_functions, "not reached": outline.unreached_functions}
    yield from _section(
        "Contract functions (do not gate)",
        [
            _row(label, ", ".join(dict.fromkeys(f.name for f in some)))
            for label, some in functions.items()
            if some
        ],
    )
    yield from _section(
        "In the baseline, and no longer seen (`web3sentinel accept --prune` drops them)",
        [_row("gone", title, one_line(identity)) for identity, title in report.unused_baseline.items()],
    )
    yield from _section(
        "Where writes went",
        [_row(write.action, f"{endpoint_of(write)} ({write.count})") for write in outline.writes],
    )


def _finding(finding: Finding) -> Row:
    source = f", {finding.location}" if finding.location else ""
    return _row(finding.severity, finding.title, one_line(f"{finding.id} on {finding.route}{source}"))


def _action(action: ActionCoverage) -> Row:
    detail = "\n".join(one_line(line) for line in (gap_of(action), action.id) if line)
    return _row(result_of(action), place_of(action), detail)


def _row(label: str, title: str, printable_detail: str = "") -> Row:
    detail = f"\n{printable_detail}" if printable_detail else ""
    text = Text.assemble(fit_for_a_log(one_line(title)), (fit_for_a_log(detail), "dim"))
    return Text(one_line(label, 20), _COLOURS.get(label, "")), text


def _section(heading: str, rows: list[Row], limit: int = _MAX_ROWS) -> Iterator[RenderableType]:
    if not rows:
        return
    table = Table.grid(Column(no_wrap=True, min_width=8), Column(overflow="fold"), padding=(0, 2))
    for row in rows[:limit]:
        table.add_row(*row)
    if len(rows) > limit:
        table.add_row("", Text(f"and {len(rows) - limit} more, in the report", "dim"))
    yield Text(f"\n{heading}", "bold")
    yield Padding(table, (0, 0, 0, 2), expand=False)
