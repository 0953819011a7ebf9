"""Press what can be pressed on a route, and note the forms and actions that turn up."""

import contextlib
import re
from collections import Counter
from collections.abc import Iterator

from web3sentinel.check.rule import Recipe
from web3sentinel.drive.driver import Moment
from web3sentinel.errors import StepFailed
from web3sentinel.explore.atlas import Action, ControlKey, key_of
from web3sentinel.explore.crawl import linked_routes
from web3sentinel.explore.outcome import record
from web3sentinel.explore.visitor import Visitor
from web3sentinel.page import wording
from web3sentinel.page.fields import amount_field, purpose_of
from web3sentinel.page.forms import Form, can_act, forms_on, is_approval
from web3sentinel.page.screen import Control, Screen, route_pattern, shape
from web3sentinel.records.report import ActionCoverage
from web3sentinel.records.steps import Click, Press, Select, Step, Submit
from web3sentinel.records.urls import origin_of

MAX_DEPTH = 3
CONTROLS_OF_A_VIEW = 40
NAMESAKES = 2
"""Of a list's rows with the same button, this many stand for all."""
_NEVER = wording.words(wording.LEAVE.pattern, wording.DESTRUCTIVE.pattern, wording.CONNECT.pattern, r"0x\w+")


class Survey:
    def __init__(self, visitor: Visitor) -> None:
        self._visitor, self._atlas = visitor, visitor.atlas
        self._pressed: set[tuple[str, ...]] = set()
        self.new_routes: list[str] = []

    async def of(self, route: str) -> None:
        await self._visitor.arrive(route)
        await self._visitor.judge()
        await self.look(set())

    async def look(self, known: set[ControlKey]) -> None:
        """Survey the view that the visitor is on, leaving out the controls that were there before it."""
        visitor = self._visitor
        view, reach = visitor.screen, list(visitor.here)
        self.new_routes += filter(self._atlas.add_route, linked_routes(view, visitor.driver.base_url))
        for form in forms_on(view):
            self._note_form(form, view, reach)
        self._atlas.looked_at.add(visitor.route)
        for control in list(self._worth_pressing(view, known)) if len(reach) < MAX_DEPTH else []:
            if (key := self._key(control)) in self._pressed or not self._atlas.reveals.get(key, True):
                continue
            self._pressed.add(key)
            self._atlas.reveals.setdefault(key, False)
            with contextlib.suppress(StepFailed):  # covered or gone: the others are still worth a try
                await self._return_to(view, reach, control)
                await self._press(control, view, reach, known)

    async def _press(self, control: Control, view: Screen, reach: list[Step], known: set[ControlKey]) -> None:
        visitor, key = self._visitor, self._key(control)
        await visitor.do([step := _step_for(control, view)])
        attempt, objections = visitor.attempt, await visitor.judge(key)
        for stray in visitor.driver.tab.page.context.pages[1:]:
            await stray.close()
        screen, seen = visitor.screen, known | set(map(key_of, view.controls))
        if "connection-lost" in objections:
            visitor.way.connected = visitor.way.signed_in = False
        elif attempt and (attempt.evidence or "action-hangs" in objections):
            action = Action(key=key, name=control.name, route=visitor.route, reach=reach, target=step.target)
            action.needs, action.hangs = visitor.needs, not attempt.evidence
            action.recipe = Recipe(target=step.target) if attempt.evidence else None
            record(self._atlas.actions.setdefault(key, action), visitor)
        elif origin_of(screen.url) != origin_of(view.url):
            return
        elif _page_of(screen) != _page_of(view):
            self.new_routes += filter(self._atlas.add_route, [screen.route])
        elif not seen >= set(map(key_of, screen.controls)) and not _only_filled_in(visitor.last):
            self._atlas.reveals[key] = True
            if isinstance(step, Submit):  # it only opens something, so a click is all that it takes
                visitor.here[-1] = Click(target=step.target)
            await self.look(seen)

    async def _return_to(self, view: Screen, reach: list[Step], wanted: Control) -> None:
        visitor = self._visitor
        if undo := _undoing(view, visitor.screen):
            with contextlib.suppress(StepFailed):
                await visitor.driver.perform(undo)
        lost = await visitor.restore_wallet() or (self._atlas.connectable and not visitor.way.connected)
        if lost or not _is_back(view, visitor.screen, wanted):
            await visitor.arrive(visitor.route, reach)
        visitor.here = list(reach)

    def _worth_pressing(self, view: Screen, known: set[ControlKey]) -> Iterator[Control]:
        of_forms = [button for form in forms_on(view) for button in form.buttons]
        fresh = [
            c for c in view.reachable if key_of(c) not in known and c not in of_forms and self._may_press(c)
        ]
        # What undoes comes last, while there is still something to undo.
        fresh.sort(key=lambda c: (not wording.FAUCET.search(c.name), bool(wording.UNDOING.search(c.name))))
        namesakes: Counter[str] = Counter()
        for control in fresh[:CONTROLS_OF_A_VIEW]:
            namesakes[shape(control.name)] += 1
            if not control.disabled and namesakes[shape(control.name)] <= NAMESAKES:
                yield control
            elif control.disabled and can_act(control) and wording.ACTION.search(control.name):
                route, reason = self._visitor.route, "It was never enabled."
                entry = ActionCoverage(route=route, control=control.name, status="untested", reason=reason)
                self._atlas.disabled.setdefault(self._key(control), entry)

    def _may_press(self, control: Control) -> bool:
        if control.is_field or control.role in ("slider", "file") or self._atlas.avoids(control.name):
            return False
        if control.role == "link":  # the crawl has followed those that lead to a route
            here = self._visitor.screen
            return (
                control.href.partition("#")[0] in ("", here.url.partition("#")[0])
                and "#/" not in control.href
            )
        is_chosen = control.on and control.role in ("tab", "radio", "button")
        is_sign_in = any(target.name == control.name for target in self._atlas.sign_ins.values())
        return not (
            is_chosen or is_sign_in or _NEVER.search(control.name) or wording.DISMISS.search(control.name)
        )

    def _key(self, control: Control) -> tuple[str, ...]:
        everywhere = key_of(control) in self._atlas.everywhere
        return ("" if everywhere else route_pattern(self._visitor.route), *key_of(control))

    def _note_form(self, form: Form, view: Screen, reach: list[Step]) -> None:
        fields = [field for field in form.fields if purpose_of(field, view) not in ("search", "secret")]
        if len(fields) < len(form.fields) and not any(purpose_of(f, view) == "amount" for f in fields):
            return
        if all(wording.QUERY.search(button.name) for button in form.buttons):
            return  # it sends nothing, so no go at it could ever succeed
        terms = [c for c in view.reachable if c.role == "checkbox" and not c.on and form.box in c.path]
        consent = [Click(target=view.target_for(c)) for c in terms if wording.CONSENT.search(c.name)]
        field = amount_field(form, view) or next((f for f in fields if not f.disabled), fields[0])
        for button in (
            b for b in form.actions if not _NEVER.search(b.name) and not self._atlas.avoids(b.name)
        ):
            # "Enter an amount" may stand for both a deposit and a withdrawal, which their tabs tell apart.
            is_named = wording.ACTION.search(button.name) and not is_approval(button)
            tabs = [
                s.target.name for s in reach if isinstance(s, Click) and wording.ACTION.search(s.target.name)
            ]
            key = (*self._key(field), shape(button.name if is_named else " ".join(tabs[-1:])))
            target = view.target_for(field if len(form.actions) == 1 else button)
            action = Action(key=key, name=button.name, route=self._visitor.route, target=target)
            action.reach, action.needs = [*reach, *consent], self._visitor.needs
            if not any(_is_same_form(action, other) for other in self._atlas.actions.values()):
                self._atlas.actions.setdefault(key, action)


