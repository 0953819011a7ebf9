"""The tokens and dollars that all stages of a run share."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from web3sentinel.model.errors import BudgetExhausted


@dataclass(frozen=True)
class Usage:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float | None = 0.0
    """None once a model with no prices has been called."""
    estimated: bool = False
    """An endpoint left out its usage, and we counted for it."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.calls + other.calls,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            None if self.dollars is None or other.dollars is None else self.dollars + other.dollars,
            self.estimated or other.estimated,
        )


class Budget:
    """A call starts only if its worst case fits, so that calls made at once cannot overrun together."""

    def __init__(self, *, max_tokens: int | None = None, max_dollars: float | None = None) -> None:
        self.max_tokens = max_tokens
        self.max_dollars = max_dollars
        self.usage = Usage()
        self._held: list[Usage] = []
        self._lock = threading.Lock()

    @contextmanager
    def hold(self, worst_case: Usage) -> Iterator[None]:
        with self._lock:
            self._check(sum(self._held, self.usage + worst_case))
            self._held.append(worst_case)
        try:
            yield
        finally:
            with self._lock:
                self._held.remove(worst_case)

    def fits(self, worst_case: Usage) -> bool:
        try:
            with self.hold(worst_case):
                return True
        except BudgetExhausted:
            return False

    def spend(self, usage: Usage) -> None:
        with self._lock:
            self.usage += usage

    def _check(self, total: Usage) -> None:
        if self.max_tokens is not None and total.tokens > self.max_tokens:
            raise BudgetExhausted(
                f"The next call could pass the cap of {self.max_tokens:,} tokens "
                f"({self.usage.tokens:,} are spent). Raise models.max_tokens."
            )
        if self.max_dollars is None:
            return
        if total.dollars is None:
            raise BudgetExhausted("A dollar cap cannot hold for a model with no prices.")
        if total.dollars > self.max_dollars:
            raise BudgetExhausted(
                f"The next call could pass the cap of ${self.max_dollars:g} "
                f"(${self.usage.dollars:.4f} is spent). Raise models.max_dollars."
            )
