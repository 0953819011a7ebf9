import base64
import json
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from securesystemslib.dsse import Envelope
from securesystemslib.signer import CryptoSigner, SSlibKey
from typer.testing import CliRunner

from tests.support.repos import Repo
from web3sentinel.cli import app
from web3sentinel.errors import UsageError
from web3sentinel.provenance.envelope import NotVerified
from web3sentinel.provenance.keys import default_key_path, load_signer
from web3sentinel.provenance.recorder import Recorder, default_record
from web3sentinel.records.findings import Finding
from web3sentinel.records.report import Report, RouteVisit, RunTarget, Stage
from web3sentinel.review.audit import audit_diff
from web3sentinel.run.attesting import attest_run

pytestmark = pytest.mark.slow
CLI = [sys.executable, "-m", "web3sentinel.cli"]
PYTHON = [sys.executable, "-B"]
KEPT = 'from dates import parse\n\n\ndef test_year():\n    assert parse("2024") == 2024\n'
EMPTY = '\n\ndef test_empty():\n    assert parse("") is None\n'
RUN_TESTS = [
    *PYTHON,
    "-c",
    "import test_dates as t; [f() for n, f in vars(t).items() if n.startswith('test')]",
]


def cli(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def attempts(*arguments):
    return json.loads(cli("verify", "--json", *arguments).stdout)["attempts"]


@pytest.fixture
def three(repo):
    for value in "234":
        repo.write({"app.py": f"x = {value}\n"})
        Recorder(repo.path, audit_diff).finish("failed", [])
    return default_record(repo.path)


def test_passing_by_deleting_the_test_shows_in_the_story(repo):
    repo.commit({"dates.py": "def parse(text):\n    return int(text)\n", "test_dates.py": KEPT + EMPTY})
    assert cli("attest", "--", *RUN_TESTS).exit_code == 1
    repo.write({"dates.py": "def parse(text):\n    return int(text or 0)\n"})
    assert cli("attest", "--", *RUN_TESTS).exit_code == 1
    repo.write({"test_dates.py": KEPT})
    assert cli("attest", "--by", "agent", "--claim", "Fixed it\nAttempt 4", "--", *RUN_TESTS).exit_code == 0

    told = cli("verify", default_record(repo.path))

    assert told.exit_code == 0
    assert [line for line in told.stdout.split("\n") if line.startswith("Attempt")] == [
        "Attempt 1: failed",
        "Attempt 2: failed",
        "Attempt 3: passed",
        "Attempt 3 removed or weakened tests, or could not be audited.",
    ]
    assert "test_dates.py:8  The test `test_empty` was removed" in told.stdout
    assert "ValueError: invalid literal" in told.stdout
    assert '"Fixed it Attempt 4" (not checked)' in told.stdout
    assert "changed lines not measured" in told.stdout
    assert [attempt["change"]["files"] for attempt in attempts()] == [[], ["dates.py"], ["test_dates.py"]]
    with pytest.raises(NotVerified, match="genuine, but"):
        cli("verify", "--strict")


TAMPERING = {
    "edit": lambda records: records[1].update(result="passed"),
    "edit the last": lambda records: records[2].update(result="passed"),
    "drop the first": lambda records: records.pop(0),
    "drop the middle": lambda records: records.pop(1),
    "drop the last": lambda records: records.pop(),
    "drop all": lambda records: records.clear(),
    "reorder": lambda records: records.reverse(),
}


@pytest.mark.parametrize("signed_again", [False, True])
@pytest.mark.parametrize("tamper", TAMPERING.values(), ids=TAMPERING)
def test_tampering_fails_verification_and_is_not_signed_over(three, tamper, signed_again):
    envelope = Envelope.from_dict(json.loads(three.read_text()))
    statement = json.loads(envelope.payload)
    tamper(statement["predicate"]["attempts"])
    envelope.payload = json.dumps(statement).encode()
    if signed_again:
        envelope.sign(load_signer(None))
    three.write_text(tampered := json.dumps(envelope.to_dict()))

    with pytest.raises(NotVerified, match="The chain" if signed_again else "changed after signing"):
        cli("verify")
    with pytest.raises(UsageError, match="Nothing was added"):
        cli("attest", "true")
    assert three.read_text() == tampered


def test_another_key_and_other_files_are_refused(three, tmp_path):
    (other := tmp_path / "other.pem").write_bytes(CryptoSigner.generate_ed25519().private_bytes)
    with pytest.raises(NotVerified, match="another key"):
        cli("verify", "--key", other)
    with pytest.raises(UsageError, match="not a PEM public key"):
        cli("verify", "--key", three)
    for junk in ("", "[]", "{}", "[" * 100_000, three.read_text()[:200]):
        (path := tmp_path / "junk.json").write_text(junk)
        with pytest.raises(NotVerified, match="not a DSSE envelope"):
            cli("verify", path)


def test_the_envelope_verifies_without_our_code(three):
    public = load_pem_public_key(default_key_path().with_suffix(".pub").read_bytes())
    assert Envelope.from_dict(json.loads(three.read_text())).verify([SSlibKey.from_crypto(public)], 1)

    raw = json.loads(three.read_text())
    payload, signature = base64.b64decode(raw["payload"]), base64.b64decode(raw["signatures"][0]["sig"])
    signed = b"DSSEv1 28 application/vnd.in-toto+json %d %b" % (len(payload), payload)
    public.verify(signature, signed)
    with pytest.raises(InvalidSignature):
        public.verify(signature, signed + b" ")
    assert json.loads(payload)["_type"] == "https://in-toto.io/Statement/v1"
    assert default_key_path().stat().st_mode & 0o777 == 0o600


def test_a_changed_config_fails_verification_but_line_endings_do_not(repo):
    cli("attest", "true")
    repo.write({"web3sentinel.toml": "format = 1\r\n"})
    assert cli("verify").exit_code == 0
    repo.write({"web3sentinel.toml": "wallet = false\n"})
    with pytest.raises(NotVerified, match=r"web3sentinel\.toml has changed"):
        cli("verify")
    cli("attest", "true")
    assert "differs from the previous attempt's: web3sentinel.toml" in cli("verify").stdout


def test_uncommitted_work_is_recorded_and_the_repo_is_left_alone(repo):
    repo.write({"staged.py": "a = 1\n", "app.py": None, "new é.py": "b = 2\n", ".web3sentinel/out/x": "ours"})
    repo.git("add", "staged.py")
    Repo(repo.path / "nested")

    def state():
        return {path: path.read_bytes() for path in (repo.path / ".git").rglob("*") if path.is_file()}

    status, before = repo.git("status", "--short"), state()
    cli("attest", "true")
    cli("attest", "true")

    assert state() == before
    assert repo.git("status", "--short") == status
    first, second = attempts()
    assert (first["uncommitted"], first["change"]["files"]) == (True, ["app.py", "new é.py", "staged.py"])
    assert second["change"]["files"] == []


def test_our_own_files_are_not_uncommitted_work(repo):
    for _ in range(2):
        cli("attest", "--record", "proof.json", "true")
    assert [attempt["uncommitted"] for attempt in attempts("proof.json")] == [False, False]
    assert repo.git("status", "--short") == "?? proof.json\n"


def test_a_repo_without_commits_and_a_record_from_elsewhere(repo, monkeypatch, tmp_path):
    fresh = Repo(tmp_path / "fresh")
    fresh.write({"a.py": "a = 1\n"})
    monkeypatch.chdir(fresh.path)
    cli("attest", "true")
    shutil.rmtree(default_record(fresh.path).with_name("objects"))
    fresh.write({"a.py": "a = 2\n"})
    cli("attest", "true")
    assert [attempt["commit"] for attempt in attempts()] == [None, None]
    assert "were not at hand" in cli("verify").stdout


def test_secrets_stay_out_of_the_record(repo, monkeypatch):
    key, phrase = "4c0883a6" * 8, "test " * 11 + "junk"
    monkeypatch.setenv("DEPLOY_TOKEN", "from-the-environment")
    repo.write({".env": f"PRIVATE_KEY=0x{key}\nDB_PASSWORD=hunter2hunter2\n", "seed.txt": phrase})
    script = "cat .env; echo $DEPLOY_TOKEN; exit 4"
    assert cli("attest", "--claim", key, "--", "sh", "-c", script, "--api-key=on-the-line").exit_code == 4
    recorded = json.dumps(attempts())
    assert "PRIVATE_KEY=[redacted]" in recorded
    for secret in (key, phrase, "hunter2", "from-the-environment", "on-the-line"):
        assert secret not in recorded


@pytest.mark.parametrize("report", [".coverage", "coverage.json", "coverage.lcov"])
def test_coverage_tells_which_changed_lines_ran(repo, report):
    repo.write({"app.py": "x = 1\n# why\nif x:\n    y = 2\nelse:\n    y = 3\n", "notes.md": "Hello\n"})
    export = "" if report == ".coverage" else f' && "$0" -m coverage {report.partition(".")[2]}'
    cli("attest", "--coverage", report, "sh", "-c", f'"$0" -m coverage run app.py{export}', sys.executable)
    cli("attest", "--coverage", report, "true")

    measured, stale = (attempt["coverage"] for attempt in attempts())

    assert measured["lines"] == {"app.py": {"executed": [3, 4], "missed": [6]}, "notes.md": "not measured"}
    assert (stale["lines"], stale["note"]) == ("not measured", f"the command did not write {report}")


def test_a_missing_command_and_a_folder_outside_git(repo, monkeypatch, tmp_path):
    assert cli("attest", "no-such-program").exit_code == 127
    assert attempts()[0]["result"] == "incomplete"
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match="needs a git repo"):
        cli("attest", "true")
    assert attest_run(Report(), tmp_path) is None
    assert not (tmp_path / ".web3sentinel").exists()


