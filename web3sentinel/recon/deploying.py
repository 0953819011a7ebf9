"""How a repo deploys its contracts to a local node, and where that leaves their ABIs and addresses."""

import posixpath
import re
import shlex
from dataclasses import dataclass, field

from web3sentinel.recon.front_end import manager_of, scripts_of
from web3sentinel.recon.repo import Package, Repo

_FIRST_ACCOUNT = "0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266"
_FIRST_KEY = "0xac0974bec39a17e36ba4a6b4d238ff944bacb478cbed5efcae784d7bf4f2ff80"
"""Of anvil's, which everybody knows."""
_LOCAL = re.compile(r"local|anvil|127\.0\.0\.1|(?<![a-z])dev(?![a-z])", re.IGNORECASE)
_NAMES_A_NETWORK = re.compile(
    r"--(network|rpc-url|fork-url|verify)|\s-f\s|sepolia|mainnet|goerli|testnet|prod|vercel|ipfs|gh-pages",
    re.IGNORECASE,
)
_LOCAL_CHAIN_ID = re.compile(r"\b(?:hardhat|localhost)\s*:\s*\{[^{}]*?\bchainId\s*:\s*(\d+)")
_KEY_VARIABLE = re.compile(r'env(?:Uint|Bytes32|Or)\(\s*"(\w*(?:PRIVATE_KEY|PK)\w*)"')
_RUNNERS = {"npm": "npx", "pnpm": "pnpm exec", "yarn": "yarn", "bun": "bunx"}


@dataclass
class Deploy:
    folder: str
    command: str
    abis: str
    env: dict[str, str] = field(default_factory=dict)
    deployments: list[str] = field(default_factory=list)
    chain_id: int | None = None


def deploy_of(repo: Repo) -> Deploy | None:
    """Only ever to a node on this machine: a script that names another network is passed over."""
    configs = sorted(
        (file for file in repo.files if re.search(r"(^|/)(hardhat\.config\.\w+|foundry\.toml)$", file)),
        key=lambda file: (file.count("/"), file.endswith(".toml")),
    )
    found = (
        _by_foundry(file, repo) if file.endswith(".toml") else _by_hardhat(file, repo) for file in configs
    )
    return next(filter(None, found), None)


def _by_hardhat(config: str, repo: Repo) -> Deploy | None:
    folder = posixpath.dirname(config)
    if (package := _package_at(folder, repo)) is None:
        return None
    manager, (name, script) = manager_of(package, repo), _deploy_script(package, repo)
    own = [file.removeprefix(f"{folder}/") for file in repo.files if file.startswith(folder)]
    scripts = sorted(
        (file for file in own if re.fullmatch(r"scripts/[^/]*deploy[^/]*\.[cm]?[jt]s", file, re.IGNORECASE)),
        key=len,
    )
    modules = [file for file in own if file.startswith("ignition/modules/")]
    has_a_plugin = "hardhat-deploy" in package.dependencies | package.dev_dependencies
    if name:
        network = "" if _LOCAL.search(script) else f"{' --' * (manager == 'npm')} --network localhost"
        command = f"{manager} run {shlex.quote(name)}{network}"
    elif has_a_plugin or scripts or modules:
        script = (
            "deploy"
            if has_a_plugin
            else f"run {shlex.quote(scripts[0])}"
            if scripts
            else f"ignition deploy {shlex.quote(modules[0])}"
        )
        command = f"{_RUNNERS[manager]} hardhat {script} --network localhost"
    else:
        return None
    chain_id = _LOCAL_CHAIN_ID.search(text := repo.text(config))
    artifacts = re.search(r"""\bartifacts\s*:\s*["']([^"']+)""", text)
    deploy = Deploy(folder, command, _at(folder, artifacts[1] if artifacts else "artifacts", "contracts"))
    deploy.chain_id = int(chain_id[1]) if chain_id else None
    if "ignition" in script:
        deploy.deployments = [
            _at(folder, f"ignition/deployments/chain-{deploy.chain_id or 31337}/deployed_addresses.json")
        ]
    elif has_a_plugin:
        deploy.deployments = [_at(folder, "deployments/localhost")]
    return deploy


def _by_foundry(config: str, repo: Repo) -> Deploy | None:
    folder = posixpath.dirname(config)
    own = [
        file
        for file in repo.listed
        if file.endswith(".s.sol")
        and posixpath.dirname(file) in (_at(folder, "script"), _at(folder, "scripts"))
    ]
    if not own:
        return None
    first = min(
        own,
        key=lambda file: (
            "deploy" not in file.lower(),
            not _LOCAL.search(posixpath.basename(file)),
            len(file),
            file,
        ),
    )
    out = re.search(r"""^out\s*=\s*["']([^"']+)""", repo.text(config), re.MULTILINE)
    deploy = Deploy(folder, "", _at(folder, out[1] if out else "out"))
    deploy.env = dict.fromkeys(
        (name for file in sorted(own) for name in _KEY_VARIABLE.findall(repo.text(file))), _FIRST_KEY
    )
    deploy.deployments = [_at(folder, "broadcast/*/31337/run-latest.json")]
    package = _package_at(folder, repo)
    name, script = _deploy_script(package, repo) if package else ("", "")
    # A script that only calls forge may lack an account or --broadcast. One that does more is needed.
    if package and name and (_LOCAL.search(script) or not script.startswith("forge ")):
        deploy.command = f"{manager_of(package, repo)} run {shlex.quote(name)}"
    else:
        path = shlex.quote(posixpath.relpath(first, folder or "."))
        deploy.command = (
            f"forge script {path} --rpc-url $RPC_URL --broadcast --unlocked --sender {_FIRST_ACCOUNT}"
        )
    return deploy


def _deploy_script(package: Package, repo: Repo) -> tuple[str, str]:
    """One for a local node; else one that names no network, and so may be told of ours."""
    scripts = {name: script for name, script in scripts_of(package, repo).items() if "deploy" in name.lower()}
    local = [name for name, script in scripts.items() if _LOCAL.search(f"{name} {script}")]
    plain = [name for name, script in scripts.items() if not _NAMES_A_NETWORK.search(f"{name} {script}")]
    name = min(local or plain, key=len, default="")
    return name, scripts.get(name, "")


def _package_at(folder: str, repo: Repo) -> Package | None:
    return next((package for package in repo.packages if package.folder == folder), None)


def _at(*parts: str) -> str:
    return posixpath.normpath(posixpath.join(*parts))
