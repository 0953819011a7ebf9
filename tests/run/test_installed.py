"""The package as users get it, on a dApp that we did not write."""

import subprocess
import sys
import sysconfig

import pytest

from tests.support.cli import web3sentinel
from tests.support.metamask import metamask_dapp_folder
from tests.support.npm import ROOT
from tests.support.servers import folder_app, serve
from web3sentinel import Anvil

pytestmark = pytest.mark.slow


def test_the_wheel_connects_to_metamasks_test_dapp(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    (wheel,) = tmp_path.glob("*.whl")
    install = ["install", "--quiet", "--no-deps", "--no-index", "--target", tmp_path / "installed", wheel]
    subprocess.run([sys.executable, "-m", "pip", "--disable-pip-version-check", *install], check=True)
    assert not list((tmp_path / "installed").rglob("node_modules"))
    # -S keeps the editable install out, and the dependencies are borrowed from this environment.
    env = {"PYTHONPATH": f"{tmp_path / 'installed'}:{sysconfig.get_path('purelib')}"}
    (tmp_path / "web3sentinel.toml").write_text(
        'app.has_actions = false\nexplore.enabled = false\n[[guard.stubs]]\nurl = "https://*"\nabort = true\n'
        '[[guard.stubs]]\nurl = "wss://*"\nabort = true'
    )
    with Anvil() as chain, serve(folder_app(metamask_dapp_folder())) as url:
        command = [sys.executable, "-S", "-m", "web3sentinel.cli"]
        ran = web3sentinel(tmp_path, "run", url, "--anvil", chain.url, env=env, command=command)
    assert ran.report["wallet"]["connected"], ran.output
    assert ran.report["stages"]["explore"]["status"] == "complete"
