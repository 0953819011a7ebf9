"""The values that each field of a form may take, the likeliest first."""

import re
import zlib
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import ROUND_DOWN, Context, Decimal, InvalidOperation
from fnmatch import fnmatchcase

from web3sentinel.config.schema import Hints
from web3sentinel.page import wording
from web3sentinel.page.control import Control
from web3sentinel.page.fields import Purpose, amount_field, balances_for, purpose_of, uses_decimal_comma
from web3sentinel.page.forms import Form
from web3sentinel.page.labels import labelled_figures
from web3sentinel.page.screen import Screen
from web3sentinel.page.settings import is_in_percent

STRANGER = "0x7e57000000000000000000000000000000007e57"
SAMPLE_TEXT = "Test entry for the run"
_SAMPLES: dict[Purpose, list[str]] = {
    "address": [STRANGER],
    "email": ["tester@example.com"],
    "url": ["https://example.com"],
    "setting": ["2", "1", "0", "30", "86400"],
    "text": ["Test entry", "testentry", SAMPLE_TEXT],
}
_FILES = {
    "image": "sample.png",
    "png": "sample.png",
    "jp": "sample.jpg",
    "pdf": "sample.pdf",
    "json": "sample.json",
    "csv": "sample.csv",
}
_LARGEST_FIRST_AMOUNT = 9_000
_DUST = Decimal("1e-6")
_BOXES_AROUND = 4
_WHOLE_ONLY = wording.listed("whole_number_field")
_TOKEN, _A_PERSON = wording.listed("token_field"), wording.listed("recipient", "account_field")
_OPTIONAL, _RECIPIENT = wording.listed("optional"), wording.listed("recipient")
_MARKET_PRICE = wording.listed("market_price")
_DOWN = Context(prec=2, rounding=ROUND_DOWN)


@dataclass(frozen=True)
class Slot:
    field: Control
    label: str
    purpose: Purpose
    values: list[str]
    """The likeliest first."""
    is_optional: bool
    """It is left as it is at first, as when the page has filled it."""
    point: str = "."

    def written(self, number: Decimal) -> str:
        return _written(number, self.point)


@dataclass(frozen=True)
class Clues:
    """What is known beyond the screen."""

    hints: Hints
    moved: Sequence[Decimal]
    """The amounts that this user's earlier actions have moved."""
    holdings: Mapping[str, Decimal]
    """What the wallet has, by symbol."""
    addresses: Sequence[str]
    """Of the contracts that the page shows or reads."""
    tokens: Sequence[str]
    """The addresses of those that the wallet is dealt, the likeliest to have a market first."""
    names: Sequence[str]
    """That the user has registered, and that may stand for an address."""
    seed: str
    takes_back: bool
    scale: Decimal | None = None
    """By which to change an amount that the page has filled in."""
    price: Decimal = Decimal(1)
    """Of the market's."""


def slots_of(form: Form, screen: Screen, clues: Clues) -> list[Slot]:
    purposes = {field: purpose_of(field, screen) for field in form.fields if not field.disabled}
    guesses = _Guesses(form, screen, clues)
    return [guesses.slot(field, one) for field, one in purposes.items() if one not in ("search", "secret")]


