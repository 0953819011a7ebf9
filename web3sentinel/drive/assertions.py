"""Assertions for tests. They wait as Playwright's do, and print what was expected beside what was found."""

import asyncio
import re
import time
from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from web3sentinel.chain.amounts import Amount
from web3sentinel.chain.anvil import Anvil
from web3sentinel.chain.node import Chain
from web3sentinel.core import Blocking, either, page_verb
from web3sentinel.drive.waiting import TIMEOUT_SECONDS, eventually, mismatch
from web3sentinel.errors import StepFailed, UsageError
from web3sentinel.records.intent import Event, TokenAmount
from web3sentinel.records.requests import SENDING
from web3sentinel.records.timeline import WalletOutcome, WalletRequest
from web3sentinel.wallet.wallet import Wallet

Text = str | re.Pattern[str]
_SHOWN_CHARACTERS = 300
_SHOWN_EVENTS = 10
_TEXTS = ("summary", "revert_reason")


class _Patient:
    async def _pause(self, seconds: float) -> None:
        if isinstance(self, Blocking):
            time.sleep(seconds)
        else:
            await asyncio.sleep(seconds)


class WalletAssertions(_Patient):
    """`timeout` is in seconds."""

    def __init__(self, wallet: Wallet) -> None:
        self._wallet = wallet

    @page_verb
    async def to_have_last_request(
        self,
        summary: Text | None = None,
        *,
        method: str | None = None,
        action: str | None = None,
        arguments: Mapping[str, Any] | None = None,
        outcome: WalletOutcome | None = None,
        revert_reason: Text | None = None,
        timeout: float = TIMEOUT_SECONDS,
    ) -> None:
        """A text may be a part of the whole, and `arguments` some of them."""
        __tracebackhide__ = True
        given = {"summary": summary, "method": method, "action": action, "arguments": arguments}
        given |= {"outcome": outcome, "revert_reason": revert_reason}
        if not (wanted := {name: value for name, value in given.items() if value is not None}):
            raise UsageError("Say what the last request should be: a summary, an action, an outcome or more.")

        async def problem() -> str | None:
            if not (requests := self._wallet.requests):
                return mismatch("The wallet's last request differs.", wanted, "there has been none")
            facts = _facts(last := requests[-1])
            if all((_holds if name in _TEXTS else _includes)(v, facts[name]) for name, v in wanted.items()):
                return None
            actual = {name: facts[name] for name in wanted}
            return mismatch(f"The wallet's last request differs: {last.describe()}", wanted, actual)

        await eventually(problem, timeout, self._pause)

    @page_verb
    async def to_have_balance_changes(
        self,
        changes: Mapping[str, Amount],
        *,
        tolerance: Amount = 0,
        simulated: bool = False,
        timeout: float = TIMEOUT_SECONDS,
    ) -> None:
        """All that the last transaction did to its account's currency and ERC-20 tokens, gas apart.

        With `simulated`, what it would have done, had it not been blocked.
        """
        __tracebackhide__ = True

        async def problem() -> str | None:
            last = self._last_transaction()
            if not (last and last.chain_id and last.effects and last.effects.succeeded):
                return mismatch("The last transaction has not succeeded.", dict(changes), _described(last))
            if last.effects.simulated != simulated:
                return mismatch("Was it only simulated?", f"simulated={simulated}", last.describe())
            chain = self._wallet.state.networks[last.chain_id].chain
            assert chain
            actual = [a for a in last.effects.changes_of(last.account or "") if a.token_id is None]
            left = {amount.token: amount.raw for amount in actual}
            expected, fits = [], True
            for name, change in changes.items():
                if not (token := await _token_named(name, chain, actual)):
                    return mismatch(f"No {name} was moved: {last.describe()}", dict(changes), _signed(actual))
                expected.append(amount := await either(chain.amount(change, token)))
                margin = await either(chain.amount(tolerance, token))
                fits &= abs(left.pop(amount.token, 0) - amount.raw) <= margin.raw
            if fits and not left:
                return None
            return mismatch(
                f"The balance changes differ: {last.describe()}", *map(_signed, (expected, actual))
            )

        await eventually(problem, timeout, self._pause)

    @page_verb
    async def to_have_emitted(
        self, event: str, arguments: Mapping[str, Any] | None = None, *, timeout: float = TIMEOUT_SECONDS
    ) -> None:
        """The last transaction emitted the event, with these among its arguments."""
        __tracebackhide__ = True

        async def problem() -> str | None:
            last = self._last_transaction()
            events = last.effects.events if last and last.effects and last.outcome == "mined" else ()
            return _missing(event, arguments, list(events), f"the last transaction: {_described(last)}")

        await eventually(problem, timeout, self._pause)

    def _last_transaction(self) -> WalletRequest | None:
        return next(
            (request for request in reversed(self._wallet.requests) if request.method in SENDING), None
        )


