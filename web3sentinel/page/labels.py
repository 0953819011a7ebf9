"""The figures on a screen, each with the words that say what it is."""

import re
from collections import Counter
from dataclasses import dataclass

from web3sentinel.page import wording
from web3sentinel.page.screen import Line, Screen, once_for_a_screen
from web3sentinel.page.texts import has_letters, letters_in, shape
from web3sentinel.records.numbers import Figure, numbers_in, without_numbers

_LONGEST_UNIT = 7
_BOXES_AROUND, _LINES_OF_A_LIST = 5, 10
_SHORTEST_WORD, _LONGEST_LABEL = 3, 60
_SYMBOL = re.compile(r"[a-z]{0,3}[A-Z]{2,}[\w.-]*")
_DATE_OR_TIME = re.compile(r"\b(\d{1,4}([/-])\d\d?\2\d{1,4}|\d\d?(:\d\d){1,2})\b")


@dataclass(frozen=True)
class Labelled:
    label: str
    number: Figure
    line: Line
    key: tuple[object, ...]
    """Finds the same figure in another reading of the page, whatever its value."""

    def __str__(self) -> str:
        return self.line.text if self.label in self.line.text else f"{self.label}: {self.line.text}"


@once_for_a_screen
def labelled_figures(screen: Screen) -> list[Labelled]:
    figures: list[Labelled] = []
    seen: Counter[tuple[object, ...]] = Counter()
    for index, line in enumerate(screen.lines):
        for position, number in enumerate(numbers_in(_DATE_OR_TIME.sub("", line.text))):
            label = label_of(screen, index, before=number.text)
            key = (shape(label), shape(line.text), line.dialog, position)
            seen[key] += 1
            figures.append(Labelled(label, number, line, (*key, seen[key])))
    return figures


def label_of(screen: Screen, index: int, *, before: str) -> str:
    """The words in front of a value: in its own line, or else in the neighbour that shares its box."""
    line = screen.lines[index]
    if _is_wordy(own := line.text.partition(before)[0]):
        short, above = own.strip(" :=$€£"), screen.lines[index - 1].text if index else ""
        # As in "Minimum received", and beside it "Min: 5".
        is_cut_short = len(short) == _SHORTEST_WORD and above.startswith(short) and not numbers_in(above)
        return (above if is_cut_short else short)[-_LONGEST_LABEL:]
    neighbours = [*screen.lines[max(index - 1, 0) : index], *screen.lines[index + 1 : index + 2]]
    captions = [other for other in neighbours if _is_wordy(other.text) and not _is_value(other.text)]
    closest = max(captions, key=lambda other: _depth_shared(line, other), default=None)
    if len(captions) == 2 and closest is captions[1] and _has_only_its_unit_after_it(screen, index):
        closest = captions[0]
    closest = _heading_of_its_panel(screen, index) or closest
    return closest.text.strip(" :")[:_LONGEST_LABEL] if closest else ""


def _heading_of_its_panel(screen: Screen, index: int) -> Line | None:
    """As in "You receive", "Balance: 5", and under those two the figure, where a field would be."""
    if index < 2 or has_letters(screen.lines[index].text):
        return None
    heading, aside, line = screen.lines[index - 2 : index + 1]
    is_a_row = _depth_shared(heading, aside) > _depth_shared(aside, line) == _depth_shared(heading, line)
    is_a_balance = wording.WALLET_BALANCE.search(aside.text) and numbers_in(aside.text)
    panel = line.path[: _depth_shared(heading, line)][-1:]
    is_first = index == 2 or not set(panel) & set(screen.lines[index - 3].path)
    is_a_heading = _is_wordy(heading.text) and not numbers_in(heading.text)
    return heading if is_a_row and is_a_balance and is_first and is_a_heading else None


def heading_over(screen: Screen, index: int) -> str:
    """The words with which the smallest list around a line begins, as "You will receive" over two rows."""
    line = screen.lines[index]
    fields = [control for control in screen.controls if control.takes_a_value]
    for box in line.path[::-1][:_BOXES_AROUND]:
        if any(box in field.path for field in fields):  # its first words are that field's
            break
        earlier = [
            other for other in screen.lines[max(index - _LINES_OF_A_LIST, 0) : index] if box in other.path
        ]
        captions = [
            one for one in earlier if _is_wordy(one.text) and not _SYMBOL.fullmatch(one.text.strip(":"))
        ]
        if captions := [one for one in captions if not _is_value(one.text)]:
            return captions[0].text if captions == earlier[:1] and captions[0].control is None else ""
    return ""


def follows_its_symbol(screen: Screen, index: int) -> bool:
    """As in the rows "DAI", "5" and "USDC", "7", where the next line is the next row's."""
    if not 0 < index < len(screen.lines) - 1:
        return False
    before, line, after = screen.lines[index - 1 : index + 2]
    return bool(_SYMBOL.fullmatch(before.text)) and _depth_shared(line, before) > _depth_shared(line, after)


def _has_only_its_unit_after_it(screen: Screen, index: int) -> bool:
    """As in "Earned", "0.5", "OAK", where the last two have a box of their own."""
    *earlier, before, line, after = screen.lines[max(index - 2, 0) : index + 2]
    is_a_caption = before.control == line.control and not _SYMBOL.fullmatch(before.text)
    is_its_own = all(_depth_shared(before, line) >= _depth_shared(before, other) for other in earlier)
    return bool(_SYMBOL.fullmatch(after.text)) and not has_letters(line.text) and is_a_caption and is_its_own


def _is_wordy(text: str) -> bool:
    """An address is no word, however many letters it happens to have."""
    return letters_in(without_numbers(text)) >= _SHORTEST_WORD


def _is_value(text: str) -> bool:
    return bool(numbers_in(text)) and letters_in(text) <= _LONGEST_UNIT


def _depth_shared(one: Line, other: Line) -> int:
    return sum(a == b for a, b in zip(one.path, other.path, strict=False))
