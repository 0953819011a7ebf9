"""Which forms and buttons of a state may be actions, and which of them are known already."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from web3sentinel.explore.candidates import Candidate, Place
from web3sentinel.explore.effects import fresh_controls
from web3sentinel.explore.graph import AppGraph, Effect
from web3sentinel.explore.states import State
from web3sentinel.page import wording
from web3sentinel.page.control import Control
from web3sentinel.page.fields import purpose_of
from web3sentinel.page.forms import (
    Form,
    can_act,
    forms_on,
    is_approval,
    is_named_action,
    offers_a_recipient,
    prominence,
)
from web3sentinel.page.progress import confirmation
from web3sentinel.page.routes import page_of
from web3sentinel.page.screen import Screen
from web3sentinel.page.settings import setting_of
from web3sentinel.page.texts import has_letters, plain_name, shape
from web3sentinel.records.steps import Click, Scroll

PLACES_ON_A_ROUTE = 10
_FORMS_OF_A_KIND = 4
_BOXES_AROUND = 2
_PROMINENT = 2
_NEVER = wording.listed("leave", "destructive", "connect", "query")
_UNDECIDED = (None, Effect.NOTHING, Effect.IS_REFUSED)


@dataclass(frozen=True)
class View:
    """A state with its screen, and what that was before the last step."""

    state: State
    screen: Screen
    parent: Screen | None
    opener: Control | None
    earlier_mode: str = ""
    """A tab or a switch that was set before the opener, which is one too."""
    is_filled: bool = False
    """Its new controls are those that entries in a form bring up."""

    @property
    def mode(self) -> str:
        own = plain_name(self.opener.name) if self.opener and has_letters(self.opener.name) else ""
        return " ".join(sorted(filter(None, [self.earlier_mode, own])))

    @cached_property
    def controls(self) -> list[Control]:
        """Those that the last step has brought up."""
        return fresh_controls(self.parent, self.screen) if self.parent else self.screen.reachable

    @property
    def page(self) -> str:
        return page_of(self.screen.route)

    @property
    def depth(self) -> int:
        return sum(isinstance(step, Click | Scroll) for step in self.state.reach)


class Offers:
    def __init__(self, graph: AppGraph, on_found: Callable[[Candidate], None]) -> None:
        self._graph, self._on_found = graph, on_found

    def note(self, view: View) -> None:
        """Once its controls have been pressed."""
        state, page, opener, learned = view.state, view.page, view.opener, self._graph.as_learned(view.screen)
        refs = {control.ref for control in view.controls if not _is_an_aside(control, view.screen)}
        forms = forms_on(learned)
        is_a_switch = view.earlier_mode or (
            opener and self._graph.effects.get((page, opener.key)) is Effect.SWITCHES
        )
        kinds: Counter[tuple[str, ...]] = Counter()
        for form in () if _has_only_added_a_recipient(view) else forms:
            is_changed = refs & {control.ref for control in form.fields + form.actions}
            if (is_changed or (is_a_switch and is_beside(opener, form, learned))) and _takes_entries(
                form, learned
            ):
                kinds[
                    kind := (*(shape(learned.label_of(f)) for f in form.fields), shape(form.commit.name))
                ] += 1
                if kinds[kind] <= _FORMS_OF_A_KIND:
                    self._note_form(view, learned, form, kinds[kind])
                    if opener and _has_turned_a_form(view, form):
                        self._graph.modes.add((page, opener.key))
        of_forms = {button.ref for form in forms for button in form.buttons}
        lone = [c for c in view.controls if can_act(c) and c.ref not in of_forms and self._may_try(c)]
        for button in lone:
            namesakes = [other for other in lone if other.name == button.name and not other.disabled]
            if button in namesakes[:1] + namesakes[-1:]:
                self._offer_again(state, page, button)
            elif button.disabled:
                self._note_locked(state, page, button)

    def note_button(self, view: View, button: Control, effect: Effect) -> None:
        """One that has asked for something, been refused, or done nothing."""
        is_certain, parent, opener = effect is Effect.COMMITS, view.parent, view.opener
        forms = forms_on(self._graph.as_learned(view.screen))
        if any(button.ref == other.ref for form in forms if not form.is_read_only for other in form.buttons):
            return
        if not is_certain and not (can_act(button) and self._may_try(button) and not button.navigates):
            return
        if effect is Effect.NOTHING and not _is_named_like_an_action(button):
            return
        is_review = parent and opener and can_act(opener) and confirmation(parent, view.screen) == button
        place = Place(view.state, button, opener=opener if is_review else None)
        name = opener.name if opener and is_review else button.name
        mode = plain_name(opener.name) if opener and button.dialog and not is_review else ""
        key = (
            "" if button.landmark or (button.dialog and not view.state.reach) else view.page,
            mode,
            plain_name(name) or f"{button.icon} {button.box[0] // 100}",
        )
        seems = is_certain or (
            effect is Effect.IS_REFUSED and (_is_named_like_an_action(button) or button.filled)
        )
        self._add(key, name, place, seems_an_action=seems)

    def _mode_of(self, form: Form, view: View, screen: Screen) -> str:
        """By its tabs, where nothing else has set it, so that two ways to one form make one candidate."""
        tabs = [c for c in screen.reachable if c.role == "tab" and c.on and c.dialog and form.commit.dialog]
        opener = view.opener
        is_switched = opener and opener.role != "tab" and opener.dialog
        return " ".join(plain_name(tab.name) for tab in tabs) if tabs and not is_switched else view.mode

    def _note_locked(self, state: State, page: str, button: Control) -> None:
        if _is_named_like_an_action(button):
            self._graph.locked.setdefault((page, plain_name(button.name)), Place(state, button))

    def _offer_again(self, state: State, page: str, button: Control) -> None:
        """A button that has not gone through may do so for this user, or in this row."""
        if (candidate := self._graph.candidates.get((page, "", plain_name(button.name)))) and state.history:
            self._add(candidate.key, candidate.name, Place(state, button), seems_an_action=False)

    def _note_form(self, view: View, screen: Screen, form: Form, number: int) -> None:
        state, mode = view.state, self._mode_of(form, view, screen)
        page, first = page_of(screen.route), form.fields[0]
        card = _card_of(form, screen)
        inside = [control for control in screen.reachable if card in control.path]
        has_pickers = any(c.options or self._graph.picker_for(page, c) for c in inside)
        awaits_a_choice = has_pickers and form.commit.disabled and not any(f.value for f in form.fields)
        strays = [
            c
            for c in screen.reachable[screen.reachable.index(first) :]
            if (form.box in c.path or (c.dialog and len(forms_on(screen)) == 1)) and c not in form.buttons
            if can_act(c) and has_letters(c.name) and not wording.COLLECTING.search(c.name)
            if self._graph.effects.get((page, c.key)) in _UNDECIDED
            and (c.disabled or not form.commit.disabled)
        ]
        for button in filter(
            self._may_try, [*form.actions, *sorted(strays, key=prominence, reverse=True)[:2]]
        ):
            is_commit = button == form.commit
            if form.is_read_only and not awaits_a_choice:  # a press on the others has told what they do
                if button.disabled:
                    self._note_locked(state, page, button)
                continue
            # The label of a form's main button is often its status, so the fields name it.
            name = "" if is_commit and not is_named_action(button) else plain_name(button.name)
            labels = " ".join(plain_name(screen.label_of(field)) for field in form.fields[:3])
            key = (page, mode, shape(first.section), labels, name, str(number))
            place = Place(
                state,
                button,
                tuple(form.fields),
                tuple(inside),
                page,
                is_commit=is_commit,
                comes_late=view.is_filled,
            )
            seems = is_named_action(button) or (is_commit and stands_out(button))
            self._add(key, button.name, place, seems_an_action=seems and not self._has_only_grown(key, place))

    def _has_only_grown(self, key: tuple[str, ...], place: Place) -> bool:
        """Whether it is a known form with more fields, as after a press on "Advanced"."""
        own = Counter(field.key for field in place.fields)
        return any(
            (other.key[0], other.key[4:]) == (key[0], key[4:])
            and first.fields
            and first.state.history == place.state.history
            and first.state.reach == place.state.reach[: len(first.state.reach)]
            and Counter(field.key for field in first.fields) < own
            for other in self._graph.candidates.values()
            for first in other.places[:1]
        )

    def _add(self, key: tuple[str, ...], name: str, place: Place, *, seems_an_action: bool) -> None:
        candidate = self._graph.candidates.setdefault(key, Candidate(key, name, [], seems_an_action))
        candidate.seems_an_action |= seems_an_action
        is_known = any(_is_same(place, other) for other in candidate.places)
        # A second row with the same button may call another function.
        is_wanted = candidate.is_open or bool(
            not place.fields and candidate.places and place.state is candidate.places[0].state
        )
        if place.state.history and candidate.places and not candidate.has_been_tried:
            is_wanted &= place.button.disabled != candidate.places[0].button.disabled
        here = sum(other.state.route == place.state.route for other in candidate.places)
        if is_wanted and not is_known and here < PLACES_ON_A_ROUTE:
            candidate.places.append(place)
            self._on_found(candidate)

    def _may_try(self, button: Control) -> bool:
        return not _NEVER.search(button.name) and not self._graph.avoids(button.name)


def _is_an_aside(control: Control, screen: Screen) -> bool:
    """A slippage, or the search in a list of tokens, does not make the form that it opens in another one."""
    return control.is_field and (bool(setting_of(control, screen)) or purpose_of(control, screen) == "search")


def _has_only_added_a_recipient(view: View) -> bool:
    """The probes of the form that was there try that."""
    if not (view.parent and view.opener and offers_a_recipient(view.opener) and forms_on(view.parent)):
        return False
    return [purpose_of(one, view.screen) for one in view.controls if one.takes_a_value] == ["address"]


def _is_same(one: Place, other: Place) -> bool:
    same_way = (one.state.route, one.state.history, one.state.reach) == (
        other.state.route,
        other.state.history,
        other.state.reach,
    )
    return same_way and one.button.box == other.button.box


def _is_named_like_an_action(button: Control) -> bool:
    """ "Claim" is, and "Claimed", "Borrow APY" or "Buy crypto ↗" is not."""
    is_named = wording.ACTION.search(button.name) or wording.FAUCET.search(button.name) or is_approval(button)
    return (
        bool(is_named)
        and not wording.SUCCESS.search(button.name)
        and not wording.A_RATE.search(button.name)
        and not button.navigates
        and not button.opens
    )


def stands_out(button: Control) -> bool:
    return prominence(button) >= _PROMINENT or (button.disabled and has_letters(button.name))


def _takes_entries(form: Form, view: Screen) -> bool:
    """As opposed to a search, a panel of settings, or a login with a password that we do not have."""
    purposes = {purpose_of(field, view) for field in form.fields}
    waits_for_entries = form.commit.disabled and not any(field.value for field in form.fields)
    are_settings = purposes == {"setting"} and not is_named_action(form.commit) and not waits_for_entries
    return "amount" in purposes or not (purposes & {"search", "secret"} or are_settings)


def is_beside(switch: Control | None, form: Form, view: Screen) -> bool:
    """Then it may have changed what the form does, though not how it looks."""
    now = switch and view.counterpart(switch)
    return bool(now and _card_of(form, view) in now.path and has_letters(now.name))


def _has_turned_a_form(view: View, form: Form) -> bool:
    """As opposed to opening one where there was none."""
    had_one = view.parent and any(view.parent.in_place_of(field) for field in form.fields)
    return bool(had_one) and is_beside(view.opener, form, view.screen)


def _card_of(form: Form, view: Screen) -> int:
    """The form's box, or a wider one that holds no other form."""
    path = form.fields[0].path
    outer = path[: path.index(form.box)] if form.box in path else []
    others = [control for control in view.reachable if control.takes_a_value and control not in form.fields]
    card = form.box
    for wider in outer[::-1][:_BOXES_AROUND]:
        if any(wider in other.path for other in others):
            break
        card = wider
    return card
