"""What a rule may look at: a trace, as of its last step."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property
from itertools import takewhile
from typing import Any, TypeVar, get_args

from pydantic import TypeAdapter

from web3sentinel.errors import RuleFailed
from web3sentinel.page.routes import route_pattern
from web3sentinel.page.screen import Screen
from web3sentinel.page.texts import shape
from web3sentinel.page.wallet_controls import connect_buttons
from web3sentinel.records.steps import Connect, Open, Reload, Submit, Wait, WalletAction
from web3sentinel.trace.attempt import Attempt, Entered, entered_before
from web3sentinel.trace.questions import OthersActed, Question, Witness
from web3sentinel.trace.trace import Moment, Trace

T = TypeVar("T")


class Scene:
    """With a `witness`, what a rule asks is looked up on the live page and added to the trace.

    Without one, the trace alone answers, at once.
    """

    def __init__(
        self,
        trace: Trace,
        *,
        witness: Witness | None = None,
        since: float = 0.0,
        seen: set[Hashable] | None = None,
        promises: dict[Hashable, bool] | None = None,
        presumes_quiet: bool = False,
    ) -> None:
        self.trace, self.timeline, self._witness = trace, trace.timeline, witness
        self.last = trace.moments[-1]
        self.screen = self.last.after
        self.since = since
        """Timeline entries before this time have been judged already."""
        self._seen = set() if seen is None else seen
        self._promises = {} if promises is None else promises
        self._presumes_quiet = presumes_quiet
        self.has_presumed = False
        """A rule was told that the chain was quiet when it was not. A replay on its own has to decide."""
        self.attempt = Attempt.of(trace) if isinstance(self.last.step, Submit) else None
        """The action that has just been submitted, if one has."""

    @cached_property
    def entered(self) -> Entered | None:
        """The amount that was last typed on this screen."""
        return entered_before(self.trace.moments, len(self.trace.moments))

    @cached_property
    def earlier_attempt(self) -> Attempt | None:
        """The one before the last step, if the page has not been loaded since."""
        moments = self.trace.moments
        ends = [i for i, moment in enumerate(moments[:-1]) if isinstance(moment.step, Open | Reload | Submit)]
        if not ends or not isinstance(moments[ends[-1]].step, Submit):
            return None
        attempt = Attempt.of(replace(self.trace, moments=moments[: ends[-1] + 1]))
        return replace(attempt, asks=[ask for ask in attempt.asks if ask.at < moments[ends[-1] + 1].at])

    @property
    def has_just_worked(self) -> bool:
        """Whether the same form has reached the wallet, whose user then said no. So nothing is lacking."""
        earlier, attempt = self.earlier_attempt, self.attempt
        is_the_same = earlier and attempt and earlier.step.target == attempt.step.target
        was_read = any(isinstance(moment.step, Wait) for moment in self.trace.moments[-2:])
        return bool(is_the_same and was_read and earlier and earlier.step.mishap == "reject" and earlier.main)

    @cached_property
    def since_load(self) -> list[Moment]:
        """The moments since the page was loaded, up to the last."""
        latest = reversed(self.trace.moments)
        return list(takewhile(lambda moment: not isinstance(moment.step, Open | Reload), latest))[::-1]

    @property
    def has_switched_account(self) -> bool:
        """Since the page was loaded. It may still show the old account's figures, unlike a new tab."""
        steps = (moment.step for moment in self.since_load)
        return any(isinstance(step, WalletAction) and step.action == "switch_account" for step in steps)

    def count_promise(self, key: Hashable, *, checked: bool = False) -> None:
        """For the report's count of the figures that were seen, and of those that were checked."""
        place = route_pattern(self.last.before.route), key
        self._promises[place] = checked or self._promises.get(place, False)

    async def was_quiet(self, until_block: int | None = None) -> bool:
        """Whether nobody else has acted since the page was loaded, so that its quotes have held."""
        start = next((m.block for m in reversed(self.trace.moments) if m.block is not None), None)
        if start is None or not self.last.accounts:
            return False
        were_others = await self.ask(OthersActed(self.last.accounts[0], start, until_block))
        self.has_presumed |= were_others and self._presumes_quiet
        return self._presumes_quiet or not were_others

    def asks_to_connect(self, screen: Screen) -> bool:
        """Whether a button that connecting took away is back, whatever it is called."""
        connecting = [m for m in self.trace.moments if isinstance(m.step, Connect)]
        taken = {name for m in connecting for name in _buttons(m.before) - _buttons(m.after)}
        kept = {name for m in connecting for name in _buttons(m.after)}
        named = {shape(button.name) for button in connect_buttons(screen)}
        return bool(named - kept or (not named and taken and taken <= _buttons(screen)))

    def is_new(self, *key: Hashable) -> bool:
        """True once in a run for each key, so that a costly check is not repeated."""
        new = key not in self._seen
        self._seen.add(key)
        return new

    async def lasting(self, fault: Callable[[Screen], T], seconds: float) -> T:
        """What `fault` finds on the screen, unless the page mends it in that time or at its next poll."""
        return fault(await self.watch(lambda screen: not fault(screen), seconds))

    async def watch(self, holds: Callable[[Screen], object], seconds: float, *, paced: bool = True) -> Screen:
        """The first screen from now on of which `holds` is true, or the last one seen."""
        if self._witness:
            return await self._witness.watch(holds, seconds, paced=paced)
        screens = [screen for _, screen in self.trace.readings]
        start = max((index for index, screen in enumerate(screens) if screen == self.screen), default=0)
        later = screens[start:] or [self.screen]
        return next(filter(holds, later), later[-1])

    async def ask(self, question: Question[T]) -> T:
        adapter, key = _answer_type(type(question)), repr(question)
        if self._witness:
            answer: T = await self._witness.answer(question)
            self.last.answers[key] = adapter.dump_python(answer)
        elif key in self.last.answers:
            answer = adapter.validate_python(self.last.answers[key])
        else:
            raise RuleFailed(f"The trace has no answer to {key}: no rule asked that when it was recorded.")
        return answer


def _answer_type(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(get_args(kind.__orig_bases__[0])[0])


def _buttons(screen: Screen) -> set[str]:
    return {shape(c.name) for c in screen.controls if c.role == "button" and not c.dialog and not c.disabled}
