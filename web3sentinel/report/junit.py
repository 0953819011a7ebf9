"""junit.xml: what fails the run is a failure, and what leaves it incomplete is an error."""

from collections.abc import Iterator
from typing import Literal
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from web3sentinel.report.outline import Outline, Standing, cause_of, gap_of, place_of, result_of, stop_of
from web3sentinel.report.text import one_line, printable

Outcome = Literal["failure", "error", "skipped"] | None
_OUTCOMES: dict[str, Outcome] = {
    "pass": None,
    "passed": None,
    "fail": "failure",
    "failed": "failure",
    "incomplete": "error",
}


def junit_of(outline: Outline) -> str:
    root = Element("testsuites", name="web3sentinel")
    suite = SubElement(root, "testsuite", name=one_line(f"web3sentinel {outline.report.url}"))
    suite.extend(list(_cases(outline)))
    totals = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}
    for element in (root, suite):
        element.attrib |= {name: str(len(suite.findall(path))) for name, path in totals.items()}
        element.set("time", f"{outline.report.seconds:.3f}")
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _cases(outline: Outline) -> Iterator[Element]:
    report = outline.report
    yield _case("run", "verdict", _OUTCOMES[report.verdict], outline.headline)
    for name, stage in report.stages.items():
        if stage.status == "incomplete":
            yield _case("stages", name, "error" if stage.gates else "skipped", cause_of(stage), stage.seconds)
        else:
            outcome: Outcome = "skipped" if stage.status == "skipped" else None
            yield _case("stages", name, outcome, stage.detail or "not run", stage.seconds)
    for flow in report.flows:
        yield _case("flows", flow.name, _OUTCOMES[flow.status], stop_of(flow))
    for standing, findings in outline.groups.items():
        for finding in findings:
            outcome = "failure" if standing is Standing.FAILING else "skipped"
            text = f"{standing.heading}, {finding.severity}: {outline.account_of(finding)}"
            yield _case("findings", finding.id, outcome, text)
    for action in report.actions:
        text = f"{' '.join(filter(None, [result_of(action), action.id]))}: {gap_of(action)}"
        yield _case("coverage", place_of(action), None if action.status == "tested" else "skipped", text)


def _case(group: str, name: str, outcome: Outcome, text: str, seconds: float = 0) -> Element:
    case = Element("testcase", classname=f"web3sentinel.{group}", name=one_line(name), time=f"{seconds:.3f}")
    if outcome:
        message = one_line(text.partition("\n")[0])
        SubElement(case, outcome, message=message).text = printable(text, 20_000)
    return case
