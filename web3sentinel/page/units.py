"""The token that a field or a bare figure counts in."""

import re

from web3sentinel.page import wording
from web3sentinel.page.control import Control
from web3sentinel.page.screen import Line, Screen
from web3sentinel.page.terms import NOT_THE_TOKEN, terms_on, the_only, tickers_in
from web3sentinel.records.numbers import numbers_in

_BOXES_AROUND = 4


def unit_of(field: Control, screen: Screen) -> str:
    """The token that a field counts in: by its label, a lone symbol beside it, or its balance."""
    label = screen.label_of(field)
    if NOT_THE_TOKEN.search(label):
        return ""
    if named := tickers_in(label):
        return the_only(named)
    others = [control for control in screen.controls if control.is_field and control != field]
    balances = [term for term in terms_on(screen) if wording.WALLET_BALANCE.search(term.label)]
    for box in field.path[::-1][: _BOXES_AROUND + 1]:
        if any(box in other.path for other in others):
            break
        named = {term.unit for term in balances if box in term.line.path and term.unit}
        if units := _lone_symbols_in(box, screen) or named:
            return the_only(units)
    return ""


def unit_beside(line: Line, others: list[Line], screen: Screen) -> str:
    """The one token that the smallest box around a line names, if that holds none of the others."""
    for box in line.path[::-1][: _BOXES_AROUND + 1]:
        fields = [control for control in screen.controls if control.is_field and box in control.path]
        if len(fields) > 1 or any(box in other.path for other in others):
            break
        if units := _lone_symbols_in(box, screen) or {unit_of(field, screen) for field in fields}:
            return the_only(units)
    return ""


def _lone_symbols_in(box: int, screen: Screen) -> set[str]:
    texts = [line.text for line in screen.lines if box in line.path and not numbers_in(line.text)]
    texts += [c.value or c.name for c in screen.controls if box in c.path and c.options]
    alone = {word for text in texts if len(re.findall(r"\w+", text)) == 1 for word in tickers_in(text)}
    alone = {word for word in alone if not wording.A_RATE.fullmatch(word)}
    return alone - {word for word in alone for other in alone if other != word and other.startswith(word)}
