"""The page throws, or logs an error."""

import re
from collections.abc import AsyncIterator

from web3sentinel.check.injected_faults import is_provoked
from web3sentinel.check.rule import Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.page.texts import shape
from web3sentinel.records.chain_steps import MoveTime
from web3sentinel.records.steps import Submit
from web3sentinel.records.timeline import FailedRequest, PageError

# A request's failure has a rule of its own, and a warning is no error.
_NOT_OURS = re.compile(r"^Warning:|WebSocket connection to|blocked by CORS|ResizeObserver loop|net::ERR_")
_PARTICULARS = re.compile(r'\w+://\S+|(?<=value=)"[^"]*"?')
"""A URL, and the entry that a library has choked on."""
_A_SLIP = re.compile("(Type|Reference|Range|Syntax)Error")
_AFTERMATH_SECONDS = 2.0
_NETWORK = re.compile(r"fetch|network|load failed|HTTP request failed|socket", re.IGNORECASE)


@rule("page-error", "medium")
async def page_error(scene: Scene) -> AsyncIterator[Violation]:
    for error in scene.timeline.of(PageError, since=scene.since):
        if _NOT_OURS.search(error.message) or is_provoked(scene, error) or _is_explained(scene, error):
            continue
        headline = scene.timeline.redact(error.message).strip().partition("\n")[0][:160]
        logged = error.source == "console"
        yield Violation(
            title=f"The page {'logs' if logged else 'throws'} {headline}",
            expected="No error.",
            actual=error.message,
            subject=shape(_PARTICULARS.sub("", headline)),
            scope="site",
            requests=[error],
            severity="low" if logged or _follows_a_failure_elsewhere(scene, error) else None,
        )


def _is_explained(scene: Scene, error: PageError) -> bool:
    """By a host that cannot be reached from here, by a feed that we have aged, or as the log of an action."""
    was_aged = any(isinstance(m.step, MoveTime) and m.at <= error.at for m in scene.trace.moments)
    if was_aged and "revert" in error.message:
        return True
    if _NETWORK.search(error.message) and any(not f.status for f in scene.timeline.of(FailedRequest)):
        return True
    step = next((m.step for m in reversed(scene.trace.moments) if m.at <= error.at), None)
    return error.source == "console" and isinstance(step, Submit)


def _follows_a_failure_elsewhere(scene: Scene, error: PageError) -> bool:
    """The chain turned the action down, or a host is out of reach. Not to catch that is minor."""
    moment = next((m for m in reversed(scene.trace.moments) if m.at <= error.at), None)
    failures = scene.timeline.of(FailedRequest, since=error.at - _AFTERMATH_SECONDS)
    is_cut_off = any(not f.status and f.at <= error.at for f in failures)
    return bool(moment and moment.failed_estimate) or (is_cut_off and not _A_SLIP.match(error.message))
