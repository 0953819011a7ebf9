"""The TypeScript client, as Playwright's own runner uses it."""

import base64
import json
import re
import shutil
import socket
import subprocess

import psutil
import pytest
from aiohttp import web

from tests.guard.network import rpc
from tests.guard.test_channels import CHANNELS, RAW, SEND, _host_page, arrived  # noqa: F401
from tests.support.npm import ROOT, npm_project
from tests.support.provider import until
from web3sentinel.config.test_options import NAMES
from web3sentinel.records.names import snake
from web3sentinel.serve.declarations import declarations
from web3sentinel.serve.server import serving

SOURCE = ROOT / "clients/playwright/src"


@pytest.fixture
def perps_config(monkeypatch):
    for name in ("http_proxy", "https_proxy", "SSL_CERT_FILE"):
        monkeypatch.delenv(name)
    npm_project("anvil")
    return str(npm_project("examples/perps") / "web3sentinel.toml")


def assert_passed(results, count):
    problems = [error["message"] for result in results.values() for error in result["errors"]]
    assert not problems, "\n".join(problems)
    assert [result["status"] for result in results.values()] == ["passed"] * count


def test_the_types_are_those_of_python():
    assert (SOURCE / "api.ts").read_text() == declarations()
    options = re.findall(r"^  (\w+)\?:", (SOURCE / "options.ts").read_text(), re.MULTILINE)
    assert set(map(snake, options)) == NAMES - {"private_key"}


@pytest.mark.parametrize("greeting", ["wrong\n", "POST / HTTP/1.1\r\n\r\n{token}\n", "{token}\n"])
def test_only_a_client_that_begins_with_the_token_is_answered(greeting):
    request = json.dumps({"id": 1, "on": 0, "name": "nothing", "args": []})
    with serving() as (port, token), socket.create_connection(("127.0.0.1", port)) as client:
        client.sendall(f"{greeting.format(token=token)}{request}\n".encode())
        try:
            answer = client.recv(1000)
        except ConnectionResetError:
            answer = b""
    assert (b"Session has no nothing" in answer) == (greeting == "{token}\n")


@pytest.mark.slow
def test_trading_on_two_workers(project, perps_config):
    results = project.results("perps.spec.ts", "--workers=2", PERPS_CONFIG=perps_config)
    assert_passed(results, 3)
    assert {result["parallelIndex"] for result in results.values()} == {0, 1}


@pytest.mark.slow
def test_the_guard_callbacks_and_a_failures_timeline(project, net):
    async def data(request):
        return web.json_response({"price": 1})

    net.routes["/data"] = data
    marked = [(SEND, [RAW], "send-"), ("eth_getBalance", [], "read-")]
    calls = [
        [json.dumps(rpc(method, *params, f"{mark}{n:02}")) for n in range(CHANNELS)]
        for method, params, mark in marked
    ]
    pinned = {"CALLS": json.dumps(calls), "SITE": net.http}
    results = project.results("blank.spec.ts", "--timeout=120000", **pinned)

    failure = results.pop("a failure")
    assert_passed(results, 3)
    assert arrived(net, range(CHANNELS), "read-") == set(range(CHANNELS))
    assert net.got("send-") + net.got(SEND) + net.got(RAW[2:]) == []
    assert "The wallet's last request differs" in failure["error"]["message"]
    (timeline,) = [one for one in failure["attachments"] if one["name"] == "web3sentinel timeline"]
    assert b"personal_sign" in base64.b64decode(timeline["body"])


@pytest.mark.slow
@pytest.mark.parametrize("victim", ["runner", "worker"])
def test_no_process_outlives_sigkill(project, perps_config, victim):
    runner = psutil.Process(
        project.start("perps.spec.ts", "--workers=1", "-g", "long", PERPS_CONFIG=perps_config).pid
    )

    def once_all_have_started():
        family = runner.children(recursive=True)
        names = " ".join(part for one in family for part in _command_of(one))
        return family if all(part in names for part in ("anvil", "main.mjs", "--type=renderer")) else None

    family = until(once_all_have_started, 120)
    (runner if victim == "runner" else runner.children()[0]).kill()
    until(lambda: not any(map(_command_of, family)), 90)


def _command_of(process):
    try:
        return process.cmdline()
    except psutil.Error:
        return []


@pytest.mark.slow
def test_the_specs_are_well_typed(project):
    specs = [shutil.copy(spec, project.folder) for spec in (project.client / "tests").glob("*.ts")]
    tsc = [
        project.client / "node_modules/.bin/tsc",
        "--noEmit",
        "--strict",
        "--skipLibCheck",
        "--module",
        "node16",
    ]
    checked = subprocess.run([*tsc, *specs], cwd=project.folder, capture_output=True, text=True)
    assert checked.stdout == ""
