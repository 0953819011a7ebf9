"""Parse JSON from a page or a server, whatever Python's recursion limit is."""

import json
import re
import sys
from itertools import accumulate
from typing import Any

# Python 3.11 parses on the C stack. With a higher limit, deep nesting kills the process instead of raising.
_SAFE_DEPTH = 5_000
_NOT_BRACKETS = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[^"\[\]{}]++', re.DOTALL)


def load_json(data: str | bytes, **options: Any) -> Any:
    """As `json.loads`. What is nested too deeply raises RecursionError."""
    text = data if isinstance(data, str) else data.decode(json.detect_encoding(data), "surrogatepass")
    if sys.getrecursionlimit() > _SAFE_DEPTH and _depth(text) > _SAFE_DEPTH:
        raise RecursionError("the JSON is nested too deeply")
    return json.loads(text, **options)


def _depth(text: str) -> int:
    steps = (1 if bracket in "[{" else -1 for bracket in _NOT_BRACKETS.sub("", text))
    return max(accumulate(steps), default=0)
