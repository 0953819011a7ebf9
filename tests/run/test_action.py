"""The GitHub Action's scripts, with programs that record their arguments for `web3sentinel` and `gh`."""

import os
import subprocess

import pytest

from tests.support.npm import ROOT


@pytest.fixture
def step(tmp_path):
    def run(script, program, body, **variables):
        file = tmp_path / "web3sentinel/bin" / program
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f'#!/bin/bash\nprintf "%s\\n" "$@" > "$RUNNER_TEMP/arguments"\n{body}')
        file.chmod(0o755)
        (tmp_path / "web3sentinel-run").mkdir(exist_ok=True)
        for name in "report.json", "report.md":
            (tmp_path / "web3sentinel-run" / name).write_text("A report")
        files = {name: str(tmp_path / name) for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
        given = {"RUNNER_TEMP": str(tmp_path), "PATH": f"{file.parent}:{os.environ['PATH']}"}
        subprocess.run([ROOT / "action" / script], env=files | given | variables, cwd=tmp_path, check=True)
        return (tmp_path / "arguments").read_text().splitlines()

    return run


def test_a_run_keeps_its_exit_code_and_the_next_compares_with_it(step, tmp_path):
    first = step("run.sh", "web3sentinel", "exit 1", ARGUMENTS='--goal "Buy $(id)"')
    assert (first[-2:], "--compare" in first) == (["--goal", "Buy $(id)"], False)
    assert (tmp_path / "GITHUB_OUTPUT").read_text() == "code=1\nreported=true\n"
    assert step("run.sh", "web3sentinel", "", ARGUMENTS="")[-2] == "--compare"


@pytest.mark.parametrize(
    ("found", "request_made"),
    [("", ["POST", "repos/o/r/issues/7/comments"]), ("42", ["PATCH", "repos/o/r/issues/comments/42"])],
)
def test_there_is_one_comment(step, found, request_made):
    given = {"GITHUB_JOB": "dapp", "GITHUB_REPOSITORY": "o/r", "PULL_REQUEST": "7"}
    assert step("comment.sh", "gh", f"echo {found}", **given)[3:5] == request_made
