"""Which of a repo's packages is the app, and how it is served."""

import posixpath
import re
from dataclasses import dataclass

from web3sentinel.errors import UsageError
from web3sentinel.recon.repo import Package, Repo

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


@dataclass(frozen=True)
class FrontEnd:
    folder: str
    command: str
    port: str
    """A number, or the variable for a free one."""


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
    server, command = _server_in(script), f"{manager} run {name}"
    if port := _stated_port(package, script, repo):
        return FrontEnd(package.folder, command, port)
    is_last = (
        server and server == _server_in(re.split(r"&&|;", script)[-1]) and not re.search(r'[|"]', script)
    )
    if server in _SERVERS_WITH_A_FLAG and is_last:
        return FrontEnd(package.folder, f"{command}{' --' * (manager == 'npm')} --port $PORT", "${PORT}")
    return FrontEnd(
        package.folder,
        command,
        "${PORT}" if server in _SERVERS else str(_SERVERS_WITH_A_FLAG.get(server, 3000)),
    )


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


def _server_in(script: str) -> str:
    return next(
        (word for word in re.findall(r"[\w:/@.-]+", script) if word in _SERVERS | _SERVERS_WITH_A_FLAG), ""
    )


def _stated_port(package: Package, script: str, repo: Repo) -> str | None:
    configs = (
        file
        for file in repo.files
        if re.fullmatch(
            r"(vite|nuxt|astro|vue|webpack)\.config\.\w+", file.removeprefix(f"{package.folder}/")
        )
    )
    found = filter(
        None,
        [
            _PORT_IN_SCRIPT.search(script),
            *(_PORT_IN_CONFIG.search(repo.text(file)[:20_000]) for file in configs),
        ],
    )
    return next((match[1] for match in found), None)
