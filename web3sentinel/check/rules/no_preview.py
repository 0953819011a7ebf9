"""A valid amount changes nothing on screen, where a user needs to see what it comes to."""

import re
from collections.abc import AsyncIterator, Iterator

from web3sentinel.check.rule import Recipe, Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.page import wording
from web3sentinel.page.fields import lines_around
from web3sentinel.page.screen import Line, Screen
from web3sentinel.records.steps import Step, Type, quoted
from web3sentinel.trace.attempt import Entered

QUOTE_SECONDS = 3.0
_HAS_CONSEQUENCES = wording.words(wording.TRADE.pattern, "borrow|bridge|zap|leihen|emprunter")
_CONVERTS = wording.words("shares|lp|liquidity|leverage|exchange rate|share price|price per|odds")
_PREVIEW = wording.words(
    r"you(\W?ll| will| would)? (receive|get|earn|pay)|estimated?|est\.|expected|preview|projected|after|≈",
    "new (balance|total|share)|sie erhalten|du erhältst|recibirás|vous recevrez",
)
_BLANK = re.compile(r"(?<![\w.,])(0([.,]0+)?|[-\u2013\u2014]+)(?![\w.,])")
_REVIEWS_FIRST = wording.words("review|preview|quote|continue|next")


def _just_typing(recipe: Recipe) -> Iterator[list[Step]]:
    if recipe.amount:
        yield recipe.typing()


@rule("no-preview", "low", probes=_just_typing)
async def no_preview(scene: Scene) -> AsyncIterator[Violation]:
    entered = scene.entered
    if not isinstance(scene.last.step, Type) or not entered or not entered.value or entered.value < 0:
        return
    if entered.field.value == entered.text:
        return
    button = next((c for c in scene.screen.controls if c.ref == entered.form.commit.ref), None)
    name = (button or entered.form.commit).name
    if not _needs_one(entered, name) or not await scene.lasting(
        lambda s: not _reacts(entered, s), QUOTE_SECONDS
    ):
        return
    yield Violation(
        title=f"{quoted(name)} shows nothing of what an amount comes to",
        expected="A valid amount brings up what the user would get, pay or risk.",
        actual=f"With {entered.text} typed, no text or figure changed in {QUOTE_SECONDS:g} s.",
        control=name,
        mark=entered.field.ref,
    )


def _needs_one(entered: Entered, button: str) -> bool:
    """A plain transfer or deposit does not, unless the page keeps a place for one."""
    before = entered.moment.before
    around = lines_around(entered.field, entered.form, before)
    below = [line.text for line in before.lines[entered.field.after_lines :] if line in around]
    pairs = zip(below, [*below[1:], ""], strict=False)
    has_place = any(_PREVIEW.search(text) and _BLANK.search(f"{text} {value}") for text, value in pairs)
    converts = _CONVERTS.search(" ".join([entered.field.name, *(line.text for line in around)]))
    has_output = any(field.disabled for field in entered.form.fields)
    is_named = wording.ACTION.search(button)
    consequential = _HAS_CONSEQUENCES.search(button if is_named else f"{button} {entered.field.section}")
    return has_place or (
        bool(consequential or converts) and (has_output or not _REVIEWS_FIRST.search(button))
    )


def _reacts(entered: Entered, screen: Screen) -> bool:
    before = entered.moment.before
    old_values = {control.ref: control.value for control in before.controls}
    others = [c for c in screen.controls if c.is_field and c.ref != entered.field.ref]
    if any(control.value != old_values.get(control.ref, "") for control in others):
        return True
    old = {line.text for line in before.lines}
    changed = [line for line in screen.lines if line.text not in old]
    return any(_is_preview(line, entered, screen) for line in changed)


def _is_preview(line: Line, entered: Entered, screen: Screen) -> bool:
    before = entered.moment.before
    if line.control is not None:  # "Enter an amount" turning into "Swap" tells nothing, but a figure would
        return any(map(str.isdigit, line.text)) and line in screen.lines_since(before)
    earlier = [other for other in before.lines if other.path == line.path]
    if line.live or any(other.live for other in earlier):
        return entered.form.box in line.path and any(_BLANK.search(other.text) for other in earlier)
    if line in screen.lines_since(before) or any(_BLANK.search(other.text) for other in earlier):
        # Elsewhere on the page, a notice may come and go by itself.
        return any(map(str.isdigit, line.text)) or line in lines_around(entered.field, entered.form, screen)
    # Farther off, a changed figure may be a price that has not yet been seen to tick.
    return entered.form.box in line.path or any(
        o in earlier for o in lines_around(entered.field, entered.form, before)
    )
