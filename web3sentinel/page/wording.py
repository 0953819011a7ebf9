"""The words by which controls and messages are recognised. words/ has a list for each language."""

import re
import tomllib
from importlib.resources import files

# Latin, Greek and Cyrillic. In other scripts a word may follow a word with no space.
_LETTER = r"(?-i:[A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u052f])"
_LANGUAGES = [
    tomllib.loads(file.read_text(encoding="utf-8"))
    for file in sorted(files("web3sentinel.page").joinpath("words").iterdir(), key=lambda file: file.name)
]


def words(*alternatives: str) -> re.Pattern[str]:
    """A pattern for any of `alternatives`, as whole words."""
    return re.compile(rf"(?<!{_LETTER})(?:{'|'.join(alternatives)})(?!{_LETTER})", re.IGNORECASE)


def listed(*lists: str) -> re.Pattern[str]:
    """A pattern for the words of those lists, in every language."""
    return words(*(entry for name in lists for language in _LANGUAGES for entry in language.get(name, ())))


CONNECT = listed("connect")
MAYBE_CONNECT = listed("maybe_connect")
ANY_INJECTED_WALLET = listed("any_injected_wallet")
WALLET_FAMILY = listed("wallet_family")
SIGN_IN = listed("sign_in")
LEAVE = listed("leave")
CONSENT = listed("consent")
DISMISS = listed("dismiss")

APPROVE = listed("approve")
REVOKING = listed("revoking")
CONFIRM = listed("confirm")
ACTION = listed("action")
QUERY = listed("query")
FIELD_HELPER = listed("field_helper")
FAUCET = listed("faucet")
DESTRUCTIVE = listed("destructive")
UNDOING = listed("undoing")
TRADE = listed("trade")
COLLECTING = listed("collecting")

PENDING = listed("pending")
PLAIN_FAILURE = listed("failure")
FAILURE = listed("failure", "negation")
CRASH = listed("crash")
PLAIN_SUCCESS = listed("plain_success")
SUCCESS = listed("plain_success", "success")
OUTCOME = listed("plain_success", "success", "failure", "negation")
ABOUT_THE_INPUT = listed("about_the_input")
COMPLAINT = listed("failure", "negation", "complaint")
BALANCE = listed("balance")
A_RATE = listed("a_rate")
WALLET_BALANCE = listed("wallet_balance")
