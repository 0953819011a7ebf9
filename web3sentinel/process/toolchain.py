"""Find the browser and anvil. Nothing here installs anything."""

import os
import shutil
from pathlib import Path

from platformdirs import user_cache_path

from web3sentinel.errors import ToolMissing, UsageError

ANVIL_VERSION = "1.7.1"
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


def find_anvil() -> Path:
    if on_path := shutil.which("anvil"):
        return Path(on_path)
    for installed in anvil_home().glob("node_modules/@foundry-rs/anvil-*/bin/anvil"):
        return installed
    raise ToolMissing("anvil was not found on PATH. Run `web3sentinel doctor --fix`, or install Foundry.")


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
