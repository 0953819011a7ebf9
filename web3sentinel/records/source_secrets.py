"""Secrets as they stand in source, config and diffs, beyond the shapes that traffic has."""

import os
import re
from collections.abc import Iterable
from functools import cache

from web3sentinel.records.redact import MASK, redact

_NAME = (
    r"(?:secret|passw(?:or)?d|passphrase|mnemonic|credentials?|(?:api|access|private|priv|signing)[-_]?key)"
)
_VARIABLE = r"[A-Z\d_]*(?:SECRET|PASSW(?:OR)?D|MNEMONIC|_KEY|_TOKEN|_PK)[A-Z\d_]*"
_SECRET_VARIABLE = re.compile(_VARIABLE)
_PATTERNS = [
    # A hash looks the same as a private key, so both go.
    re.compile(r"()(?<![0-9a-zA-Z])(?:0x)?[0-9a-fA-F]{64}(?![0-9a-zA-Z])"),
    re.compile(r"()\b(?:sk-|[sr]k_live_|gh[opsur]_|github_pat_|glpat-|xox[abprs]-|npm_|AIza|AKIA)[\w-]{16,}"),
    re.compile(
        rf"""((?:{_NAME}|token)\w{{0,20}}["']?\s?(?:: \w+ )?[:=] ?["'`])(?!0x\w{{40}}\b)[^"'`\n]{{8,}}""",
        re.I,
    ),
    re.compile(rf"""(\b{_VARIABLE}(?:=|: |["']? = ["'])["']?)(?![$\s]|0x\w{{40}}\b)[^\s"']{{4,}}"""),
    re.compile(rf"(--[\w-]{{0,20}}(?:{_NAME}|token)[= ])[^\s-]\S*", re.IGNORECASE),
]
_PEM = re.compile(r"(-----BEGIN [A-Z ]*PRIVATE KEY-----)(.*?)(?=-----END |\Z)", re.DOTALL)
_PHRASE = re.compile(r"\b(?:[a-z]{3,8} ){11,}[a-z]{3,8}\b")
_SEED_WORDS = 12
_SHORTEST_SECRET = 8


def redact_source(text: str, known: Iterable[str] = ()) -> str:
    """`text` without secrets, ours from the environment too. It keeps its number of lines."""
    ours = [value for name, value in os.environ.items() if _SECRET_VARIABLE.fullmatch(name)]
    for secret in sorted([*known, *ours], key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET and "\n" not in secret:
            text = text.replace(secret, MASK)
    text = _PEM.sub(lambda pem: pem[1] + re.sub(r"\w[\w+/=]{15,}", MASK, pem[2]), text)
    text = _PHRASE.sub(_without_seed, text)
    for pattern in _PATTERNS:
        text = pattern.sub(rf"\g<1>{MASK}", text)
    return "\n".join(map(redact, text.split("\n")))


def _without_seed(phrase: re.Match[str]) -> str:
    is_listed = "".join("y" if word in _seed_words() else "n" for word in phrase[0].split())
    return MASK if "y" * _SEED_WORDS in is_listed else phrase[0]


@cache
def _seed_words() -> frozenset[str]:
    from eth_account.hdaccount.mnemonic import Mnemonic  # slow to import, and seldom needed

    return frozenset(Mnemonic().wordlist)
