"""Cut a conversation's steps down to those that a finding needs."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from web3sentinel.check.rulebook import Rulebook
from web3sentinel.confirm.replay import replay_once
from web3sentinel.drive.environment import Environment
from web3sentinel.page.texts import shape
from web3sentinel.records import steps as kinds
from web3sentinel.records.chain_steps import CheckFigure, Deal, Fund, Mine, MovePrice, MoveTime
from web3sentinel.records.findings import Finding
from web3sentinel.records.steps import Assertion, Step

_TRIES = 8
_FEW_STEPS = 6
_SETTING_UP = kinds.Connect | Deal | Fund
_LOADING = kinds.Open | kinds.Reload
_ENDING = kinds.Submit | _LOADING | MoveTime | MovePrice


async def shrink(finding: Finding, environment: Environment, rulebook: Rulebook, *, may_fork: bool) -> None:
    """A shorter way must fail in the same words, since a check also fails when its subject is gone."""
    whole = finding.steps
    kept, tried = list(range(len(whole))), list[list[int]]()
    while len(tried) < _TRIES:
        if (shorter := next((way for way in shorter_ways(whole, kept) if way not in tried), None)) is None:
            return
        tried.append(shorter)
        trial = finding.model_copy(update={"status": "suspected"})
        await replay_once([trial], [whole[at] for at in shorter], environment, rulebook, may_fork=may_fork)
        if trial.status == "confirmed" and _failure_of(trial) == _failure_of(finding):
            kept = shorter
            vars(finding).update(vars(trial))


def shorter_ways(steps: Sequence[Step], kept: list[int]) -> Iterator[list[int]]:
    """As places in `steps`, the boldest first."""
    tidy = _tidied(steps, kept)
    *earlier, last = _episodes(steps, tidy)
    # A figure that the last check names may rest on any earlier change, even if it fails alike without it.
    names_a_figure = _names_a_figure(steps[-1])
    spare = [part for part in earlier if not (names_a_figure and any(_changes(steps[at]) for at in part))]
    detours = [[at] for at in last[:-1] if isinstance(steps[at], kinds.Click | kinds.Press | kinds.Hover)]
    cuts = [[at for part in spare for at in part], *reversed(spare), []]
    for cut in cuts + (detours if len(tidy) > _FEW_STEPS and not names_a_figure else []):
        way = _tidied(steps, [at for at in tidy if at not in cut])
        if len(way) < len(kept):
            yield way


def _tidied(steps: Sequence[Step], kept: list[int]) -> list[int]:
    """Without earlier checks, and without what the next step undoes."""
    acting = [at for at in kept if at == kept[-1] or not _only_checks(steps[at])]
    return [at for at, after in pairwise(acting) if not _is_undone(steps[at], steps[after])] + acting[-1:]


def _only_checks(step: Step) -> bool:
    return isinstance(step, Assertion) and not _changes(step)


def _is_undone(step: Step, after: Step) -> bool:
    if isinstance(step, kinds.Type) and isinstance(after, kinds.Type):
        return step.target == after.target and step.text == after.text
    if isinstance(step, kinds.Click) and isinstance(after, kinds.Click):  # one preset after another
        return all(re.fullmatch(r"[\d.]+ ?%", one.target.name) for one in (step, after))
    return isinstance(step, _LOADING) and isinstance(after, kinds.Open)


def _episodes(steps: Sequence[Step], kept: list[int]) -> list[list[int]]:
    """The steps of each action. What follows the last action belongs to it, since it looks at the result."""
    submissions = [at for at in kept if isinstance(steps[at], kinds.Submit)]
    after_the_last = kept[kept.index(submissions[-1]) + 1 :] if submissions else kept
    starts_anew = any(isinstance(steps[at], kinds.Type | kinds.Slide) for at in after_the_last)
    last_action = submissions[-1] if submissions and not starts_anew else kept[-1]
    episodes: list[list[int]] = [[]]
    for at in kept:
        if not isinstance(steps[at], _SETTING_UP | _LOADING):
            episodes[-1].append(at)
        if episodes[-1] and at < last_action and isinstance(steps[at], _ENDING):
            episodes.append([])
    return episodes


def _changes(step: Step) -> bool:
    if isinstance(step, kinds.Submit):
        return not step.optional and step.mishap not in ("reject", "fail")
    return isinstance(step, MoveTime | MovePrice | Mine) or (
        isinstance(step, kinds.ApiRequest) and step.method != "GET"
    )


def _names_a_figure(step: Step) -> bool:
    claim = re.sub(r"word \d+|0x[0-9a-fA-F]+", "", str(step))
    return isinstance(step, Assertion) and not isinstance(step, CheckFigure) and bool(re.search(r"\d", claim))


def _failure_of(finding: Finding) -> tuple[str, str]:
    is_a_check = isinstance(finding.steps[-1], Assertion)
    return shape(finding.title), shape(re.sub(r"0x[\w…]+", "", finding.actual)) if is_a_check else ""
