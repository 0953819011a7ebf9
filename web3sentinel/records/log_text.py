"""Text on its way to a terminal or a CI log, which both obey some of what they are shown."""

import re

from web3sentinel.records.credentials import hidden

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# GitHub obeys `::name` at the start of a line, where wrapping can put any word.
# It obeys `##[name]` anywhere, as Azure does `##vso[`, and TeamCity `##teamcity[`.
_COMMAND = re.compile(
    r"(?<!\S):(?=:[A-Za-z])"
    r"|:(?=:(?:error|warning|notice|debug|(?:end)?group|echo|(?:add|remove|set|save|stop)-\w+)(?:::| ))"
    r"|##(?=(?:vso|teamcity)?\[)",
    re.IGNORECASE,
)


def fit_for_a_log(text: str) -> str:
    """With no control character, no command to a CI runner, and none of the app's credentials."""
    return _COMMAND.sub(r"\g<0> ", _CONTROL.sub("\ufffd", hidden(text)))
