"""Name the line of the repo to look at for each finding: by its stack, or else by its words."""

import contextlib
import re
from functools import partial
from itertools import takewhile
from pathlib import Path

from web3sentinel.drive.environment import Environment
from web3sentinel.errors import StepFailed
from web3sentinel.process.git import repo_root
from web3sentinel.recon.repo import Repo
from web3sentinel.recon.source_maps import SourceMaps
from web3sentinel.recon.wording_search import WordingSearch
from web3sentinel.records.findings import Finding, Location
from web3sentinel.records.steps import OnControl, Open, Submit
from web3sentinel.run.served_scripts import fetched

_QUOTED = re.compile(r'"([^"]{2,200})"')
_PATH = re.compile(r"(?<!\S)/[\w/.-]{3,}")


async def locate(findings: list[Finding], root: Path, environment: Environment) -> None:
    repo, findings = Repo(root), [finding for finding in findings if finding.status != "refuted"]
    top = repo_root(root)
    prefix = root.resolve().relative_to(top.resolve()) if top else Path()
    by_stack = await _by_stack([finding for finding in findings if _stack_of(finding)], repo, environment)
    words = WordingSearch(repo)
    for finding in findings:
        called, worded = by_stack.get(finding.id), words.line_of(_clues_to(finding), finding.route)
        # After an await, a request's stack may hold only code that every form shares.
        is_shared = (
            called and worded and not _is_an_error(finding) and not _has_a_clue(called[0], finding, repo)
        )
        if place := worded if is_shared else called or worded:
            by = "stack" if place is called else "text"
            finding.location = Location.model_validate(
                {"file": (prefix / place[0]).as_posix(), "line": place[1], "by": by}
            )


def _stack_of(finding: Finding) -> list[str]:
    """An error arises in the innermost frame. A request passes through shared code, from its handler."""
    last = finding.requests[-1] if finding.requests else {}
    return list(last.get("stack", ()))[:: 1 if _is_an_error(finding) else -1]


def _is_an_error(finding: Finding) -> bool:
    return bool(finding.requests) and finding.requests[-1].get("kind") == "page-error"


def _has_a_clue(file: str, finding: Finding, repo: Repo) -> bool:
    return any(clue in repo.text(file) for clue in _clues_to(finding))


async def _by_stack(
    findings: list[Finding], repo: Repo, environment: Environment
) -> dict[str, tuple[str, int]]:
    places: dict[str, tuple[str, int]] = {}
    if not findings:
        return places
    async with environment.visit("read the source maps") as driver:
        with contextlib.suppress(StepFailed):  # exploring has reported that
            await driver.perform(Open(url=environment.url))
        maps = SourceMaps(repo, partial(fetched, driver.tab.page))
        for finding in findings:
            for frame in _stack_of(finding):
                if place := await maps.line_of(frame):
                    places[finding.id] = place
                    break
    return places


def _clues_to(finding: Finding) -> dict[str, float]:
    """By weight: what its title names, what it was seen in, and what the last steps used."""
    earlier = takewhile(lambda step: not isinstance(step, Open | Submit), reversed(finding.steps[:-1]))
    targets = [step.target for step in [*earlier, *finding.steps[-1:]] if isinstance(step, OnControl)]
    named = _QUOTED.findall(finding.title) + _PATH.findall(finding.title)
    clues = dict.fromkeys(_QUOTED.findall(finding.actual), 1.0)
    clues |= dict.fromkeys([text for target in targets for text in (target.name, target.within) if text], 1.0)
    clues |= dict.fromkeys(filter(None, [finding.control, *named[1:]]), 2.0)
    return clues | dict.fromkeys(named[:1], 4.0)
