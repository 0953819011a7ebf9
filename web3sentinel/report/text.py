"""Text from a page or a model, made fit to show. Each format adds its own escaping."""

import re

from web3sentinel.records.report import AgentAttempt, ModelUse

# Controls steer a terminal and break XML, bidi marks reorder text, and UTF-8 has no surrogates.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str, limit: int = 4_000) -> str:
    clipped = text if len(text) <= limit else text[: limit - 1] + "…"
    return _UNPRINTABLE.sub("\ufffd", clipped.replace("\r\n", "\n"))


def one_line(text: str, limit: int = 300) -> str:
    return printable(" ".join(text.split()), limit)


def ending(text: str, lines: int, width: int = 1_000) -> str:
    """The first line and the last few: a failed boot names the service first, and the cause last."""
    first, *rest = text.strip().splitlines() or [""]
    kept = rest if len(rest) < lines else ["…", *rest[-(lines - 2) :]]
    return "\n".join(printable(line, width) for line in [first, *kept])


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def spending(use: AgentAttempt | ModelUse) -> str:
    about = "about " if isinstance(use, ModelUse) and use.estimated else ""
    cost = "cost unknown" if use.dollars is None else f"${use.dollars:.4f}"
    return f"{about}{counted(use.tokens, 'token')}, {cost}"


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{seconds:.1f} s"
