"""What to enter in a form: the likeliest values first, and then those that the page's answers suggest."""

import re
import zlib
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import ROUND_DOWN, ROUND_UP, Context, Decimal, InvalidOperation
from fnmatch import fnmatchcase

from web3sentinel.config.schema import Hints
from web3sentinel.page import wording
from web3sentinel.page.fields import Purpose, balances_for, purpose_of, uses_decimal_comma
from web3sentinel.page.forms import Form
from web3sentinel.page.labels import labelled_figures
from web3sentinel.page.screen import Control, Screen
from web3sentinel.page.settings import is_in_percent
from web3sentinel.page.texts import shape
from web3sentinel.records.numbers import numbers_in

STRANGER = "0x7e57000000000000000000000000000000007e57"
_TEXT = "Test entry for the run"
_SAMPLES: dict[Purpose, list[str]] = {
    "address": [STRANGER],
    "email": ["tester@example.com"],
    "url": ["https://example.com"],
    "setting": ["2", "1", "0", "30", "86400"],
    "text": ["Test entry", "testentry", _TEXT],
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
_DOWN, _UP = Context(prec=2, rounding=ROUND_DOWN), Context(prec=2, rounding=ROUND_UP)
_NUMERIC = ("amount", "price", "setting", "unknown")

Entry = dict[int, str]
"""By the field's index. A field that is left out keeps what the page has put there."""


@dataclass(frozen=True)
class Slot:
    field: Control
    label: str
    purpose: Purpose
    values: list[str]
    """The likeliest first."""
    is_optional: bool
    """It is left as it is at first, as when the page has filled it."""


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


class Entries:
    def __init__(self, form: Form, screen: Screen, clues: Clues) -> None:
        self._form, self._screen, self._clues = form, screen, clues
        self._point = "," if uses_decimal_comma(screen) else "."
        usable = [field for field in form.fields if not field.disabled]
        kinds = [(field, purpose_of(field, screen)) for field in usable]
        typed = [field for field, purpose in kinds if purpose == "amount" and field.is_field]
        self._first_amount = next(iter(typed), None)
        self.slots = [
            self._slot(field, purpose) for field, purpose in kinds if purpose not in ("search", "secret")
        ]
        self._waiting = deque(self._in_order())
        self._tried: list[Entry] = []
        self._heard: Counter[str] = Counter()
        self.linked: set[int] = set()
        """The fields that the page fills from another, as it does what a swap gives."""

    def next(self) -> Entry | None:
        while self._waiting:
            entry = {
                index: text for index, text in self._waiting.popleft().items() if index not in self.linked
            }
            if entry not in [
                {i: text for i, text in one.items() if i not in self.linked} for one in self._tried
            ]:
                self._tried.append(entry)
                return entry
        return None

    def again(self, entry: Entry) -> None:
        """Next, whether or not it has been tried: something else has changed."""
        self._tried = [other for other in self._tried if other != entry]
        self._waiting.appendleft(entry)

    def know_to_be_an_amount(self, index: int) -> None:
        """Its number has travelled as a token's would: it takes no address or text, and zero is hollow."""
        self.slots[index] = replace(self.slots[index], purpose="amount")
        self._waiting = deque(entry for entry in self._waiting if _number(entry.get(index, "1")))

    def hear(self, entry: Entry, messages: Sequence[str]) -> bool:
        """Put first what the numbers in the page's answer suggest. Whether it has said anything new."""
        self._heard.update(map(shape, messages))
        fresh = [text for text in messages if self._heard[shape(text)] <= 2]
        suggested = [other for text in fresh for other in self._suggested_by(text, entry)]
        self._waiting.extendleft(reversed(suggested[:4]))
        return any(self._heard[shape(text)] == 1 for text in messages)

    def _suggested_by(self, message: str, entry: Entry) -> Iterator[Entry]:
        numeric = {
            i: _number(entry.get(i, slot.field.value))
            for i, slot in enumerate(self.slots)
            if slot.purpose in _NUMERIC and i not in self.linked and slot.field.is_field
        }
        said = set(shape(message).replace(".", " ").split())
        order = sorted(
            numeric, key=lambda i: (-len(said & _words_of(self.slots[i])), self.slots[i].purpose != "amount")
        )
        figures = [f for f in numbers_in(message) if not re.search(rf"{re.escape(f.text)}\s?%", message)]
        limits = [f.readings[-1 if self._point == "," else 0] for f in figures]
        for limit in (limit for limit in limits if limit > 0 and limit not in numeric.values()):
            for index in order[:2]:
                is_too_low = (numeric[index] or 0) < limit
                nearer = (
                    _UP.multiply(limit, Decimal("1.2"))
                    if is_too_low
                    else _DOWN.multiply(limit, Decimal("0.6"))
                )
                yield entry | {index: self._written(nearer, self.slots[index].field)}
            yield entry | {order[0]: self._written(limit, self.slots[order[0]].field)} if order else entry
        amounts = [index for index in numeric if self.slots[index].purpose == "amount" and numeric[index]]
        if len(amounts) > 1 and not limits and "%" in message:  # a ratio between them
            for index, factor in [
                (amounts[0], "6"),
                (amounts[1], "0.1"),
                (amounts[1], "6"),
                (amounts[0], "0.1"),
            ]:
                value = _DOWN.multiply(numeric[index] or 0, Decimal(factor))
                yield entry | {index: self._written(value, self.slots[index].field)}

    def _in_order(self) -> Iterator[Entry]:
        slots = dict(enumerate(self.slots))
        first = {index: slot.values[0] for index, slot in slots.items() if not slot.is_optional}
        unknown = [index for index in first if slots[index].purpose == "unknown"]
        amounts = [index for index in first if slots[index].purpose == "amount"]
        yield first
        blanks = [i for i, slot in slots.items() if slot.purpose == "address" and not slot.field.value]
        yield first | {index: slots[index].values[0] for index in blanks}
        yield first | {index: slots[index].values[:2][-1] for index in amounts or unknown}
        for index in unknown[:2]:
            yield first | {index: STRANGER}
        yield first | dict.fromkeys(unknown[:-1] or unknown, _TEXT)
        for rank in range(1, 6):
            others = [index for index in first if index not in amounts]
            yield first | {index: slots[index].values[: rank + 2][-1] for index in amounts}
            yield first | {index: slots[index].values[: rank + 1][-1] for index in others}
            if rank == 1 and len(amounts) > 1:  # they may be alternatives
                yield from (
                    {i: text for i, text in first.items() if i == one or i not in amounts} for one in amounts
                )
            for index in amounts[:2] if rank == 2 and len(amounts) > 1 else ():  # or one may cap the other
                yield first | {index: slots[index].values[:2][-1]}
            if rank == 2:
                yield {index: slot.values[0] for index, slot in slots.items()}

    def _slot(self, field: Control, purpose: Purpose) -> Slot:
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
        )

    def _is_for_a_gift(self, field: Control, purpose: Purpose) -> bool:
        """With a recipient, what a trade gives would not come to the wallet, where it can be checked."""
        words = f"{self._screen.label_of(field)} {field.hints} {self._screen.caption_of(field)}"
        amounts = sum(purpose_of(one, self._screen) == "amount" for one in self._form.fields)
        is_spare = _OPTIONAL.search(words) or (amounts > 1 and _RECIPIENT.search(words))
        return purpose == "address" and bool(is_spare) and not field.value

    def _values(self, field: Control, purpose: Purpose) -> list[str]:
        if field.role == "slider":
            least, most = _number(field.least) or Decimal(0), _number(field.most) or Decimal(100)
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
                price = (_number(field.value) or next(iter(shown), Decimal(1))) * self._clues.price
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
                return [" ".join([f"{_TEXT}."] * 3), "Test entry"]
        return _SAMPLES.get(purpose, ["1"])

    def _is_for_a_token(self, field: Control) -> bool:
        is_an_address = purpose_of(field, self._screen) == "address"
        words = f"{self._screen.label_of(field)} {self._screen.caption_of(field)}"
        return is_an_address and bool(_TOKEN.search(words)) and not _A_PERSON.search(words)

    def _amounts(self, field: Control, purpose: Purpose) -> list[Decimal]:
        clues, filled = self._clues, _number(field.value)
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
        least, most = _number(field.least), _number(field.most)
        numbers = [_in_steps(number, field) for number in numbers]
        fitting = [n for n in numbers if (least is None or n >= least) and (not most or n <= most)]
        return fitting or [least or most or numbers[0]]

    def _written(self, number: Decimal, field: Control) -> str:
        return f"{number.normalize():f}".replace(".", "." if field.role == "spinbutton" else self._point)


def _number(text: str) -> Decimal | None:
    try:
        number = Decimal(text.replace(",", ".") if "." not in text else text.replace(",", ""))
    except InvalidOperation:
        return None
    return number if number.is_finite() and not text.startswith("0x") else None


def _in_steps(number: Decimal, field: Control) -> Decimal:
    step = _number(field.step)
    return (
        max((number / step).to_integral_value(ROUND_DOWN), Decimal(1)) * step if step and number else number
    )


def _words_of(slot: Slot) -> set[str]:
    return {
        word
        for word in shape(f"{slot.label} {slot.field.hints} {slot.field.description}").split()
        if word != "#"
    }
