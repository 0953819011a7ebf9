"""How a repo deploys its contracts to a local node, and where that leaves their ABIs and addresses."""

import posixpath
import re
import shlex
from dataclasses import dataclass, field

from web3sentinel.recon.front_end import command_for, manager_of, scripts_of
from web3sentinel.recon.repo import Package, Repo

_USUAL_PORT = 8545
_USUAL_CHAIN_ID = 31337
# Anvil's, which everybody knows.
_FIRST_ACCOUNT = "0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266"
_FIRST_KEY = "0xac0974bec39a17e36ba4a6b4d238ff944bacb478cbed5efcae784d7bf4f2ff80"
_MNEMONIC = "test test test test test test test test test test test junk"

_LOOPBACK = r"http://(?:localhost|127\.0\.0\.1|0\.0\.0\.0):(\d+)/?"
_LOCAL_NETWORKS = ("localhost", "default", "local", "anvil")
_LOCAL = re.compile(r"local|anvil", re.IGNORECASE)
# Networks are too many to list, so a script's name may have only these words.
_PLAIN_WORDS = {"deploy", "contract", "contracts", "all", "local", "localhost", "anvil", "hardhat", "dev"}
_ELSEWHERE = re.compile(
    r"sepolia|mainnet|goerli|holesky|testnet|mumbai|amoy|polygon|arbitrum|optimism|prod(?:uction)?(?![a-z])"
    r"|--verify|vercel|netlify|firebase|ipfs|gh-pages|https://",
    re.IGNORECASE,
)
_NETWORK = re.compile(r"""(?:--network|--rpc-url|--fork-url|\s-f|HARDHAT_NETWORK)[=\s]+["']?([^\s"';&]+)""")
_CALLED_SCRIPT = re.compile(r"\b(?:npm|pnpm|yarn|bun)\s+(?:run\s+)?([\w:.-]+)")
_PICKS_ITS_NODE = re.compile(r"\bcreate(?:Select)?Fork\s*\(")
_LOCAL_CHAIN_ID = re.compile(r"\b(?:hardhat|localhost)\s*:\s*\{[^{}]*?\bchainId\s*:\s*(\d+)")
_READ_BY_FORGE = re.compile(r'\benv(?:Uint|Bytes32|String|Or)\(\s*"(\w+)"')
_READ_BY_HARDHAT = re.compile(r"\bprocess\.env\.(\w+)")
_FORGE_FLAGS = f"--rpc-url $RPC_URL --broadcast --unlocked --sender {_FIRST_ACCOUNT}"
_RUNNERS = {"npm": "npx", "pnpm": "pnpm exec", "yarn": "yarn", "bun": "bunx"}


@dataclass
class Deploy:
    folder: str
    command: str
    abis: str
    env: dict[str, str] = field(default_factory=dict)
    deployments: list[str] = field(default_factory=list)
    chain_id: int | None = None
    port: int = _USUAL_PORT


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
    folder, text = posixpath.dirname(config), repo.text(config)
    if (package := _package_at(folder, repo)) is None or (node := _hardhat_node(text)) is None:
        return None
    (network, port), manager = node, manager_of(package, repo)
    # The network called `hardhat` is in memory, and ends with the script.
    scripts = {
        name: script
        for name, script in _deploy_scripts(package, repo).items()
        if re.search(r"\bhardhat\s", script)
        and not re.search(r"\bhardhat\s+node\b", script)
        and set(_NETWORK.findall(script)) <= {network}
    }
    if name := min(scripts, key=lambda name: (not _LOCAL.search(name), len(name)), default=""):
        script = scripts[name]
        flags = [f"--network {network}"] * (not _NETWORK.search(script)) + _reset_flag(script, package)
        command = command_for(manager, name, " ".join(flags))
    elif task := _hardhat_task(package, repo):
        script = f"{_RUNNERS[manager]} hardhat {task} --network {network}"
        command = " ".join([script, *_reset_flag(script, package)])
    else:
        return None
    abis = _at(
        folder, _hardhat_path(text, "artifacts", "artifacts"), _hardhat_path(text, "sources", "contracts")
    )
    deploy = Deploy(folder, command, abis, _hardhat_variables(text, network), port=port)
    if chain_id := _LOCAL_CHAIN_ID.search(text):
        deploy.chain_id = int(chain_id[1])
    if "ignition" in script:
        chain = f"chain-{deploy.chain_id or _USUAL_CHAIN_ID}"
        deploy.deployments = [_at(folder, "ignition/deployments", chain, "deployed_addresses.json")]
        deploy.env["HARDHAT_IGNITION_CONFIRM_DEPLOYMENT"] = "false"
    elif _has_the_deploy_plugin(package) and not re.search(r"\bhardhat\s+run\b", script):
        deploy.deployments = [_at(folder, _hardhat_path(text, "deployments", "deployments"), network)]
    return deploy


def _hardhat_node(config: str) -> tuple[str, int] | None:
    """The name and port of the network that is a node on this machine."""
    for name in _LOCAL_NETWORKS:
        if url := re.search(rf"""\b{name}["']?\s*:\s*\{{[^{{}}]*?\burl\s*:\s*["'`](\w+://[^"'`]*)""", config):
            if local := re.fullmatch(_LOOPBACK, url[1]):
                return name, int(local[1])
            if name == "localhost":
                return None
    return "localhost", _USUAL_PORT


def _hardhat_task(package: Package, repo: Repo) -> str | None:
    if _has_the_deploy_plugin(package):
        return "deploy"
    for task, pattern in [("run", r"scripts/[^/]*deploy[^/]*"), ("ignition deploy", r"ignition/modules/.*")]:
        if files := _local_files(package.folder, rf"{pattern}\.[cm]?[jt]s", repo):
            return f"{task} {shlex.quote(files[0])}"
    return None


