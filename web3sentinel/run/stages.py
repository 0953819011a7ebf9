"""A run in progress: its report, and the stages that fill it."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime

from web3sentinel.errors import SentinelError, UsageError
from web3sentinel.model.client import ModelClient
from web3sentinel.records.redact import redact
from web3sentinel.records.report import ModelUse, Report, Stage

Progress = Callable[[str, str], None]
"""Is told a stage's name and a piece of news."""


class Halted(Exception):
    """A stage on which all the later ones depend is incomplete."""


@dataclass
class Stages:
    report: Report = field(default_factory=Report)
    progress: Progress = lambda stage, news: None

    def __post_init__(self) -> None:
        self._started = time.monotonic()
        self.prompts: dict[str, str] = {}
        """Those that models were given, by name, for the run's provenance."""
        self.report.started = datetime.now(UTC).isoformat(timespec="seconds")

    @contextmanager
    def __call__(self, name: str, *, essential: bool = False, gates: bool = True) -> Iterator[Stage]:
        """The block is complete unless it raises one of our errors, or sets another status itself."""
        stage = self.report.stages[name] = Stage(status="complete", gates=gates)
        started = time.monotonic()
        try:
            yield stage
        except UsageError:
            raise
        except SentinelError as error:
            leave_incomplete(stage, error.reason, str(error), gates=gates)
            if essential:
                raise Halted from error
        finally:
            stage.seconds = round(time.monotonic() - started, 1)
            self.report.seconds = round(time.monotonic() - self._started, 1)

    @contextmanager
    def using(self, client: ModelClient, name: str, prompt: str) -> Iterator[None]:
        """Record which model had which prompt, and what it has cost by the end of the block."""
        self.prompts[name] = prompt
        try:
            yield
        finally:
            used = client.usage
            self.report.model_use[name] = ModelUse(
                model=client.settings.model,
                calls=used.calls,
                tokens=used.tokens,
                dollars=None if client.settings.cost(0, 0) is None else used.dollars,
                estimated=used.estimated,
            )

    def skip(self, name: str, detail: str | None = None) -> None:
        self.report.stages[name] = Stage(status="skipped", detail=detail)


def leave_incomplete(stage: Stage, reason: str, detail: str, *, gates: bool = True) -> None:
    stage.status, stage.reason, stage.detail, stage.gates = "incomplete", reason, redact(detail, ()), gates
