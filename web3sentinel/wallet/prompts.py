"""The user's side of the wallet: requests held for an answer, and mishaps arranged in advance."""

import asyncio
from collections.abc import AsyncIterator, Callable, Generator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from web3sentinel.chain.amounts import Amount
from web3sentinel.core import Blocking, verb
from web3sentinel.errors import StepFailed, UsageError
from web3sentinel.records.intent import Intent
from web3sentinel.records.requests import is_sign_in
from web3sentinel.records.timeline import WalletRequest
from web3sentinel.wallet.edits import Edit

When = str | Callable[[WalletRequest], bool] | None
"""Which request is meant: a method's name, "sign-in", a test of the decoded request, or any that prompts."""

SIGN_IN = "sign-in"
ON_CHAIN_FAULTS = ("revert", "stall", "drop")


def matches(when: When, request: WalletRequest) -> bool:
    if isinstance(when, str):
        return is_sign_in(request) if when == SIGN_IN else when == request.method
    return when is None or when(request)


@dataclass(frozen=True)
class Fault:
    kind: Literal["delay", "reject", "fail", "revert", "stall", "drop", "edit"]
    when: When = None
    seconds: float = 0
    code: int = 0
    message: str = ""
    edit: Edit = field(default_factory=Edit)

    def befalls(self, request: WalletRequest) -> bool:
        return matches(self.when, request) and (self.kind != "edit" or self.edit.fits(request))


class HeldRequest:
    """A request that waits for the user."""

    def __init__(self, request: WalletRequest, finished: asyncio.Event) -> None:
        self.request = request
        """Its entry on the timeline, which gains an outcome once it is answered."""
        self.decision: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self.edit = Edit()
        self._finished = finished

    @property
    def method(self) -> str:
        return self.request.method

    @property
    def params(self) -> Any:
        return self.request.params

    @property
    def intent(self) -> Intent | None:
        return self.request.intent

    def __repr__(self) -> str:
        return f"<{self.request.describe()}>"

    def __await__(self) -> Generator[Any, None, Self]:
        """Playwright's async API has `await info.value`, so ours takes that too."""
        yield from ()
        return self

    @verb
    async def approve(
        self, *, cap: Amount | None = None, gas: int | None = None, max_fee: int | None = None
    ) -> WalletRequest:
        """Returns once the wallet has done what was asked, with the edits that `Wallet.edit_next` takes."""
        if (edit := Edit(cap, gas, max_fee)) and not edit.fits(self.request):
            raise UsageError(
                f"This request has no {'gas' if cap is None else 'cap'}: {self.request.describe()}"
            )
        self.edit = edit
        return await self._decide(approved=True)

    @verb
    async def reject(self) -> WalletRequest:
        return await self._decide(approved=False)

    async def _decide(self, *, approved: bool) -> WalletRequest:
        if self.decision.done():
            raise UsageError(f"This request is no longer held: {self.request.describe()}")
        self.decision.set_result(approved)
        await self._finished.wait()
        return self.request


class BlockingHeldRequest(Blocking, HeldRequest):
    pass


class Expected:
    """What `expect_request` yields. `value` is there once the block has ended."""

    def __init__(self, when: When) -> None:
        self.when = when
        self.arrival: asyncio.Future[HeldRequest] = asyncio.get_running_loop().create_future()

    @property
    def value(self) -> Any:
        """The `HeldRequest`."""
        if not self.arrival.done():
            raise UsageError("Read `value` after the `with` block, which waits for the request.")
        return self.arrival.result()


class Prompts:
    def __init__(self, *, blocking: bool) -> None:
        self.faults: list[Fault] = []
        self.held: list[HeldRequest] = []
        self._expected: list[Expected] = []
        self._held_type = BlockingHeldRequest if blocking else HeldRequest

    @property
    def named(self) -> list[str]:
        """What the arranged faults name."""
        return [fault.when for fault in self.faults if isinstance(fault.when, str)]

    def take_fault(self, request: WalletRequest, *kinds: str, only_named: bool = False) -> Fault | None:
        """With `only_named`, only a fault that names the request's method: a read is never "the next"."""
        faults = [f for f in self.faults if f.kind in kinds and (isinstance(f.when, str) or not only_named)]
        fault = next((fault for fault in faults if fault.befalls(request)), None)
        if fault:
            self.faults.remove(fault)
        return fault

    def hold(self, request: WalletRequest, finished: asyncio.Event, *, always: bool) -> HeldRequest | None:
        """Hold a request that a test expects, or with `always` any request."""
        expected = next((e for e in self._expected if matches(e.when, request)), None)
        if not (expected or always):
            return None
        held = self._held_type(request, finished)
        self.held.append(held)
        held.decision.add_done_callback(lambda _: self.held.remove(held))
        if expected:
            self._expected.remove(expected)
            expected.arrival.set_result(held)
        return held

    @asynccontextmanager
    async def expecting(self, when: When, timeout: float) -> AsyncIterator[Expected]:
        self._expected.append(expected := Expected(when))
        try:
            yield expected
            await asyncio.wait([expected.arrival], timeout=timeout)
        finally:
            if not expected.arrival.done():
                self._expected.remove(expected)
        if not expected.arrival.done():
            what = when if isinstance(when, str) else "matching request" if when else "request"
            raise StepFailed(f"The wallet got no {what} within {timeout:g} s.")
