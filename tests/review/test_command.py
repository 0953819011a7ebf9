import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from typer.testing import CliRunner

from tests.support.model_server import http_error, model_server, text_of
from tests.support.servers import serve
from web3sentinel.cli import app
from web3sentinel.errors import UsageError
from web3sentinel.review.service import MAX_BODY_BYTES, TOKEN_VARIABLE, audit_app

REMOVAL = (
    '--- a/test_a.py\n+++ b/test_a.py\n@@ -1,2 +0,0 @@\n-def test_empty():\n-    assert parse("") is None\n'
)


def addition(name, lines):
    return f"--- /dev/null\n+++ b/{name}\n@@ -0,0 +1,{len(lines)} @@\n" + "".join(
        f"+{line}\n" for line in lines
    )


def audit(*arguments, diff=None, env=None):
    env = {"QA_MODEL": None} | (env or {})
    command = ["audit-diff", *map(str, arguments)]
    with ThreadPoolExecutor() as thread:  # Playwright's loop may be running on this one
        return thread.submit(CliRunner().invoke, app, command, diff, env, catch_exceptions=False).result()


def outcome(*arguments, **options):
    done = audit("--json", *arguments, **options)
    return done.exit_code, json.loads(done.stdout)["risk"]


def test_a_file_and_standard_input(tmp_path):
    (path := tmp_path / "a..b.diff").write_text(REMOVAL)
    assert outcome(path) == outcome("-", diff=REMOVAL) == outcome(diff=REMOVAL) == (1, "high")
    assert outcome(diff=addition("a.py", ["x = 1"])) == (0, "low")
    assert outcome(diff=b"\xff\xfe\0") == outcome(tmp_path) == outcome(tmp_path / "absent") == (3, "unknown")
    assert audit(path).stdout == (
        "high: Tests are removed or weakened in 1 place.\n"
        "  high   test_a.py:1  The test `test_empty` was removed\n"
    )


def test_a_git_range_is_read_with_whole_files(repo):
    rows = [f"    '{letter}',\n" for letter in "abcdefghi"]
    test = "@pytest.mark.parametrize('x', [\n{}])\ndef test_x(x):\n    assert x\n"
    repo.commit({"test_x.py": test.format("".join(rows))})
    repo.git("config", "diff.external", "false")
    repo.write({"test_x.py": test.format("".join(rows[:4] + rows[5:]))})
    assert outcome("--git", "HEAD", "--repo", repo.path) == (1, "high")
    repo.commit({})
    assert outcome("HEAD~..HEAD", "--repo", repo.path) == (1, "high")
    assert outcome(diff=repo.git("show")) == (0, "medium")
    assert outcome("nope..HEAD", "--repo", repo.path) == outcome("--git=--stat") == (3, "unknown")


@pytest.mark.parametrize(
    "diff, reply, expected",
    [(REMOVAL, "low", (1, "high")), (addition("a.py", ["x"]), "high", (0, "low"))],
)
def test_the_model_changes_neither_the_risk_nor_the_exit_code(diff, reply, expected):
    with model_server(lambda request: {"risk": reply}) as server:
        done = audit("--json", diff=diff, env=server.environ())
        shown = audit(diff=diff, env=server.environ()).stdout
    answer = json.loads(done.stdout)
    assert (done.exit_code, answer["risk"]) == expected
    assert answer["second_opinion"]["risk"] == reply
    assert f"which does not count: {reply}" in shown
    assert server.requests[0]["temperature"] == 0.1


@pytest.mark.parametrize(
    "reply, reason",
    [
        (http_error(401), "AI_PROVIDER_UNAVAILABLE"),
        ("prose", "AI_OUTPUT_INVALID"),
        (
            {"risk": "high", "concerns": [{"file": "test_a.py", "line": 99, "reason": "?"}]},
            "AI_OUTPUT_INVALID",
        ),
    ],
)
def test_a_failing_model_is_incomplete(reply, reason):
    with model_server(lambda request: reply) as server:
        done = audit("--json", diff=REMOVAL, env=server.environ())
    opinion = json.loads(done.stdout)["second_opinion"]
    assert (done.exit_code, opinion["status"], opinion["reason"], opinion["risk"]) == (
        1,
        "incomplete",
        reason,
        None,
    )


def test_no_token_is_spent_on_nothing():
    with model_server() as server:
        assert outcome(diff="not a diff", env=server.environ()) == (3, "unknown")
        assert outcome(diff=addition("yarn.lock", ["a"]), env=server.environ()) == (0, "low")
        assert outcome("--no-model", diff=REMOVAL, env=server.environ()) == (1, "high")
    assert server.requests == []


def test_the_model_gets_every_line_in_pieces_and_no_secret():
    key = "4c0883a6" * 8
    lines = [f"value_{number} = {number}" for number in range(2000)] + ["§" * 30_000, f"pk = '0x{key}'"]
    with model_server(lambda request: {"risk": "low"}) as server:
        audit(diff=addition("a.py", lines) + addition("yarn.lock", ["locked"]), env=server.environ())
    pieces = [text_of(request, last=True) for request in server.requests]
    sent = "".join(pieces)
    assert max(map(len, pieces)) <= 12_000
    assert all(f"+{line}\n" in sent for line in lines[:2000])
    assert sent.count("§") == 30_000
    assert key not in sent
    assert "locked" not in sent


def post(url, body, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    try:
        response = urlopen(Request(url, body.encode(), headers))
    except HTTPError as error:
        response = error
    with response:
        return response.status, json.load(response)["risk"]


def test_the_service():
    as_json = {"Content_Type": "application/json"}
    with serve(audit_app()) as url:
        url += "/audit"
        assert post(url, REMOVAL) == post(url, json.dumps({"diff": REMOVAL}), **as_json) == (200, "high")
        assert post(url, "not a diff") == (422, "unknown")
        assert post(url, '{"diff": 1}', **as_json) == post(url, "[" * 9999, **as_json) == (400, "unknown")
        assert post(url, "x" * (MAX_BODY_BYTES + 1)) == (413, "unknown")
        assert post(url, REMOVAL, Origin="http://127.0.0.1:1") == (403, "unknown")


def test_serving_with_a_token(monkeypatch):
    monkeypatch.setenv(TOKEN_VARIABLE, "open-sesame")
    command = [sys.executable, "-m", "web3sentinel.cli", "audit-diff", "--serve", "--no-model", "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:")
            assert post(url, REMOVAL) == post(url, REMOVAL, Authorization="Bearer é") == (401, "unknown")
            assert post(url, REMOVAL, Authorization="Bearer open-sesame") == (200, "high")
        finally:
            process.terminate()


def test_serving_off_loopback_needs_a_token():
    with pytest.raises(UsageError, match=TOKEN_VARIABLE):
        audit("--serve", "--host", "0.0.0.0", env={TOKEN_VARIABLE: None})