class _Guesses:
    def __init__(self, form: Form, screen: Screen, clues: Clues) -> None:
        self._form, self._screen, self._clues = form, screen, clues
        self._point = "," if uses_decimal_comma(screen) else "."
        self._first_amount = amount_field(form, screen)

    def slot(self, field: Control, purpose: Purpose) -> Slot:
        label, hints = self._screen.label_of(field), self._clues.hints
        names = [name.casefold() for name in (label, self._screen.caption_of(field), field.name)]
        given = [
            text for glob, text in hints.fields.items() if any(fnmatchcase(n, glob.casefold()) for n in names)
        ]
        is_ours = field == self._first_amount or (purpose == "price" and self._clues.price != 1)
        is_filled = bool(field.value.strip("0.,")) and not is_ours
        is_aside = (
            field.role == "slider" and self._first_amount is not None
        )  # a leverage, or a second way to the amount
        values = given or list(dict.fromkeys(self._values(field, purpose)))
        return Slot(
            field,
            label,
            purpose,
            values,
            (is_filled or is_aside or self._is_for_a_gift(field, purpose)) and not given,
            self._point_of(field),
        )

    def _is_for_a_gift(self, field: Control, purpose: Purpose) -> bool:
        """With a recipient, what a trade gives would not come to the wallet, where it can be checked."""
        words = f"{self._screen.label_of(field)} {field.hints} {self._screen.caption_of(field)}"
        amounts = sum(purpose_of(one, self._screen) == "amount" for one in self._form.fields)
        is_spare = _OPTIONAL.search(words) or (amounts > 1 and _RECIPIENT.search(words))
        return purpose == "address" and bool(is_spare) and not field.value

    def _values(self, field: Control, purpose: Purpose) -> list[str]:
        if field.role == "slider":
            least, most = number_of(field.least) or Decimal(0), number_of(field.most) or Decimal(100)
            return [f"{least + (most - least) * part:f}" for part in map(Decimal, ("0.5", "0.1", "1"))]
        match purpose:
            case "amount" | "unknown":
                amounts = self._within_limits(field, self._amounts(field, purpose))
                written = [self._written(amount, field) for amount in amounts]
                return [
                    *self._clues.hints.amounts,
                    written[0],
                    *(text.replace(",", ".") for text in written[:1]),
                    *written[1:],
                ]
            case "setting":
                return [
                    self._written(n, field)
                    for n in self._within_limits(field, list(map(Decimal, _SAMPLES[purpose])))
                ]
            case "price":
                prices = [f.number for f in labelled_figures(self._screen) if _MARKET_PRICE.search(f.label)]
                shown = [
                    price.readings[-1 if self._point == "," else 0] for price in prices if price.value > 0
                ]
                price = (number_of(field.value) or next(iter(shown), Decimal(1))) * self._clues.price
                return [
                    self._written(_in_steps(Context(prec=3).multiply(price, Decimal(f)), field), field)
                    for f in ("1", "0.9", "1.1")
                ]
            case "date":
                later = sum(
                    other.type == field.type for other in self._form.fields[: self._form.fields.index(field)]
                )
                days = [timedelta(days=first + 7 * later) for first in (30, 2)]
                return [
                    f"{date.today() + span}{'T12:00' if field.type == 'datetime-local' else ''}"
                    for span in days
                ]
            case "file":
                return [
                    next(
                        (name for kind, name in _FILES.items() if kind in field.accept.lower()), "sample.png"
                    )
                ]
            case "address" if self._clues.tokens and self._is_for_a_token(field):
                fields = list(filter(self._is_for_a_token, self._form.fields))
                tokens = deque(self._clues.tokens)
                tokens.rotate(-fields.index(field))  # the two sides of a pair have to differ
                return [*tokens, STRANGER]
            case "address":
                return [STRANGER, *self._clues.names, *self._clues.addresses[:2]]
            case "text" if not field.style.startswith("input"):  # a longer text often has a least length
                return [" ".join([f"{SAMPLE_TEXT}."] * 3), "Test entry"]
        return _SAMPLES.get(purpose, ["1"])

    def _is_for_a_token(self, field: Control) -> bool:
        is_an_address = purpose_of(field, self._screen) == "address"
        words = f"{self._screen.label_of(field)} {self._screen.caption_of(field)}"
        return is_an_address and bool(_TOKEN.search(words)) and not _A_PERSON.search(words)

    def _amounts(self, field: Control, purpose: Purpose) -> list[Decimal]:
        clues, filled = self._clues, number_of(field.value)
        # Each action takes its own share, so that a change on screen can be traced to it.
        share = 11 + zlib.crc32(f"{clues.seed} {self._screen.label_of(field)}".encode()) % 9
        shown = [balance for balance in balances_for(field, self._form, self._screen) if balance][:1]
        held = [] if clues.takes_back else self._held_of_its_unit(field)
        # Beside what was paid in, a share that has other decimals looks like dust.
        moved = [amount for amount in clues.moved if amount > max(clues.moved) * _DUST]
        limits = [*shown, *moved] if clues.takes_back else [*shown, *held] or moved
        if is_in_percent(field, self._screen):
            return [Decimal(share), Decimal(1), Decimal(100)]
        if wording.FAUCET.search(f"{self._form.commit.name} {field.section}"):
            return [Decimal(1000), Decimal(100), Decimal(1)]
        if balance := min(limits, default=None):
            first = _DOWN.divide(min(balance, Decimal(_LARGEST_FIRST_AMOUNT)), share)
            # A fraction shows an app that rounds it off. The small ones are for a size in a dearer unit.
            ladder = [
                first + Decimal("0.5") * (first >= 10),
                _DOWN.divide(first, 40),
                Decimal(1),
                _DOWN.divide(first, 4000),
            ]
            ladder += [_DOWN.divide(balance, 4), *(_DOWN.divide(m, 3) for m in moved[-1:])]
            # A page may count in such shares all the same, and show their balance as zero.
            dust = [amount for amount in clues.moved if amount not in moved and clues.takes_back]
            ladder[1:1] = [_DOWN.divide(amount, 3) for amount in dust[-1:]]
        else:
            first = Decimal(share) / 10
            ladder = [first, first / 100, Decimal(1), first * 100, first * 1000]
        if purpose == "unknown":  # it may as well be an id
            ladder.insert(3, Decimal(0))
        if filled:
            ladder.insert(0, Context(prec=4, rounding=ROUND_DOWN).multiply(filled, clues.scale or 1))
        if (self._point == "," or _WHOLE_ONLY.search(f"{field.name} {field.hints}")) and ladder[0] >= 1:
            ladder.insert(0, ladder[0] // 1)
        return ladder

    def _held_of_its_unit(self, field: Control) -> list[Decimal]:
        """From the nearest box around it that names a token of the wallet's, if that names just one."""
        for box in reversed(field.path[-_BOXES_AROUND:]):
            text = " ".join(
                [field.name, field.hints, *(line.text for line in self._screen.lines if box in line.path)]
            )
            if named := [
                held for symbol, held in self._clues.holdings.items() if symbol in re.split(r"\W+", text)
            ]:
                return [held for held in named if held and len(named) == 1]
        return []

    def _within_limits(self, field: Control, numbers: list[Decimal]) -> list[Decimal]:
        least, most = number_of(field.least), number_of(field.most)
        numbers = [_in_steps(number, field) for number in numbers]
        fitting = [n for n in numbers if (least is None or n >= least) and (not most or n <= most)]
        return fitting or [least or most or numbers[0]]

    def _point_of(self, field: Control) -> str:
        return "." if field.role == "spinbutton" else self._point

    def _written(self, number: Decimal, field: Control) -> str:
        return _written(number, self._point_of(field))


def _written(number: Decimal, point: str) -> str:
    return f"{number.normalize():f}".replace(".", point)


def number_of(text: str) -> Decimal | None:
    try:
        number = Decimal(text.replace(",", ".") if "." not in text else text.replace(",", ""))
    except InvalidOperation:
        return None
    return number if number.is_finite() and not text.startswith("0x") else None


def _in_steps(number: Decimal, field: Control) -> Decimal:
    step = number_of(field.step)
    return (
        max((number / step).to_integral_value(ROUND_DOWN), Decimal(1)) * step if step and number else number
    )
