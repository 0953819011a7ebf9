"""report.md: a comment for a pull request."""

import re
from collections.abc import Iterator

from web3sentinel.records.findings import Finding
from web3sentinel.records.report import ActionCoverage
from web3sentinel.report.outline import (
    Outline,
    Standing,
    cause_of,
    endpoint_of,
    gap_of,
    history_of,
    place_of,
    result_of,
    stop_of,
)
from web3sentinel.report.text import duration, ending, one_line

MAX_BYTES = 60_000
"""GitHub refuses a comment of more than 65,536 characters."""
_MAX_ITEMS = 10
_MAX_COVERAGE_ITEMS = 50
_TITLES = {"pass": "✅ web3sentinel: pass", "fail": "❌ web3sentinel: fail"}
_CUT = "\n\n_Cut short. The rest is in report.html._\n"
# Anything but words and quiet punctuation, and the two links that GitHub makes out of those.
_MARKUP = re.compile(r"""[^\w ,;'"()%/=+?!.:…→-]|_|\.[^ \d]|:\S|www\.|gh-\d""", re.IGNORECASE)


def markdown_of(outline: Outline) -> str:
    blocks: list[str] = []
    room = MAX_BYTES - len(_CUT)
    for block in _blocks(outline):
        room -= len(block.encode()) + 2
        if room < 0:
            return "\n\n".join(blocks) + _CUT
        blocks.append(block)
    return "\n\n".join(blocks) + "\n"


def _blocks(outline: Outline) -> Iterator[str]:
    report = outline.report
    yield f"## {_TITLES.get(report.verdict, '⚠️ web3sentinel: incomplete')}"
    yield f"**{outline.headline}**"
    yield f"Ran on {_text(report.url)} for {duration(report.seconds)}: {outline.reach}."
    if outline.caveat:
        yield _text(outline.caveat)
    if report.comparison:
        yield f"**{outline.changes}.**"
        for name, changes in report.comparison.by_name.items():
            yield from _list(
                name.capitalize(), [f"{_text(c.title, 120)} · {_code(c.route, 80)}" for c in changes]
            )
    yield from _list(
        "Incomplete stages",
        [
            f"Stage {_code(name)}{'' if stage.gates else ' (does not gate)'}: "
            + _text(ending(cause_of(stage), 4, 300), 1_200)
            for name, stage in outline.incomplete_stages.items()
        ],
    )
    yield from _list(
        "Flows that did not pass",
        [f"**{flow.status}** {_text(flow.name)}: {_text(stop_of(flow))}" for flow in outline.unpassed_flows],
    )
    for standing, findings in outline.groups.items():
        describe = _in_full if standing is Standing.FAILING else _in_brief
        yield from _list(standing.heading, [describe(f, outline) for f in findings], standing.meaning)
    if outline.funnel:
        yield "Model findings: " + ", ".join(f"{n} {fate}" for fate, n in outline.funnel.items()) + "."
    yield from _list(
        "Not tested",
        list(map(_action, outline.untested)),
        "Untested is not clean.",
        _MAX_COVERAGE_ITEMS,
    )
    yield from _list(
        "Contract functions",
        [
            f"**{'reached' if f.reached else 'not reached'}** {_code(f.name)}: {_text(history_of(f))}"
            for f in [*outline.unreached_functions, *outline.reached_functions]
        ],
        f"{outline.function_reach}. This does not change the verdict.",
        _MAX_COVERAGE_ITEMS,
    )
    yield from _list(
        "Where writes went",
        [f"{_code(w.action)} {_code(endpoint_of(w))} ({w.count})" for w in outline.writes],
    )


def _list(heading: str, items: list[str], meaning: str = "", limit: int = _MAX_ITEMS) -> Iterator[str]:
    if not items:
        return
    yield f"### {heading} ({len(items)})\n\n{meaning}".strip()
    left_out = [f"and {len(items) - limit} more, in report.html"] if len(items) > limit else []
    yield "\n".join(f"- {item}" for item in [*items[:limit], *left_out])


def _action(action: ActionCoverage) -> str:
    identity = f" · {_code(action.id)}" if action.id else ""
    return f"**{result_of(action)}** {_text(place_of(action))}{identity}: {_text(gap_of(action))}"


def _in_brief(finding: Finding, outline: Outline) -> str:
    places = [finding.route, *([str(finding.location)[-100:]] if finding.location else []), finding.id]
    return " · ".join([f"**{finding.severity}** {_text(finding.title)}", *map(_code, places)])


def _in_full(finding: Finding, outline: Outline) -> str:
    facts = {"Expected": finding.expected, "Actual": finding.actual}
    facts |= finding.views.by_name if finding.views else {}
    lines = [_in_brief(finding, outline), *(f"{name}: {_text(fact)}" for name, fact in facts.items() if fact)]
    return "\n  - ".join([*lines, f"Reproduce: {_code(outline.command('replay', finding), 1_000)}"])


def _text(text: str, limit: int = 300) -> str:
    """Never at the start of a line. A backslash does not stop a mention on GitHub, but a code span does."""
    line = one_line(text, limit)
    return _code(line, limit) if _MARKUP.search(line) else line


def _code(text: str, limit: int = 300) -> str:
    line = one_line(text, limit)
    ticks = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    return f"{ticks} {line} {ticks}" if "`" in line or not line else f"`{line}`"