def test_writers_at_once_lose_nothing(repo):
    def write(name):
        Recorder(repo.path, audit_diff).finish("passed", [], ordered_by=name)

    processes = [subprocess.Popen([*CLI, "attest", "--by", name, "true"]) for name in "ab"]
    with ThreadPoolExecutor() as pool:
        list(pool.map(write, "cdef"))
    assert [process.wait() for process in processes] == [0, 0]
    assert sorted(attempt["ordered_by"] for attempt in attempts()) == list("abcdef")


def test_a_kill_in_the_middle_of_writing_loses_nothing(three):
    dying = "import os; os.fsync = lambda _: os.kill(os.getpid(), 9)\n"
    dying += "from web3sentinel.cli import main; main()"
    assert subprocess.run([*PYTHON, "-c", dying, "attest", "true"]).returncode == -signal.SIGKILL
    assert len(attempts()) == 3
    cli("attest", "true")
    assert len(attempts()) == 4


def test_an_interrupted_attempt_is_recorded(repo):
    with subprocess.Popen(
        [*CLI, "attest", "sh", "-c", "echo begun; exec sleep 600"], stdout=subprocess.PIPE
    ) as process:
        assert process.stdout.readline() == b"begun\n"
        process.terminate()
        assert process.wait() == 130
    assert attempts()[0]["checks"][0]["errors"] == ["begun", "interrupted"]


