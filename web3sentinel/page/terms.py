"""What a screen says about a deal: each figure with its unit, and the part that its label gives it."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import chain, takewhile
from typing import Literal

from web3sentinel.page import wording
from web3sentinel.page.control import Control
from web3sentinel.page.labels import Labelled, follows_its_symbol, heading_over, labelled_figures
from web3sentinel.page.screen import Line, Screen, once_for_a_screen
from web3sentinel.page.texts import has_letters
from web3sentinel.records.numbers import Figure, numbers_in

Role = Literal[
    "gain",
    "cost",
    "least",
    "most",
    "fee",
    "rate",
    "share",
    "tolerance",
    "impact",
    "deadline",
    "profit",
    "liquidation",
    "health",
    "standing",
    "other",
]
"""A "standing" figure, such as a balance or a price, is about something else than this deal."""

TOLERANCE, DEADLINE, MINUTES = map(wording.listed, ("tolerance", "deadline", "minutes"))
_STANDING = wording.listed("standing")
_PLAIN_ROLES: dict[Role, re.Pattern[str]] = {
    "least": wording.listed("least"),
    "most": wording.listed("most"),
    "profit": wording.listed("profit"),
    "liquidation": wording.listed("liquidation_price"),
    "health": wording.listed("health"),
}
_FLOWS: dict[Role, re.Pattern[str]] = {
    "gain": wording.listed("gain"),
    "cost": wording.listed("cost"),
    "fee": wording.listed("fee"),
}
_PERCENTAGES: dict[Role, re.Pattern[str]] = {
    "impact": wording.listed("impact"),
    "tolerance": TOLERANCE,
    "share": wording.listed("share"),
    "fee": _FLOWS["fee"],
}
_PRICE = wording.listed("price_field")
NOT_THE_TOKEN = wording.listed("not_the_token")
_SYMBOL = r"[^\W\d][\w.]{0,15}(?<!\.)"
_UNIT = re.compile(rf"\s*({_SYMBOL})(?![\w/-])")
_PER = re.compile(rf"\s*({_SYMBOL})\s+(?:{wording.listed('per').pattern}|/)\s+({_SYMBOL})")
_OVER = re.compile(rf"\s*({_SYMBOL})\s*/\s*({_SYMBOL})")
"""With no spaces it may name a market, whose price is the other way round."""
_ONE_IS = re.compile(rf"(?<![\d.,])1\s*({_SYMBOL})\s*[=≈≃≅~]\s*$")
_GOES_ON = re.compile(rf"\s*{_SYMBOL}\s*(and|[+&,])\s*[≈~]?\s*")
"""As between the two figures of "You receive 5 DAI and 2 OAK"."""
_TICKER = re.compile(r"(?<!\w)[a-z]{0,3}[A-Z]{2,}\w*")
_NAMED_AFTERWARDS: tuple[Role, ...] = ("fee", "tolerance", "share")
"""As in "0.5% slippage"."""
_OF_A_LIST = ("gain", "cost", "least", "most")


@dataclass(frozen=True, kw_only=True, eq=False)
class Term:
    role: Role
    label: str
    number: Figure
    unit: str
    """A word or a sign, as it is written."""
    per: str = ""
    """Of a rate: the token of which one costs that much."""
    line: Line
    before: str
    """What its line has between it and the figure before."""
    key: tuple[object, ...]
    text: str

    def is_in(self, symbol: str | None) -> bool:
        return bool(symbol and self.unit.casefold() == symbol.casefold())

    @property
    def mark(self) -> int | None:
        return self.line.path[-1] if self.line.path else None


@once_for_a_screen
def terms_on(screen: Screen) -> list[Term]:
    terms: list[Term] = []
    position = {id(line): index for index, line in enumerate(screen.lines)}
    for line, figures in _by_line(screen):
        rest, next_lines = line.text, screen.lines[position[id(line)] + 1 :][:1]
        for figure in figures:
            before, _, rest = rest.partition(figure.number.text)
            # A unit often has a box of its own.
            beside = [other.text for other in next_lines if not has_letters(line.text) and not rest.strip()]
            after = rest or next((text for text in beside if _may_be_the_unit(text, figure)), "")
            after = after if rest or not follows_its_symbol(screen, position[id(line)]) else ""
            after = _rate_named_before(figure, screen, position[id(line)]) or after
            is_first = figure is figures[0]
            term = _term(figure, line.text.removesuffix(rest), before, after, is_first=is_first)
            if not is_first and terms[-1].role in _OF_A_LIST and _GOES_ON.fullmatch(before):
                term = replace(term, role=terms[-1].role, label=terms[-1].label)
            terms.append(_as_headed(term, screen, position[id(line)]))
    return terms


def prices_on(screen: Screen) -> list[Figure]:
    return [term.number for term in terms_on(screen) if term.unit == "$" or _PRICE.search(term.label)]


def nearest_to(button: Control, terms: list[Term]) -> Term | None:
    """The one that shares a smaller box with it than any other does."""
    depths = {term: len(set(term.line.path) & set(button.path)) for term in terms}
    nearest = [term for term in terms if depths[term] == max(depths.values())]
    return nearest[0] if len(nearest) == 1 else None


def changed_terms(before: Screen, after: Screen) -> list[tuple[Term, Term]]:
    old = {term.key: term for term in terms_on(before)}
    return [(old[new.key], new) for new in terms_on(after) if old.get(new.key, new).number != new.number]


def value_of(field: Control) -> Decimal | None:
    figures = numbers_in(field.value)
    return figures[0].value if len(figures) == 1 else None


def _by_line(screen: Screen) -> Iterator[tuple[Line, list[Labelled]]]:
    lines: dict[int, list[Labelled]] = {}
    for figure in labelled_figures(screen):
        lines.setdefault(id(figure.line), []).append(figure)
    return ((figures[0].line, figures) for figures in lines.values())


def _rate_named_before(figure: Labelled, screen: Screen, index: int) -> str:
    """As in "DAI per OAK: 2.5". In a run of such captions and figures, the first line says which leads."""
    if figure.line.text.strip() != figure.number.text:
        is_its_own = figure.line.text.rstrip().endswith(figure.number.text) and _PER.fullmatch(figure.label)
        return figure.label if is_its_own and figure.label in figure.line.text else ""
    texts = [line.text.rstrip(": ") for line in screen.lines[:index]]
    run = list(takewhile(lambda text: _PER.fullmatch(text) or not has_letters(text), reversed(texts)))
    return run[0] if run and _PER.fullmatch(run[0]) and _PER.fullmatch(run[-1]) else ""


def _may_be_the_unit(text: str, figure: Labelled) -> bool:
    """After "ETH deposited" and its figure, "USDC deposited" is the next row's label."""
    is_a_phrase = len(text.split()) > 1 and not (_PER.match(text) or _OVER.match(text))
    is_alike = tickers_in(figure.label) or set(text.split()[1:]) & set(figure.label.split())
    is_a_label = text.endswith(":") or (is_a_phrase and is_alike and tickers_in(text))
    return not numbers_in(text) and not is_a_label


