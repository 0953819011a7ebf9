"""Stored data keeps opening. Add a file to stored/ for each new format, and edit none."""

import json
from pathlib import Path

import pytest

from web3sentinel.agent.plan import Plan
from web3sentinel.config.load import load_config
from web3sentinel.confirm.gate import read_baseline
from web3sentinel.fleet.state import read_state
from web3sentinel.provenance.envelope import unseal
from web3sentinel.provenance.keys import load_public_key
from web3sentinel.records.files import read_data, read_model
from web3sentinel.records.steps import Flow
from web3sentinel.report.files import read_report, write_reports

STORED = Path(__file__).with_name("stored")
READERS = {
    "config.toml": load_config,
    "report.json": read_report,
    "flow.json": lambda path: read_model(Flow, path),
    "plan.json": lambda path: read_model(Plan, path),
    "baseline.json": read_baseline,
    "baseline-2.json": read_baseline,
    "fleet-state.json": read_state,
}


def lost(stored, opened, place=""):
    """The places whose stored value is not in what was opened."""
    if isinstance(stored, dict) and isinstance(opened, dict):
        return [one for key in stored for one in lost(stored[key], opened.get(key), f"{place}.{key}")]
    if isinstance(stored, list) and isinstance(opened, list) and len(stored) == len(opened):
        return [one for pair in zip(stored, opened, strict=True) for one in lost(*pair, f"{place}[]")]
    is_shorthand = isinstance(opened, dict) and opened.get("name") == stored  # a target given by its name
    return [] if stored == opened or is_shorthand else [place]


@pytest.mark.parametrize("name", READERS)
def test_it_opens_whole(name):
    opened = READERS[name](STORED / name).model_dump(mode="json", by_alias=True)
    assert lost(read_data(STORED / name), opened) == []


def test_a_stored_report_can_be_written_again(tmp_path):
    write_reports(read_report(STORED / "report.json"), tmp_path)
    assert lost(read_data(STORED / "report.json"), json.loads((tmp_path / "report.json").read_text())) == []


def test_a_stored_attestation_verifies():
    chain = unseal(STORED / "attestation.json", load_public_key(STORED / "attestation.pub"))
    assert [attempt.result for attempt in chain.attempts] == ["failed", "passed"]
