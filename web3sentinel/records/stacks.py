"""The places in a page's scripts that a stack trace names."""

import re

_FRAME = re.compile(r"^\s+at (?:.{0,300}? \(|async )?(https?://\S{1,500}:\d{1,9}:\d{1,9})\)?$", re.MULTILINE)
_LONGEST_STACK = 40_000


def frames_of(stack: object) -> tuple[str, ...]:
    """Each as URL:line:column, the innermost first."""
    return tuple(_FRAME.findall(stack[:_LONGEST_STACK])) if isinstance(stack, str) else ()
