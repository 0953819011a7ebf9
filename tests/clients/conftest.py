import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.guard.conftest import _network, net  # noqa: F401
from tests.support.npm import npm_project


class Project:
    """An empty folder with the packed client installed, as a user has it."""

    def __init__(self, folder):
        client, self.folder = npm_project("clients/playwright"), folder
        packing = ["npm", "pack", "--ignore-scripts", "--silent", "--pack-destination", folder]
        packed = subprocess.run(
            packing, cwd=client, check=True, capture_output=True, text=True
        ).stdout.strip()
        (modules := folder / "node_modules/@web3sentinel").mkdir(parents=True)
        shutil.unpack_archive(folder / packed, modules, "gztar")
        (modules / "package").rename(modules / "playwright")
        for name in ("@playwright", "@types"):
            (modules.parent / name).symlink_to(client / "node_modules" / name)
        self.client = client

    def start(self, file, *arguments, **variables):
        shutil.copy(self.client / "tests" / file if isinstance(file, str) else file, self.folder)
        command = [
            "node",
            self.client / "node_modules/@playwright/test/cli.js",
            "test",
            Path(file).name,
            "--reporter=json",
        ]
        env = (
            os.environ
            | {"WEB3SENTINEL_COMMAND": str(Path(sys.executable).with_name("web3sentinel"))}
            | variables
        )
        return subprocess.Popen(
            [*command, *arguments], cwd=self.folder, env=env, stdout=subprocess.PIPE, text=True
        )

    def results(self, file, *arguments, **variables):
        """By the test's title."""
        report = json.loads(self.start(file, *arguments, **variables).communicate()[0])
        assert not report["errors"], report["errors"][0]["message"]
        (whole,) = report["suites"]
        specs = [spec for suite in [whole, *whole.get("suites", ())] for spec in suite["specs"]]
        return {spec["title"]: spec["tests"][0]["results"][0] for spec in specs}


@pytest.fixture(scope="package")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("project"))
