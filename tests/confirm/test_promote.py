import ast
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from web3sentinel.confirm.promote import write_test
from web3sentinel.errors import UsageError
from web3sentinel.records.findings import Finding
from web3sentinel.records.report import RunTarget
from web3sentinel.records.steps import Click, Open, Target, Type

TEXT = st.text(st.one_of(st.sampled_from("\"'\\\n\r{}# "), st.characters(codec="utf-8")), min_size=1)


def finding_with(text, **changes):
    steps = [Open(url=text), Click(target=Target(name=text, within=text)), Type(target=text, text=text)]
    fields = {"title": text, "actual": text, "expected": text, "subject": text, "status": "confirmed"}
    return Finding(id="a-1", rule="a", severity="low", route="/", steps=steps, **fields | changes)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(TEXT)
def test_page_text_stays_text(tmp_path_factory, text):
    file = write_test(finding_with(text), RunTarget(url=text), tmp_path_factory.mktemp("promoted"))
    _docstring, _import, test = ast.parse(file.read_text()).body
    calls = [statement.value for statement in test.body]
    assert [call.func.attr for call in calls] == ["open", "click", "type", "assert_rule"]
    given_values = [value for call in calls for value in [*call.args, *(k.value for k in call.keywords)]]
    assert {value.value for value in given_values} == {text, "a"}


def test_a_test_that_exists_is_left_alone(tmp_path):
    write_test(finding_with("x"), RunTarget(), tmp_path).write_text("edited")
    with pytest.raises(UsageError, match="File exists"):
        write_test(finding_with("x"), RunTarget(), tmp_path)
    assert (tmp_path / "test_a_1.py").read_text() == "edited"


def test_a_refuted_finding_makes_no_test(tmp_path):
    with pytest.raises(UsageError, match="would not fail"):
        write_test(finding_with("x", status="refuted"), RunTarget(), tmp_path)


def test_the_config_is_found_from_the_test(tmp_path):
    target = RunTarget(config=str(tmp_path / "web3sentinel.toml"))
    source = Path(write_test(finding_with("x"), target, tmp_path / "tests")).read_text()
    assert '@pytest.mark.dapp(config="../web3sentinel.toml")' in source
