"""A case for one rule: a page, and a user's steps on it. Its trace is recorded once, by `make traces`."""

import hashlib
import lzma
from collections.abc import Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.exchange import PAGES, exchange_app
from tests.support.servers import pages_app, serve
from tests.support.tipjar import tipjar
from web3sentinel import Anvil, Dapp, GuardSettings, Sentinel
from web3sentinel.check.rulebook import Rulebook, judged
from web3sentinel.check.scene import Scene
from web3sentinel.config.schema import GateConfig
from web3sentinel.core import finish
from web3sentinel.drive.driver import Driver
from web3sentinel.records.steps import Step
from web3sentinel.trace.trace import Trace

TRACES = Path(__file__).with_name("traces")
_RULES = Rulebook(GateConfig(), Path())
_STUBS = GuardSettings(stubs=[{"url": "*/flags", "json": {}}, {"url": "*/track", "abort": True}])


@dataclass(frozen=True)
class TipJar:
    """As the script alters it."""

    script: str

    @property
    def source(self):
        return tipjar(self.script, "<p id=tick>Price +1</p>")

    def served(self, chain):
        return serve(pages_app({"/": self.source}))


@dataclass(frozen=True)
class Exchange:
    """One of its pages, with that bug."""

    page: str
    bug: str = ""

    @property
    def source(self):
        return (PAGES / f"{self.page}.html").read_text(encoding="utf-8") + self.bug

    def served(self, chain):
        return exchange_app(self.page, chain, self.bug, named=True)


@dataclass(frozen=True)
class Case:
    rule: str
    app: TipJar | Exchange
    steps: Sequence[Step]

    @property
    def file(self):
        """Named by all that went into it, so that a changed case is never judged by an old trace."""
        parts = [self.app.source, *(step.model_dump_json(exclude_defaults=True) for step in self.steps)]
        return TRACES / f"{self.rule}-{hashlib.sha256(''.join(parts).encode()).hexdigest()[:8]}.json.xz"

    def objections(self, trace):
        violations = finish(judged(Scene(Trace.from_json(trace)), _RULES.named(self.rule)))
        return "\n".join(f"{one.title}\n{one.expected}\n{one.actual}" for one in violations)

    def recorded(self):
        return lzma.decompress(self.file.read_bytes()).decode()

    def keep(self, trace):
        TRACES.mkdir(exist_ok=True)
        self.file.write_bytes(lzma.compress(trace.encode()))

    def played(self, browser):
        """Its trace from a browser, which alone must lead to the verdict that the live page does."""
        with self._visit(browser) as driver:
            dapp, said = Dapp(driver, _RULES), ""
            dapp.open()
            dapp.connect()
            for step in self.steps:
                dapp.do(step)
            try:
                dapp.assert_rule(self.rule)
            except AssertionError as error:
                said = "" if "led to no request" in str(error) else str(error)
            trace = driver.trace.to_json()
        again = self.objections(trace)
        assert any(line in said for line in again.splitlines()[2::3]) if said else not again, said
        return trace

    @contextmanager
    def _visit(self, browser):
        with Anvil() as chain, self.app.served(chain) as url, Sentinel(chain, guard=_STUBS) as sentinel:
            page = sentinel.new_page(browser)
            try:
                driver = Driver(page, url)
                driver.tab.hurried = True
                yield driver
            finally:
                page.context.close()
