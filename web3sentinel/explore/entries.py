"""The order in which to try a form's values: the likeliest, and then what the page's answers suggest."""

import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import ROUND_DOWN, ROUND_UP, Context, Decimal

from web3sentinel.explore.slots import SAMPLE_TEXT, STRANGER, Clues, Slot, number_of, slots_of
from web3sentinel.page.fields import uses_decimal_comma
from web3sentinel.page.forms import Form
from web3sentinel.page.screen import Screen
from web3sentinel.page.texts import shape
from web3sentinel.records.numbers import numbers_in

_DOWN, _UP = Context(prec=2, rounding=ROUND_DOWN), Context(prec=2, rounding=ROUND_UP)
_NUMERIC = ("amount", "price", "setting", "unknown")

Entry = dict[int, str]
"""By the field's index. A field that is left out keeps what the page has put there."""


class Entries:
    def __init__(self, form: Form, screen: Screen, clues: Clues) -> None:
        self._has_decimal_comma = uses_decimal_comma(screen)
        self.slots = slots_of(form, screen, clues)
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
        self._waiting = deque(entry for entry in self._waiting if number_of(entry.get(index, "1")))

    def hear(self, entry: Entry, messages: Sequence[str]) -> bool:
        """Put first what the numbers in the page's answer suggest. Whether it has said anything new."""
        self._heard.update(map(shape, messages))
        fresh = [text for text in messages if self._heard[shape(text)] <= 2]
        suggested = [other for text in fresh for other in self._suggested_by(text, entry)]
        self._waiting.extendleft(reversed(suggested[:4]))
        return any(self._heard[shape(text)] == 1 for text in messages)

    def _suggested_by(self, message: str, entry: Entry) -> Iterator[Entry]:
        numeric = {
            i: number_of(entry.get(i, slot.field.value))
            for i, slot in enumerate(self.slots)
            if slot.purpose in _NUMERIC and i not in self.linked and slot.field.is_field
        }
        said = set(shape(message).replace(".", " ").split())
        order = sorted(
            numeric, key=lambda i: (-len(said & _words_of(self.slots[i])), self.slots[i].purpose != "amount")
        )
        figures = [f for f in numbers_in(message) if not re.search(rf"{re.escape(f.text)}\s?%", message)]
        limits = [f.readings[-1 if self._has_decimal_comma else 0] for f in figures]
        for limit in (limit for limit in limits if limit > 0 and limit not in numeric.values()):
            for index in order[:2]:
                is_too_low = (numeric[index] or 0) < limit
                nearer = (
                    _UP.multiply(limit, Decimal("1.2"))
                    if is_too_low
                    else _DOWN.multiply(limit, Decimal("0.6"))
                )
                yield entry | {index: self.slots[index].written(nearer)}
            yield entry | {order[0]: self.slots[order[0]].written(limit)} if order else entry
        amounts = [index for index in numeric if self.slots[index].purpose == "amount" and numeric[index]]
        if len(amounts) > 1 and not limits and "%" in message:  # a ratio between them
            for index, factor in [
                (amounts[0], "6"),
                (amounts[1], "0.1"),
                (amounts[1], "6"),
                (amounts[0], "0.1"),
            ]:
                value = _DOWN.multiply(numeric[index] or 0, Decimal(factor))
                yield entry | {index: self.slots[index].written(value)}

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
        yield first | dict.fromkeys(unknown[:-1] or unknown, SAMPLE_TEXT)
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


def _words_of(slot: Slot) -> set[str]:
    return {
        word
        for word in shape(f"{slot.label} {slot.field.hints} {slot.field.description}").split()
        if word != "#"
    }
