import pytest

from web3sentinel.agent.findings import AgentFindings, Checked, merge
from web3sentinel.agent.tools import ReportBug
from web3sentinel.errors import UsageError
from web3sentinel.records.steps import Check, Type


def filed(book, amount, severity="low"):
    book.saw("Deposited")
    steps = [Type(target="Amount", text=amount), Check(no_text="Deposited")]
    book.checks.append(Checked(steps, "/vault", held=False, screenshot=None))
    words = {"title": f"It takes {amount}", "expected": "", "evidence": ["deposited"]}
    return book.file(ReportBug(**words, severity=severity, check=len(book.checks)))


def test_two_attempts_that_find_one_bug_make_one_finding_of_the_worse_severity():
    findings = []
    assert len(merge([filed(AgentFindings(), "-5")], findings)) == 1
    findings[0].status = "confirmed"
    assert merge([filed(AgentFindings(), "-1", "high")], findings) == []
    assert [(one.title, one.count, one.severity) for one in findings] == [("It takes -5", 2, "high")]


def test_a_second_attempts_steps_are_tried_where_the_first_were_refuted():
    findings = []
    merge([filed(AgentFindings(), "-5")], findings)
    findings[0].status = "refuted"
    assert merge([filed(AgentFindings(), "-1")], findings) == findings
    assert findings[0].steps[0].text == "-1"


def test_one_check_after_different_steps_shows_different_bugs():
    book = AgentFindings()
    assert filed(book, "-5").id != filed(book, "abc").id
    with pytest.raises(UsageError, match="cited already"):
        filed(book, "abc")
