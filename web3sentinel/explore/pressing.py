"""Which controls of a state are worth pressing, and in what order."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from web3sentinel.explore.graph import AppGraph, Effect
from web3sentinel.explore.journey import Journey
from web3sentinel.explore.offers import View
from web3sentinel.explore.second_looks import rows_added
from web3sentinel.explore.states import State
from web3sentinel.page import wording
from web3sentinel.page.control import Control, ControlKey
from web3sentinel.page.forms import Form, dismisses, forms_on, is_a_helper, is_named_action
from web3sentinel.page.progress import confirmation
from web3sentinel.page.screen import Screen
from web3sentinel.page.texts import has_letters, names_address
from web3sentinel.records.numbers import numbers_in
from web3sentinel.records.requests import asks_of

NAMESAKES = 3
"""Of a list's rows with the same button, this many stand for all, unless they ask for different things."""
ROWS = 6
"""Of a list's rows with different names that all do the same kind of thing, this many stand for all."""
_IDLE_ROWS = 2
_FIGURES_OF_A_MARKET = 3
_TICKER = re.compile(r"[a-z]{0,2}[A-Z]{2,6}\b")
_HEADER_HEIGHT = 90
_FEW_CONTROLS = 6
_DULL = (Effect.NOTHING, Effect.NAVIGATES, Effect.SWITCHES)
_NEVER = wording.listed("leave", "destructive", "connect")


class Pressing:
    def __init__(
        self, journey: Journey, put_off: Callable[[State, Screen | None], None], *, thorough: bool
    ) -> None:
        self._journey, self._graph, self._put_off, self._thorough = journey, journey.graph, put_off, thorough

    def in_turn(self, view: View) -> Iterator[Control]:
        """What each one does decides whether more of its kind follow."""
        graph = self._graph
        commits = [
            button
            for form in forms_on(view.screen)
            for button in form.buttons
            if _is_surely_a_commit(button, form)
        ]
        pressable = [
            c
            for c in view.controls
            if c not in commits and not c.disabled and may_press(c, view, self._journey)
        ]
        if not self._thorough:
            # An icon that only a user's own doing has brought up is about what they have done.
            dull = [
                c
                for c in pressable
                if not is_promising(c, view)
                and (c.landmark or not view.state.history or (view.page, c.key) in graph.put_off)
            ]
            later = {(view.page, c.key) for c in dull if spot_of(c) not in graph.furniture}
            if later - graph.effects.keys() - graph.put_off:
                graph.put_off |= later
                self._put_off(view.state, view.parent)
            pressable = [control for control in pressable if control not in dull]
        # What switches the view comes last, since that is the hardest to undo.
        pressable.sort(key=lambda c: (c.landmark, c.role in ("tab", "radio") or c.on is not None))
        names, totals = Counter[str](), Counter(control.key[2] for control in pressable)
        rows: Counter[tuple[str, int, Effect | None]] = Counter()
        pressed: set[ControlKey] = set()
        added, spare = rows_added(view, graph), _spare_rows(view, self._journey.exploration.native)
        asked: defaultdict[str, set[tuple[object, ...]]] = defaultdict(set)
        for control in pressable:
            names[name := control.key[2]] += 1
            kind = (control.style, len(control.path))
            is_dull = not is_named_action(control) and any(rows[*kind, effect] >= ROWS for effect in _DULL)
            if is_dull or NAMESAKES <= names[name] < totals[name] or spot_of(control) in graph.furniture:
                continue
            if is_idle(control, view, graph) or control in spare:
                continue
            known = graph.effect_of(view.page, control)
            is_another_row = (control.key in pressed and known not in (Effect.PICKS, Effect.FILLS)) or (
                known is Effect.NAVIGATES and control in added
            )
            if self._confirms_something_new(control, view) or known is None or is_another_row:
                pressed.add(control.key)
                since = self._journey.driver.tab.timeline.now()
                yield control
                if new := self._asked_since(since) - asked[name]:
                    asked[name] |= new
                    names[name] = min(names[name], 1)
                rows[*kind, effect := graph.effects.get((view.page, control.key))] += 1
                graph.idle_rows[_column_of(control, view)] += 1 if effect is Effect.NOTHING else -ROWS

    def _asked_since(self, since: float) -> set[tuple[object, ...]]:
        asks = asks_of(self._journey.driver.tab.timeline, since)
        return {(ask.method, ask.intent and ask.intent.action) for ask in asks}

    def _confirms_something_new(self, control: Control, view: View) -> bool:
        """The same "Confirm" does another thing after each button that brings it up."""
        if not view.parent or not view.opener or confirmation(view.parent, view.screen) != control:
            return False
        is_new = (key := (view.page, view.opener.key)) not in self._graph.confirmed
        self._graph.confirmed.add(key)
        return is_new


