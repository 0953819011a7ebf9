"""Turn a short address or a token's symbol, as a model repeats them, into the full address."""

import contextlib
import re

from web3sentinel.core import either
from web3sentinel.drive.environment import Environment
from web3sentinel.drive.tab import Tab
from web3sentinel.errors import SentinelError
from web3sentinel.records.timeline import WalletRequest

_SHORT = re.compile(r"0x([0-9a-fA-F]{2,8})(?:…|\.{2,3})([0-9a-fA-F]{2,8})")
_WHOLE = re.compile(r"(?:0x|0{24})([0-9a-fA-F]{40})")
_MOST_CONTRACTS = 60


def in_full(text: str, met: list[str]) -> str:
    """With each short address spelt out, if just one of those met fits it."""

    def spelt_out(short: re.Match[str]) -> str:
        start, end = short[1].lower(), short[2].lower()
        fitting = [one for one in met if one[2:].startswith(start) and one.endswith(end)]
        return fitting[0] if len(fitting) == 1 else short[0]

    return _SHORT.sub(spelt_out, text)


async def contract_named(name: str, met: list[str], tab: Tab) -> str:
    """A name that the config gives stays as it is. A symbol becomes an address, which a replay knows too."""
    with contextlib.suppress(SentinelError):
        await either(tab.user.chain.address(name))
        return name
    for address in met[:_MOST_CONTRACTS]:
        with contextlib.suppress(SentinelError):  # it is no token
            if str((await either(tab.user.chain.amount(0, address))).symbol).casefold() == name.casefold():
                return address
    return name


def addresses_met(tab: Tab, environment: Environment) -> list[str]:
    """In this page's reads, and in any user's requests."""
    texts = [address for wallet in tab.user.wallets for address in wallet.addresses]
    texts += [str(read.as_call) for read in tab.timeline.reads()]
    texts += [repr(request) for visit in environment.visits for request in visit.timeline.of(WalletRequest)]
    found = (digits.lower() for text in texts for digits in _WHOLE.findall(text))
    return list(dict.fromkeys(f"0x{digits}" for digits in found if not digits.startswith("0" * 8)))
