"""A page that sets out to fit the screen is far wider, and whole pieces of it lie past the edge."""

from collections.abc import AsyncIterator

from web3sentinel.check.rule import Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.records.steps import quoted
from web3sentinel.trace.questions import PageLayout

FAR_WIDER = 0.5
"""As a share of the screen's width."""


@rule("sideways-overflow", "low", visual=True)
async def sideways_overflow(scene: Scene) -> AsyncIterator[Violation]:
    layout = await scene.ask(PageLayout())
    if layout.is_supported and layout.beyond and layout.overflow > layout.width * FAR_WIDER:
        yield Violation(
            title="Content lies past the edge of the screen",
            expected="The page fits the width of the screen.",
            actual=f"{str(layout).capitalize()}. Out of sight: {', '.join(map(quoted, layout.beyond[:3]))}.",
            scope="route",
        )
