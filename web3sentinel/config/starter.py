"""A first config, from what a repo's own files say."""

from pathlib import Path
from typing import Any

import tomli_w

from web3sentinel.recon.deploying import Deploy, deploy_of
from web3sentinel.recon.front_end import WALLET_LIBRARY, FrontEnd, front_end_of
from web3sentinel.recon.repo import Repo

_COMPILING_SECONDS = 600
_HEAD = "# Run it with `web3sentinel run`. Every key is described in docs/config.md of web3sentinel.\n"
_NO_DEPLOY = """\
# No deploy script was found. Set-up commands get RPC_URL and CHAIN_ID in their environment.
# [[app.setup]]
# command = "npm run deploy"
"""
_DEPLOY_ENV = "# These keep the deploy on anvil. Any key here is anvil's own, which everybody knows.\n"
_APP_ENV = "# These stand in for the app's .env file. Remove them once it has one.\n"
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
        _command("[[app.setup]]", deploy, _DEPLOY_ENV) if deploy else _NO_DEPLOY if has_a_wallet else "",
        _command("[[app.services]]", app, _APP_ENV),
        _chain_of(deploy) + _OR_A_FORK if has_a_wallet else "",
    ]
    return "\n".join(filter(None, blocks))


def _command(heading: str, step: Deploy | FrontEnd, env_note: str) -> str:
    table = _table(heading, command=step.command, directory=step.folder, timeout=_COMPILING_SECONDS)
    env = "".join(f"env.{tomli_w.dumps({name: value})}" for name, value in step.env.items())
    return table + (env and env_note + env)


def _chain_of(deploy: Deploy | None) -> str:
    if deploy is None:
        return "[chain]\n"
    settings = {"chain_id": deploy.chain_id, "abis": [deploy.abis], "deployments": deploy.deployments}
    return _table("[chain]", **settings) + f"port = {deploy.port}  # where the repo's scripts expect a node\n"


def _table(heading: str, **keys: Any) -> str:
    return f"{heading}\n{tomli_w.dumps({name: value for name, value in keys.items() if value})}"
