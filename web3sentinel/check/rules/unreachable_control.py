"""A button that connects or acts is covered or off the screen, however one scrolls."""

import contextlib
from collections.abc import AsyncIterator

from web3sentinel.check.rule import Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.drive.appearance import layout_of, obstacles_to, primary_controls
from web3sentinel.page.screen import shape
from web3sentinel.records.steps import quoted

TOAST_SECONDS = 6.0


@rule("unreachable-control", "low", visual=True)
async def unreachable_control(scene: Scene) -> AsyncIterator[Violation]:
    async with contextlib.aclosing(scene.tab.readings(TOAST_SECONDS)) as screens:
        async for screen in screens:
            stray = [
                found for found in await obstacles_to(scene.tab, primary_controls(screen)) if found.stray
            ]
            if not stray or not (await layout_of(scene.tab)).is_supported:
                return
    for obstacle in stray:
        yield Violation(
            title=f"{quoted(obstacle.control.name)} cannot be pressed",
            expected="A pointer can get to it.",
            actual=f"{obstacle}.",
            control=obstacle.control.name,
            mark=obstacle.control.ref,
            subject=shape(obstacle.control.name),
            scope="route",
        )
