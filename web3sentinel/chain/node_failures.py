"""Tell a node's own failure from its answer to a bad request. Providers share words, and not codes."""

import re
from enum import Enum

_REVERT = re.compile(r"revert", re.IGNORECASE)


class Failure(Enum):
    """Each says what the node does, and how to go on."""

    RATE_LIMIT = (
        r"rate[- _]?limit|too many requests|request (?:rate|limit|count)|requests? (?:per|/) ?sec"
        r"|compute units|(?:exceed\w*|reached)\b.{0,40}\b(?:capacity|quota|credits|throughput)"
        r"|(?:capacity|quota|throughput|daily).{0,30}(?:exceeded|reached)"
        r"|\b(?:HTTP(?: error)?|code\W+) ?429\b",
        "keeps limiting our requests. Use a node with a higher limit, or lower explore.contexts",
    )
    NO_STATE = (
        r"missing trie node|historical state|state (?:\S+ ){0,4}(?:not available|unavailable|pruned)"
        r"|no state available|archive (?:node|request|data|state)",
        "does not have the state of the block that is asked for. Use an archive node, or fork a newer block",
    )

    def __init__(self, words: str, problem: str) -> None:
        self.words, self.problem = re.compile(words, re.IGNORECASE), problem


def failure_in(error_text: str) -> Failure | None:
    """A contract may give any reason for a revert, "rate limit" among them."""
    text = error_text[:2_000]
    return None if _REVERT.search(text) else next((one for one in Failure if one.words.search(text)), None)
