"""Deploy and serve examples/perps against an anvil."""

import json
import os
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.npm import npm_project
from web3sentinel.core import block_on
from web3sentinel.process.tree import ProcessTree


@dataclass(frozen=True)
class Perps:
    url: str
    deployment: dict
    """`chainId`, `block`, `owner`, and `contracts`: `usdc`, `oracle`, `exchange` and `vault`."""
    deployment_file: Path


@contextmanager
def perps(chain, *, bugs=(), venue_url=None):
    """Yield a `Perps`. `chain` is a started `Anvil`, which learns the ABIs and names, or an anvil's URL.

    `bugs` is a list of names, or "all".
    """
    contracts, app = npm_project("anvil"), npm_project("examples/perps")
    with tempfile.TemporaryDirectory() as folder:
        file, port = Path(folder, "deployment.json"), _free_port()
        env = os.environ | {
            "RPC_URL": getattr(chain, "url", chain),
            "DEPLOYMENT_FILE": str(file),
            "PORT": str(port),
            "PERPS_BUGS": bugs if isinstance(bugs, str) else ",".join(bugs),
            "VENUE_URL": venue_url or "",
            "NODE_ENV": "production",
            "NEXT_TELEMETRY_DISABLED": "1",
        }
        subprocess.run(
            ["node", "scripts/deploy.mjs"], cwd=app, env=env, check=True, stdout=subprocess.DEVNULL
        )
        if not isinstance(chain, str):
            chain.decoder.load([contracts / "out", file])
        with ProcessTree(["node", "server/main.mjs"], cwd=app, env=env) as server:
            assert block_on(server.wait_for_output("Perps is ready", timeout=120)), server.tail()
            yield Perps(f"http://127.0.0.1:{port}", json.loads(file.read_text()), file)


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
