"""Choose a wandering user's next control at random, favouring those not yet tried on such a screen."""

import random
from collections import Counter
from collections.abc import Hashable

from web3sentinel.explore import sequences
from web3sentinel.explore.graph import AppGraph, Effect
from web3sentinel.explore.journey import Journey
from web3sentinel.explore.links import links_on
from web3sentinel.explore.offers import View
from web3sentinel.explore.pressing import is_idle, may_press, spot_of
from web3sentinel.page import wording
from web3sentinel.page.control import Control
from web3sentinel.page.fields import purpose_of
from web3sentinel.page.forms import dismisses, forms_on
from web3sentinel.page.routes import route_of
from web3sentinel.page.screen import Screen
from web3sentinel.page.texts import shape

_UNKNOWN, _LIKELY, _POSSIBLE, _UNLIKELY = 4.0, 2.0, 0.3, 0.03
_WORTH_A_MOVE, _WORTH_A_MOVE_IF_STUCK = 0.5, 0.1
_NEAR = 400
CHANGES_THE_SCREEN = (Effect.OPENS, Effect.SWITCHES, Effect.PICKS, Effect.EDITS, Effect.EXTENDS)


class Curiosity:
    def __init__(self, graph: AppGraph) -> None:
        self._graph = graph
        self._uses: Counter[Hashable] = Counter()
        self._tried: set[Hashable] = set()

    def choose(
        self, view: View, journey: Journey, lot: random.Random, *, has_changed: bool
    ) -> Control | None:
        """None if nothing here is worth a move. `has_changed` says that this user has set something."""
        situation = (view.screen.route, *(e.name for e in view.state.history[-1:]), look_of(view.screen))
        weights = {
            control: weight / (1 + self._uses[_spot(control, view)])
            for control in view.screen.reachable
            if (situation, _spot(control, view)) not in self._tried
            if (weight := self._promise_of(control, view, journey, has_changed))
        }
        is_needed = view.page in sequences.stuck_pages(self._graph)
        if max(weights.values(), default=0) < (_WORTH_A_MOVE_IF_STUCK if is_needed else _WORTH_A_MOVE):
            return None
        (chosen,) = lot.choices(list(weights), list(weights.values()))
        self._uses[_spot(chosen, view)] += 1
        self._tried.add((situation, _spot(chosen, view)))
        return chosen

    def _promise_of(self, control: Control, view: View, journey: Journey, has_changed: bool) -> float:
        graph, screen = self._graph, view.screen
        forms = forms_on(graph.as_learned(screen))
        own = [one for form in forms for one in (*form.fields, *form.buttons)]
        if control.takes_a_value:
            is_loose = control.is_field and not control.disabled and control not in own and not control.value
            return _UNKNOWN * (is_loose and purpose_of(control, screen) not in ("search", "secret"))
        if control.options:
            options = [option for option in control.options if option and not graph.avoids(option)]
            return _LIKELY * (len(options) > 1 and not control.disabled and not control.landmark)
        if control.role == "link" and control in links_on(screen):
            route = route_of(control.href)
            is_left_out = graph.avoids(route) or route == screen.route
            return 0 if is_left_out else _UNLIKELY if route in graph.routes else _POSSIBLE
        if dismisses(control):
            return _LIKELY * (control.dialog and any(c.is_field and c.value for c in screen.reachable))
        if not may_press(control, view, journey) or (control.disabled and control not in own):
            return 0
        return self._promise_of_a_button(control, view, own, has_changed)

    def _promise_of_a_button(
        self, button: Control, view: View, own: list[Control], has_changed: bool
    ) -> float:
        graph, effect = self._graph, self._graph.effects.get((view.page, button.key))
        candidates = (candidate for candidate in graph.candidates.values() if not candidate.is_ruled_out)
        known = [c for c in candidates if any(place.button.key == button.key for place in c.places)]
        if any(sequences.is_wanting(candidate, graph) for candidate in known):
            return _UNKNOWN
        if known or effect is Effect.COMMITS:
            undoes = wording.UNDOING.search(button.name)
            return _UNKNOWN if has_changed and button in own else _UNLIKELY if undoes else _POSSIBLE
        if (
            (spot_of(button) in graph.furniture and not own)
            or is_idle(button, view, graph)
            or button.landmark
        ):
            return _UNLIKELY
        if effect is None:
            return _UNKNOWN
        if any(button.distance(other) < _NEAR for other in own):
            return _LIKELY if effect in CHANGES_THE_SCREEN else _POSSIBLE
        return _POSSIBLE if effect in CHANGES_THE_SCREEN else _UNLIKELY


def look_of(screen: Screen) -> Hashable:
    """All that a press may have set. A choice often shows only in its button's style."""
    controls = [(c.key, c.on, c.disabled, c.value, c.style) for c in screen.reachable if not c.landmark]
    lines = [shape(line.text) for line in screen.lines if not line.live and not line.announced]
    return screen.route, *controls, *lines


def _spot(control: Control, view: View) -> Hashable:
    """The icons of one row often have no names to tell them apart."""
    return view.page, control.key, control.box[0] // 20
