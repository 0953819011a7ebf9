import json

import pytest

from tests.support.reports import failed_run, report_saying
from web3sentinel.errors import UsageError
from web3sentinel.records.report import Report, Write
from web3sentinel.records.timeline import GuardDecision, Timeline
from web3sentinel.report.files import read_report, write_reports


def test_every_format_is_written_and_the_report_reads_back(tmp_path):
    out = tmp_path / "new" / "out"
    assert write_reports(failed_run(), out) == out / "report.html"
    names = {"report.json", "report.html", "junit.xml", "report.sarif", "report.md"}
    assert {path.name for path in out.iterdir()} == names
    assert read_report(out) == read_report(out / "report.json") == failed_run()


def test_json_keeps_page_text_exactly_so_that_replay_finds_the_control(tmp_path, hostile):
    report = report_saying(hostile)
    write_reports(report, tmp_path)
    assert read_report(tmp_path).findings == report.findings


def test_a_body_that_json_cannot_hold_still_gives_strict_json(written):
    write = Write(action="blocked", method="POST", url="/", body={"price": float("nan"), "raw": 2**256})
    data = json.loads(written(Report(writes=[write]), "report.json"), parse_constant=pytest.fail)
    assert data["writes"][0]["body"] == {"price": None, "raw": 2**256}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("package.json", '{"name": "app"}', "is not a web3sentinel report"),
        ("report.json", "[]", "is not a web3sentinel report"),
        ("report.html", "<!doctype html>", "is not a web3sentinel report"),
        ("report.json", '{"format": 2}', "has format 2, and this version reads format 1. Upgrade"),
        ("report.json", '{"format": 1, "verdict": "fine"}', "is not valid:\n  verdict"),
        ("report.json", '{"format": 1, "verd', "cannot be parsed"),
    ],
)
def test_a_file_that_cannot_be_read_is_explained(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(UsageError, match=message):
        read_report(tmp_path / name)


@pytest.mark.parametrize(
    "text", [r'{"\ud83d": 1}', '{"a":' * 300 + "1" + "}" * 300], ids=["surrogate", "deep"]
)
def test_an_odd_body_gets_from_the_timeline_into_the_report(tmp_path, text):
    entry = Timeline().export(GuardDecision(action="blocked", method="POST", url="/", body=json.loads(text)))
    write_reports(Report(writes=[Write.model_validate(entry)]), tmp_path)
    assert read_report(tmp_path).writes[0].body == json.loads(text.replace(r"\ud83d", "?"))


def test_a_folder_with_no_report_is_explained(tmp_path):
    with pytest.raises(UsageError, match=r"Cannot read .*report\.json: No such file"):
        read_report(tmp_path)


def test_an_out_that_is_a_file_is_explained(tmp_path):
    (tmp_path / "out").touch()
    with pytest.raises(UsageError, match="Cannot write the report to"):
        write_reports(Report(), tmp_path / "out")
