"""A first config, from what a repo's own files say."""

from pathlib import Path
from typing import Any

import tomli_w

from web3sentinel.recon.deploying import Deploy, deploy_of
from web3sentinel.recon.front_end import WALLET_LIBRARY, front_end_of
from web3sentinel.recon.repo import Repo

_USUAL_NODE_PORT = 8545
_COMPILING_SECONDS = 600
_HEAD = "# Run it with `web3sentinel run`. Every key is described in docs/config.md of web3sentinel.\n"
_NO_DEPLOY = """\
# No deploy script was found. Set-up commands get RPC_URL and CHAIN_ID in their environment.
# [[app.setup]]
# command = "npm run deploy"
"""
_OR_A_FORK = """\
# This starts an empty anvil. To fork a network, name the variable that holds its URL:
# fork_env = "FORK_URL"
"""


def starter_config(root: Path) -> str:
    repo = Repo(root)
    app, deploy = front_end_of(repo), deploy_of(repo)
    has_a_wallet = deploy or any(map(WALLET_LIBRARY.search, repo.dependencies))
    blocks = [
        _HEAD + ("" if has_a_wallet else "wallet = false  # no package.json names a wallet library\n"),
        _table("[app]", url=f"http://localhost:{app.port}"),
        _setup_of(deploy) if deploy else _NO_DEPLOY if has_a_wallet else "",
        _table("[[app.services]]", command=app.command, directory=app.folder, timeout=_COMPILING_SECONDS),
        _chain_of(deploy) + _OR_A_FORK if has_a_wallet else "",
    ]
    return "\n".join(filter(None, blocks))


def _setup_of(deploy: Deploy) -> str:
    table = _table(
        "[[app.setup]]", command=deploy.command, directory=deploy.folder, timeout=_COMPILING_SECONDS
    )
    return table + "".join(
        f"env.{tomli_w.dumps({name: value}).strip()}  # anvil's first key\n"
        for name, value in deploy.env.items()
    )


def _chain_of(deploy: Deploy | None) -> str:
    if deploy is None:
        return "[chain]\n"
    settings = {"chain_id": deploy.chain_id, "abis": [deploy.abis], "deployments": deploy.deployments}
    return (
        _table("[chain]", **settings)
        + f"port = {_USUAL_NODE_PORT}  # where the repo's scripts expect a node\n"
    )


def _table(heading: str, **keys: Any) -> str:
    return f"{heading}\n{tomli_w.dumps({name: value for name, value in keys.items() if value})}"