def _term(figure: Labelled, so_far: str, before: str, after: str, *, is_first: bool) -> Term:
    label = (figure.line.column or figure.label) if is_first else before.strip(" :(,")
    one_is = _ONE_IS.search(so_far.removesuffix(figure.number.text))
    unit, per = _unit(label, before, after), one_is[1] if one_is else ""
    if rate := _PER.match(after):
        is_of_a_pool = NOT_THE_TOKEN.match(after[rate.end() :].lstrip())  # as in "5 DAI / OAK LP"
        unit, per = ("", "") if is_of_a_pool else (rate[1], rate[2])
    text = str(replace(figure, label=figure.line.column or figure.label))
    return Term(
        role="rate" if per else _role(label, unit, after),
        label=label,
        number=figure.number,
        unit=unit,
        per=per,
        line=figure.line,
        before=before,
        key=figure.key,
        text=text if unit in text else f"{text} {unit}",
    )


def _as_headed(term: Term, screen: Screen, index: int) -> Term:
    """A row that only names its token has its part from the heading of its list."""
    is_bare = term.role == "other" and term.unit.isalnum() and not has_letters(_TICKER.sub("", term.label))
    if not is_bare or not (heading := heading_over(screen, index).strip(" :")):
        return term
    role = _role(heading, term.unit, "")
    return replace(term, role=role, text=f"{heading}: {term.text}") if role in _OF_A_LIST else term


def _unit(label: str, before: str, after: str) -> str:
    if after.lstrip().startswith("%"):
        return "%"
    if before.rstrip()[-1:] in tuple("$€£¥"):
        return "$"
    if _OVER.match(after) or NOT_THE_TOKEN.search(" ".join(after.split()[1:2])):
        return ""
    if (word := _UNIT.match(after)) and (tickers_in(word[1]) or MINUTES.fullmatch(word[1])):
        return word[1]
    return "" if NOT_THE_TOKEN.search(f"{label} {after}") else the_only(tickers_in(label))


def _role(label: str, unit: str, after: str) -> Role:
    if unit == "%":
        fitting = (role for role, words in _PERCENTAGES.items() if words.search(label))
        named_after = (role for role in _NAMED_AFTERWARDS if _PERCENTAGES[role].search(after))
        return next(chain(fitting, named_after), "other")
    if MINUTES.fullmatch(unit):
        return "deadline" if DEADLINE.search(label) else "other"
    if re.match(r"\s*\S*\s*[=≈≃≅~]", after):  # the 1 of a rate
        return "standing"
    if named := next((role for role, words in _PLAIN_ROLES.items() if words.search(label)), None):
        return named
    flows = sorted((found.start(), role) for role, words in _FLOWS.items() if (found := words.search(label)))
    if _STANDING.search(label):
        return "fee" if flows and flows[0][1] == "fee" else "standing"
    return flows[0][1] if flows else "other"


def tickers_in(text: str) -> set[str]:
    return {word for word in _TICKER.findall(text) if not wording.FIELD_HELPER.match(word)}


def the_only(units: Collection[str]) -> str:
    return next(iter(units)) if len(units) == 1 else ""
