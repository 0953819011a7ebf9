"""Find the browser, anvil and Safe's contracts. Nothing here installs anything."""

import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from web3sentinel.errors import ToolMissing, UsageError

ANVIL_VERSION = "1.7.1"
OLDEST_ANVIL = (1, 3)
"""The first that can deal tokens and set allowances."""
SAFE_VERSION = "1.4.1"
BROWSER_VARIABLE = "WEB3SENTINEL_BROWSER"

# Chromium without its window, with which a run takes a fifth less CPU.
_HEADLESS_SHELLS = ["chromium-headless-shell", "chrome-headless-shell"]
_BROWSERS = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
]


def anvil_home() -> Path:
    """Where `doctor --fix` puts Foundry's npm package."""
    return user_cache_path("web3sentinel") / f"anvil-{ANVIL_VERSION}"


def safe_home() -> Path:
    """Where `doctor --fix` puts Safe's npm package, whose licence is not ours."""
    return user_cache_path("web3sentinel") / f"safe-{SAFE_VERSION}"


def find_anvil() -> Path:
    """The one on PATH, unless it is too old and ours is there."""
    on_path = shutil.which("anvil")
    if on_path and (version := _version_of(on_path)) >= OLDEST_ANVIL:
        return Path(on_path)
    for installed in anvil_home().glob("node_modules/@foundry-rs/anvil-*/bin/anvil"):
        return installed
    if on_path:
        raise ToolMissing(
            f"{on_path} is anvil {_dotted(version)}, which is too old: we need {_dotted(OLDEST_ANVIL)}. "
            "Run `foundryup`, or `web3sentinel doctor --fix`."
        )
    raise ToolMissing("anvil was not found on PATH. Run `web3sentinel doctor --fix`, or install Foundry.")


@cache
def _version_of(anvil: str) -> tuple[int, ...]:
    said = subprocess.run([anvil, "--version"], capture_output=True, text=True, check=False).stdout
    found = re.search(r"(\d+)\.(\d+)\.(\d+)", said)
    return tuple(map(int, found.groups())) if found else OLDEST_ANVIL


def _dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


def find_safe_contracts() -> Path:
    if (built := safe_home() / "node_modules/@safe-global/safe-contracts/build/artifacts/contracts").is_dir():
        return built
    raise ToolMissing("A wallet that is a Safe needs Safe's contracts. Run `web3sentinel doctor --fix`.")


def find_browser(playwrights: str, configured: str | Path | None = None, *, headless: bool = True) -> Path:
    """The configured browser, else the one at Playwright's path, else Chromium or Chrome."""
    if configured := configured or os.environ.get(BROWSER_VARIABLE):
        if found := shutil.which(Path(configured).expanduser()):
            return Path(found)
        raise UsageError(f"The configured browser is not an executable file: {configured}")
    for candidate in [playwrights, *(_HEADLESS_SHELLS if headless else ()), *_BROWSERS]:
        if found := shutil.which(candidate):
            return Path(found)
    raise ToolMissing(
        f"No Chromium or Chrome was found. Run `web3sentinel doctor --fix`, or set {BROWSER_VARIABLE}."
    )
