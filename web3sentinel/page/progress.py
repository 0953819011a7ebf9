"""What a page shows of an action under way: that it is working, or that it wants a confirmation."""

from web3sentinel.page import wording
from web3sentinel.page.control import Control
from web3sentinel.page.forms import can_act, is_approval, prominence
from web3sentinel.page.screen import Screen
from web3sentinel.page.texts import has_letters, shape

_WORDS_OF_A_MESSAGE = 3


def is_working(before: Screen, screen: Screen, button: Control) -> bool:
    """Whether the page says, in words or states that it did not have before, that it is still at it."""
    new = [line for line in screen.lines_since(before) if not line.live]
    outcome = any(wording.OUTCOME.search(line.text) and not wording.PENDING.search(line.text) for line in new)
    waiting = screen.spinners > before.spinners or any(wording.PENDING.search(line.text) for line in new)
    now = screen.again(button)
    if now and (now.busy or (now.name != button.name and wording.PENDING.search(now.name))):
        return True
    was_off = {control.ref for control in before.controls if control.disabled}
    moved_on = outcome or any(c.ref in was_off and not c.disabled for c in screen.controls)
    if now and now.disabled and now.name == button.name and not moved_on:
        return _values(screen) == _values(before) or waiting
    return waiting and not outcome


def says_it_waits(before: Screen, screen: Screen, button: Control) -> str | None:
    """The words by which it does: on the button, or in a new message with no outcome beside it."""
    now, new = screen.again(button), [line.text for line in screen.lines_since(before) if not line.live]
    if now and now.name != button.name and wording.PENDING.search(now.name):
        return now.name
    waiting = [text for text in new if wording.PENDING.search(text)]
    has_ended = any(wording.OUTCOME.search(text) for text in new if text not in waiting)
    return waiting[-1] if waiting and not has_ended else None


def may_be_working(before: Screen, screen: Screen, button: Control) -> bool:
    """As `is_working`, or the button is off under a label that we cannot read, with the form still filled."""
    now = screen.again(button)
    is_off = now is not None and now.disabled and now.name != button.name
    is_mute = not any(wording.OUTCOME.search(line.text) for line in screen.lines_since(before))
    return is_working(before, screen, button) or (is_off and is_mute and _values(screen) == _values(before))


def was_ahead_of_a_quote(before: Screen, screen: Screen) -> bool:
    """Whether a figure that was still blank at the press has come since, and nothing else has."""
    blanks = [c for c in before.controls if c.is_field and not c.value.strip("0.,")]
    has_filled = any((now := screen.at(field.ref)) and now.value.strip("0.,") for field in blanks)
    zeros = {tuple(line.path) for line in before.lines if not _digits(line.text).strip("0") and not line.live}
    has_risen = any(tuple(one.path) in zeros and _digits(one.text).strip("0") for one in screen.lines)
    news = " ".join(line.text for line in screen.lines_since(before))
    has_answered = (
        screen.new_controls(before) or wording.OUTCOME.search(news) or wording.COMPLAINT.search(news)
    )
    return bool(any(_values(before)) and (has_filled or has_risen) and not has_answered)


def confirmation(before: Screen, screen: Screen) -> Control | None:
    """The main button of a review step that has appeared since `before`. It may be disabled as yet."""
    known = {(control.ref, shape(control.name)) for control in before.controls}
    new = [c for c in screen.reachable if (c.ref, shape(c.name)) not in known]
    if any(c.takes_a_value and not c.value and not c.disabled for c in new):
        return None  # a form to fill, not a review
    buttons = [c for c in new if can_act(c) and not (c.opens or c.point or is_in_a_toast(c, screen))]
    appeared = [button for button in buttons if not wording.PENDING.search(button.name)]
    in_dialog = [c for c in appeared if c.dialog and has_letters(c.name) and before.at(c.ref) is None]
    named = [c for c in appeared if wording.CONFIRM.search(c.name)] or [
        c for c in in_dialog if wording.ACTION.search(c.name) or is_approval(c)
    ]
    if named:
        return next((button for button in named if not button.disabled), named[0])
    return None if _tells_of_a_failure(before, screen) else _main_button(in_dialog, screen, before)


def next_step(start: Screen, screen: Screen, pressed: Control) -> Control | None:
    """The button that goes on, once a wizard has taken its filled fields away and asks for no more."""
    filled = [control for control in start.reachable if control.takes_a_value and control.value]
    new = screen.new_controls(start)
    if (
        not filled
        or any(map(screen.counterpart, filled))
        or any(c.takes_a_value and not c.value for c in new)
    ):
        return None
    onward = [
        c for c in screen.reachable if can_act(c) and not wording.DISMISS.search(c.name) and not c.landmark
    ]
    return max(
        (c for c in reversed(onward) if c in new or c.ref == pressed.ref), key=prominence, default=None
    )


def _main_button(buttons: list[Control], screen: Screen, before: Screen) -> Control | None:
    """With no words to go by: a review repeats what was typed, and its main button stands out or is last."""
    typed = [digits for value in _values(before) if (digits := _digits(value))]
    shown = _digits("".join(line.text for line in screen.lines if line.dialog))
    if not any(digits in shown for digits in typed) and not any(button.filled for button in buttons):
        return None
    return max(reversed(buttons), key=prominence, default=None)


def is_in_a_toast(control: Control, screen: Screen) -> bool:
    """A message that a press puts away, whatever it tells the user to do next."""
    boxes = [
        box
        for ref in control.path
        if (box := screen.at(ref)) and len(box.shown.split()) >= _WORDS_OF_A_MESSAGE
    ]
    announced = {line.control for line in screen.lines if line.announced} if boxes else ()
    return any((box.landmark and not box.dialog) or box.ref in announced for box in boxes)


def _tells_of_a_failure(before: Screen, screen: Screen) -> bool:
    return any(line.dialog and wording.FAILURE.search(line.text) for line in screen.lines_since(before))


def _values(screen: Screen) -> list[str]:
    return [control.value for control in screen.controls if control.is_field and not control.disabled]


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))