def _page_of(screen: Screen) -> str:
    """The route without a query or an anchor, in which tabs often keep their state."""
    return re.sub(r"\?[^#]*|#(?![/!]).*", "", screen.route)


def _only_filled_in(moment: Moment) -> bool:
    """As "Max" does. The form's button may have turned into "Approve", but it is the same form."""
    before, after = (
        {key_of(field): field.value for form in forms_on(screen) for field in form.fields}
        for screen in (moment.before, moment.after)
    )
    is_a_choice = isinstance(moment.step, Select) or (moment.control and moment.control.role == "tab")
    is_filled = any(value and not before.get(key) for key, value in after.items())
    return is_filled and before.keys() == after.keys() and not is_a_choice


def _is_same_form(one: Action, other: Action) -> bool:
    """Its button may have changed its name since, as from "Open" to "Increase"."""
    return (one.key[:-1], one.reach, one.target) == (other.key[:-1], other.reach, other.target)


def _step_for(control: Control, view: Screen) -> Click | Select | Submit:
    target = view.target_for(control)
    if others := [option for option in control.options if option and option != control.value]:
        return Select(target=target, option=others[0])
    return Submit(target=target) if can_act(control) and not control.opens else Click(target=target)


def _undoing(view: Screen, screen: Screen) -> Step | None:
    """The step, if there is an obvious one, that closes a dialog or goes back to the earlier tab."""
    if screen.dialog_controls and not view.dialog_controls:
        close = next((c for c in screen.dialog_controls if wording.DISMISS.search(c.name)), None)
        return Click(target=screen.target_for(close), optional=True) if close else Press(key="Escape")
    was_on = {key_of(control): control.on for control in view.controls}
    flipped = [c for c in screen.reachable if c.on is not None and was_on.get(key_of(c), c.on) != c.on]
    back = next((c for c in flipped if not c.on), next(iter(flipped), None))
    return Click(target=screen.target_for(back), optional=True) if back else None


def _is_back(view: Screen, screen: Screen, wanted: Control) -> bool:
    def forms(of: Screen) -> list[ControlKey]:
        return [key_of(control) for form in forms_on(of) for control in form.fields + form.buttons]

    is_there = key_of(wanted) in map(key_of, screen.reachable)
    return is_there and screen.url == view.url and forms(screen) == forms(view)
