"""Text is so like its background that it cannot be read. Merely missing WCAG's ratio is not enough."""

from collections.abc import AsyncIterator

from web3sentinel.check.rule import Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.page.measurements import Ink
from web3sentinel.page.texts import shape
from web3sentinel.trace.questions import Inks, PaintedContrast

UNREADABLE_RATIO = 2.0
_DISTINCT_HUE = 100
"""Orange on white has a poor ratio, yet anyone reads it: one channel of the two differs by more than this."""
_SHORTEST_TEXT = 4
_COLOUR_PAIRS = 5


@rule("contrast", "low", visual=True)
async def contrast(scene: Scene) -> AsyncIterator[Violation]:
    alike: dict[str, list[Ink]] = {}
    for ink in filter(_seems_unreadable, await scene.ask(Inks())):
        alike.setdefault(f"{ink.colour} {ink.background}", []).append(ink)
    for first, *others in list(alike.values())[:_COLOUR_PAIRS]:
        painted = await scene.ask(PaintedContrast(first))
        if painted is not None and painted < UNREADABLE_RATIO:
            yield Violation(
                title="Text is too faint to read",
                expected=f"Text stands out from its background. WCAG asks for {first.required}:1.",
                actual=f"{first}." + (f" So have {len(others)} more." if others else ""),
                mark=first.ref,
                subject=shape(first.text)[:60],
                scope="site",
            )


def _seems_unreadable(ink: Ink) -> bool:
    if not (ink.ratio and ink.colour and ink.background) or ink.inactive or ink.faded:
        return False
    distance = max(abs(one - other) for one, other in zip(ink.colour, ink.background, strict=True))
    return ink.ratio < UNREADABLE_RATIO and distance <= _DISTINCT_HUE and len(ink.text) >= _SHORTEST_TEXT
