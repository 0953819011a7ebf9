from xml.etree.ElementTree import fromstring

import pytest

from tests.support.reports import failed_run, finding, report_saying
from web3sentinel.records.findings import finding_id
from web3sentinel.records.report import Report, Stage


@pytest.fixture
def junit(written):
    return lambda report: fromstring(written(report, "junit.xml"))


def names_with(root, outcome):
    return [case.get("name") for case in root.findall(f".//testcase[{outcome}]")]


def test_only_what_fails_the_run_is_a_failure(junit):
    root = junit(failed_run())
    failures = ["verdict", "Close a position", finding_id("amount-mismatch"), finding_id("double-submit")]
    assert names_with(root, "failure") == failures
    assert (root.get("failures"), root.get("errors")) == ("4", "0")
    assert {"agent", "Stake on /vault", finding_id("misleading-label")} < set(names_with(root, "skipped"))


def test_the_gates_severity_decides_what_is_a_failure(junit):
    root = junit(Report(verdict="pass", fail_on="critical", findings=[finding("stale-value", "high")]))
    assert (root.get("failures"), root.get("errors"), root.get("skipped")) == ("0", "0", "1")


def test_an_incomplete_run_is_an_error_even_with_no_stage(junit):
    assert names_with(junit(Report()), "error") == ["verdict"]


def test_an_incomplete_stage_gives_its_cause(junit):
    stage = Stage(status="incomplete", reason="APP_UNREACHABLE", detail="refused")
    error = junit(Report(stages={"boot": stage})).find(".//testcase[@name='boot']/error")
    assert error.get("message") == "APP_UNREACHABLE: refused"


def test_page_text_adds_no_element(junit, hostile):
    def tags(text):
        return [element.tag for element in junit(report_saying(text)).iter()]

    assert tags(hostile) == tags("plain")
