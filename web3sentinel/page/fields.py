"""What a form's fields are for, and what the page says about the amount."""

import re
from decimal import Decimal
from itertools import pairwise
from typing import Literal

from web3sentinel.page import wording
from web3sentinel.page.control import Control
from web3sentinel.page.forms import Form
from web3sentinel.page.labels import Labelled, labelled_figures
from web3sentinel.page.screen import Line, Screen
from web3sentinel.page.settings import setting_of

Purpose = Literal[
    "amount",
    "price",
    "setting",
    "address",
    "email",
    "url",
    "date",
    "secret",
    "search",
    "text",
    "file",
    "unknown",
]

_BY_TYPE: dict[str, Purpose] = {
    "password": "secret",
    "file": "file",
    "search": "search",
    "email": "email",
    "url": "url",
    "date": "date",
    "datetime-local": "date",
}
_BY_WORDS: list[tuple[Purpose, re.Pattern[str]]] = [
    ("search", wording.listed("search_field")),
    ("secret", wording.listed("secret_field")),
    ("email", wording.listed("email_field")),
    ("setting", wording.listed("raw_number_field")),  # no share of a balance fits these
    ("amount", wording.listed("amount_field")),
    ("address", wording.listed("address_field")),
    ("price", wording.listed("price_field")),
    ("setting", wording.listed("setting_field")),
    ("url", wording.listed("url_field")),
    ("text", wording.listed("text_field")),
    ("amount", wording.listed("maybe_amount_field")),
]
_NUMERIC_HINT = re.compile(r"^\W*\d[\d.,]*\s|\b(decimal|numeric)\b")
_COUNTER = re.compile(r"(?i)(?<![a-z])id[-_:]\d+")
"""As in the ids that a component library numbers, which say nothing of the field."""
_NOT_MONEY = re.compile(r"\d\s?(%|[x\u00d7](?!\w))")
_WHOLE = wording.listed("whole")
_PRICE = wording.listed("not_a_balance")
_BOXES_AROUND = 3


def purpose_of(field: Control, screen: Screen) -> Purpose:
    if field.type in _BY_TYPE or field.role == "searchbox":
        return _BY_TYPE.get(field.type, "search")
    if field.is_field and setting_of(field, screen):
        return "setting"
    hints = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _COUNTER.sub("", field.hints))
    is_numeric = field.role in ("spinbutton", "slider") or bool(_NUMERIC_HINT.search(field.hints))
    is_numeric |= _has_a_preset(field, screen)
    for text in (field.name, hints, screen.label_of(field)):
        for purpose, pattern in _BY_WORDS:
            if pattern.search(text) and not (is_numeric and purpose in ("text", "address", "url")):
                return purpose
    return "amount" if is_numeric else "text" if not field.style.startswith("input") else "unknown"


def _has_a_preset(field: Control, screen: Screen) -> bool:
    """Whether "Max" comes right after it."""
    following = (later for one, later in pairwise(screen.controls) if one.ref == field.ref)
    return any(later.role == "button" and _WHOLE.fullmatch(later.name) for later in following)


def amount_field(form: Form, screen: Screen) -> Control | None:
    typed = (field for field in form.fields if field.is_field and not field.disabled)
    return next((field for field in typed if purpose_of(field, screen) == "amount"), None)


def lines_around(field: Control, form: Form, screen: Screen) -> list[Line]:
    """The text of the form and of the card that holds it, but of no other form."""
    others = [
        c for c in screen.controls if c.takes_a_value and c not in form.fields and c.dialog == field.dialog
    ]
    box = form.box
    outer = field.path[: field.path.index(box)] if box in field.path else field.path[:-1]
    for wider in outer[::-1][:_BOXES_AROUND]:
        inside = [control for control in screen.controls if wider in control.path]
        if any(control in others or control.section != field.section for control in inside):
            break
        box = wider
    return [line for line in screen.lines if box in line.path and line.dialog == field.dialog]


def balances_for(field: Control, form: Form, screen: Screen) -> list[Decimal]:
    """The figures that may be the most that the field can take, the likeliest first."""
    around = lines_around(field, form, screen)
    position = {id(line): index for index, line in enumerate(screen.lines)}
    found = [figure for figure in labelled_figures(screen) if _is_balance(figure)]
    near = [figure for figure in found if figure.line in around] or found
    near.sort(key=lambda figure: abs(position[id(figure.line)] + 0.5 - field.after_lines))
    comma = uses_decimal_comma(screen)
    return [figure.number.readings[-1 if comma else 0] for figure in near]


def uses_decimal_comma(screen: Screen) -> bool:
    commas = re.findall(r"\d,(?:\d{1,2}|\d{4,})(?![\d,.])|\d\.\d{3},\d", screen.text)
    points = re.findall(r"\d\.(?:\d{1,2}|\d{4,})(?![\d,.])|\d,\d{3}\.\d", screen.text)
    return len(commas) > len(points)


def _is_balance(figure: Labelled) -> bool:
    words = f"{figure.label} {figure.line.text}"
    is_money = not _NOT_MONEY.search(figure.line.text) and figure.number.value >= 0
    other = _PRICE.search(words) or wording.FAUCET.search(words)
    return is_money and bool(wording.BALANCE.search(words)) and not other