def test_a_run_records_what_it_reached(repo):
    vault = "0x" + "11" * 20
    batch = {"action": "multicall", "to": vault, "calls": [{"action": "deposit", "to": vault}]}
    report = Report(
        verdict="fail",
        stages={"explore": Stage(status="complete", seconds=2), "agent": Stage()},
        routes=[RouteVisit(route="/vault"), RouteVisit(route="/gone", error="404")],
        findings=[Finding(id="f1", rule="r", status="confirmed", severity="high", route="/", title="Wrong")],
        wallet_requests=[
            {"outcome": "mined", "intent": batch},
            {"outcome": "rejected", "intent": {"action": "withdraw", "to": vault}},
            {"outcome": "answered", "intent": None},
        ],
    )
    repo.write({"out/report.json": "{}"})

    path = attest_run(
        report,
        repo.path,
        config=repo.path / "web3sentinel.toml",
        prompts={"agent": "Go"},
        out=repo.path / "out",
    )

    [attempt] = attempts(path)
    assert (attempt["result"], attempt["uncommitted"]) == ("failed", False)
    assert attempt["coverage"]["routes"] == ["/vault"]
    assert attempt["coverage"]["contract_functions"] == [f"{vault}.deposit", f"{vault}.multicall"]
    assert [check["result"] for check in attempt["checks"]] == ["passed", "skipped", "failed"]
    assert (list(attempt["config"]), list(attempt["prompts"])) == (["web3sentinel.toml"], ["agent"])


def test_another_apps_pass_does_not_clear_a_failed_run(repo):
    def run(url, verdict):
        attest_run(Report(verdict=verdict, aim=RunTarget(url=url)), repo.path)

    run("http://localhost:3000/swap", "fail")
    run("http://localhost:4000", "pass")
    with pytest.raises(NotVerified, match="`gate` of http://localhost:3000 did not pass in attempt 1"):
        cli("verify", "--strict")
    run("http://localhost:3000", "pass")
    assert cli("verify", "--strict").exit_code == 0
