"""Keep keys, signatures and credentials out of whatever is logged, reported or sent to a model."""

import re
from collections.abc import Iterable
from typing import Any

from web3sentinel.records.credentials import hidden
from web3sentinel.records.spellings import spellings

MASK = "[redacted]"

_SECRET_NAME = (
    r"(?:[\w-]{0,30}(?:api[-_]?key|(?:access|refresh|auth|id|session)[-_]?token|(?:secret|private)[-_]?key"
    r"|secret|password|passphrase|mnemonic|signatures?)|(?:x-)?(?:sig|authorization|cookie|jwt))"
)
_SECRET_FIELD = re.compile(rf"{_SECRET_NAME}|[rs]", re.IGNORECASE)
_PATTERNS = [
    # A 65-byte signature. A login signature can be a trading key.
    re.compile(r"()\b0x[0-9a-fA-F]{130}\b"),
    re.compile(r"()\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"),
    re.compile(r"(\b(?:Bearer|Basic) )(?=[\w.~+/=-]*[\d=])[\w.~+/=-]{8,}"),
    re.compile(r"(://)[^/\s:@\"']+:[^/\s@\"']+(?=@)"),
    re.compile(rf"([?&](?:{_SECRET_NAME}|d?key|token)=)[^&\s\"'#]+", re.IGNORECASE),
    # The first field of a form's body. Source code, as in `password=$PASSWORD`, is left alone.
    re.compile(rf"(\A{_SECRET_NAME}=)[\w%+.*~-]+(?=&|\Z)", re.IGNORECASE),
    re.compile(rf"(\"{_SECRET_NAME}\"\s*:\s*\")[^\"]+", re.IGNORECASE),
]
_WORD = re.compile(r"[A-Za-z0-9]+")
_URL = re.compile(r"\b(?:http|ws)s?://[^\s\"'<>]+")
# Node providers put the key in the path. Addresses, hashes and file names are not keys.
_KEY_IN_PATH = re.compile(r"(?<=/)(?!0x)(?=[\w-]*\d)(?![a-z]+(?:-[a-z\d]+){2,}\b)[\w-]{20,}(?=[/?#]|$)")


def redact(text: str, known: Iterable[str] = ()) -> str:
    """`text` without the `known` secrets, and without anything shaped like one."""
    text = text.encode(errors="replace").decode()  # a page's lone surrogate could not be written out
    text = hidden(text)
    secrets = sorted(known, key=len, reverse=True)
    for secret in secrets:
        if not _WORD.fullmatch(secret):  # first, since a pattern would mask it only up to a space or an &
            text = spellings(secret).sub(MASK, text)
    for pattern in _PATTERNS:
        text = pattern.sub(rf"\g<1>{MASK}", text)
    for secret in filter(_WORD.fullmatch, secrets):
        text = text.replace(secret, MASK)
    return _URL.sub(lambda url: _KEY_IN_PATH.sub(MASK, url[0]), text)


def redact_json(value: Any, known: Iterable[str] = ()) -> Any:
    """A copy of a JSON value with every string redacted, and fields with a secret's name masked."""
    if isinstance(value, str):
        return redact(value, known)
    if isinstance(value, list | tuple):
        return [redact_json(item, known) for item in value]
    if isinstance(value, dict):
        return {
            redact_json(name, known): MASK if _is_secret_field(str(name), item) else redact_json(item, known)
            for name, item in value.items()
        }
    return value


def _is_secret_field(name: str, value: Any) -> bool:
    if not value or not _SECRET_FIELD.fullmatch(name):
        return False
    # Venues also use `r` and `s` for "reduce only" and "size".
    return len(name) > 1 or len(str(value)) >= 60
