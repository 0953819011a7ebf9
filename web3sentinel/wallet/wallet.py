"""The wallet as a test sees it: the test plays its user."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack, asynccontextmanager
from functools import partial
from typing import Literal

from web3sentinel.chain.amounts import Amount
from web3sentinel.chain.anvil import Anvil
from web3sentinel.chain.node import Chain
from web3sentinel.chain.policy import MethodPolicy
from web3sentinel.chain.rewinds import Rewind
from web3sentinel.core import Blocking, Scope, verb
from web3sentinel.errors import UsageError
from web3sentinel.records.account_kinds import AccountKind
from web3sentinel.records.timeline import WalletRequest
from web3sentinel.wallet import following, watches
from web3sentinel.wallet.accounts import first_account, fresh_account, settle_on
from web3sentinel.wallet.edits import Edit
from web3sentinel.wallet.faults import arrange
from web3sentinel.wallet.keys import Account
from web3sentinel.wallet.network import Network
from web3sentinel.wallet.persona import PERSONAS, Persona
from web3sentinel.wallet.prompts import Expected, Fault, HeldRequest, Prompts, When
from web3sentinel.wallet.refusals import INTERNAL, USER_REJECTED
from web3sentinel.wallet.state import WalletState
from web3sentinel.wallet.supplied_key import DEVELOPMENT_CHAIN_IDS, require_unused

MAX_ACCOUNTS = 100
_RELEASE_SECONDS, _MINING_SECONDS = 5, 1
Approval = Literal["auto", "manual"]


class Wallet:
    """An injected wallet. Its key is fresh unless given, and never enters the page.

    `watch` makes it show an address whose key it does not have. `may_sign` holds globs of the message
    texts and typed-data types that a supplied key may sign on a real chain id, beside a sign-in.
    """

    def __init__(
        self,
        *,
        persona: str = "metamask",
        private_key: str | bytes | None = None,
        approve: Approval = "auto",
        connected: bool = False,
        accounts: int = 1,
        watch: str | None = None,
        may_sign: Sequence[str] = (),
        account: AccountKind = "plain",
    ) -> None:
        if persona not in PERSONAS:
            raise UsageError(f"persona must be {' or '.join(map(repr, PERSONAS))}, not {persona!r}")
        if not 1 <= accounts <= MAX_ACCOUNTS:
            raise UsageError(f"accounts must be from 1 to {MAX_ACCOUNTS}, not {accounts}")
        self._kind = account
        first = first_account(account, private_key, watch)
        others = [fresh_account(account) for _ in range(accounts - 1)]
        prompts = Prompts(blocking=isinstance(self, Blocking))
        self.state = WalletState(PERSONAS[persona], [first, *others], prompts)
        self.state.returning = connected
        self.state.may_sign = (may_sign,) if isinstance(may_sign, str) else tuple(may_sign)
        self.approve = approve
        self._chains: Sequence[Chain] | None = None

    def __repr__(self) -> str:
        return f"Wallet({self.persona.key}, {self.address})"

    @property
    def address(self) -> str:
        """The selected account's, checksummed."""
        return self.state.account.address

    @property
    def addresses(self) -> list[str]:
        return [account.address for account in self.state.accounts]

    @property
    def persona(self) -> Persona:
        return self.state.persona

    @property
    def chain_id(self) -> int:
        return self.state.network.chain_id

    @property
    def approve(self) -> Approval:
        return "manual" if self.state.manual else "auto"

    @approve.setter
    def approve(self, mode: Approval) -> None:
        if mode not in ("auto", "manual"):
            raise UsageError(f"approve must be 'auto' or 'manual', not {mode!r}")
        self.state.manual = mode == "manual"

    @property
    def requests(self) -> list[WalletRequest]:
        """What pages have asked of it, oldest first. Plain reads are left out."""
        return list(self.state.requests.copy())

    @property
    def held(self) -> list[HeldRequest]:
        """The requests that wait for an answer, oldest first."""
        return [held for held in self.state.prompts.held.copy() if not held.decision.done()]

    @property
    def is_connected(self) -> bool:
        return any(self.state.permissions.copy().values())

    def permits(self, origin: str) -> bool:
        return self.state.permissions.get(origin) is not None

    def expect_request(self, when: When = None, *, timeout: float = 30) -> Scope[Expected]:
        """Hold the next request, whatever `approve` is. The block's end waits `timeout` seconds for it."""
        return Scope(self.state.prompts.expecting(when, timeout))

    @verb
    async def lock(self) -> None:
        """Prompts wait until it is unlocked."""
        self.state.unlocked.clear()
        await self.state.announce_and_wait()

    @verb
    async def unlock(self) -> None:
        self.state.unlocked.set()
        await self.state.announce_and_wait()

    @verb
    async def disconnect(self) -> None:
        """Revoke every site's permission."""
        self.state.returning = False
        self.state.permissions.clear()
        await self.state.announce_and_wait()

    @verb
    async def switch_account(self, account: int | str) -> None:
        """Select an account by address or index. An index past the last adds fresh, funded accounts."""
        state = self.state
        if isinstance(account, str):
            known = [address.lower() for address in self.addresses]
            if account.lower() not in known:
                raise UsageError(f"{account} is not one of this wallet's accounts.")
            account = known.index(account.lower())
        if not 0 <= account < MAX_ACCOUNTS:
            raise UsageError(f"An account's index must be from 0 to {MAX_ACCOUNTS - 1}, not {account}")
        while len(state.accounts) <= account:
            state.accounts.append(added := fresh_account(self._kind))
            await self._fund(added)
        chosen = state.accounts[account]
        state.by_recency = list(dict.fromkeys([chosen, *state.by_recency, *state.accounts]))
        await state.announce_and_wait()

    @verb
    async def switch_chain(self, chain: int | Chain) -> None:
        """On a chain id that is not configured, the first chain answers reads, and sends are blocked."""
        chain_id = chain.chain_id if isinstance(chain, Chain) else chain
        if type(chain_id) is not int or chain_id <= 0:
            raise UsageError(f"A chain id is a positive integer, not {chain_id!r}")
        stand_in = Network(chain_id, self._chains[0] if self._chains else None, configured=False)
        self.state.network = self.state.networks.setdefault(chain_id, stand_in)
        await self.state.announce_and_wait()

    @verb
    async def delay_next(self, seconds: float, *, when: When = None) -> None:
        if not seconds >= 0:
            raise UsageError(f"Cannot delay a request by {seconds} seconds.")
        await arrange(self.state, Fault("delay", when, seconds=seconds))

    @verb
    async def reject_next(self, *, when: When = None) -> None:
        await arrange(self.state, Fault("reject", when, code=USER_REJECTED))

    @verb
    async def fail_next(
        self, *, when: When = None, code: int = INTERNAL, message: str = "Internal JSON-RPC error."
    ) -> None:
        await arrange(self.state, Fault("fail", when, code=code, message=message))

    @verb
    async def revert_next(self, *, when: When = None) -> None:
        """The next transaction is mined with status 0."""
        await arrange(self.state, Fault("revert", when))

    @verb
    async def stall_next(self, *, when: When = None) -> None:
        """The next transaction gets a hash, and stays pending until `release_stalled`."""
        await arrange(self.state, Fault("stall", when))

    @verb
    async def drop_next(self, *, when: When = None) -> None:
        """The next transaction gets a hash, and is never mined."""
        await arrange(self.state, Fault("drop", when))

    @verb
    async def edit_next(
        self,
        *,
        cap: Amount | None = None,
        gas: int | None = None,
        max_fee: int | None = None,
        when: When = None,
    ) -> None:
        """Change the next approval's cap, or the next transaction's gas limit or most wei for each gas."""
        if not (edit := Edit(cap, gas, max_fee)):
            raise UsageError("Say what to edit: cap, gas or max_fee.")
        await arrange(self.state, Fault("edit", when, edit=edit))

    @verb
    async def refuse_upgrades(self, refuse: bool = True) -> None:
        """Keep the plain account, so that a batch of several calls gets 5750."""
        self.state.refuses_upgrades = refuse

    @verb
    async def release_stalled(self, *, wait: bool = True) -> None:
        """With `wait`, returns once they are mined, unless the chain is slow to mine them."""
        networks = self.state.networks.values()
        for network in networks:
            for withheld in network.withheld.values():
                withheld.released.set()
        tasks = [sent.following for network in networks for sent in network.pending if sent.following]
        if wait and tasks:
            await asyncio.wait(tasks, timeout=_RELEASE_SECONDS)

    @verb
    async def speed_up(self) -> WalletRequest:
        """Send the oldest pending transaction again, at a higher fee."""
        return await self._replace(cancel=False)

    @verb
    async def cancel(self) -> WalletRequest:
        """Replace the oldest pending transaction by a transfer of nothing to the account itself."""
        return await self._replace(cancel=True)

    async def _replace(self, *, cancel: bool) -> WalletRequest:
        for network in self.state.networks.values():
            for sent in (sent for sent in network.pending if sent.transaction):
                mining = await following.replace(self.state, network, sent, cancel=cancel)
                await asyncio.wait([mining], timeout=_MINING_SECONDS)
                return sent.entry
        raise UsageError(
            "No transaction is pending. Call stall_next() or chain.pause_mining() before the send."
        )

    @verb
    async def cosign(self) -> WalletRequest:
        """As a multisig's second owner, sign the oldest request that waits for it."""
        if not self.state.awaiting_owner:
            raise UsageError('Nothing waits for a second owner, as a request of account="multisig" would.')
        entry, signed = self.state.awaiting_owner.popleft()
        entry.awaits_owner = False
        signed.set_result(None)
        deadline = asyncio.get_running_loop().time() + _MINING_SECONDS
        while entry.outcome == "pending" and asyncio.get_running_loop().time() < deadline:
            await asyncio.sleep(0.01)
        return entry

    @verb
    async def clear_faults(self) -> None:
        """Forget the mishaps that were arranged and have not happened."""
        self.state.prompts.faults.clear()
        self.state.announce()

    @asynccontextmanager
    async def attached_to(self, chains: Sequence[Chain], policy: MethodPolicy) -> AsyncIterator[None]:
        """For `Sentinel`, on the core loop."""
        if self._chains is not None:
            raise UsageError("This wallet is in use by another Sentinel.")
        state = self.state
        state.networks = {chain.chain_id: Network(chain.chain_id, chain, configured=True) for chain in chains}
        if len(state.networks) < len(chains):
            raise UsageError("Two of the chains have the same chain id, so a wallet cannot tell them apart.")
        state.network = next(iter(state.networks.values()), state.network)
        state.networks.setdefault(state.network.chain_id, state.network)
        state.policy, self._chains = policy, chains
        try:
            await self._check_supplied_key()
            await asyncio.gather(*map(self._fund, state.accounts))
            with ExitStack() as listening:
                for chain in (chain for chain in chains if isinstance(chain, Anvil)):
                    listening.enter_context(chain.rewinds.heard_by(partial(self._follow, chain.chain_id)))
                yield
            await self._check_supplied_key()
        finally:
            self._chains = None
            for task in state.tasks:
                task.cancel()
            for network in state.networks.values():
                if network.chain and network.chain not in chains:
                    await network.chain.close()

    async def _follow(self, chain_id: int, rewind: Rewind) -> None:
        watches.set_back(self.state, chain_id, rewind.last_block)
        await following.undo(self.state.networks[chain_id], rewind)

    async def _fund(self, account: Account) -> None:
        for chain in self._chains or ():
            await settle_on(chain, account, self._kind)

    async def _check_supplied_key(self) -> None:
        if (account := self.state.accounts[0]).supplied:
            for chain in self._chains or ():
                upstream_id = await require_unused(account, chain)
                self.state.forks_real_network |= upstream_id not in (None, *DEVELOPMENT_CHAIN_IDS)
