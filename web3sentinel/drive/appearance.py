"""Set how a page is viewed, and measure how it looks: contrast, width, and what covers its controls."""

import json
from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from typing import Any

from playwright.async_api import ViewportSize

from web3sentinel.assets import injected_script
from web3sentinel.core import either
from web3sentinel.drive.reader import REFS_OF_A_FRAME
from web3sentinel.drive.tab import Tab
from web3sentinel.page.control import Control
from web3sentinel.page.measurements import DESKTOP_WIDTH, Ink, Layout, Obstacle, inks_saying
from web3sentinel.page.screen import Screen
from web3sentinel.records.steps import Check, Target, View

VIEWPORTS: dict[str, ViewportSize] = {
    "desktop": {"width": DESKTOP_WIDTH, "height": 800},
    "mobile": {"width": 390, "height": 844},
}
_PARTS = ["reader/dom", "appearance/layout", "appearance/contrast", "appearance/still"]


async def set_view(tab: Tab, view: View) -> None:
    await either(tab.page.set_viewport_size(VIEWPORTS[view.device]))
    await either(tab.page.emulate_media(color_scheme=view.theme))
    await either(tab.page.bring_to_front())  # a tab in the background draws no frames
    await tab.changes_seen()  # which also gives the page its reader
    await measure(tab, "finishTransitions")


async def inks_of(tab: Tab) -> list[Ink]:
    return [Ink(**ink) for ink in await measure(tab, "readInks")]


async def painted_contrast(tab: Tab, ink: Ink) -> float | None:
    """From the pixels, which also show what styles do not. None if the text is out of sight."""
    if not (box := await measure(tab, "showInk", ink.ref)):
        return None
    png = await either(tab.page.screenshot(clip=box))
    return float(await measure(tab, "paintedContrast", b64encode(png).decode()))


async def layout_of(tab: Tab) -> Layout:
    return Layout(**await measure(tab, "readLayout"))


async def obstacles_to(tab: Tab, controls: Sequence[Control]) -> list[Obstacle]:
    """`controls` are of the tab's latest reading."""
    by_ref = {control.ref: control for control in controls if control.ref < REFS_OF_A_FRAME}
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
