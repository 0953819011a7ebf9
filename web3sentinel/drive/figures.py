"""Compare a number on the screen with the truth: a contract, an API or a Python function."""

import json
import re
from collections.abc import Awaitable, Callable
from decimal import Decimal, InvalidOperation
from typing import Any

from playwright.async_api import Error as PlaywrightError

from web3sentinel.chain.node import Chain
from web3sentinel.chain.rpc import Reverted
from web3sentinel.core import either, page_verb
from web3sentinel.drive.user import user_of
from web3sentinel.drive.waiting import TIMEOUT_SECONDS, eventually, mismatch
from web3sentinel.errors import StepFailed, UsageError
from web3sentinel.records.chain_steps import CheckFigure
from web3sentinel.records.numbers import numbers_in

Number = int | str | Decimal
_OWN_TEXTS = "found => found.map(one => one.matches('input, textarea') ? one.value : one.innerText)"
_TEXTS_AT_LABELS = """(labels, name) => labels.map(label => {
  const heading = label.closest("thead th");
  if (heading) return heading.closest("table").tBodies[0]?.rows[0]?.cells[heading.cellIndex]?.innerText ?? "";
  const rest = label.innerText.trim().slice(name.length);
  if (/\\d/.test(rest)) return rest;
  for (let box = label; box; box = box.parentElement) {
    for (let next = box.nextSibling; next; next = next.nextSibling) {
      const text = next.innerText ?? next.wholeText ?? "";
      if (/[^\\s:]/.test(text)) return text;
    }
  }
  return "";
})"""
_FETCH = """async url => {
  const response = await fetch(url, {credentials: "same-origin", signal: AbortSignal.timeout(10000)});
  return [response.status, await response.text()];
}"""


class FigureAssertions:
    """Both sides are read again until they agree, to the screen's last digit.

    `decimals` scales the true value: a number, or a token that has them. `tolerance` allows more than
    rounding: an amount, or a share such as "0.1%". `timeout` is in seconds.
    """

    def __init__(self, locator: Any, *, chain: Chain | None = None, nth: int | None = None) -> None:
        self._locator, self._given_chain, self._nth = locator, chain, nth

    @page_verb
    async def to_equal(
        self,
        expected: Number | Callable[[], Any],
        *,
        decimals: int | str = 0,
        tolerance: Number = 0,
        timeout: float = TIMEOUT_SECONDS,
    ) -> None:
        """`expected` is a number, or a function that gives one."""
        __tracebackhide__ = True

        async def truth() -> Any:
            return await either(expected()) if callable(expected) else expected

        await self._agrees("the expected value", truth, decimals, tolerance, timeout)

    @page_verb
    async def to_match_call(
        self,
        contract: str,
        function: str,
        *arguments: Any,
        field: str | None = None,
        decimals: int | str = 0,
        tolerance: Number = 0,
        timeout: float = TIMEOUT_SECONDS,
    ) -> None:
        """`field` picks one of several returned values, by a path such as "position.size"."""
        __tracebackhide__ = True

        async def truth() -> Any:
            return _at(await either(self._chain.call(contract, function, *arguments)), field)

        await self._agrees(f"{contract}.{function}", truth, decimals, tolerance, timeout)

    @page_verb
    async def to_match_api(
        self,
        url: str,
        field: str,
        *,
        decimals: int | str = 0,
        tolerance: Number = 0,
        timeout: float = TIMEOUT_SECONDS,
    ) -> None:
        """The page fetches `url`, with its cookies. `field` is a path such as "orders.0.pnl"."""
        __tracebackhide__ = True

        async def truth() -> Any:
            try:
                status, text = await either(self._locator.page.evaluate(_FETCH, url))
                if status >= 400:
                    raise StepFailed(f"it answers HTTP {status}")
                return _at(json.loads(text, parse_float=Decimal), field)
            except (PlaywrightError, ValueError) as error:
                raise StepFailed(f"it gives no JSON ({str(error).splitlines()[0]})") from None

        await self._agrees(f"{field} of {url}", truth, decimals, tolerance, timeout)

    @property
    def _chain(self) -> Chain:
        if self._given_chain:
            return self._given_chain
        if not (user := user_of(self._locator.page.context)):
            raise UsageError("This page has no Sentinel, so say which chain to ask, with chain=.")
        return user.chain

    async def _agrees(
        self,
        source: str,
        truth: Callable[[], Awaitable[Any]],
        decimals: int | str,
        tolerance: Number,
        timeout: float,
    ) -> None:
        __tracebackhide__ = True
        if isinstance(decimals, str):
            decimals = (await either(self._chain.amount("0", decimals))).decimals or 0
        if (margin := _decimal(str(tolerance).removesuffix("%"))) is None or margin < 0:
            raise UsageError(f'{tolerance!r} is not a tolerance: write it like "0.01" or "0.5%".')

        async def problem() -> str | None:
            try:
                given = await truth()
            except (StepFailed, Reverted) as error:
                return f"Cannot read {source}: {error}"
            if (value := _decimal(given, decimals)) is None:
                return f"Cannot read {source}: {given!r} is not a number"
            allowed = abs(value) * margin / 100 if str(tolerance).endswith("%") else margin
            expected = f"{value:f}" + (f" ± {tolerance}" if margin else "")
            actual = await self._disagreement(value, allowed)
            return actual and mismatch(f"The screen does not agree with {source}.", expected, actual)

        page = self._locator.page
        await eventually(problem, timeout, lambda seconds: either(page.wait_for_timeout(seconds * 1000)))

    async def _texts(self) -> list[str]:
        return list(await either(self._locator.evaluate_all(_OWN_TEXTS)))

    async def _disagreement(self, value: Decimal, allowed: Decimal) -> str | None:
        texts = await self._texts()
        if len(texts) != 1:
            return f"{len(texts) or 'no'} elements match"
        shown, figures = repr(texts[0][:200]), numbers_in(texts[0])
        if self._nth is None and len(figures) > 1:
            return f"{shown}, which holds {len(figures)} numbers: choose one with nth="
        chosen = figures[self._nth or 0 :][:1]
        return None if chosen and chosen[0].matches(value, allowed) else shown


