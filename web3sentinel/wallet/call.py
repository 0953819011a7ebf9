"""One request from a page, on its way through the wallet."""

import asyncio
from functools import cached_property
from typing import Any

from web3sentinel.errors import NodeUnreachable
from web3sentinel.records.intent import Intent
from web3sentinel.records.timeline import WalletRequest
from web3sentinel.wallet.edits import Edit
from web3sentinel.wallet.frame import Frame
from web3sentinel.wallet.js_values import utf16_length
from web3sentinel.wallet.keys import Account
from web3sentinel.wallet.refusals import INVALID_INPUT, UNAUTHORIZED, USER_REJECTED, Refusal, invalid_params
from web3sentinel.wallet.state import WalletState

_REJECTED = "User rejected the request."
READ_WITH_NO_NODE = "read-with-no-node"


class Call:
    def __init__(self, state: WalletState, frame: Frame, method: str) -> None:
        self.state, self.frame, self.method = state, frame, method
        self.params: Any = None
        self.persona, self.origin = state.persona, frame.origin
        self.network = state.network
        """The one that was active when the page asked."""
        self.scope: str | None = None
        """The chain that a request of the multichain API names."""
        self.stack: tuple[str, ...] = ()
        self.edit = Edit()
        self.finished = asyncio.Event()

    @cached_property
    def entry(self) -> WalletRequest:
        """Its entry on the timeline. A request that never needs one is only counted."""
        entry = WalletRequest(
            method=self.method,
            params=self.params,
            origin=self.origin,
            wallet=self.persona.key,
            account=self.state.account.address,
            chain_id=self.network.chain_id,
            stack=self.stack,
        )
        self.state.requests.append(entry)
        return self.frame.timeline.add(entry)

    @property
    def is_recorded(self) -> bool:
        return "entry" in vars(self)

    def positional(self, count: int) -> list[Any]:
        if not isinstance(self.params, list) or len(self.params) < count:
            raise Refusal(INVALID_INPUT, "Invalid input.")
        return self.params[:count]

    def options(self) -> dict[str, Any]:
        """The object that is the only parameter."""
        match self.params:
            case [dict(options), *_]:
                return options
        raise invalid_params("Expected single, object parameter.")

    def signer(self, address: Any) -> Account:
        account = self.permitted(address)
        self.entry.account = account.address
        return account

    def permitted(self, address: Any) -> Account:
        if not isinstance(address, str) or utf16_length(address) != 42:
            raise invalid_params("Invalid parameters: must provide an Ethereum address.")
        permitted = self.state.permitted_accounts(self.origin)
        for account in permitted:
            if account.address.lower() == address.lower():
                return account
        code = self.persona.wrong_signer_code if permitted else UNAUTHORIZED
        raise Refusal(code, "The requested account and/or method has not been authorized by the user.")

    async def read(self, method: str, *params: Any) -> Any:
        return await self.forward(method, params)

    async def forward(self, method: str, params: Any) -> Any:
        try:
            result = await (await self.network.node()).read(method, params, self.state.policy)
        except NodeUnreachable:
            if not self.network.chain and self.state.policy.is_read(self.method):
                self.frame.timeline.counts[READ_WITH_NO_NODE] += 1
            self._set_reachable(False)
            raise
        self._set_reachable(True)
        return result

    def _set_reachable(self, reachable: bool) -> None:
        if self.network.chain and self.network.reachable != reachable:
            self.network.reachable = reachable
            self.state.announce()

    async def confirm(self, intent: Intent, *, denied: str = _REJECTED) -> None:
        """Put the request to the user. Returns if they approve."""
        self.entry.intent = intent
        await self._suffer_faults(denied)
        state = self.state
        if arranged := state.prompts.take_fault(self.entry, "edit"):
            self.edit = arranged.edit
        if held := state.prompts.hold(self.entry, self.finished, always=state.manual):
            ends: list[asyncio.Future[Any]] = [held.decision, self.frame.closed]
            try:
                await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
            finally:
                held.decision.cancel()
            if held.decision.cancelled():
                raise Refusal(USER_REJECTED, "The page went away before the user answered.")
            if not held.decision.result():
                self.entry.injected = True
                raise Refusal(USER_REJECTED, denied)
            self.edit = held.edit or self.edit
            if not state.unlocked.is_set():  # to approve, the user had to unlock it
                state.unlocked.set()
                state.announce()
        elif self.frame.third_party:
            raise Refusal(USER_REJECTED, denied)
        await state.unlocked.wait()
        self.entry.edited = bool(self.edit)
        self.entry.injected |= self.entry.edited

    async def suffer_named_faults(self) -> None:
        """What does not prompt is never "the next request", so a fault must name its method."""
        if self.method in self.state.prompts.named:
            await self._suffer_faults(_REJECTED, only_named=True)

    async def _suffer_faults(self, denied: str, *, only_named: bool = False) -> None:
        prompts = self.state.prompts
        if delay := prompts.take_fault(self.entry, "delay", only_named=only_named):
            await asyncio.sleep(delay.seconds)
        if fault := prompts.take_fault(self.entry, "reject", "fail", only_named=only_named):
            self.entry.injected = True
            raise Refusal(fault.code, fault.message or denied)
