"""What the fleet has done, and what it will do next. It writes nothing."""

from collections.abc import Iterator
from datetime import UTC, datetime

from web3sentinel.config.fleet import AgentName
from web3sentinel.errors import SentinelError
from web3sentinel.fleet.due import clock, due
from web3sentinel.fleet.state import Progress, read_state
from web3sentinel.fleet.target import Target
from web3sentinel.fleet.write_up import cost_of, outcome_of
from web3sentinel.report.text import counted, one_line


def status_of(target: Target, runs: int) -> Iterator[str]:
    yield target.name
    try:
        state = read_state(target.state_file)
    except SentinelError as error:
        yield f"  {error}"
        return
    for name in target.settings.agents:
        progress = state.of(name)
        yield f"  {name:<7} {_outlook(target, name, progress)}"
        for run in progress.runs[::-1][:runs]:
            found = f", {counted(len(run.findings), 'finding')}" if run.findings else ""
            when = f"{clock(run.started)}  {run.commit[:8]}"
            yield f"    {when}  {outcome_of(run)}{found}; {cost_of(run.usage)}"
            if run is progress.runs[-1] and run.verdict != "running":
                yield from (f"      {one_line(text, 200)}" for text in [run.summary, *run.notes])
                yield f"      {run.pull_request or target.folder_of(run)}"
    if state.unannounced:
        yield f"  Not yet announced: {counted(len(state.unannounced), 'finding')}"


def _outlook(target: Target, name: AgentName, progress: Progress) -> str:
    if progress.runs and progress.runs[-1].verdict == "running":
        return "running; if its tick was killed, the next one starts it again"
    try:
        tip = target.mirror(name).tip()
    except SentinelError as error:
        return f"cannot run: {one_line(str(error))}"
    answer = due(name, target.settings.agents[name], progress, tip, datetime.now(UTC))
    return f"{'due' if answer.now else 'not due'}: {answer.why}"
