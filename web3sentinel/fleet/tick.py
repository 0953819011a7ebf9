"""Run what is due."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from filelock import FileLock, Timeout

from web3sentinel.config.fleet import AgentName
from web3sentinel.config.schema import Config, secret_from
from web3sentinel.errors import SentinelError, UsageError
from web3sentinel.fleet.delivery import PATCH
from web3sentinel.fleet.due import due
from web3sentinel.fleet.job import Job
from web3sentinel.fleet.mirror import sweep
from web3sentinel.fleet.qa import qa
from web3sentinel.fleet.review import review
from web3sentinel.fleet.state import Run, TargetState, read_state, write_state
from web3sentinel.fleet.sync import sync_brain, sync_docs
from web3sentinel.fleet.target import Target, state_folder, targets_of
from web3sentinel.fleet.webhook import FINDINGS_OF_A_MESSAGE, announce
from web3sentinel.fleet.write_up import outcome_of, write_up
from web3sentinel.records.urls import require_http_url
from web3sentinel.report.text import one_line

RUNS_KEPT = 20
_AGENTS = {"qa": qa, "review": review, "docs": sync_docs, "brain": sync_brain}
Tell = Callable[[str], None]


class Interrupted(SentinelError):
    reason = "INTERRUPTED"


async def tick(config: Config, tell: Tell, *, retry: bool = False) -> bool:
    """False if a target could not be read or the webhook failed. How each job went is in its result."""
    targets, folder = targets_of(config), state_folder(config)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not (ignore := folder / ".gitignore").exists():  # `state` may name a folder of the user's
            ignore.write_text("*\n")
        lock = FileLock(folder / "tick.lock").acquire(blocking=False)  # the kernel frees it if we are killed
    except Timeout:
        tell("Another tick is running.")
        return True
    except OSError as error:
        raise UsageError(f"Cannot write to {folder}: {error.strerror}.") from None
    with lock:
        rounds = [_Round(target, tell, retry) for target in targets]
        for one in rounds:
            await one.run()
    if not any(one.worked or one.troubled for one in rounds):
        tell("Nothing is due.")
    return not any(one.troubled for one in rounds)


class _Round:
    """One target's part of a tick."""

    def __init__(self, target: Target, tell: Tell, retry: bool) -> None:
        self._target, self._tell, self._retry = target, tell, retry
        self._state = TargetState()
        self.worked = self.troubled = False

    async def run(self) -> None:
        with self._carrying_on(self._target.name):
            self._state = read_state(self._target.state_file)
            self._recover()
            for name, agent in self._target.settings.agents.items():
                with self._carrying_on(f"{self._target.name} {name}"):
                    tip = self._target.mirror(name).tip()
                    if due(name, agent, self._state.of(name), tip, datetime.now(UTC), self._retry).now:
                        await self._work(name)
            await self._announce()

    @contextmanager
    def _carrying_on(self, what: str) -> Iterator[None]:
        try:
            yield
        except (SentinelError, OSError) as error:
            self.troubled = True
            self._tell(f"{what}: {error}")

    def _recover(self) -> None:
        sweep(self._target.home)
        sweep(self._target.knowledge_home)
        for progress in self._state.agents.values():
            if progress.runs and progress.runs[-1].verdict == "running":
                progress.runs[-1].give_up(Interrupted("The tick was stopped before this job ended."))
                self._record(progress.runs[-1])

    async def _work(self, name: AgentName) -> None:
        self.worked = True
        progress, mirror = self._state.of(name), self._target.mirror(name)
        commit = mirror.fetch()
        # Fixed before the first run, so that even its failure leaves no commit unread.
        base = progress.baseline = progress.baseline or mirror.before(commit)
        progress.runs.append(run := Run(agent=name, started=datetime.now(UTC), base=base, commit=commit))
        self._save()
        job = Job(self._target, mirror, base, commit, run)
        try:
            job.out.mkdir(parents=True)
            await _AGENTS[name](job)
        except Exception as error:  # even a fault of ours must not cost the other jobs their turn
            run.give_up(error)
        run.usage += job.budget.usage
        self._record(run)

    def _record(self, run: Run) -> None:
        target, state, progress = self._target, self._state, self._state.of(run.agent)
        write_up(target.name, run, out := target.folder_of(run))
        if run.verdict == "incomplete":
            progress.failures += 1
        else:
            progress.baseline, progress.completed, progress.failures = run.commit, run.started, 0
        if run.agent == "qa" and run.verdict != "incomplete":  # what is fixed is news again if it comes back
            earlier = {one.id for past in progress.runs for one in past.findings}
            fixed = earlier - {one.id for one in run.findings}
            state.announced = [one for one in state.announced if one not in fixed]
        if target.config.fleet.webhook_env:
            state.unannounced |= {one.id: one for one in run.findings if one.id not in state.announced}
        old, progress.runs = progress.runs[:-RUNS_KEPT], progress.runs[-RUNS_KEPT:]
        self._save()
        for folder in map(target.folder_of, old):
            if not (folder / PATCH).exists():  # it may not have been applied yet
                shutil.rmtree(folder, ignore_errors=True)
        self._tell(f"{target.name} {run.agent}: {outcome_of(run)}. {one_line(run.summary)}")
        self._tell(f"  {run.pull_request or out}")

    async def _announce(self) -> None:
        state, variable = self._state, self._target.config.fleet.webhook_env
        while variable and (batch := list(state.unannounced.values())[:FINDINGS_OF_A_MESSAGE]):
            await announce(require_http_url(secret_from(variable), variable), self._target.name, batch)
            state.announced += [state.unannounced.pop(one.id).id for one in batch]
            self._save()

    def _save(self) -> None:
        write_state(self._state, self._target.state_file)
