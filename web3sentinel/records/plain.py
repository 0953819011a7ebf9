"""Any value as strict JSON data."""

import json
from typing import Any


def plain(value: Any) -> Any:
    """Unlike pydantic's JSON mode, it takes what a page can send: keys with lone surrogates, deep nesting."""
    return json.loads(json.dumps(value, default=str), parse_constant=lambda _: None)
