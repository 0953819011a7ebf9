"""The fields and buttons that set a slippage, a deadline or a share, as opposed to an amount."""

import re
from decimal import Decimal

from web3sentinel.page.control import Control
from web3sentinel.page.screen import Screen
from web3sentinel.page.terms import DEADLINE, MINUTES, TOLERANCE, Role
from web3sentinel.page.texts import has_letters
from web3sentinel.records.numbers import numbers_in
from web3sentinel.records.steps import Click, Step, Type

_PERCENTAGE = re.compile(r"(\d+(?:\.\d+)?)\s?%")


def setting_of(field: Control, screen: Screen) -> Role | None:
    """ "tolerance" for a field that takes a slippage in percent, "deadline" for one that takes minutes."""
    caption = screen.caption_of(field) or _words_above(field, screen)
    is_of_another_figure = has_letters(field.name) and numbers_in(caption)
    words = f"{field.name} {field.hints} {'' if is_of_another_figure else caption}"
    beside = " ".join(line.text for line in screen.lines[field.after_lines :][:1])
    if DEADLINE.search(words) and MINUTES.search(f"{words} {beside}"):
        return "deadline"
    return "tolerance" if TOLERANCE.search(words) and "%" in f"{words} {beside}" else None


def is_in_percent(control: Control, screen: Screen) -> bool:
    """Whether a field or a slider takes a share of something, as opposed to an amount or a slippage."""
    if control.role == "slider":
        return control.most in ("", "100")
    is_followed_by_the_sign = [line.text for line in screen.lines[control.after_lines :][:1]] == ["%"]
    is_named_so = re.search("(?i)%|percent", screen.label_of(control))
    return bool(is_named_so or is_followed_by_the_sign) and not setting_of(control, screen)


def tolerance_chosen(step: Step, control: Control, screen: Screen) -> Decimal | None:
    """In percent, if the step has typed one or has pressed one of those on offer."""
    if isinstance(step, Type) and setting_of(control, screen) == "tolerance":
        return next((figure.value for figure in numbers_in(step.text or "")), None)
    return tolerance_offered(control, screen) if isinstance(step, Click) else None


def tolerance_offered(control: Control, screen: Screen) -> Decimal | None:
    """By a button such as "0.5%", in the row that follows the word for it."""
    if control.takes_a_value or not (percent := _PERCENTAGE.fullmatch(control.name)):
        return None
    return Decimal(percent[1]) if TOLERANCE.search(_words_above(control, screen)) else None


def _words_above(control: Control, screen: Screen) -> str:
    """The nearest that are on no button, however long a row of choices lies between."""
    above = (line.text for line in reversed(screen.lines[: control.after_lines]) if line.control is None)
    return next(filter(has_letters, above), "")
