"""A start command whose grandchild is the server leaves nothing behind, however we end."""

import signal
import socket
import subprocess
import sys

import psutil
import pytest

from tests.support.provider import until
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
