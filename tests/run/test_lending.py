"""A whole run on a dApp with another framework, wording and layout, given nothing but its URL and anvil."""

import json
import os

import pytest

from tests.support.cli import web3sentinel
from tests.support.npm import npm_project
from tests.support.provider import until
from web3sentinel import Anvil
from web3sentinel.core import block_on
from web3sentinel.process.services import free_ports, probe
from web3sentinel.process.tree import ProcessTree


@pytest.mark.slow
@pytest.mark.whole_run
@pytest.mark.timeout(1800)
def test_the_planted_bugs_are_confirmed(tmp_path):
    folder, (port,) = npm_project("tests/apps/lending"), free_ports(1)
    url = f"http://127.0.0.1:{port}"
    (tmp_path / "web3sentinel.toml").write_text("[explore]\nseconds = 800")  # on a busy machine
    with Anvil() as chain:
        env = os.environ | {"RPC_URL": chain.url, "PORT": str(port), "BUGS": "all"}
        with ProcessTree(["node", "scripts/start.js"], cwd=folder, env=env):
            until(lambda: block_on(probe(url)) is None, seconds=60)
            ran = web3sentinel(tmp_path, "run", url, "--anvil", chain.url)
    planted = {bug["rule"] for bug in json.loads((folder / "bugs.json").read_text())}
    assert (ran.code, {finding["rule"] for finding in ran.confirmed}) == (1, planted), ran.output
