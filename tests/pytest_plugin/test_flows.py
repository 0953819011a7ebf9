"""Flows as pytest items: in one process, under xdist, and on workers reached by socket."""

import json
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tests.support.model_server import call, model_server
from tests.support.tipjar import tipjar
from web3sentinel.records.findings import Finding
from web3sentinel.records.report import ActionCoverage, Report, RunTarget

pytestmark = pytest.mark.slow
TIP = [
    {"do": "open", "url": "/"},
    {"do": "connect"},
    {"do": "type", "target": "Amount", "text": "1"},
    {"do": "submit", "target": "Amount"},
]
APP = f"""
[app]
url = "http://127.0.0.1:${{PORT}}"
[[app.services]]
command = "echo $PORT $RPC_URL >> boots.log; exec '{sys.executable}' -m http.server $PORT -b 127.0.0.1"
[chain]
"""
FLOWS = """
[[flows]]
name = "home"
steps = [{ do = "check", text = "Tip jar" }]
[[flows]]
name = "admin"
steps = [{ do = "connect" }, { do = "api", url = "/admin", status = 200 }]
"""
PROMOTED = """
import time

import pytest

@pytest.mark.dapp(config="web3sentinel.toml")
def test_promoted(dapp):
    dapp.open()
    dapp.check(text="Tip jar")
    dapp.do("fund", address="$wallet", amount="7")
    dapp.do("move_time", seconds=86400, page_clock=True)
    assert dapp.page.evaluate("Date.now()") / 1000 > time.time() + 80000
"""
REPORT = ".web3sentinel/run/report.json"
EVERYTHING = f"web3sentinel.toml {REPORT} plan.json test_promoted.py"
EXPECTED = {
    "home": "passed",
    "admin": "failure",
    "broken-value-1": "failure",
    "Send tip on /": "passed",
    "Tip generously": "skipped",  # JUnit's word for an expected failure
    "test_promoted[chromium]": "passed",
}


@pytest.fixture
def project(pytester, monkeypatch, run_pytest):
    """A tip jar that shows NaN, with a config, a report, a plan and a promoted test."""
    config = pytester.path / "web3sentinel.toml"
    finding = Finding(
        id="broken-value-1",
        rule="broken-value",
        severity="high",
        status="confirmed",
        title="NaN",
        route="/",
        expected="A number.",
        actual="NaN",
        subject="fee",
        steps=TIP[:1],
    )
    action = ActionCoverage(route="/", control="Send tip", status="tested", steps=TIP, outcome="mined")
    report = Report(aim=RunTarget(config=str(config)), findings=[finding], actions=[action])
    (pytester.path / REPORT).parent.mkdir(parents=True)
    for name, text in {
        config: APP + FLOWS,
        "index.html": tipjar(html="<p>Fee: NaN</p>"),
        REPORT: report.model_dump_json(),
        "plan.json": json.dumps({"flows": [{"name": "Tip generously", "goal": "Tip 50 ETH."}]}),
        "test_promoted.py": PROMOTED,
    }.items():
        (pytester.path / name).write_text(text)
    monkeypatch.delenv("QA_MODEL", raising=False)
    return lambda *arguments: run_pytest("", "--junitxml=junit.xml", *arguments)


@pytest.fixture
def doubting_model(cleanup, monkeypatch):
    server = cleanup.enter_context(model_server(lambda _: call("finish", status="failed", summary="Unsure.")))
    for name, value in (server.environ() | {"FLOW_ATTEMPTS": "1"}).items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def socket_workers(pytester, cleanup):
    """Start two of execnet's servers, and return the flags that reach them."""

    def start_one():
        command = [sys.executable, "-u", "-m", "execnet.script.socketserver", "127.0.0.1:0"]
        server = cleanup.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        cleanup.callback(server.kill)
        port = next(found[1] for line in server.stdout if (found := re.search(r"', (\d+)\)", line)))
        return f"--tx=socket=127.0.0.1:{port}//chdir={pytester.path}"

    return lambda: ["--dist=load", "--max-worker-restart=0", start_one(), start_one()]


def outcomes(pytester):
    cases = ElementTree.parse(pytester.path / "junit.xml").iter("testcase")
    return {case.get("name"): next((part.tag for part in case), "passed") for case in cases}


@pytest.mark.parametrize("workers", ["none", "local", "socket"])
def test_results_do_not_depend_on_the_workers(project, pytester, doubting_model, socket_workers, workers):
    flags = socket_workers() if workers == "socket" else {"none": [], "local": ["-n2"]}[workers]
    result = project(f"-otestpaths={EVERYTHING}", "-rx", *flags)
    assert (result.ret, outcomes(pytester)) == (pytest.ExitCode.TESTS_FAILED, EXPECTED)
    for said in ("Step 2 of 2: Could not", 'It shows "Fee: NaN"', "failed: Unsure.", "timeline of flow"):
        assert said in result.stdout.str()
    boots = [line.split() for line in (pytester.path / "boots.log").read_text().splitlines()]
    ports, chains = map(set, zip(*boots, strict=True))
    assert len(boots) == len(ports) == len(chains) == (1 if workers == "none" else 2)


@pytest.mark.parametrize("workers", ["local", "socket"])
def test_a_lost_worker_is_never_a_pass(project, pytester, socket_workers, workers):
    pytester.makeconftest("""
        import os, signal

        def pytest_runtest_call():
            os.kill(os.getpid(), signal.SIGKILL)
    """)
    flags = socket_workers() if workers == "socket" else ["-n1"]
    result = project("-otestpaths=web3sentinel.toml", "-khome", *flags)
    assert result.ret == pytest.ExitCode.TESTS_FAILED
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*crashed while running 'web3sentinel.toml::home'*"])


def test_nothing_is_collected_or_imported_unless_it_is_named(project, pytester):
    pytester.makeconftest("""
        import sys

        def pytest_unconfigure():
            print("imported:", "web3sentinel.config.schema" in sys.modules)
    """)
    project("--co", "-q").stdout.fnmatch_lines(["1 test collected*", "imported: False"])


def test_a_named_file_is_collected_beside_its_folder_under_distinct_names(project, pytester):
    (pytester.path / "web3sentinel.toml").write_text(APP + FLOWS.replace("admin", "home"))
    listed = project("--co", "-q", ".", "web3sentinel.toml", REPORT).outlines
    assert {line for line in listed if "::" in line} == {
        "web3sentinel.toml::home",
        "web3sentinel.toml::home (2)",
        f"{REPORT}::broken-value-1",
        f"{REPORT}::Send tip on /",
        "test_promoted.py::test_promoted[chromium]",
    }


def test_a_file_with_nothing_to_test_is_an_error(project, pytester):
    (pytester.path / "web3sentinel.toml").write_text(APP)
    (pytester.path / "plan.json").write_text('{"flow": []}')
    result = project("web3sentinel.toml", "plan.json")
    result.assert_outcomes(errors=2)
    assert "has no flow to test" in result.stdout.str() and 'Did you mean "flows"?' in result.stdout.str()
