"""One set of options, from a marker, a flag or the ini file, in that order."""

import argparse
from collections.abc import Callable, Iterable
from typing import Any, Literal

import pytest

from web3sentinel.config.test_options import SHARED_ROLLBACK, Options
from web3sentinel.errors import UsageError

MARKER = "web3sentinel"

_SINGLE: dict[str, tuple[Callable[[str], Any], str]] = {
    "persona": (str, "The wallet to act as: metamask or rabby."),
    "account": (str, "Its kind of account: plain, upgraded, safe, multisig or undeployed."),
    "config": (str, "A web3sentinel.toml whose app and chain every wallet test gets."),
    "approve": (str, "auto, or manual to hold every prompt."),
    "accounts": (int, "How many accounts the wallet has."),
    "private_key_env": (str, "The environment variable that holds the wallet's key. Default: a fresh key."),
    "watch": (str, "An address for the wallet to show without its key."),
    "fork": (str, "The URL of a node for anvil to fork."),
    "fork_block": (int, "The block to fork at."),
    "rpc": (str, "The URL of a node to read from. Sends are blocked."),
    "anvil": (str, "The URL of your running anvil."),
    "state": (str, "A saved state for anvil to start from."),
    "chain_id": (str, "The chain id that anvil takes, or that the node must have."),
}
_SWITCHES = {
    "connected": "Start as a returning user, whom every site knows.",
    "signed_in": "Start with the app open in `page`, connected and signed in.",
    "rollback": "Roll the anvil back after each test. Default: ours is, and your running one is not.",
}
_FUND = "TOKEN=AMOUNT to give each of the wallet's accounts."


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup(MARKER)
    for name, (kind, text) in _SINGLE.items():
        group.addoption(f"--sentinel-{name.replace('_', '-')}", type=kind, metavar="VALUE", help=text)
        ini_type: Literal["int", "string"] = "int" if kind is int else "string"
        parser.addini(f"sentinel_{name}", text, type=ini_type, default=None)
    for name, text in _SWITCHES.items():
        group.addoption(
            f"--sentinel-{name.replace('_', '-')}", action=argparse.BooleanOptionalAction, help=text
        )
        parser.addini(f"sentinel_{name}", text, type="bool", default=None)
    group.addoption("--sentinel-fund", action="append", metavar="TOKEN=AMOUNT", help=_FUND)
    parser.addini("sentinel_fund", _FUND, type="linelist", default=None)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", f"{MARKER}(**options): run with a wallet, a chain and the guard")


def pytest_sessionstart(session: pytest.Session) -> None:
    try:
        options = options_of(session)
    except UsageError as error:
        raise pytest.UsageError(str(error)) from None
    if options.get("anvil") and options.get("rollback") and len(session.config.getoption("tx", ())) > 1:
        raise pytest.UsageError(SHARED_ROLLBACK)


def options_of(node: Any) -> Options:
    """Of a test, or of the session."""
    __tracebackhide__ = True
    config = node.config
    ini = _given(config.getini)
    for name in ini.keys() & {"state", "config"} if config.inipath else ():
        ini[name] = config.inipath.parent / ini[name]
    markers = list(node.iter_markers(MARKER))[::-1]
    if any(marker.args for marker in markers):
        raise UsageError(f"The {MARKER} marker takes only keyword arguments.")
    return Options.layered([ini, _given(config.getoption), *(marker.kwargs for marker in markers)])


def _given(read: Callable[[str], Any]) -> dict[str, Any]:
    given = {name: read(f"sentinel_{name}") for name in [*_SINGLE, *_SWITCHES]}
    given["fund"] = _funding(read("sentinel_fund") or ()) or None
    return {name: value for name, value in given.items() if value not in (None, "")}


def _funding(entries: Iterable[str]) -> dict[str, str]:
    funding = {}
    for entry in entries:
        token, _, amount = map(str.strip, entry.partition("="))
        if not (token and amount):
            raise UsageError(f"Write funding as TOKEN=AMOUNT, not {entry!r}.")
        funding[token] = amount
    return funding
