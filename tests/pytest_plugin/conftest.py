from pathlib import Path

import pytest

HOME = Path.home()


@pytest.fixture
def run_pytest(pytester, monkeypatch):
    """Run pytest on `source` in a process of its own, as a user's project with no conftest."""
    monkeypatch.setenv("HOME", str(HOME))  # pytester moves it, away from the installed anvil and browser

    def run(source, *arguments):
        pytester.makepyfile(source)
        return pytester.runpytest_subprocess("-p", "no:hypothesispytest", *arguments, timeout=240)

    return run
