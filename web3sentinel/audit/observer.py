"""Record the screen that a user is on, in each view, and put it before the measured rules."""

import hashlib
import json
from collections.abc import Iterable, Sequence

from web3sentinel.audit.evidence import VARYING, VIEWS, Evidence, Picture, Sight, State, steady
from web3sentinel.confirm.shrinking import Plot
from web3sentinel.drive import appearance
from web3sentinel.drive.axe import run_axe
from web3sentinel.drive.tab import Tab
from web3sentinel.explore.journey import Journey
from web3sentinel.page.measurements import primary_controls
from web3sentinel.records.steps import Open, Step, View
from web3sentinel.records.timeline import Entry, FailedRequest, PageError, WalletRequest
from web3sentinel.report.text import counted

TALLEST_PICTURE = 2400
_PICTURE_TIMEOUT_MS = 20_000
_AXE_RULES = [
    "button-name",
    "document-title",
    "empty-heading",
    "heading-order",
    "image-alt",
    "label",
    "link-name",
    "meta-viewport",
    "select-name",
    "target-size",
]


class Observer:
    def __init__(self, journey: Journey, *, for_model: bool) -> None:
        """Pictures and axe-core are costly, and only a model has a use for them."""
        self._findings, self._driver, self._for_model = (
            journey.exploration.findings,
            journey.driver,
            for_model,
        )
        self._downloads: list[tuple[float, str]] = []
        tab = self._driver.tab
        tab.page.on(
            "download", lambda file: self._downloads.append((tab.timeline.now(), file.suggested_filename))
        )

    async def observe(self, route: str, state: State, steps: Sequence[Step]) -> Evidence:
        """`steps` lead a new user here. The page comes, and is left, in the default view."""
        notes, sights = await self._notes(), {}
        try:
            for name, view in VIEWS.items():
                if view != View():
                    await self._driver.perform(view)
                sights[name] = await self._sight()
                # Only a run with a model gets this far, and a model must not change what the rules find.
                if state != "transaction pending":
                    await self._findings.judge(self._driver, Plot.of([*steps, view]))
        finally:
            await self._driver.perform(View())
        return Evidence(
            route=route,
            state=state,
            steps=list(steps),
            sights=sights,
            notes=notes,
            redact=self._driver.tab.timeline.redact,
        )

    async def _sight(self) -> Sight:
        tab = self._driver.tab
        screen = await tab.read()
        layout = await appearance.layout_of(tab)
        return Sight(
            screen=screen,
            layout=layout,
            inks=await appearance.inks_of(tab),
            obstacles=await appearance.obstacles_to(tab, primary_controls(screen)),
            picture=await _picture(tab, layout.width) if self._for_model else None,
        )

    async def _notes(self) -> dict[str, list[str]]:
        tab = self._driver.tab
        arrival = max((m.at for m in self._driver.moments if isinstance(m.step, Open)), default=0.0)
        violations = await run_axe(tab, _AXE_RULES) if self._for_model else []

        def logged(kind: type[Entry]) -> list[str]:
            return _each_once(entry.describe()[:300] for entry in tab.timeline.of(kind, since=arrival))

        return {
            "heading": await appearance.measure(tab, "readHeadings"),
            "accessibility": [
                f"{counted(found.count, 'element')} against the rule: {found.help}" for found in violations
            ],
            "console": logged(PageError),
            # The browser asks for its icon when it pleases.
            "request": [text for text in logged(FailedRequest) if "/favicon" not in text],
            "wallet": logged(WalletRequest),
            "download": _each_once(name for at, name in self._downloads if at >= arrival),
        }


def _each_once(texts: Iterable[str]) -> list[str]:
    """In an order that does not depend on timing."""
    return [text for _, text in sorted({steady(text): text for text in texts}.items())]


async def _picture(tab: Tab, width: int) -> Picture:
    async def shoot(**encoding: object) -> bytes:
        return await tab.page.screenshot(
            full_page=True,
            clip={"x": 0, "y": 0, "width": width, "height": TALLEST_PICTURE},
            animations="disabled",
            timeout=_PICTURE_TIMEOUT_MS,
            **encoding,  # type: ignore[arg-type]
        )

    await tab.page.mouse.move(0, 0)
    await tab.page.evaluate("scrollTo({left: 0, top: 0, behavior: 'instant'})")
    jpeg = await shoot(type="jpeg", quality=70)
    release = await tab.page.evaluate_handle(appearance.script_for("holdStill(argument)"), VARYING)
    try:
        still = await shoot(type="png")
    finally:
        await release.evaluate("release => release()")
    styles = json.dumps(sorted(set(await appearance.measure(tab, "styleRules"))))
    return Picture(jpeg, hashlib.sha256(still + styles.encode()).hexdigest())
