"""Which browser and which anvil are taken, when a machine has several."""

import pytest

from web3sentinel.errors import ToolMissing
from web3sentinel.process.toolchain import BROWSER_VARIABLE, find_anvil, find_browser


@pytest.fixture
def install(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv(BROWSER_VARIABLE, raising=False)

    def install(*names):
        for name in names:
            (tmp_path / name).touch(mode=0o755)

    return install


@pytest.mark.parametrize(
    ("installed", "headless", "taken"),
    [
        (["playwrights", "chromium-headless-shell", "chromium"], True, "playwrights"),
        (["chromium-headless-shell", "chromium"], True, "chromium-headless-shell"),
        (["chromium-headless-shell", "chromium"], False, "chromium"),
        (["google-chrome"], True, "google-chrome"),
    ],
)
def test_the_order(install, tmp_path, installed, headless, taken):
    install(*installed)
    assert find_browser(str(tmp_path / "playwrights"), headless=headless).name == taken


def test_a_configured_browser_comes_first(install, tmp_path, monkeypatch):
    install("playwrights", "from-variable", "from-config")
    monkeypatch.setenv(BROWSER_VARIABLE, "from-variable")
    assert find_browser(str(tmp_path / "playwrights")).name == "from-variable"
    assert find_browser(str(tmp_path / "playwrights"), "from-config").name == "from-config"


def test_the_headless_shell_cannot_open_a_window(install, tmp_path):
    install("chromium-headless-shell")
    with pytest.raises(ToolMissing, match="doctor --fix"):
        find_browser(str(tmp_path / "playwrights"), headless=False)


def test_an_anvil_that_is_too_old_is_refused(install, tmp_path, monkeypatch):
    monkeypatch.setattr("web3sentinel.process.toolchain.anvil_home", lambda: tmp_path)
    install("anvil")
    (tmp_path / "anvil").write_text("#!/bin/sh\necho anvil Version: 1.2.3-stable")
    with pytest.raises(ToolMissing, match=r"anvil 1\.2\.3, which is too old: we need 1\.3"):
        find_anvil()
