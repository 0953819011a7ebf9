"""Deploy and serve tests/apps/lending, with all its bugs, on an anvil of its own."""

import os
from contextlib import contextmanager

from tests.support.npm import npm_project
from tests.support.provider import until
from web3sentinel import Anvil
from web3sentinel.core import block_on
from web3sentinel.process.services import free_ports, probe
from web3sentinel.process.tree import ProcessTree


@contextmanager
def lending():
    """Yield its URL and its chain."""
    folder, (port,) = npm_project("tests/apps/lending"), free_ports(1)
    url = f"http://127.0.0.1:{port}"
    with Anvil() as chain:
        env = os.environ | {"RPC_URL": chain.url, "PORT": str(port), "BUGS": "all"}
        with ProcessTree(["node", "scripts/start.js"], cwd=folder, env=env):
            until(lambda: block_on(probe(url)) is None, seconds=60)
            yield url, chain
