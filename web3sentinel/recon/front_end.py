"""Which of a repo's packages is the app, and how it is served."""

import posixpath
import re
import shlex
from dataclasses import dataclass

from web3sentinel.errors import UsageError
from web3sentinel.recon.repo import SCRIPTS, Package, Repo

WALLET_LIBRARY = re.compile(r"wagmi|viem|ethers|web3|rainbowkit|connectkit|reown|privy|thirdweb|metamask")
_LOCK_FILES = {
    "pnpm-lock.yaml": "pnpm",
    "pnpm-workspace.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
}
_STARTS = ("dev", "start", "serve", "preview")
_SERVERS = {
    "next": 3000,
    "nuxt": 3000,
    "nuxi": 3000,
    "react-scripts": 3000,
    "craco": 3000,
    "vue-cli-service": 8080,
    "parcel": 1234,
}
"""With their usual ports. These take another from PORT."""
_SERVERS_WITH_A_FLAG = {
    "vite": 5173,
    "astro": 4321,
    "ng": 4200,
    "webpack": 8080,
    "webpack-dev-server": 8080,
    "react-router": 5173,
}
_PORT_IN_SCRIPT = re.compile(r"(?:--port[= ]|-p |PORT=)(\d+)")
_PORT_IN_CONFIG = re.compile(r"\b(?:server|devServer)\s*:\s*\{(?:[^{}]|\{[^{}]*\})*?\bport\s*:\s*(\d+)")
_ASIDE = re.compile(r"(?<![a-z])(docs?|storybook|landing|blog|examples?)(?![a-z])")
_PUBLIC = r"(?:NEXT_PUBLIC|NUXT_PUBLIC|VITE|REACT_APP|VUE_APP|PUBLIC)_\w+"
"""A variable that is built into the page, and so is no secret."""
_SETTING = re.compile(rf"""^(?:export )?({_PUBLIC}) *= *["']?([^\s"'#$]+)["']?\s*(?:#.*)?$""", re.MULTILINE)
_READ_WITHOUT_DEFAULT = re.compile(rf"""\benv\.({_PUBLIC})\b(?!\s*(?:\|\||\?\?)\s*["'`]\w)""")
_PROJECT_ID = re.compile(r"WALLET_?CONNECT(?:_\w*ID)?$|(?:_WC|REOWN|RAINBOW\w*)_\w*ID$")


@dataclass(frozen=True)
class FrontEnd:
    folder: str
    command: str
    port: str
    """A number, or the variable for a free one."""
    env: dict[str, str]


def front_end_of(repo: Repo) -> FrontEnd:
    if not repo.packages:
        raise UsageError(f"{repo.root} has no package.json, so there is no telling how the app is started.")
    starts = {package: start for package in repo.packages if (start := _start_of(package, repo))}
    if not starts:
        raise UsageError(f"No package.json in {repo.root} has a dev, start, serve or preview script.")

    def likelihood(package: Package) -> tuple[object, ...]:
        has_a_wallet = any(map(WALLET_LIBRARY.search, package.dependencies | package.dev_dependencies))
        size = sum(file.startswith(package.folder) for file in repo.ending(".tsx", ".jsx", ".vue", ".svelte"))
        return bool(_server_in(starts[package][1])), not _ASIDE.search(package.folder), has_a_wallet, size

    package = max(starts, key=likelihood)
    (name, script), manager = starts[package], manager_of(package, repo)
    server, port, flag = _server_in(script), _stated_port(package, script, repo), ""
    is_last = server == _server_in(re.split(r"&&|;", script)[-1]) and not re.search(r'[|"]', script)
    if not port and server in _SERVERS_WITH_A_FLAG and is_last:
        port, flag = "${PORT}", "--port $PORT"
    port = port or ("${PORT}" if server in _SERVERS else str(_SERVERS_WITH_A_FLAG.get(server, 3000)))
    return FrontEnd(package.folder, command_for(manager, name, flag), port, _settings_of(package, repo))


def command_for(manager: str, script: str, arguments: str = "") -> str:
    """Only npm needs `--`. The others would pass it on."""
    command = f"{manager} run {shlex.quote(script)}"
    return f"{command}{' --' * (manager == 'npm')} {arguments}" if arguments else command


def scripts_of(package: Package, repo: Repo) -> dict[str, str]:
    scripts = repo.json(package.manifest).get("scripts")
    return {name: str(script) for name, script in scripts.items()} if isinstance(scripts, dict) else {}


def manager_of(package: Package, repo: Repo) -> str:
    """By the nearest folder, from its own upwards, that names one or has a lock file."""
    parts = package.folder.split("/") if package.folder else []
    for folder in ("/".join(parts[:depth]) for depth in reversed(range(len(parts) + 1))):
        manifest = repo.json(posixpath.join(folder, "package.json"))
        stated = str(manifest.get("packageManager")).partition("@")[0] if isinstance(manifest, dict) else ""
        locked = [tool for lock, tool in _LOCK_FILES.items() if (repo.root / folder / lock).exists()]
        if found := [stated] * (stated in _LOCK_FILES.values()) or locked:
            return found[0]
    return "npm"


def _start_of(package: Package, repo: Repo) -> tuple[str, str] | None:
    scripts = scripts_of(package, repo)
    names = sorted(
        (name for name in _STARTS if name in scripts), key=lambda name: not _server_in(scripts[name])
    )
    return (names[0], scripts[names[0]]) if names else None


def _settings_of(package: Package, repo: Repo) -> dict[str, str]:
    """What a fresh clone lacks until somebody copies its example .env file."""
    folder, prefix = repo.root / package.folder, posixpath.join(package.folder, "")
    if any((folder / f".env{end}").exists() for end in ("", ".local", ".development", ".development.local")):
        return {}
    code = (file for file in repo.ending(*SCRIPTS, ".vue", ".svelte") if file.startswith(prefix))
    read = (name for file in code for name in _READ_WITHOUT_DEFAULT.findall(repo.text(file)))
    # Wallet kits throw without a WalletConnect id, though an injected wallet has no use for it.
    settings = {name: "0" * 32 for name in read if _PROJECT_ID.search(name)}
    for name in (".env.example", ".env.sample", ".env.template", ".env.local.example"):
        settings |= _SETTING.findall(repo.text(prefix + name))
    return settings


def _server_in(script: str) -> str:
    return next(
        (word for word in re.findall(r"[\w:/@.-]+", script) if word in _SERVERS | _SERVERS_WITH_A_FLAG), ""
    )


def _stated_port(package: Package, script: str, repo: Repo) -> str | None:
    configs = (
        file
        for file in repo.files
        if posixpath.dirname(file) == package.folder
        and re.fullmatch(r"(vite|nuxt|astro|vue|webpack)\.config\.\w+", posixpath.basename(file))
    )
    found = filter(
        None,
        [
            _PORT_IN_SCRIPT.search(script),
            *(_PORT_IN_CONFIG.search(repo.text(file)[:20_000]) for file in configs),
        ],
    )
    return next((match[1] for match in found), None)
