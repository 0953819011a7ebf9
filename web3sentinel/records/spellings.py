"""The encodings in which a secret may appear, so that each can be masked."""

import json
import re
from functools import lru_cache


@lru_cache(maxsize=256)
def spellings(text: str) -> re.Pattern[str]:
    """As it stands, or in a form, a URL or JSON. Encoders differ on which characters they escape."""

    def either(char: str) -> str:
        percent = "".join(f"%{byte:02X}" for byte in char.encode(errors="replace"))
        ways = [percent, percent.lower(), json.dumps(char)[1:-1], char.replace(" ", "+"), char]
        return f"(?:{'|'.join(map(re.escape, dict.fromkeys(ways)))})"

    return re.compile("".join(c if c.isascii() and c.isalnum() else either(c) for c in text) or "(?!)")
