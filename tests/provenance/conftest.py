import pytest

from tests.support.repos import Repo
from web3sentinel.provenance.keys import KEY_VARIABLE


@pytest.fixture
def repo(tmp_path, monkeypatch):
    """The working directory, with a home of its own for the signing key."""
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "home"))
    monkeypatch.delenv(KEY_VARIABLE, raising=False)
    repo = Repo(tmp_path / "dépôt: one")
    repo.commit({".gitignore": "__pycache__\n", "web3sentinel.toml": "format = 1\n", "app.py": "x = 1\n"})
    monkeypatch.chdir(repo.path)
    return repo
