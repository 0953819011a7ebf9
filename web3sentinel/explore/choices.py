"""What a form wants pressed, besides its fields and its button."""

import re
from collections.abc import Iterable

from web3sentinel.page import wording
from web3sentinel.page.forms import Form, is_named_action
from web3sentinel.page.screen import Control, Screen, has_letters
from web3sentinel.records.steps import Click

_REACH = 300
"""From the form's first field, in pixels."""


def ticks_for(form: Form, screen: Screen, *, every_box: bool) -> list[Click]:
    """Terms to accept, and a first choice in a set where none is made."""
    inside = [c for c in screen.reachable if form.box in c.path and not c.disabled]
    boxes = [c for c in inside if c.role == "checkbox" and not c.on]
    wanted = [box for box in boxes if wording.CONSENT.search(box.name) or (every_box and len(boxes) == 1)]
    radios = [control for control in inside if control.role == "radio"]
    wanted += radios[:1] if not any(radio.on for radio in radios) else []
    return [Click(target=screen.target_for(control), optional=True) for control in wanted]


def choice_named_in(messages: Iterable[str], form: Form, screen: Screen) -> Control | None:
    """The first of two or more that the page asks to choose from, as in "Pick heads or tails"."""
    said, anchor = " ".join(messages), [*form.fields, form.commit][0]
    named = [
        control
        for control in screen.reachable
        if control.role in ("button", "radio", "tab") and control != form.commit and not control.disabled
        if has_letters(control.name) and not is_named_action(control) and control.distance(anchor) < _REACH
        if re.search(rf"(?i)(?<!\w){re.escape(control.name)}(?!\w)", said)
    ]
    return named[0] if len(named) > 1 and not any(control.on for control in named) else None
