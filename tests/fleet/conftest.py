import asyncio
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import tomli_w
from aiohttp import web

from tests.support.model_server import model_server, text_of
from tests.support.repos import Repo
from tests.support.servers import serve
from web3sentinel.cli import main
from web3sentinel.config.load import load_config
from web3sentinel.fleet.state import read_state
from web3sentinel.fleet.target import Target
from web3sentinel.fleet.tick import tick


class Fleet:
    """A repo with a bare remote, a config that lists it as `shop`, and a model that finds nothing."""

    def __init__(self, folder, model):
        self.folder, self.model, self.path = folder, model, folder / "web3sentinel.toml"
        self.repo = self.new_repo("shop", {"README.md": "The fee is 1%.\n", "fee.js": "const fee = 1\n"})
        model.script = self.quiet

    @staticmethod
    def quiet(request):
        return {"summary": "Fine.", "edits": []} if '"edits"' in text_of(request) else {"findings": []}

    def new_repo(self, name, files):
        repo = Repo(self.folder / name)
        repo.commit(files)
        repo.git("clone", "-q", "--bare", ".", f"../{name}.git")
        repo.git("remote", "add", "origin", f"../{name}.git")
        return repo

    def configure(self, tables=None, **shop):
        config = {"targets": {}, "models": {"default": {"retries": 0}}} | (tables or {})
        config["targets"]["shop"] = {"repo": "shop", "allow_models": True} | shop
        self.path.write_text(tomli_w.dumps(config))

    def tick(self, **options):
        """The jobs that ran, such as "shop review: pass"."""
        self.said = []
        with ThreadPoolExecutor(1) as thread:  # Playwright's sync API may own this thread's loop
            work = tick(load_config(self.path), self.said.append, **options)
            self.ok = thread.submit(asyncio.run, work).result()
        return [line.partition(".")[0] for line in self.said if not line.startswith((" ", "Nothing"))]

    @property
    def target(self):
        return Target("shop", load_config(self.path))

    def progress(self, agent):
        return read_state(self.target.state_file).of(agent)

    def last(self, agent):
        return self.progress(agent).runs[-1]

    def file(self, agent, name):
        return self.target.folder_of(self.last(agent)) / name


@pytest.fixture(autouse=True)
def own_environment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "home/.config"))
    for name in [name for name in os.environ if name.startswith(("QA_", "VISION_"))]:
        monkeypatch.delenv(name)


@pytest.fixture
def fleet(tmp_path, cleanup, monkeypatch):
    model = cleanup.enter_context(model_server())
    for name, value in model.environ().items():
        monkeypatch.setenv(name, value)
    return Fleet(tmp_path, model)


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run a command in this process. Returns its exit code and all that it printed."""

    def cli(*arguments):
        monkeypatch.setattr(sys, "argv", ["web3sentinel", *map(str, arguments)])
        monkeypatch.setattr("signal.signal", lambda *_: None)
        with ThreadPoolExecutor(1) as thread, pytest.raises(SystemExit) as ended:
            thread.submit(main).result()
        return ended.value.code, "".join(capsys.readouterr())

    return cli


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Put a script on PATH in place of a tool. Returns a function that lists its calls."""
    (folder := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    def stand_in(name, then=""):
        (log := folder / f"{name}.log").touch()
        (folder / name).write_text(f"#!/bin/sh\nprintf '%s\\0' \"$*\" >>'{log}'\n{then}\n")
        (folder / name).chmod(0o755)
        return lambda: log.read_text().split("\0")[:-1]

    return stand_in


@pytest.fixture
def webhook(cleanup, monkeypatch):
    class Webhook(list):
        status = 200

    async def receive(request):
        if posts.status == 200:
            posts.append(json.loads(await request.text()))
        return web.Response(status=posts.status)

    posts, app = Webhook(), web.Application()
    app.router.add_post("/hook/private", receive)
    monkeypatch.setenv("HOOK", cleanup.enter_context(serve(app)) + "/hook/private")
    return posts