class LabelledFigure(FigureAssertions):
    """The first number after a label or, under a column's heading, in the first row."""

    def __init__(self, page: Any, label: str, *, chain: Chain, nth: int) -> None:
        alone_or_before_a_number = re.compile(rf"^\s*{re.escape(label)}[^a-z\d]*($|\d)", re.IGNORECASE)
        labels = page.get_by_text(alone_or_before_a_number).filter(visible=True)
        super().__init__(labels.nth(nth), chain=chain, nth=0)
        self._label = label

    async def _texts(self) -> list[str]:
        return list(await either(self._locator.evaluate_all(_TEXTS_AT_LABELS, self._label)))


async def answer_as_number(chain: Chain, call: CheckFigure) -> Decimal:
    decimals = call.decimals
    if isinstance(decimals, str):
        decimals = (await either(chain.amount("0", decimals))).decimals or 0
    try:
        given = _at(await either(chain.call(call.contract, call.function, *call.arguments)), call.field)
    except (StepFailed, Reverted) as error:
        raise UsageError(f"Cannot read {call.written}: {error}") from None
    if (value := _decimal(given, decimals)) is None:
        raise UsageError(f"Cannot read {call.written}: {given!r} is not a number")
    return value


def _decimal(given: Any, decimals: int = 0) -> Decimal | None:
    try:
        sign, digits, exponent = Decimal(str(given)).as_tuple()
    except InvalidOperation:
        return None
    return Decimal((sign, digits, exponent - decimals)) if isinstance(exponent, int) else None


def _at(value: Any, path: str | None) -> Any:
    for key in path.split(".") if path else ():
        try:
            value = value[int(key)] if isinstance(value, list) else value[key]
        except (LookupError, TypeError, ValueError):
            has = f"It has {', '.join(value)}" if isinstance(value, dict) else f"It is {str(value)[:100]}"
            raise StepFailed(f'there is no "{key}". {has}') from None
    return value
