"""Install the browser, anvil and Safe's contracts. Only `doctor --fix` comes here."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from web3sentinel.errors import ToolMissing
from web3sentinel.process.toolchain import ANVIL_VERSION, SAFE_VERSION, anvil_home, safe_home

_SYSTEM_PACKAGES = {
    # Chromium recommends a desktop's services. The pattern matches nothing where there is no headless shell.
    "apt-get": "apt-get update && apt-get install -y --no-install-recommends"
    ' chromium fonts-liberation "?exact-name(chromium-headless-shell)"',
    "dnf": "dnf install -y chromium",
    "pacman": "pacman -S --noconfirm chromium",
    "zypper": "zypper install -y chromium",
    "apk": "apk add chromium",
    "brew": "brew install --cask google-chrome",
}


def install_anvil() -> None:
    if not shutil.which("npm"):
        raise ToolMissing("Installing anvil needs npm. Install Node.js, or Foundry from getfoundry.sh.")
    # The binary comes in a package for this platform, so the install script has nothing to add.
    _install_package(f"@foundry-rs/anvil@{ANVIL_VERSION}", anvil_home())


def install_safe_contracts() -> None:
    if not shutil.which("npm"):
        raise ToolMissing("Installing Safe's contracts needs npm. Install Node.js.")
    _install_package(f"@safe-global/safe-contracts@{SAFE_VERSION}", safe_home())


def _install_package(package: str, home: Path) -> None:
    home.mkdir(parents=True, exist_ok=True)
    if subprocess.call(
        ["npm", "install", "--ignore-scripts", "--legacy-peer-deps", "--prefix", home, package]
    ):
        raise ToolMissing(f"npm could not install {package}.")


def install_browser(may_run: Callable[[str], bool]) -> None:
    """Playwright's download, else the system's package: at once if we are root, otherwise if `may_run`."""
    is_root = os.geteuid() == 0
    download = [sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]
    if subprocess.call(download) == 0:
        if is_root and shutil.which("apt-get"):  # a bare server lacks the libraries that it links to
            subprocess.call([sys.executable, "-m", "playwright", "install-deps", "chromium"])
        return
    manager = next(filter(shutil.which, _SYSTEM_PACKAGES), None)
    if manager is None:
        raise ToolMissing("Playwright's download failed. Install Chromium or Chrome, and put it on PATH.")
    command = _SYSTEM_PACKAGES[manager]
    if not is_root and manager != "brew":
        command = f"sudo sh -c {shlex.quote(command)}"
    if not (is_root or may_run(command)):
        raise ToolMissing(f"Playwright's download failed. Install the system's browser with:\n  {command}")
    if subprocess.call(command, shell=True, env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"}):
        raise ToolMissing(f"This failed: {command}")
