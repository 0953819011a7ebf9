"""A start command whose grandchild is the server leaves nothing behind, however we end."""

import os
import signal
import socket
import subprocess
import sys

import psutil
import pytest
import tomli_w

from tests.support.cli import COMMAND
from tests.support.provider import until
from web3sentinel.process import keeper
from web3sentinel.process.services import free_ports

OWNER = """
import signal, sys
from web3sentinel.process.tree import ProcessTree

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it ignored
server = f"{sys.executable} -m http.server --bind 127.0.0.1 {sys.argv[1]}"
with ProcessTree(["sh", "-c", f"sh -c '{server} & wait' & wait"]):
    sys.stdin.read()
"""


def is_served(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("ending", [None, signal.SIGINT, signal.SIGKILL])
def test_no_survivor_and_no_bystander_harmed(cleanup, tmp_path, ending):
    def start(*arguments):
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)], stdin=subprocess.PIPE, cwd=tmp_path
        )
        cleanup.enter_context(process)
        cleanup.callback(process.kill)
        return process

    ours, theirs = free_ports(2)
    start("-m", "http.server", "--bind", "127.0.0.1", theirs)
    owner = start("-c", OWNER, ours)
    until(lambda: is_served(ours) and is_served(theirs), seconds=60)
    family = psutil.Process(owner.pid).children(recursive=True)
    assert len(family) >= 3

    if ending:
        owner.send_signal(ending)
    else:
        owner.stdin.close()
    owner.wait()
    until(lambda: not any(map(is_alive, family)))
    assert not is_served(ours) and is_served(theirs)


# The keeper as it runs on macOS, where one call of psutil's fails for one process that is not ours.
TROUBLED_KEEPER = """
import os, psutil, sys
from web3sentinel.process import keeper

name = sys.argv.pop(1)
real = getattr(psutil.Process, name)

def failing(process, *arguments, **options):
    if process.pid == os.getppid() or (name == "send_signal" and process.name() == "sh"):
        raise SystemError("returned a result with an exception set")
    return real(process, *arguments, **options)

setattr(psutil.Process, name, failing)
keeper.ADOPTS_ORPHANS = False
keeper.main()
"""


@pytest.mark.parametrize("call", ["environ", "send_signal"])
def test_teardown_goes_on_whatever_one_process_does(cleanup, call):
    script = "(sleep 120 & echo $!); sleep 120 & echo $!; wait"
    command = [sys.executable, "-c", TROUBLED_KEEPER, call, "sh", "-c", script]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as troubled:
        orphan, child = (psutil.Process(int(troubled.stdout.readline())) for _ in range(2))
        for process in (orphan, child):
            cleanup.callback(lambda process=process: is_alive(process) and process.kill())
        # A process has no environment to read while it turns into another program.
        until(
            lambda: all(one.name() == "sleep" and keeper.MARKER in one.environ() for one in (orphan, child))
        )
    assert (troubled.returncode, is_alive(orphan), is_alive(child)) == (0, False, False)


LAST_WORDS = """trap 'sleep 0.5; mkdir -p "$RUN_DIR/late"; exit' TERM; touch ready; sleep 120 & wait"""


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGHUP, signal.SIGKILL])
def test_a_run_that_is_ended_leaves_no_temporary_folder(cleanup, tmp_path, ending):
    (temporary := tmp_path / "temporary").mkdir()
    app = {"url": "http://127.0.0.1:${PORT}", "services": [{"command": LAST_WORDS}]}
    (tmp_path / "web3sentinel.toml").write_text(tomli_w.dumps({"app": app}))
    run = subprocess.Popen(
        [*COMMAND, "run"],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(temporary)},
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    )
    cleanup.callback(run.kill)
    until((tmp_path / "ready").exists, seconds=60)
    family = psutil.Process(run.pid).children(recursive=True)
    assert list(temporary.iterdir())

    os.killpg(run.pid, ending)

    run.wait()
    until(lambda: not any(map(is_alive, family)))
    assert list(temporary.iterdir()) == []
