import asyncio
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from tests.agent.shop import PASSWORD, listening_app, shop_app
from tests.support.model_server import model_server
from tests.support.servers import serve
from web3sentinel import Anvil
from web3sentinel.records.report import RunTarget
from web3sentinel.run import pipeline
from web3sentinel.run.target import config_for

CONFIG = """
[app]
has_actions = false
url = "{url}"
login = [
  {{ do = "open", url = "/login" }},
  {{ do = "type", target = "Password", text_env = "SHOP_PASSWORD" }},
  {{ do = "click", target = "Log in" }},
  {{ do = "check", text = "Welcome" }},
]
[chain]
anvil = "{anvil}"
[wallet]
connected = true
[explore]
enabled = false
[gate]
fail_on = "critical"
"""


@pytest.fixture(scope="package")
def anvil():
    with Anvil() as chain:
        yield chain


@pytest.fixture(autouse=True)
def no_ambient_settings(monkeypatch, tmp_path_factory):
    for name in ("QA_MODEL", "QA_TOOL_CALLS", "VISION_MODEL", "FLOW_MAX", "FLOW_STEPS", "FLOW_ATTEMPTS"):
        monkeypatch.delenv(name, raising=False)
    cache = tmp_path_factory.mktemp("cache")
    monkeypatch.setattr("web3sentinel.agent.plan.user_cache_path", lambda name: cache)


@pytest.fixture
def shop(cleanup, anvil, tmp_path, monkeypatch):
    """The app, with its config in the working directory."""
    shop = SimpleNamespace(forgets=True, heard=[], config=tmp_path / "web3sentinel.toml")
    shop.elsewhere = cleanup.enter_context(serve(listening_app(shop.heard)))
    shop.url = cleanup.enter_context(serve(shop_app(shop.elsewhere, forgets=lambda: shop.forgets)))
    shop.config.write_text(CONFIG.format(url=shop.url, anvil=anvil.url))
    monkeypatch.setenv("SHOP_PASSWORD", PASSWORD)
    monkeypatch.chdir(tmp_path)
    return shop


@pytest.fixture
def model(cleanup, monkeypatch):
    """Start a scripted model, and make it the run's."""

    def start(script, **environment):
        server = cleanup.enter_context(model_server(script))
        for name, value in (server.environ() | {"FLOW_ATTEMPTS": 1} | environment).items():
            monkeypatch.setenv(name, str(value))
        return server

    return start


@pytest.fixture
def wait():
    """On a thread of its own, since the sync Playwright of other tests holds this one's loop."""
    with ThreadPoolExecutor(1) as thread:
        yield lambda work: thread.submit(asyncio.run, work).result()


@pytest.fixture
def run(shop, wait, tmp_path):
    def start(**options):
        order = pipeline.RunOptions(
            config=config_for(RunTarget()), target=RunTarget(), out=tmp_path / "out", **options
        )
        return wait(pipeline.run(order))

    return start
