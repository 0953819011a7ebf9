"""The app's states and actions as trees, one for each page, for the HTML report to draw."""

from collections import defaultdict
from dataclasses import dataclass, field

from web3sentinel.records.report import ActionCoverage, AppState
from web3sentinel.report.outline import Outline, Standing, result_of

RESULTS = {
    "failed": "has a finding that fails the run",
    "tested": "completed and probed",
    "partly tested": "completed, not fully probed",
    "untested": "not completed",
    "accepted": "not completed, accepted in the baseline",
}
_MAX_DEPTH = 5
"""A longer path goes on at the same indent, or a phone would have no room left for the words."""


@dataclass(frozen=True)
class Leaf:
    action: ActionCoverage
    result: str
    """A key of `RESULTS`."""


@dataclass
class Branch:
    state: AppState
    depth: int = 0
    leaves: list[Leaf] = field(default_factory=list)
    branches: list["Branch"] = field(default_factory=list)
    elsewhere: bool = False
    """It is on another route than the state before it."""
    continues: bool = False
    """It is deeper than it is drawn."""


def map_of(outline: Outline) -> list[Branch]:
    """An action whose state is not recorded hangs from its route."""
    report = outline.report
    branches = {state.id: Branch(state) for state in report.states}
    pages = {b.state.route: b for b in reversed(branches.values()) if b.state.parent is None}
    failing = {(finding.route, finding.control) for finding in outline.groups.get(Standing.FAILING, [])}
    for action in report.actions:
        if not (branch := branches.get(action.state or "") or pages.get(action.route)):
            state = AppState(id=f"route {action.route}", route=action.route)
            branch = branches[state.id] = pages[state.route] = Branch(state)
        has_failed = (action.route, action.control) in failing
        branch.leaves.append(Leaf(action, "failed" if has_failed else result_of(action)))
    return _trees(branches)


def _trees(branches: dict[str, Branch]) -> list[Branch]:
    children = defaultdict(list)
    for branch in branches.values():
        children[branch.state.parent].append(branch)
    roots, unplaced = [], dict(branches)
    # Pages first. What is left after them has lost its parent, or is part of a loop.
    for root in sorted(branches.values(), key=lambda branch: branch.state.parent in branches):
        if not unplaced.pop(root.state.id, None):
            continue
        roots.append(root)
        waiting = [(child, root, root) for child in reversed(children[root.state.id])]
        while waiting:
            branch, parent, holder = waiting.pop()
            if unplaced.pop(branch.state.id, None):
                branch.depth, branch.continues = holder.depth + 1, holder is not parent
                branch.elsewhere = branch.state.route != parent.state.route
                holder.branches.append(branch)
                below = branch if branch.depth < _MAX_DEPTH else holder
                waiting += [(child, branch, below) for child in reversed(children[branch.state.id])]
    return roots
