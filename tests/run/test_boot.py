"""Booting an app, and ending it."""

import json
import signal
import subprocess
import sys

import psutil
import pytest

from tests.support.cli import COMMAND, web3sentinel
from tests.support.provider import until
from web3sentinel import Anvil
from web3sentinel.config.load import load_config
from web3sentinel.errors import ProcessError
from web3sentinel.run.boot import RunningApp

pytestmark = pytest.mark.slow
SERVER = f"{sys.executable} -m http.server --bind 127.0.0.1 $PORT"
# The server leaves its parent's process group, as a package manager's child does.
SPAWN = f"import subprocess; subprocess.run('{SERVER}', shell=True, start_new_session=True)"
DETACHED = f'{sys.executable} -c "{SPAWN}"'


def write_config(folder, command=SERVER, *, url="http://127.0.0.1:${PORT}", more="", top=""):
    path = folder / "web3sentinel.toml"
    path.write_text(f'{top}\n[app]\nurl = "{url}"\n[[app.services]]\ncommand = {json.dumps(command)}\n{more}')
    return path


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_commands_get_the_chain_and_none_of_our_secrets(tmp_path, monkeypatch):
    for name in ("QA_API_KEY", "THROWAWAY", "THEIR_OWN"):
        monkeypatch.setenv(name, f"value of {name}")
    more = '[[app.setup]]\ncommand = "env > seen"\n[wallet]\nprivate_key_env = "THROWAWAY"'
    with Anvil() as chain, RunningApp(load_config(write_config(tmp_path, more=more)), chain):
        seen = (tmp_path / "seen").read_text()
    assert f"RPC_URL={chain.url}" in seen and "CHAIN_ID=31337" in seen and "value of THEIR_OWN" in seen
    assert "QA_API_KEY" not in seen and "THROWAWAY" not in seen


def test_a_deploy_does_not_run_without_an_anvil(tmp_path):
    more = (
        '[[app.setup]]\ncommand = "touch deployed"\n[[app.setup]]\ncommand = "touch built"\ntransacts = false'
    )
    with RunningApp(load_config(write_config(tmp_path, more=more)), None):
        assert (tmp_path / "built").exists() and not (tmp_path / "deployed").exists()


@pytest.mark.parametrize(
    ("command", "more", "message"),
    [
        ("echo no such module; exit 7", "", r"exited with code 7\. Its output ends:\n  \| no such module"),
        ("echo compiling; sleep 60", "timeout = 2", r"not ready at .* within 2 s \(connection refused\)"),
    ],
)
def test_a_failed_boot_shows_the_output(tmp_path, command, more, message):
    with pytest.raises(ProcessError, match=message):
        RunningApp(load_config(write_config(tmp_path, command, more=more)), None).__enter__()


def test_a_busy_port(tmp_path, site):
    url = site()
    with pytest.raises(ProcessError, match=f"Port {url.rpartition(':')[2]} is busy"):
        RunningApp(load_config(write_config(tmp_path, url=url)), None).__enter__()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_run_that_is_ended_leaves_no_process(tmp_path, cleanup, ending):
    waiting = '[chain]\n[[flows]]\nname = "wait"\nsteps = [{ do = "check", text = "never shown" }]'
    write_config(tmp_path, DETACHED, more=waiting)
    # A background job inherits SIGINT ignored.
    run = subprocess.Popen(
        [*COMMAND, "run"],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    cleanup.callback(run.kill)

    def has_a_page():
        return any("--type=renderer" in " ".join(p.cmdline()) for p in family() if is_alive(p))

    def family():
        return psutil.Process(run.pid).children(recursive=True)

    until(lambda: _unless_one_exits(has_a_page), seconds=120)
    started = family()
    run.send_signal(ending)
    output, _ = run.communicate(timeout=60)
    until(lambda: not any(map(is_alive, started)), seconds=30)
    assert run.returncode != 0 and "Traceback" not in output, output
    if ending != signal.SIGKILL:
        report = json.loads((tmp_path / ".web3sentinel/run/report.json").read_text())
        assert (report["verdict"], report["stages"]["run"]["reason"]) == ("incomplete", "INTERRUPTED")


def _unless_one_exits(look):
    try:
        return look()
    except psutil.Error:
        return False


def test_init_writes_a_config_that_loads_and_overwrites_none(tmp_path):
    manifest = {"scripts": {"dev": "vite --port 4000"}, "dependencies": {"wagmi": "3"}}
    (tmp_path / "package.json").write_text(json.dumps(manifest))
    (tmp_path / "pnpm-lock.yaml").touch()
    assert web3sentinel(tmp_path, "init").code == 0
    config = load_config(tmp_path / "web3sentinel.toml")
    assert (config.app.url, config.app.services[0].command) == ("http://localhost:4000", "pnpm run dev")
    assert config.wallet and config.chain
    assert web3sentinel(tmp_path, "init").code == 2


def test_doctor_says_how_to_get_what_is_missing(tmp_path):
    bare = {"PATH": str(tmp_path), "HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    ran = web3sentinel(tmp_path, "doctor", env=bare | {"WEB3SENTINEL_BROWSER": ""})
    assert ran.code == 3
    assert "missing  anvil" in ran.output and "doctor --fix" in ran.output
