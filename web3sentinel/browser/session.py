"""What stands behind a guarded context, for helpers that are handed only a page."""

from dataclasses import dataclass
from typing import Any

from web3sentinel.chain.node import Chain
from web3sentinel.errors import UsageError
from web3sentinel.guard.guard import Guard
from web3sentinel.records.timeline import Timeline
from web3sentinel.wallet.bridge import Bridge
from web3sentinel.wallet.wallet import Wallet


@dataclass(frozen=True)
class Session:
    chains: list[Chain]
    wallets: list[Wallet]
    guard: Guard
    timeline: Timeline
    bridge: Bridge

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


_open_sessions: dict[Any, Session] = {}


def register(context: Any, session: Session) -> None:
    _open_sessions[context] = session
    context.on("close", lambda _: _open_sessions.pop(context, None))


def session_of(context: Any) -> Session | None:
    return _open_sessions.get(context)
