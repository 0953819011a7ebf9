"""The ways of setting a form's pickers that may lead to different functions: a few stand for all."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import permutations

from web3sentinel.explore.candidates import Picker, Place
from web3sentinel.explore.funds import Funds, Token
from web3sentinel.records.intent import wraps
from web3sentinel.records.steps import Select

_OPTIONS = 3
_SPARE_TOKENS = 4
_SYMBOL = re.compile(r"[a-z]{0,3}[A-Z][A-Z\d]{1,9}")


@dataclass(frozen=True)
class Variant:
    choices: tuple[str | None, ...] = ()
    """For each picker: an option, or None to leave it."""
    scale: Decimal | None = None
    """By which to change an amount that the page has filled in."""
    price: Decimal = Decimal(1)
    """Of the market's."""
    is_spare: bool = False
    """It is tried only while nothing else has gone through."""


def variants_of(place: Place, funds: Funds, native: str) -> list[Variant]:
    if not place.pickers:
        shows_a_position = place.state.history and any(field.value.strip("0.,") for field in place.fields[:1])
        return (
            [Variant(scale=Decimal("1.2")), Variant(scale=Decimal("0.5"))]
            if shows_a_position
            else [Variant()]
        )
    of_tokens = [index for index, picker in enumerate(place.pickers) if _symbols_in(picker, funds, native)][
        :2
    ]
    base: list[str | None] = []
    shown = " ".join(picker.control.reads for picker in place.pickers)
    for picker in place.pickers:  # two lists of the same options are seldom to have the same choice
        options = sorted(
            _others(picker), key=lambda option: option in base or shows(shown, option.split()[0])
        )
        base.append(None if _is_set(picker) else options[0])
    variants = []
    for values, is_spare in _token_choices([place.pickers[index] for index in of_tokens], funds, native):
        chosen = dict(zip(of_tokens, values, strict=False))
        variants.append(
            Variant(tuple(chosen.get(i, value) for i, value in enumerate(base)), is_spare=is_spare)
        )
    if not variants or all(_is_set(place.pickers[index]) for index in of_tokens):
        variants.insert(0, Variant(tuple(base)))
    variants[:0] = _as_chosen_before(place)
    first = list(variants[0].choices)
    for index, picker in enumerate(place.pickers):
        for option in _others(picker)[:_OPTIONS] if index not in of_tokens else ():
            variants.append(Variant((*first[:index], option, *first[index + 1 :]), is_spare=index > 1))
    return list(dict.fromkeys(variants))


def _as_chosen_before(place: Place) -> list[Variant]:
    """What a user has put into one pool is in no other."""
    for episode in reversed(place.state.history):
        chosen = tuple(step.option for step in episode.steps if isinstance(step, Select))
        if len(chosen) == len(place.pickers):
            pairs = zip(place.pickers, chosen, strict=True)
            fits = all(
                one.searches or any(shows(option, choice) for option in one.options) for one, choice in pairs
            )
            return [Variant(chosen)] * fits
    return []


def with_no_market(place: Place, funds: Funds, native: str) -> list[Variant]:
    """The two least traded tokens, either way round. A page has other code for a pool that is yet to be."""
    symbols = _symbols_in(place.pickers[0], funds, native) if len(place.pickers) == 2 else []
    return [Variant(pair) for pair in permutations(symbols[-2:])] if len(symbols) > 2 else []


def at_other_prices(variant: Variant) -> list[Variant]:
    """An order at one of them is filled. At the other it rests, and can be changed or cancelled."""
    return [replace(variant, price=Decimal(share), is_spare=False) for share in ("0.8", "1.25")]


def shows(label: str, option: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(option)}(?!\w)", label))


def _token_choices(
    pickers: list[Picker], funds: Funds, native: str
) -> Iterator[tuple[tuple[str, ...], bool]]:
    """The chain's own currency, a token and the wrapped currency each tend to have functions of their own."""
    if not pickers:
        return
    plain = _symbols_in(pickers[0], funds, native)
    wrapped = [token.symbol for token in _tokens_in(pickers[0], funds) if token.wraps_native][:1]
    own = [native] if any(shows(o, native) for p in pickers for o in (*p.options, p.control.reads)) else []
    if len(pickers) == 1:
        decimals = {token.decimals for token in funds.choices if token.symbol in plain[:2]}
        count = max(len(decimals), 1)
        yield from (((symbol,), False) for symbol in dict.fromkeys([*plain[:count], *own, *wrapped]))
        yield from (((symbol,), True) for symbol in plain[count : 1 + _SPARE_TOKENS])
        return
    first, *others = dict.fromkeys([*own, *plain, *wrapped])
    for other in [*others[:1], *wrapped * bool(own)]:
        yield from [((first, other), False), ((other, first), False)]
    if own and len(plain) > 1:
        yield from [((plain[0], plain[1]), False), ((plain[1], plain[0]), False)]
    yield from (((first, other), True) for other in others[1 : 1 + _SPARE_TOKENS])


def _symbols_in(picker: Picker, funds: Funds, native: str) -> list[str]:
    """Of its plain tokens. The second has other decimals than the first, if any has."""
    tokens = _tokens_in(picker, funds)
    unwrapped = [token for token in tokens if not token.wraps_native]
    odd = [token for token in unwrapped if token.decimals != unwrapped[0].decimals][:1]
    # A page may read no token until it is chosen.
    listed = [symbol for option in picker.options if (symbol := symbol_of(option))]
    is_of_tokens = len(listed) == len(picker.options) and (tokens or native in listed or picker.searches)
    others = [symbol for symbol in listed if is_of_tokens and symbol != native and not wraps(symbol, native)]
    plain = [*(token.symbol for token in [*unwrapped[:1], *odd, *unwrapped]), *others]
    return list(dict.fromkeys(plain or (token.symbol for token in tokens)))


def symbol_of(option: str) -> str | None:
    """ "LINK" of "Chainlink LINK"."""
    return next((word for word in option.split() if _SYMBOL.fullmatch(word)), None)


def _tokens_in(picker: Picker, funds: Funds) -> list[Token]:
    """A list that can be searched has more rows than it draws."""
    listed = [
        token for token in funds.choices if any(shows(option, token.symbol) for option in picker.options)
    ]
    looks_so = listed or sum(option.split()[0].isupper() for option in picker.options) * 2 > len(
        picker.options
    )
    return [token for token in funds.choices if token.symbol] if picker.searches and looks_so else listed


def is_a_prompt(option: str) -> bool:
    """As "Select a pool" is, which stands first in a list and is no choice."""
    return bool(re.search(r"(?i)^\W*$|select|choose|\.\.\.|…|^--", option))


def _is_set(picker: Picker) -> bool:
    control = picker.control
    if control.options:
        return not is_a_prompt(control.value)
    return any(shows(f"{control.reads} {control.value}", option.split()[0]) for option in picker.options)


def _others(picker: Picker) -> list[str]:
    return [option for option in picker.options if not shows(picker.control.reads, option)] or list(
        picker.options
    )