def _has_the_deploy_plugin(package: Package) -> bool:
    return "hardhat-deploy" in package.dependencies | package.dev_dependencies


def _reset_flag(script: str, package: Package) -> list[str]:
    """Each run has a new anvil, and hardhat-deploy 1 fails if its records are of an earlier one."""
    is_version_2 = "rocketh" in package.dependencies | package.dev_dependencies
    ends_with_deploy = re.search(r"\bhardhat\s+(?:--network\s+\w+\s+)?deploy(?:\s[^&;|]*)?$", script)
    return ["--reset"] if ends_with_deploy and not is_version_2 and "--reset" not in script else []


def _hardhat_path(config: str, key: str, usual: str) -> str:
    stated = re.search(rf"""\bpaths\s*:\s*\{{[^{{}}]*?\b{key}\s*:\s*["']([^"']+)""", config)
    return stated[1] if stated else usual


def _hardhat_variables(config: str, network: str) -> dict[str, str]:
    """Hardhat refuses a config in which any network lacks its key or URL, even one that is not used."""
    names = _READ_BY_HARDHAT.findall(config)
    env = _keys_for(names) | {
        name: "${RPC_URL}"
        for name in names
        if re.search(rf"\burl\s*:\s*(?:process\.env\.)?{name}\b", config)
        and "FORK" not in name
        and not re.search(rf"\bforking\s*:\s*\{{[^{{}}]*\b{name}\b", config)
    }
    for name, value in env.items():
        if re.search(rf"""0x(?:\$\{{|["']\s*\+)\s*(?:process\.env\.)?{name}\b""", config):
            env[name] = value.removeprefix("0x")
    # --network reaches only the last command of a script.
    return {"HARDHAT_NETWORK": network} | env


def _by_foundry(config: str, repo: Repo) -> Deploy | None:
    folder = posixpath.dirname(config)
    files = _local_files(folder, r"scripts?/.*\.s\.sol", repo)
    sources = {file: repo.text(_at(folder, file)) for file in files}
    usable = [
        file
        for file, source in sources.items()
        if not _PICKS_ITS_NODE.search(source) and re.search(r"\bfunction\s+run\s*\(\s*\)", source)
    ]
    if not usable:
        return None
    out = re.search(r"""^out\s*=\s*["']([^"']+)""", repo.text(config), re.MULTILINE)
    deploy = Deploy(
        folder,
        f"forge script {shlex.quote(usable[0])} {_FORGE_FLAGS}",
        _at(folder, out[1] if out else "out"),
        _keys_for([name for source in sources.values() for name in _READ_BY_FORGE.findall(source)]),
        [_at(folder, f"broadcast/*/{_USUAL_CHAIN_ID}/run-latest.json")],
    )
    if package := _package_at(folder, repo):
        for name, script in _deploy_scripts(package, repo).items():
            if _does_more_than_forge(script, usable):
                deploy.command = command_for(manager_of(package, repo), name)
                deploy.port = int(url[1]) if (url := re.search(_LOOPBACK, script)) else _USUAL_PORT
                break
    return deploy


def _does_more_than_forge(script: str, usable: list[str]) -> bool:
    """Such as copying addresses to the app. It must state its node, since we cannot tell it of ours."""
    return (
        bool(_NETWORK.search(script) and re.search(r"--broadcast.*&&", script))
        and not re.search(r"\bsource\s|\$|--account", script)  # needs bash, a .env file or a password
        and all(posixpath.normpath(file) in usable for file in re.findall(r"[\w./-]+\.sol", script))
    )


def _keys_for(variables: list[str]) -> dict[str, str]:
    """They also take the place of real ones in the shell or a .env file."""
    return {
        name: _MNEMONIC if name.endswith("MNEMONIC") else _FIRST_KEY
        for name in variables
        if re.search(r"PRIVATE_?KEY(?:_\d+)?$|(?:^|_)PK$|MNEMONIC$", name)
    }


def _local_files(folder: str, pattern: str, repo: Repo) -> list[str]:
    """Those that are not named after a network, the likeliest deploy first."""
    prefix = f"{folder}/" if folder else ""
    own = (file.removeprefix(prefix) for file in repo.listed if file.startswith(prefix))
    return sorted(
        (file for file in own if re.fullmatch(pattern, file, re.IGNORECASE) and not _ELSEWHERE.search(file)),
        key=lambda file: ("deploy" not in file.lower(), not _LOCAL.search(file), len(file), file),
    )


def _deploy_scripts(package: Package, repo: Repo) -> dict[str, str]:
    """Those that name no network but a local one, each followed by the scripts that it calls."""
    scripts, found = scripts_of(package, repo), {}
    for name in scripts:
        words = set(re.findall(r"[a-z0-9]+", name.lower()))
        if "deploy" not in words or not words <= _PLAIN_WORDS:
            continue
        names = [name]
        for caller in names:
            names += [
                called
                for called in _CALLED_SCRIPT.findall(scripts[caller])
                if called in scripts and called not in names
            ]
        script = " && ".join(scripts[called] for called in names)
        is_local = all(
            node in _LOCAL_NETWORKS or re.fullmatch(_LOOPBACK, node) for node in _NETWORK.findall(script)
        )
        if is_local and not _ELSEWHERE.search(script):
            found[name] = script
    return found


def _package_at(folder: str, repo: Repo) -> Package | None:
    return next((package for package in repo.packages if package.folder == folder), None)


def _at(*parts: str) -> str:
    return posixpath.normpath(posixpath.join(*parts))
