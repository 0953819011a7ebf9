"""Which controls are worth another press, although it is known what they do."""

from collections import defaultdict

from web3sentinel.explore.graph import AppGraph
from web3sentinel.explore.offers import View, is_beside
from web3sentinel.explore.sequences import wanting
from web3sentinel.page.control import Control, ControlKey
from web3sentinel.page.forms import forms_on
from web3sentinel.page.texts import has_letters
from web3sentinel.records.steps import Click

_MODES_COMBINED = 2
_LOOKS_ALIKE = 2
_TABS_IN_A_ROW = range(2, 7)


def rows_added(view: View, graph: AppGraph) -> list[Control]:
    """The two ends of each list that has grown by what the user has done. One of them is the user's own."""
    lists: defaultdict[ControlKey, list[Control]] = defaultdict(list)
    for control in view.controls:
        lists[control.key].append(control)
    return [
        end
        for key, rows in lists.items()
        if len(rows) > graph.rows.setdefault((view.screen.route, key), len(rows)) and view.state.history
        for end in (rows[0], rows[-1])
    ]


def is_a_tab(control: Control, view: View) -> bool:
    """With or without the role: one of a few worded buttons in a row."""
    if control.role == "tab":
        return not control.on
    row = [c for c in view.screen.reachable if _are_a_set(c, control) and c.box[1] == control.box[1]]
    is_worded = all(one.role == "button" and has_letters(one.name) for one in row)
    return control.role == "button" and len(row) in _TABS_IN_A_ROW and is_worded and not control.on


def may_show_news(opener: Control, view: View, graph: AppGraph) -> bool:
    """Not if it has shown the same whatever users had done, and nothing behind it is left to complete."""
    seen = graph.behind.get((view.page, opener.key), [])
    stuck = [place for candidate in wanting(graph) for place in candidate.places]
    steps = (step for place in [*stuck, *graph.still_locked.values()] for step in place.state.reach)
    is_needed = any(isinstance(step, Click) and step.target.name == opener.name for step in steps)
    return is_needed or len(seen) <= _LOOKS_ALIKE or any(one != seen[-1] for one in seen[-_LOOKS_ALIKE:])


def modes_to_combine(view: View, graph: AppGraph) -> list[Control]:
    """With "Withdraw" chosen, the switch between two tokens leads to a fourth form."""
    modes, screen = graph.modes, view.screen
    if view.earlier_mode or not view.opener or (view.page, view.opener.key) not in modes:
        return []
    chosen = screen.counterpart(view.opener) or view.opener
    forms = [form for form in forms_on(screen) if is_beside(chosen, form, screen)]
    return [
        control
        for control in screen.reachable
        if (view.page, control.key) in modes and not control.disabled and not _are_a_set(control, chosen)
        if any(is_beside(control, form, screen) for form in forms)
    ][:_MODES_COMBINED]


def _are_a_set(one: Control, other: Control) -> bool:
    """As the tabs of one row are, of which only one can be chosen."""
    return one.path[:-1] == other.path[:-1] or (one.path[:-2], one.box[1]) == (other.path[:-2], other.box[1])
