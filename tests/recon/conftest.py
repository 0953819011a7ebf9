import json

import pytest

from web3sentinel.recon.scan import scan


@pytest.fixture
def write(tmp_path):
    """Write files, given as text or as JSON data, and a package.json with the named dependencies."""

    def write(files, *dependencies):
        manifest = (
            {"package.json": {"dependencies": dict.fromkeys(dependencies, "*")}} if dependencies else {}
        )
        for name, content in (manifest | files).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(
                (content if isinstance(content, str) else json.dumps(content)).encode()
            )
        return tmp_path

    return write


@pytest.fixture
def recon(write):
    return lambda files, *dependencies: scan(write(files, *dependencies))
