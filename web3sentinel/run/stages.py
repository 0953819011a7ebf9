"""A run in progress: its report, and the stages that fill it."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from web3sentinel.errors import SentinelError, UsageError
from web3sentinel.model.client import ModelClient
from web3sentinel.records.crashes import UNEXPECTED, record_crash
from web3sentinel.records.redact import redact
from web3sentinel.records.report import ModelUse, Report, Stage

Progress = Callable[[str, str], None]
"""Is told a stage's name and a piece of news, or one of these two and a text that is soon out of date."""
STATUS = "status"
"""The latest tally."""
UNDER_WAY = "under way"
"""The names of the stages that are running."""


class Halted(Exception):
    """A stage on which all the later ones depend is incomplete, or one has met an unexpected error."""


@dataclass
class Stages:
    report: Report = field(default_factory=Report)
    progress: Progress = lambda stage, news: None
    out: Path | None = None
    """Where a traceback goes."""

    def __post_init__(self) -> None:
        self._started = time.monotonic()
        self._under_way: list[str] = []
        self.prompts: dict[str, str] = {}
        """Those that models were given, by name, for the run's provenance."""
        self.report.started = datetime.now(UTC).isoformat(timespec="seconds")

    @contextmanager
    def __call__(self, name: str, *, essential: bool = False, gates: bool = True) -> Iterator[Stage]:
        """The block is complete unless it raises, or sets another status itself."""
        stage = self.report.stages[name] = Stage(status="complete", gates=gates)
        started = time.monotonic()
        self._under_way.append(name)
        self.progress(UNDER_WAY, ", ".join(self._under_way))
        try:
            yield stage
        except UsageError:
            raise
        except SentinelError as error:
            leave_incomplete(stage, error.reason, str(error), gates=gates)
            if essential:
                raise Halted from error
        except (Halted, asyncio.CancelledError):
            if stage.status == "complete":
                leave_incomplete(stage, "INTERRUPTED", "The run ended before this stage did.", gates=gates)
            raise
        except Exception as error:
            leave_incomplete(stage, UNEXPECTED, record_crash(error, self.out))
            raise Halted from error
        finally:
            self._under_way.remove(name)
            self.progress(UNDER_WAY, ", ".join(self._under_way))
            stage.seconds = round(time.monotonic() - started, 1)
            self.report.seconds = round(time.monotonic() - self._started, 1)

    @contextmanager
    def catching(self, name: str = "run") -> Iterator[None]:
        """For work between the stages. Only wrong usage gets out: any other error is put into the report."""
        try:
            yield
        except Halted:
            pass
        except UsageError:
            raise
        except SentinelError as error:
            leave_incomplete(self.report.stages.setdefault(name, Stage()), error.reason, str(error))
        except Exception as error:
            detail = record_crash(error, self.out)
            leave_incomplete(self.report.stages.setdefault(name, Stage()), UNEXPECTED, detail)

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


def note_that_no_rule_ran(report: Report, detail: str) -> None:
    """With nothing to fail it, a run would pass whatever a model had found."""
    report.stages["rules"] = Stage(status="incomplete", reason="NO_RULE_RAN", detail=detail)
