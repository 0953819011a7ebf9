"""What a wallet knows: its accounts, its networks, and what each site has been given."""

import asyncio
import time
from collections import deque
from collections.abc import Coroutine
from dataclasses import dataclass, field
from typing import Any, TypeVar

from web3sentinel.chain.policy import MethodPolicy
from web3sentinel.records.timeline import MAX_ENTRIES_OF_A_KIND, WalletRequest
from web3sentinel.wallet.frame import Frame
from web3sentinel.wallet.keys import Account
from web3sentinel.wallet.network import Network
from web3sentinel.wallet.persona import Persona
from web3sentinel.wallet.prompts import Prompts
from web3sentinel.wallet.scopes import scopes_for

T = TypeVar("T")


@dataclass
class Permission:
    chain_ids: set[int]
    granted_at: float = field(default_factory=time.time)


class WalletState:
    def __init__(self, persona: Persona, accounts: list[Account], prompts: Prompts) -> None:
        self.persona, self.accounts, self.prompts = persona, accounts, prompts
        self.by_recency = accounts.copy()
        self.manual = False
        self.returning = False
        """Every site that the user opens is connected already."""
        self.may_sign: tuple[str, ...] = ()
        self.forks_real_network = False
        self.policy = MethodPolicy()
        self.networks: dict[int, Network] = {}
        self.network = Network(1, None, configured=False)
        self.unlocked = asyncio.Event()
        self.unlocked.set()
        self.permissions: dict[str, Permission | None] = {}
        """By origin. None once it is revoked."""
        self.connecting: set[str] = set()
        self.batches: dict[tuple[str, str], WalletRequest] = {}
        """By origin and id."""
        self.refuses_upgrades = False
        self.awaiting_owner: deque[tuple[WalletRequest, asyncio.Future[None]]] = deque()
        self.frames: dict[Frame, int] = {}
        """Each with the number by which it knows this wallet."""
        self.requests: deque[WalletRequest] = deque(maxlen=MAX_ENTRIES_OF_A_KIND)
        self.tasks: set[asyncio.Task[Any]] = set()

    @property
    def account(self) -> Account:
        return self.by_recency[0]

    def owns(self, address: Any) -> bool:
        return any(account.address.lower() == str(address).lower() for account in self.accounts)

    def permitted_accounts(self, origin: str) -> list[Account]:
        if not self.permissions.get(origin):
            return []
        return [self.account] if self.persona.shows_one_account else self.by_recency

    def shown_to(self, origin: str) -> list[str]:
        if self.persona.hides_accounts_when_locked and not self.unlocked.is_set():
            return []
        return [account.address.lower() for account in self.permitted_accounts(origin)]

    def grant(self, origin: str) -> Permission:
        granted = self.permissions[origin] = self.permissions.get(origin) or Permission(
            {self.network.chain_id}
        )
        return granted

    def greet(self, frame: Frame, number: int) -> None:
        if self.returning and not frame.third_party and frame.origin not in self.permissions:
            self.grant(frame.origin)
        for secret in (secret for account in self.accounts for secret in account.secrets):
            frame.timeline.keep_secret(secret)
        self.frames[frame] = number
        self._tell(frame)

    def announce(self) -> None:
        """Tell every frame how things stand. Its provider works out the events."""
        for frame in self.frames:
            self._tell(frame)

    async def announce_and_wait(self) -> None:
        self.announce()
        await asyncio.gather(*(frame.caught_up() for frame in self.frames))

    def _tell(self, frame: Frame) -> None:
        accounts, network = self.shown_to(frame.origin), self.network
        state: dict[str, Any] = {
            "accounts": accounts,
            "chainId": hex(network.chain_id),
            "reachable": network.reachable,
        }
        state |= {"troubled": self.prompts.named}
        session = {"session": self.session_of(frame.origin)} if frame.uses_sessions else {}
        frame.post({"wallet": self.frames[frame], "state": state | session})

    def session_of(self, origin: str) -> dict[str, Any]:
        """A site's permission, as the multichain API has it."""
        permission, accounts = self.permissions.get(origin), self.shown_to(origin)
        chain_ids = sorted({*permission.chain_ids, self.network.chain_id}) if permission else []
        return scopes_for(chain_ids, accounts)

    def second_signature(self, entry: WalletRequest) -> asyncio.Future[None]:
        entry.outcome, entry.awaits_owner = "pending", True
        self.awaiting_owner.append((entry, signed := asyncio.get_running_loop().create_future()))
        return signed

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Work that outlives the page that asked for it, but not the wallet."""
        task = asyncio.create_task(work)
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)
        return task
