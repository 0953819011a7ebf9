"""An error that nobody foresaw ends in a short message, exit 3 and a report."""

import re
import sys
from pathlib import Path

import pytest

from tests.support.cli import web3sentinel

pytestmark = pytest.mark.slow
CONFIG = """
wallet = false
[app]
has_actions = false
[explore]
enabled = false
[[flows]]
name = "Fails"
steps = [{do = "api", url = "/gone"}]
"""


def breaking(module, name, error="KeyError('out of the blue')"):
    """The command line, with a function of ours that raises."""
    script = f"""
import web3sentinel.cli, web3sentinel.{module} as module
def broken(*arguments, **options): raise {error}
module.{name} = broken
web3sentinel.cli.main()
"""
    return [sys.executable, "-c", script]


@pytest.mark.parametrize(
    ("module", "name", "stage"),
    [
        ("audit.bundles", "write_atomically", "evidence"),
        ("run.environment", "record_traffic", "run"),
        ("report.html", "Screenshots", "report"),
    ],
)
def test_what_was_found_is_reported(tmp_path, site, module, name, stage):
    (tmp_path / "web3sentinel.toml").write_text(CONFIG)
    ran = web3sentinel(tmp_path, "run", site("<h1>Shop</h1>"), command=breaking(module, name))
    assert (ran.code, ran.report["verdict"]) == (3, "incomplete"), ran.output
    assert ran.report["stages"][stage]["reason"] == "UNEXPECTED_ERROR"
    assert [flow["status"] for flow in ran.report["flows"]] == ["failed"]
    assert "KeyError: 'out of the blue'. The traceback is in .web3sentinel/run/traceback.txt" in ran.output
    assert "in broken" in (tmp_path / ".web3sentinel/run/traceback.txt").read_text()


def test_with_no_room_for_a_report_the_terminal_has_it(tmp_path, site):
    (tmp_path / "web3sentinel.toml").write_text(CONFIG)
    full = breaking("report.files", "write_atomically", "OSError(28, 'No space left on device')")
    ran = web3sentinel(tmp_path, "run", site("<h1>Shop</h1>"), command=full)
    assert ran.code == 3
    assert "No space left on device" in ran.output and "Flows that did not pass" in ran.output


def test_any_other_command_exits_with_3(tmp_path):
    ran = web3sentinel(
        tmp_path, "recon", command=breaking("recon.scan", "scan"), env={"TMPDIR": str(tmp_path)}
    )
    assert (ran.code, len(ran.output.splitlines())) == (3, 1)
    assert "in broken" in Path(re.search(r"The traceback is in (.+)", ran.output)[1]).read_text()
