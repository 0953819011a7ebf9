"""A control is named by an identifier from the code."""

import re
from collections.abc import AsyncIterator

from web3sentinel.check.rule import Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.page.routes import page_of
from web3sentinel.records.steps import quoted

_WIDGETS = set(
    "btn button slider input inp field fld txt select checkbox chk cb radio radix mui toggle switch tab "  # noqa: SIM905
    "ctrl ctl control widget el elem cmp component label lbl range dropdown menu cta".split()
)
_IDENTIFIER = re.compile(r"[A-Za-z][A-Za-z0-9]*([-_.:]+[A-Za-z0-9]+)*:?")
_GENERATED = re.compile(r"[\w-]*[:«_]r\w{1,3}[:»_][\w-]*")
_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")


@rule("internal-id-label", "low")
async def internal_id_label(scene: Scene) -> AsyncIterator[Violation]:
    for control in scene.screen.controls:
        if control.role != "link" and looks_internal(control.name):
            yield Violation(
                title=f"A {control.role} is named {quoted(control.name)}",
                expected="A name that tells a user, or a screen reader, what it is for.",
                actual=f"Its name is {quoted(control.name)}.",
                control=control.name,
                mark=control.ref,
                subject=re.sub(r"\d+", "#", control.name),
                scope="site",
                instance=page_of(scene.screen.route),
            )


def looks_internal(name: str) -> bool:
    if _GENERATED.fullmatch(name):
        return True
    if not _IDENTIFIER.fullmatch(name) or len(parts := _PARTS.findall(name)) < 2:
        return False
    if _WIDGETS & {part.lower() for part in parts}:
        return name[0].islower() or "_" in name
    is_numbered = len(parts) > 2 and bool(re.fullmatch(r"[a-z]+([-_][a-z]+)+[-_]\d+", name))
    is_translation_key = bool(re.fullmatch(r"[a-z]+(\.[a-z]\w+){2,}", name)) and not name.endswith(
        (".eth", ".com")
    )
    return is_numbered or is_translation_key
