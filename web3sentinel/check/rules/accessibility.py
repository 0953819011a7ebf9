"""A control or a picture has no name for a screen reader."""

from collections.abc import AsyncIterator

from web3sentinel.check.rule import Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.page.routes import page_of, route_pattern
from web3sentinel.page.texts import shape
from web3sentinel.trace.questions import AxeResults

_AXE_RULES = [
    "aria-command-name",
    "aria-input-field-name",
    "aria-toggle-field-name",
    "button-name",
    "image-alt",
    "input-button-name",
    "input-image-alt",
    "label",
    "link-name",
    "role-img-alt",
    "select-name",
    "svg-img-alt",
]


@rule("accessibility", "low")
async def accessibility(scene: Scene) -> AsyncIterator[Violation]:
    controls = frozenset((control.role, shape(control.name)) for control in scene.screen.controls)
    if not scene.is_new("accessibility", route_pattern(scene.screen.route), controls):
        return
    for found in await scene.ask(AxeResults(tuple(_AXE_RULES))):
        others = f", and {found.count - 1} more" if found.count > 1 else ""
        yield Violation(
            title=found.help,
            expected=f"No element fails axe-core's {found.rule} rule.",
            actual=found.html + others,
            mark=found.ref,
            subject=found.rule,
            scope="site",
            instance=page_of(scene.screen.route),
        )
