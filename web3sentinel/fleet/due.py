"""Whether an agent is due, and why."""

from datetime import datetime, timedelta
from typing import NamedTuple

from web3sentinel.config.fleet import Agent, AgentName
from web3sentinel.fleet.state import Progress

TICK = timedelta(minutes=15)
_DOUBLINGS = 6


class Due(NamedTuple):
    now: bool
    why: str


def due(
    name: AgentName, agent: Agent, progress: Progress, tip: str, now: datetime, retry: bool = False
) -> Due:
    if progress.failures and progress.runs:
        last = progress.runs[-1]
        # A job that keeps failing may pay a model each time.
        again = last.started + TICK * 2 ** min(progress.failures - 1, _DOUBLINGS)
        if retry or progress.failures == 1 or last.commit != tip or now >= again:
            return Due(True, f"the last run was incomplete: {last.reason}")
        return Due(False, f"failed {progress.failures} times; tries again at {clock(again)}")
    if progress.failures or not progress.completed:
        return Due(True, "it has no complete run" if progress.failures else "it has never run")
    is_timed_qa = name == "qa" and agent.every_hours  # an app can break with no commit
    if tip == progress.baseline and not is_timed_qa:
        return Due(False, f"no commit since {tip[:8]}")
    if not agent.every_hours:
        return Due(True, f"new commit {tip[:8]}")
    if now < (again := progress.completed + timedelta(hours=agent.every_hours)):
        return Due(False, f"next at {clock(again)}")
    return Due(True, f"{agent.every_hours:g} h have passed")


def clock(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"
