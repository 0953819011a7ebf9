"""NaN, undefined and the like on screen."""

import re
from collections.abc import AsyncIterator

from web3sentinel.check.rule import Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.page.labels import label_of
from web3sentinel.page.routes import page_of
from web3sentinel.page.screen import Line, Screen
from web3sentinel.page.texts import shape
from web3sentinel.records.steps import quoted

LOADING_SECONDS = 1.5
_ANYWHERE = re.compile(r"(?<![A-Za-z])NaN(?![a-z])|\[object \w+\]|Invalid Date")
# Seconds taken for milliseconds give a day in January 1970, and the reverse a year of five digits.
_MISREAD_TIME = re.compile(
    r"\b(?:0?1[/.]\d\d?[/.]1970|\d\d?[/.]0?1[/.]1970|1970-01-\d\d"
    r"|Jan\w*\.? (?:\d\d?,? )?1970|\d\d?/\d\d?/5\d{4})\b"
)
# Also ordinary words, so only where they stand for a value.
_AS_A_VALUE = re.compile(
    r"(?<![\w\"'`/=-])(undefined|null|-?Infinity(?! [A-Z][a-z])|\{\{ ?[\w.]+ ?\}\})(?![\w\"'`/-])"
)
_LONGEST_VALUE_LINE = 8


@rule("broken-value", "medium")
async def broken_value(scene: Scene) -> AsyncIterator[Violation]:
    # What follows from a fault or an amount of our making belongs to the rule that made it.
    if not _broken(scene.screen) or (scene.attempt and not scene.attempt.is_fair):
        return
    for label, (word, line) in (await scene.lasting(_broken, LOADING_SECONDS)).items():
        yield Violation(
            title=f"{quoted(label) if label else 'The page'} shows {word}",
            expected="A value, or a sign that there is none.",
            actual=f"It shows {quoted(line.text)}.",
            control=label or None,
            mark=line.path[-1] if line.path else None,
            subject=shape(label or word),
            scope="site",
            instance=page_of(scene.screen.route),
        )


def _broken(screen: Screen) -> dict[str, tuple[str, Line]]:
    found: dict[str, tuple[str, Line]] = {}
    for index, line in enumerate(screen.lines):
        is_short = len(line.text.split()) <= _LONGEST_VALUE_LINE
        match = _ANYWHERE.search(line.text) or (
            is_short and (_AS_A_VALUE.search(line.text) or _MISREAD_TIME.search(line.text))
        )
        if match and not line.code:
            found.setdefault(label_of(screen, index, before=match[0]), (match[0], line))
    return found
