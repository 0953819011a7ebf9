"""What the browser's rows share: one anvil, one app, and a browser for each side."""

import json
import secrets
import subprocess
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from eth_account import Account
from playwright.sync_api import sync_playwright

from tests.support.npm import npm_project
from web3sentinel import Anvil, Sentinel
from web3sentinel.process.toolchain import find_browser

PEERS = ("wallet-mock", "headless-web3-provider")


@dataclass(frozen=True)
class Stage:
    chromium: Any
    sentinel: Sentinel
    browser: Any
    app: str

    @contextmanager
    def peers(self, **launch):
        """Both peers, in Node's Playwright, with the same Chromium and the same anvil."""
        key, chain = f"0x{secrets.token_hex(32)}", self.sentinel.chain
        chain.fund(Account.from_key(key).address, "100")
        launch = {"executablePath": str(find_browser(self.chromium.executable_path)), **launch}
        settings = {"launch": launch, "app": self.app, "node": chain.url, "key": key}
        with _node("wallets.js", json.dumps(settings)) as process:
            yield [Peer(name, process) for name in PEERS]


class Peer:
    def __init__(self, name, process):
        self.name, self._process = name, process

    def open(self):
        self._do("open")

    def evaluate(self, script):
        return self._do("evaluate", script)

    def close(self):
        self._do("close")

    def _do(self, job, *arguments):
        print(json.dumps([job, self.name, *arguments]), file=self._process.stdin, flush=True)
        return _answer(self._process)


class Ours:
    """Our side, with a peer's verbs."""

    def __init__(self, name, new_page, app):
        self.name, self._new_page, self._app = name, new_page, app

    def open(self):
        self._page = self._new_page()
        self._page.goto(self._app)

    def evaluate(self, script):
        return self._page.evaluate(script)

    def close(self):
        self._page.context.close()


@contextmanager
def opened_stage():
    with ExitStack() as cleanup:
        chromium = cleanup.enter_context(sync_playwright()).chromium
        sentinel = cleanup.enter_context(Sentinel(Anvil()))
        app = _answer(cleanup.enter_context(_node("app.js", sentinel.chain.url)))
        yield Stage(chromium, sentinel, cleanup.enter_context(sentinel.launch(chromium)), app)


def _node(script, argument):
    command = ["node", npm_project("bench/peers") / script, argument]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def _answer(process):
    if not (line := process.stdout.readline()):
        raise RuntimeError(f"{process.args[1]} stopped. Its error is above.")
    return json.loads(line)
