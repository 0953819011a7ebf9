"""The checkboxes and options that a form needs set before it can be submitted."""

from collections import defaultdict
from collections.abc import Iterable

from web3sentinel.explore.graph import AppGraph, Effect
from web3sentinel.explore.offers import View
from web3sentinel.explore.variants import is_a_prompt, shows
from web3sentinel.page import wording
from web3sentinel.page.control import Control
from web3sentinel.page.forms import Form, can_act, forms_on, is_named_action
from web3sentinel.page.routes import page_of
from web3sentinel.page.screen import Screen
from web3sentinel.records.steps import Click, Select

_REACH = 300
"""Above or below the form's first field, in pixels."""
_SETS = 2
_QUIET = (Effect.NOTHING, Effect.SWITCHES)
"""One that the survey has left alone may be one to avoid."""


def ticks_for(form: Form, screen: Screen, *, every_box: bool) -> list[Click]:
    """Terms to accept, and a first choice in a set where none is made."""
    inside = [c for c in screen.reachable if form.box in c.path and not c.disabled]
    boxes = [c for c in inside if c.role == "checkbox" and not c.on]
    wanted = [box for box in boxes if wording.CONSENT.search(box.name) or (every_box and len(boxes) == 1)]
    radios = [control for control in inside if control.role == "radio"]
    wanted += radios[:1] if not any(radio.on for radio in radios) else []
    return [Click(target=screen.target_for(control), optional=True) for control in wanted]


def lone_choices(view: View, graph: AppGraph) -> list[Select]:
    """The first option of a list that has none chosen, on a screen with no form that it could belong to."""
    unset = [
        c for c in view.controls if c.options and not (c.disabled or c.landmark) and is_a_prompt(c.value)
    ]
    return [
        Select(target=view.screen.target_for(control), option=option)
        for control in (unset[:1] if not forms_on(view.screen) else ())
        for option in [one for one in control.options if not (is_a_prompt(one) or graph.avoids(one))][:1]
    ]


def open_choices(form: Form, screen: Screen, graph: AppGraph, messages: Iterable[str]) -> list[Click]:
    """A first choice in each row of plain buttons, such as "Heads" and "Tails", whose press showed little.

    If the page's answer names some, they are the ones that it waits for.
    """
    page, said, anchor = page_of(screen.route), " ".join(messages), [*form.fields, form.commit][0]
    rows: defaultdict[object, list[Control]] = defaultdict(list)
    for control in screen.reachable:
        key, is_near = (page, control.key), abs(control.box[1] - anchor.box[1]) < _REACH
        is_plain = can_act(control) and control.name and not (control.disabled or is_named_action(control))
        is_quiet = graph.effects.get(key) in _QUIET and key not in graph.modes and not control.landmark
        if is_near and is_plain and is_quiet and control not in form.buttons:
            rows[len(control.path), control.box[1] // 10].append(control)
    sets = [row for row in rows.values() if len(row) > 1]
    named = [row for row in sets if any(shows(said.casefold(), one.name.casefold()) for one in row)]
    return [Click(target=screen.target_for(row[0]), optional=True) for row in (named or sets)[:_SETS]]
