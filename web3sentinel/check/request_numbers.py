"""The numbers that a request carries, with or without an ABI to name them."""

import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

from web3sentinel.records.intent import Intent, TokenAmount
from web3sentinel.records.requests import SENDING
from web3sentinel.records.timeline import GuardDecision, Timeline, WalletRequest

_WORD_DIGITS = 64
_NUMBER = re.compile(r"\d{1,80}(\.\d{1,80})?")
_HEX_NUMBER = re.compile(r"0x[0-9a-fA-F]{1,32}")


@dataclass(frozen=True)
class Carried:
    name: str
    """Empty for a word of calldata that no ABI explains."""
    value: Decimal


def numbers_carried(request: WalletRequest | GuardDecision) -> list[Carried]:
    if isinstance(request, GuardDecision):
        return list(_leaves("", request.body))
    params = request.params if isinstance(request.params, list) else []
    if request.method not in SENDING:
        return list(_leaves("", [_message_in(param) for param in params]))
    calls = [call for sent in params if isinstance(sent, dict) for call in sent.get("calls") or [sent]]
    paid = [number for call in calls for number in _leaves("value", call.get("value")) if number.value]
    named = [number for intent in parts_of(request.intent) for number in _leaves("", intent.arguments)]
    return paid + (
        named or [word for call in calls for word in _words(call.get("data") or call.get("input"))]
    )


def words_of(request: WalletRequest) -> list[int]:
    """A transaction's value, and then each word of its calldata."""
    sent = request.params[0] if request.method == SENDING[0] else {}
    paid = sum(int(number.value) for number in _leaves("", sent.get("value")))
    return [paid, *(int(word.value) for word in _words(sent.get("data") or sent.get("input")))]


def parts_of(intent: Intent | None) -> Iterator[Intent]:
    if intent:
        yield intent
        for call in intent.calls:
            yield from parts_of(call)


def power_of_ten(value: Decimal, base: Decimal) -> int | None:
    """The k for which `value` is `base` times 10^k, give or take a float's error."""
    if value <= 0 or base <= 0:
        return None
    power = round((value / base).log10())
    return power if abs(Fraction(value) / Fraction(base) / Fraction(10) ** power - 1) < 1e-12 else None


def tokens_seen(timeline: Timeline) -> dict[str | None, TokenAmount]:
    """An amount of each token that this context has handled, by address."""
    amounts: list[TokenAmount] = []
    for request in timeline.of(WalletRequest):
        amounts += [amount for intent in parts_of(request.intent) for amount in intent.amounts]
        amounts += request.effects.changes_of(request.account or "") if request.effects else []
    return {amount.token: amount for amount in amounts if amount.decimals is not None}


def _message_in(param: Any) -> Any:
    with contextlib.suppress(ValueError, TypeError):
        param = json.loads(param)
    return param.get("message") if isinstance(param, dict) else None


def _words(data: Any) -> Iterator[Carried]:
    digits = data[10:] if isinstance(data, str) and re.fullmatch("0x[0-9a-fA-F]*", data) else ""
    for start in range(0, len(digits) - _WORD_DIGITS + 1, _WORD_DIGITS):
        yield Carried("", Decimal(int(digits[start : start + _WORD_DIGITS], 16)))


def _leaves(name: str, value: Any) -> Iterator[Carried]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(str(key), item)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _leaves(name, item)
    elif _NUMBER.fullmatch(text := str(value)):
        yield Carried(name, Decimal(text))
    elif _HEX_NUMBER.fullmatch(text):
        yield Carried(name, Decimal(int(text, 16)))
