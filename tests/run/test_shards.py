"""`merge`, on reports as shards leave them."""

import pytest

from tests.support.cli import web3sentinel
from tests.support.tipjar import tipjar
from web3sentinel import Anvil
from web3sentinel.config.schema import Config
from web3sentinel.errors import UsageError
from web3sentinel.records.findings import Finding
from web3sentinel.records.report import LEFT_TO_OTHERS, ActionCoverage, Report, Stage
from web3sentinel.records.steps import Connect
from web3sentinel.report.files import write_reports
from web3sentinel.run.merging import merge


@pytest.fixture
def shard(tmp_path):
    def write(part, probes, findings=()):
        actions = [
            ActionCoverage(id=name, route="/", control=name, steps=[Connect()], status="tested")
            if name in probes
            else ActionCoverage(
                id=name,
                route="/",
                control=name,
                steps=[Connect()],
                status="partly tested",
                reason=LEFT_TO_OTHERS,
            )
            for name in ("Buy", "Sell")
        ]
        stages = {"explore": Stage(status="complete")}
        write_reports(
            Report(shard=(part, 2), actions=actions, findings=findings, stages=stages), tmp_path / str(part)
        )
        return tmp_path / str(part)

    return write


def test_all_the_parts_pass_and_a_missing_one_does_not(shard, tmp_path):
    parts = [shard(1, ["Buy"]), shard(2, ["Sell"])]
    whole = merge(parts, Config(), tmp_path / "out")
    assert (whole.verdict, [action.status for action in whole.actions]) == ("pass", ["tested", "tested"])
    half = merge(parts[:1], Config(), tmp_path / "out")
    assert (half.verdict, half.stages["merge"].detail) == ("incomplete", "No report has shard 2/2.")


def test_an_action_that_no_shard_has_probed_is_no_pass(shard, tmp_path):
    merged = merge([shard(1, ["Buy"]), shard(2, [])], Config(), tmp_path / "out")
    assert (merged.verdict, merged.stages["merge"].reason) == ("incomplete", "PART_MISSING")


def test_a_finding_that_one_shard_has_confirmed_stands(shard, tmp_path):
    bug = {"id": "x-1", "rule": "x", "severity": "high", "route": "/", "title": "X"}
    parts = [shard(1, ["Buy"], [Finding(**bug, status="confirmed")]), shard(2, ["Sell"], [Finding(**bug)])]
    merged = merge(parts, Config(), tmp_path / "out")
    assert (merged.verdict, len(merged.findings)) == ("fail", 1)


def test_the_same_shard_twice_is_refused(shard, tmp_path):
    with pytest.raises(UsageError, match="1/2, 1/2"):
        merge([shard(1, ["Buy"])] * 2, Config(), tmp_path / "out")


@pytest.mark.slow
def test_one_shard_probes_an_action_and_the_merged_report_has_its_bug(site, tmp_path):
    url = site(tipjar("onError = () => say('Thank you!')"))
    with Anvil() as anvil:
        ran = [
            web3sentinel(tmp_path, "run", url, "--anvil", anvil.url, "--shard", f"{n}/2", "--out", n)
            for n in "12"
        ]
    assert sorted(one.code for one in ran) == [0, 1]
    for _ in range(2):
        merged = web3sentinel(tmp_path, "merge", "1", "2")
        assert (merged.code, [action["status"] for action in merged.report["actions"]]) == (1, ["tested"])
    assert all(
        (tmp_path / ".web3sentinel/run" / one[file]).exists()
        for one in merged.confirmed
        for file in ("screenshot", "trace")
    )
