"""What a form's fields are for, and what the page says about the amount."""

import re
from decimal import Decimal
from typing import Literal

from web3sentinel.page import wording
from web3sentinel.page.forms import Form
from web3sentinel.page.labels import Labelled, labelled_figures
from web3sentinel.page.screen import Control, Line, Screen

Purpose = Literal["amount", "price", "setting", "address", "email", "url", "date", "secret", "search", "text"]

_BY_TYPE: dict[str, Purpose] = {
    "password": "secret",
    "search": "search",
    "email": "email",
    "url": "url",
    "date": "date",
    "datetime-local": "date",
}
_BY_WORDS: list[tuple[Purpose, re.Pattern[str]]] = [
    ("search", wording.words("search|filter|find|suche|buscar")),
    ("secret", wording.words("password|passphrase|seed|mnemonic|private key")),
    ("email", wording.words("e-?mail")),
    ("setting", wording.words(r"g?wei|u?int\d+|decimals")),  # no share of a balance fits these
    ("amount", wording.words("amount|quantity|qty|size|betrag|menge|cantidad|monto|montant")),
    ("address", wording.words("address|recipient|receiver|spender|beneficiary|0x|adresse|empfänger")),
    ("price", wording.words("price|trigger|preis|precio|prix")),
    (
        "setting",
        wording.words("slippage|tolerance|deadline|leverage|duration|days|weeks|minutes|nonce|gas|id"),
    ),
    ("url", wording.words("url|link|website|https?")),
    ("amount", wording.words("collateral|margin|stake|bid|pledge|value|shares|tokens|you (pay|sell|send)")),
]
_NUMERIC_HINT = re.compile(r"^\W*\d[\d.,]*\s|\b(decimal|numeric)\b")
_NOT_MONEY = re.compile(r"\d\s?(%|[x\u00d7](?!\w))")
_PRICE = wording.words("price|rate|fee|cost|total (value|supply|staked|deposit\\w*)|tvl|min(imum)?|apy|apr")
_BOXES_AROUND = 3


def purpose_of(field: Control, screen: Screen) -> Purpose:
    if field.type in _BY_TYPE or field.role == "searchbox":
        return _BY_TYPE.get(field.type, "search")
    hints = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", field.hints)
    # An unlabelled field goes by the text above it.
    for text in (field.name, hints, "" if any(map(str.isalpha, field.name)) else _line_above(field, screen)):
        for purpose, pattern in _BY_WORDS:
            if pattern.search(text):
                return purpose
    return "amount" if field.role == "spinbutton" or _NUMERIC_HINT.search(field.hints) else "text"


def amount_field(form: Form, screen: Screen) -> Control | None:
    return next((f for f in form.fields if not f.disabled and purpose_of(f, screen) == "amount"), None)


def lines_around(field: Control, form: Form, screen: Screen) -> list[Line]:
    """The text of the form and of the card that holds it, but of no other form."""
    others = [c for c in screen.controls if c.is_field and c not in form.fields and c.dialog == field.dialog]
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


def _line_above(field: Control, screen: Screen) -> str:
    return screen.lines[field.after_lines - 1].text if field.after_lines else ""
