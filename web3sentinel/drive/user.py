"""Find the wallets, chains and guard of a context, for helpers that are given only a page."""

from dataclasses import dataclass, field
from typing import Any

from web3sentinel.chain.node import Chain
from web3sentinel.errors import UsageError
from web3sentinel.guard.guard import Guard
from web3sentinel.records.timeline import Timeline
from web3sentinel.wallet.bridge import Bridge
from web3sentinel.wallet.wallet import Wallet


@dataclass(frozen=True)
class User:
    chains: list[Chain]
    wallets: list[Wallet]
    guard: Guard
    timeline: Timeline
    bridge: Bridge
    connect_labels: set[str] = field(default_factory=set)
    """The names of the buttons by which this user has connected, in whatever language."""
    steps_to_connect: set[str] = field(default_factory=set)
    """The names of all that was pressed on the way, such as a consent to terms."""

    @property
    def chain(self) -> Chain:
        if not self.chains:
            raise UsageError("This needs a chain, and none is configured.")
        return self.chains[0]

    @property
    def wallet(self) -> Wallet:
        if not self.wallets:
            raise UsageError("This needs a wallet, and none is installed.")
        return self.wallets[0]


_users: dict[Any, User] = {}


def register(context: Any, user: User) -> None:
    _users[context] = user
    context.on("close", lambda _: _users.pop(context, None))


def user_of(context: Any) -> User | None:
    return _users.get(context)
