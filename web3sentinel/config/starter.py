"""A first config, from a repo's package.json."""

import json
import re
from pathlib import Path

from web3sentinel.errors import UsageError
from web3sentinel.records.files import read_data

_PACKAGE_MANAGERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_DEFAULT_PORTS = {
    "next": 3000,
    "nuxt": 3000,
    "astro": 4321,
    "@angular/core": 4200,
    "vite": 5173,
    "parcel": 1234,
}
_WALLET_LIBRARY = re.compile(r"wagmi|viem|ethers|web3|rainbowkit|connectkit|reown|privy|thirdweb|metamask")
_PORT_IN_SCRIPT = re.compile(r"(?:--port[= ]|-p |PORT=)(\d+)")

_TEMPLATE = """\
# Run it with `web3sentinel run`. Every key is described in docs/config.md of web3sentinel.
{no_wallet}
[app]
url = "http://localhost:{port}"

# Set-up commands and services get RPC_URL and CHAIN_ID in their environment.
# [[app.setup]]
# command = {deploy}

[[app.services]]
command = {start}
{chain}
# [[flows]]
# name = "connect"
# steps = [
#   {{ do = "open", url = "/" }},
#   {{ do = "connect" }},
# ]
"""
_CHAIN = """
# As it stands, this starts an empty anvil. To fork a network, name the variable that holds its URL.
[chain]
# fork_env = "FORK_URL"
# fund = { "0xYourToken" = "1000" }
"""


def starter_config(repo: Path) -> str:
    manifest = read_data(repo / "package.json")
    try:
        scripts = dict(manifest.get("scripts", {}))
        dependencies = {**manifest.get("dependencies", {}), **manifest.get("devDependencies", {})}
    except (AttributeError, TypeError, ValueError):
        raise UsageError(f"{repo / 'package.json'} is not a package manifest.") from None
    start = next((name for name in ("dev", "start", "serve", "preview") if name in scripts), None)
    if start is None:
        raise UsageError(f"{repo / 'package.json'} has no dev, start, serve or preview script.")

    manager = next((tool for lock, tool in _PACKAGE_MANAGERS.items() if (repo / lock).exists()), "npm")
    stated_port = _PORT_IN_SCRIPT.search(str(scripts[start]))
    usual_port = next((port for name, port in _DEFAULT_PORTS.items() if name in dependencies), 3000)
    # A monorepo's root does not list what its apps use.
    monorepo = "workspaces" in manifest or (repo / "pnpm-workspace.yaml").exists()
    has_wallet = monorepo or any(map(_WALLET_LIBRARY.search, dependencies))
    return _TEMPLATE.format(
        no_wallet="" if has_wallet else "\nwallet = false  # package.json names no wallet library\n",
        port=stated_port[1] if stated_port else usual_port,
        deploy=json.dumps(f"{manager} run deploy"),
        start=json.dumps(f"{manager} run {start}"),
        chain=_CHAIN if has_wallet else "",
    )
