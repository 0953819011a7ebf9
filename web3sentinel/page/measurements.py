"""How a page looks, as measured: contrast, width, what covers its controls, and axe-core's results."""

from collections.abc import Sequence
from dataclasses import dataclass

from web3sentinel.page import wording
from web3sentinel.page.control import Control
from web3sentinel.page.forms import can_act
from web3sentinel.page.screen import Screen
from web3sentinel.page.texts import shape
from web3sentinel.records.steps import quoted

DESKTOP_WIDTH = 1280
_MAX_PRIMARY_CONTROLS = 20


@dataclass(frozen=True, kw_only=True)
class Ink:
    """The words of one element, and how they stand out."""

    ref: int
    text: str
    colour: list[int] | None
    background: list[int] | None
    ratio: float | None
    """None where it cannot be worked out, as over a picture."""
    large: bool
    faded: bool
    """By an opacity, which is how pages mark a part as out of use."""
    inactive: bool
    """It is disabled, or a placeholder. WCAG asks no contrast of it."""

    @property
    def required(self) -> float:
        """By WCAG AA."""
        return 3 if self.large else 4.5

    @property
    def is_faint(self) -> bool:
        return self.ratio is not None and self.ratio < self.required and not self.inactive

    def __str__(self) -> str:
        ink, paper = (f"#{bytes(colour or ()).hex()}" for colour in (self.colour, self.background))
        return f"{quoted(self.text)} has a contrast of {self.ratio}:1 ({ink} on {paper})"


@dataclass(frozen=True, kw_only=True)
class Layout:
    width: int
    height: int
    overflow: int
    """By how many pixels the page is wider than the screen."""
    beyond: list[str]
    """The texts that lie wholly past the edge, outside tables and boxes that scroll."""
    declares_viewport: bool
    has_breakpoints: bool

    @property
    def scrolls_sideways(self) -> bool:
        return self.overflow > 1  # one pixel may be rounding

    @property
    def is_supported(self) -> bool:
        """Whether the page sets out to work at this width. Many were never meant for a phone."""
        is_narrow = self.width < DESKTOP_WIDTH
        return not is_narrow or (self.declares_viewport and self.has_breakpoints)

    def __str__(self) -> str:
        return f"the page is {self.width + self.overflow} px wide on a screen of {self.width} px"


@dataclass(frozen=True)
class Obstacle:
    control: Control
    problem: str
    stray: bool
    """It is no backdrop, message or closed drawer, so it is not there on purpose."""

    def __str__(self) -> str:
        return f"{quoted(self.control.name)} {self.problem}"


@dataclass(frozen=True)
class AxeViolation:
    """One of axe's rules that fails, with the first element that fails it."""

    rule: str
    help: str
    count: int
    html: str
    detail: str
    ref: int | None


def inks_saying(words: str, inks: Sequence[Ink]) -> list[Ink]:
    """Those that hold the words, or else those that are a part of them."""
    wanted = shape(words)
    holding = [ink for ink in inks if wanted in shape(ink.text)]
    return holding or [ink for ink in inks if shape(ink.text) in wanted]


def primary_controls(screen: Screen) -> list[Control]:
    """The enabled buttons that connect or act."""
    names = (wording.ACTION, wording.APPROVE, wording.CONNECT)
    buttons = (control for control in screen.reachable if can_act(control) and not control.disabled)
    return [b for b in buttons if any(name.search(b.name) for name in names)][:_MAX_PRIMARY_CONTROLS]