def may_press(control: Control, view: View, journey: Journey) -> bool:
    if control.takes_a_value or control.options or journey.graph.avoids(control.name):
        return False
    if control.role == "link":  # those that lead to a route are opened instead
        return (
            control.href.partition("#")[0] in ("", view.screen.url.partition("#")[0])
            and "#/" not in control.href
        )
    is_chosen = control.on and control.role in ("tab", "radio", "button")
    is_account = any(names_address(control.name, w.address) for w in journey.driver.tab.wallets)
    is_way_in = control.name in journey.graph.connect_labels or (is_account and _is_on_top(control))
    is_a_preset = is_a_helper(control) and any(c.takes_a_value for c in view.screen.reachable)
    # A dialog that a page starts with has to be got past.
    closes = dismisses(control) and bool(view.state.reach)
    return not (
        is_chosen
        or is_way_in
        or closes
        or (_NEVER.search(control.name) and not wording.SIGN_IN.search(control.name))
        or (is_a_preset and not control.point)
    )


def _spare_rows(view: View, native: str) -> list[Control]:
    """In a table of markets, the first two rows and the one of the chain's own currency stand for all."""
    tables: defaultdict[tuple[object, ...], list[Control]] = defaultdict(list)
    for row in view.controls:
        if len(numbers_in(row.shown)) >= _FIGURES_OF_A_MARKET and not row.dialog and _TICKER.match(row.shown):
            tables[row.style, len(row.path), row.box[0] // 10].append(row)
    return [row for rows in tables.values() for row in rows[2:] if native not in row.shown.split()]


def is_idle(control: Control, view: View, graph: AppGraph) -> bool:
    """Whether it only looks like a button, as the cells above it have turned out to."""
    return not is_named_action(control) and graph.idle_rows[_column_of(control, view)] >= _IDLE_ROWS


def _column_of(control: Control, view: View) -> tuple[object, ...]:
    is_a_cell = control.style.startswith(("td ", "th ", "tr "))
    return view.page, control.section, control.style, len(control.path), is_a_cell or control.box[0] // 10


def _is_surely_a_commit(button: Control, form: Form) -> bool:
    """Then pressing it with the form blank would teach nothing. "Add a link" may only add a row."""
    return (
        is_named_action(button)
        and not form.is_read_only
        and (button.filled or len(button.name.split()) == 1 or len(form.fields) == 1)
    )


def is_promising(control: Control, view: View) -> bool:
    """As opposed to the header's controls and to icons, which seldom lead to an action."""
    if is_named_action(control) or wording.SIGN_IN.search(control.name) or control.role == "tab":
        return True
    if control.role == "combobox" and not _is_on_top(control):
        return True
    if view.screen.dialog_controls and not view.state.reach:
        return True
    is_crowded = len(view.screen.reachable) > _FEW_CONTROLS
    is_a_figure = control.may_be_a_figure and any(map(str.isdigit, control.name))
    return (has_letters(control.name) or is_a_figure) and not (_is_on_top(control) and is_crowded)


def _is_on_top(control: Control) -> bool:
    return control.landmark or (control.box[1] < _HEADER_HEIGHT and not control.dialog)


def spot_of(control: Control) -> tuple[tuple[str, str, str], int, int]:
    role, _, name = control.key
    return (role, "", name), control.box[0] // 50, control.box[1] // 20
