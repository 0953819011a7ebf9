"""Python's names as JavaScript spells them, and back."""

import json
import re

_IRREGULAR = {"new_cdp_session": "newCDPSession", "base_url": "baseURL"}


def camel(name: str) -> str:
    return _IRREGULAR.get(name) or re.sub(r"_(\w)", lambda found: found[1].upper(), name)


def snake(name: str) -> str:
    return re.sub(r"[A-Z]+", lambda found: f"_{found[0].lower()}", name)


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
