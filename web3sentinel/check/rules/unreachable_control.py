"""A button that connects or acts is covered or off the screen, however one scrolls."""

from collections.abc import AsyncIterator

from web3sentinel.check.rule import Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.page.texts import shape
from web3sentinel.records.steps import quoted
from web3sentinel.trace.questions import PageLayout, StrayObstacles

TOAST_SECONDS = 6.0


@rule("unreachable-control", "low", visual=True)
async def unreachable_control(scene: Scene) -> AsyncIterator[Violation]:
    stray = await scene.ask(StrayObstacles(TOAST_SECONDS))
    if not stray or not (await scene.ask(PageLayout())).is_supported:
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
