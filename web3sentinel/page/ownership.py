"""Whether a page presents a figure as the user's own."""

import re

from web3sentinel.page import wording
from web3sentinel.page.screen import Line, Screen
from web3sentinel.records.numbers import numbers_in

_OWN, _EVERYONES = wording.listed("own"), wording.listed("everyones")
_LINES_OF_A_CARD, _WORDS_OF_A_HEADING = 12, 4
_BOXES_OF_A_HEADING = 3
"""One that lies deeper, apart from a line, is the heading of something else."""


def is_the_users(label: str, line: Line, screen: Screen) -> bool:
    """By its label, as "Your deposit", or by the heading of its card, as "My position"."""
    if _OWN.search(label) or _EVERYONES.search(label):
        return bool(_OWN.search(label))
    index = screen.index_of(line)
    above = range(max(index - _LINES_OF_A_CARD, 0), index)
    return any(_is_a_heading_over(line, *screen.lines[at : at + 2]) for at in above)


def is_about_the_user(line: Line, screen: Screen) -> bool:
    """Whether it stands under a heading such as "Your positions", however far down and whatever its label."""
    titles = filter(_is_a_title, screen.lines[: screen.index_of(line)])
    return any(len(set(title.path) - set(line.path)) <= _BOXES_OF_A_HEADING for title in titles)


def _is_a_title(heading: Line) -> bool:
    is_short = len(heading.text.split()) <= _WORDS_OF_A_HEADING and not numbers_in(heading.text)
    return is_short and heading.control is None and bool(_OWN.match(re.sub(r"^\W+", "", heading.text)))


def _is_a_heading_over(line: Line, heading: Line, beneath: Line) -> bool:
    """A heading stands over the smallest box that it shares with the next line."""
    return _is_a_title(heading) and any(
        box in line.path for box in [box for box in heading.path if box in beneath.path][-1:]
    )
