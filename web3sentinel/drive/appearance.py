"""Set how a page is viewed, and measure how it looks: contrast, width, and what covers its controls."""

import json
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from playwright.async_api import ViewportSize

from web3sentinel.assets import injected_script
from web3sentinel.core import either
from web3sentinel.drive.tab import Tab
from web3sentinel.page import wording
from web3sentinel.page.forms import can_act
from web3sentinel.page.screen import Control, Screen, shape
from web3sentinel.records.steps import Check, Target, View, quoted

VIEWPORTS: dict[str, ViewportSize] = {
    "desktop": {"width": 1280, "height": 800},
    "mobile": {"width": 390, "height": 844},
}
_PARTS = ["reader/dom", "appearance/layout", "appearance/contrast", "appearance/still"]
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
        is_narrow = self.width < VIEWPORTS["desktop"]["width"]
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


async def set_view(tab: Tab, view: View) -> None:
    await either(tab.page.set_viewport_size(VIEWPORTS[view.device]))
    await either(tab.page.emulate_media(color_scheme=view.theme))
    await either(tab.page.bring_to_front())  # a tab in the background draws no frames
    await tab.changes_seen()  # which also gives the page its reader
    await measure(tab, "finishTransitions")


async def inks_of(tab: Tab) -> list[Ink]:
    return [Ink(**ink) for ink in await measure(tab, "readInks")]


def inks_saying(words: str, inks: Sequence[Ink]) -> list[Ink]:
    """Those that hold the words, or else those that are a part of them."""
    wanted = shape(words)
    holding = [ink for ink in inks if wanted in shape(ink.text)]
    return holding or [ink for ink in inks if shape(ink.text) in wanted]


async def painted_contrast(tab: Tab, ink: Ink) -> float | None:
    """From the pixels, which also show what styles do not. None if the text is out of sight."""
    if not (box := await measure(tab, "showInk", ink.ref)):
        return None
    png = await either(tab.page.screenshot(clip=box))
    return float(await measure(tab, "paintedContrast", b64encode(png).decode()))


async def layout_of(tab: Tab) -> Layout:
    return Layout(**await measure(tab, "readLayout"))


def primary_controls(screen: Screen) -> list[Control]:
    """The enabled buttons that connect or act."""
    names = (wording.ACTION, wording.APPROVE, wording.CONNECT)
    buttons = (control for control in screen.reachable if can_act(control) and not control.disabled)
    return [b for b in buttons if any(name.search(b.name) for name in names)][:_MAX_PRIMARY_CONTROLS]


async def obstacles_to(tab: Tab, controls: Sequence[Control]) -> list[Obstacle]:
    """`controls` are of the tab's latest reading."""
    by_ref = {control.ref: control for control in controls}
    found = await measure(tab, "readObstacles", list(by_ref))
    return [Obstacle(by_ref[one["ref"]], one["problem"], one["stray"]) for one in found]


async def visual_problem(tab: Tab, screen: Screen, check: Check) -> str | None:
    """What is untrue of a check's claims about appearance."""
    if check.readable:
        if not (inks := inks_saying(check.readable, await inks_of(tab))):
            return "there is no such text"
        if faint := next((ink for ink in inks if ink.is_faint), None):
            return f"{faint}, and needs {faint.required}:1"
    if check.fits and (layout := await layout_of(tab)).scrolls_sideways:
        return str(layout)
    if check.reachable:
        if not (control := screen.find(Target(name=check.reachable))):
            return "there is no such control"
        return next(map(str, await obstacles_to(tab, [control])), None)
    return None


async def measure(tab: Tab, function: str, argument: object = None) -> Any:
    """Call one of the functions in injected/appearance."""
    call = script_for(f"JSON.stringify(await {function}(argument) ?? null)")
    return json.loads(await either(tab.page.evaluate(call, argument)))


@cache
def script_for(expression: str) -> str:
    source = "\n".join(injected_script(f"{part}.js") for part in _PARTS)
    return f"async argument => {{\n{source}\nreturn {expression};\n}}"