class ChainAssertions(_Patient):
    """For what others do, such as a keeper. `timeout` is in seconds."""

    def __init__(self, chain: Anvil) -> None:
        self._chain = chain

    @page_verb
    async def to_have_balance(
        self,
        address: str,
        amount: Amount,
        token: str | None = None,
        *,
        tolerance: Amount = 0,
        timeout: float = TIMEOUT_SECONDS,
    ) -> None:
        __tracebackhide__ = True
        chain = self._chain
        expected, margin = [await either(chain.amount(given, token)) for given in (amount, tolerance)]

        async def problem() -> str | None:
            actual = await either(chain.amount(await either(chain.balance(address, token)), token))
            fits = abs(actual.raw - expected.raw) <= margin.raw
            return None if fits else mismatch(f"The balance of {address} differs.", expected, actual)

        await eventually(problem, timeout, self._pause)

    @page_verb
    async def to_have_emitted(
        self,
        event: str,
        arguments: Mapping[str, Any] | None = None,
        *,
        contract: str | None = None,
        timeout: float = TIMEOUT_SECONDS,
    ) -> None:
        """In any block since the chain was started or attached to."""
        __tracebackhide__ = True

        async def problem() -> str | None:
            events = await either(self._chain.events(event, contract=contract))
            return _missing(event, arguments, events, "the chain's blocks.")

        await eventually(problem, timeout, self._pause)


class DownloadAssertions:
    """On the `Download` that Playwright's `page.expect_download()` gives."""

    def __init__(self, download: Any) -> None:
        self._download = download

    @page_verb
    async def to_be(self, name: str, *, holding: Text | bytes | None = None) -> None:
        """`name` may be a glob. Text is looked for in the file as UTF-8, with its line ends as `\\n`."""
        __tracebackhide__ = True
        if not fnmatchcase(actual := self._download.suggested_filename, name) and actual != name:
            raise StepFailed(mismatch("The download's name differs.", name, actual))
        if failure := await either(self._download.failure()):
            raise StepFailed(f"The download of {actual} failed: {failure}")
        file = Path(await either(self._download.path()))
        contents = file.read_bytes() if isinstance(holding, bytes) else file.read_text("utf-8-sig", "replace")
        if holding is not None and not _holds(holding, contents):
            raise StepFailed(
                mismatch(f"{actual} lacks it.", repr(holding), repr(contents[:_SHOWN_CHARACTERS]))
            )


async def _token_named(name: str, chain: Chain, moved: list[TokenAmount]) -> str | None:
    """A name that the chain knows comes first, since any token can call itself USDC."""
    try:
        await either(chain.amount(0, name))
    except UsageError:
        return next((amount.token for amount in moved if str(amount.symbol).lower() == name.lower()), None)
    return name


def _missing(name: str, arguments: Mapping[str, Any] | None, events: list[Event], where: str) -> str | None:
    namesakes = [event for event in events if event.name == name]
    if any(_includes(arguments or {}, event.arguments) for event in namesakes):
        return None
    actual = "\n            ".join(map(str, (namesakes or events)[-_SHOWN_EVENTS:])) or "none"
    expected = Event(name=name, address="", arguments=dict(arguments or {}))
    return mismatch(f"No such event in {where}", expected, actual)


def _facts(request: WalletRequest) -> dict[str, Any]:
    intent = {name: getattr(request.intent, name, None) for name in ("summary", "action", "arguments")}
    reason = request.effects and request.effects.revert_reason
    return {**intent, "method": request.method, "outcome": request.outcome, "revert_reason": reason}


def _holds(wanted: Any, text: Any) -> bool:
    return text is not None and bool(
        wanted.search(text) if isinstance(wanted, re.Pattern) else wanted in text
    )


def _includes(wanted: Any, actual: Any) -> bool:
    """Equal, but a mapping may have more, and hex may be in any case."""
    if isinstance(wanted, Mapping):
        return isinstance(actual, Mapping) and all(_includes(v, actual.get(k)) for k, v in wanted.items())
    if isinstance(wanted, str) and wanted.startswith("0x"):
        return wanted.lower() == str(actual).lower()
    return bool(wanted == actual)


def _described(request: WalletRequest | None) -> str:
    return request.describe() if request else "there has been none"


def _signed(amounts: list[TokenAmount]) -> str:
    return ", ".join(f"{'+' * (amount.raw > 0)}{amount}" for amount in amounts) or "no change"
