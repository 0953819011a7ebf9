"""Whether a form's previews have followed a change: typing the same amount again must not alter them."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from web3sentinel.check.promises import TICKING, Breach, shows
from web3sentinel.check.rule import Recipe
from web3sentinel.check.scene import Scene
from web3sentinel.page.screen import Screen
from web3sentinel.page.terms import terms_on, value_of
from web3sentinel.records.numbers import Figure, numbers_in
from web3sentinel.records.steps import OnControl, Step, Type, Wait
from web3sentinel.trace.trace import Moment

_ROUNDING = Decimal("0.003")

_Shown = dict[object, tuple[Figure, str, int | None]]
"""By a key that finds it again: each figure, with its wording and its place."""


def after_each_change(recipe: Recipe) -> Iterator[list[Step]]:
    """The changes are a switch, another token and a setting."""
    controls = recipe.controls
    changes: list[Sequence[Step]] = [[switch] for switch in controls.detours[::2]]
    changes += [[other] for other, _ in controls.choices] + list(controls.settings[1:2])
    if recipe.amount and recipe.smaller and (recipe.is_a_trade or controls.linked or len(recipe.tokens) > 1):
        smaller = recipe.amount.model_copy(update={"text": recipe.smaller})
        for change in changes:
            yield [*recipe.fill, Wait(), *change, Wait(poll=True), smaller, recipe.amount, Wait()]


async def left_behind(scene: Scene) -> Breach | None:
    """A figure that stayed through the change and a poll, and moved once the amount was typed again."""
    if not (found := _around_a_change(scene.trace.moments)):
        return None
    change, *screens = found
    first, stale, fresh = map(_figures_on, screens)
    is_ticking = any(term.line.live and term.unit for term in terms_on(scene.screen))
    slack = TICKING if is_ticking else _ROUNDING
    for key in (key for key in stale if key in first and key in fresh):
        (figure, said, mark), (right, truth, _) = stale[key], fresh[key]
        if figure.value and right.value and figure == first[key][0] and not shows(figure, right.value, slack):
            if not await scene.was_quiet():
                return None
            actual = f"After the step '{change.step}', it still shows {said}."
            return Breach("stale preview", f"{truth}, as when the same amount is typed again.", mark, actual)
    return None


def _around_a_change(moments: list[Moment]) -> tuple[Moment, Screen, Screen, Screen] | None:
    """The change, and the screens before it, after it, and once the amount has been typed again."""
    waits = [index for index, moment in enumerate(moments) if isinstance(moment.step, Wait)][-3:]
    if len(waits) < 3 or waits[-1] != len(moments) - 1:
        return None
    changes, typing = moments[waits[0] + 1 : waits[1]], moments[waits[1] + 1 : -1]
    if not changes or not all(isinstance(m.step, OnControl) and m.control and not m.presses for m in changes):
        return None
    fields = {moment.control and isinstance(moment.step, Type) and moment.control.ref for moment in typing}
    if len(fields) != 1 or not (ref := fields.pop()):
        return None
    first, stale, fresh = (moments[index].after for index in waits)
    entries = {(field := screen.at(ref)) and value_of(field) for screen in (first, stale, fresh)}
    return (changes[0], first, stale, fresh) if len(entries) == 1 and all(entries) else None


def _figures_on(screen: Screen) -> _Shown:
    fields = [control for control in screen.reachable if control.is_field and value_of(control)]
    terms = [term for term in terms_on(screen) if not (term.line.live or term.number.below)]
    in_fields: _Shown = {
        field.ref: (numbers_in(field.value)[0], f"{screen.label_of(field)}: {field.value}", field.ref)
        for field in fields
    }
    # By its place, since a label that names the token changes with it.
    return in_fields | {(term.mark, *term.key[-2:]): (term.number, term.text, term.mark) for term in terms}
