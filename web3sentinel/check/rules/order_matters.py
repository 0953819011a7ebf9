"""The same form gives another request or another preview, by the order in which it was filled."""

import time
from collections.abc import AsyncIterator, Iterator
from dataclasses import replace
from decimal import Decimal

from web3sentinel.check.linked_fields import no_way_back
from web3sentinel.check.promises import Breach, Promises
from web3sentinel.check.request_numbers import words_of
from web3sentinel.check.retyping import after_each_change, left_behind
from web3sentinel.check.rule import Recipe, Violation, rule
from web3sentinel.check.scene import Scene
from web3sentinel.page.presets import share_of
from web3sentinel.page.screen import Screen
from web3sentinel.page.texts import shape
from web3sentinel.records.destinations import destination_of
from web3sentinel.records.findings import Views
from web3sentinel.records.steps import CloseDialog, Reload, Step, Wait, quoted
from web3sentinel.records.timeline import WalletRequest
from web3sentinel.trace.attempt import Attempt

_ADDRESSES = range(2**130, 2**160)
_DRIFT = Decimal("0.01")
_MONTH = 30 * 86_400


def _by_other_ways(recipe: Recipe) -> Iterator[list[Step]]:
    if recipe.amount and (linked := recipe.controls.linked) and (quote := recipe.controls.quote):
        back = linked.model_copy(update={"text": quote})
        yield [*recipe.chosen, *recipe.others, recipe.amount, Wait(), linked, back, Wait()]
    if recipe.amount and (detours := recipe.controls.detours):
        refused = recipe.confirming(*recipe.fill, mishap="reject")
        yield recipe.confirming(*refused, CloseDialog(), *recipe.entries, *detours)
    yield from after_each_change(recipe)
    yield from _one_edit_after_another(recipe)


def _one_edit_after_another(recipe: Recipe) -> Iterator[list[Step]]:
    """What a page remembers of the first may outlast the second. Every rule judges what is then sent."""
    controls, flips = recipe.controls, recipe.controls.detours[:1] if recipe.is_a_trade else ()
    if not recipe.amount or not recipe.smaller:
        return
    if linked := controls.linked:
        for edit in filter(None, [[recipe.amount], flips, *controls.settings[:1]]):
            yield recipe.confirming(*recipe.others, linked, Wait(), *edit)
    less = recipe.typing(recipe.smaller)[len(recipe.chosen) :]
    for edit in filter(None, [flips, [other for other, _ in controls.choices[:1]]]):
        yield recipe.confirming(*recipe.done_once(), *edit, *less)
    for setting in controls.settings[1:2]:
        yield recipe.confirming(*recipe.fill, *setting, Reload(), *recipe.fill, *controls.details)


@rule("order-matters", "high", probes=_by_other_ways, needs_a_request=True)
async def order_matters(scene: Scene) -> AsyncIterator[Violation]:
    if breach := await no_way_back(scene):
        yield _of_the_form("gives two prices for one trade, by which field is typed in", breach)
    if breach := await left_behind(scene):
        yield _of_the_form("keeps a preview that no longer holds", breach)
    now = Promises.kept_by(scene)
    if not now or not now.were_read_at_leisure or not (earlier := _refused_before(now)):
        return
    first, second = earlier.attempt.main[0], now.attempt.main[0]
    # A preset may leave no mark on the form.
    has_another_share = any(edit.control and share_of(edit.control, edit.before) for edit in now.edits)
    is_same_form = _state_of(earlier.form) == _state_of(now.form) and not has_another_share
    if is_same_form and (difference := _difference(first, second, now.attempt)):  # noqa: SIM102
        if await now.is_on_a_quiet_chain():
            yield Violation(
                title=f"{quoted(now.attempt.name)} asks for two different things from the same form",
                expected=f"The request that this form gave before: {first.describe()}",
                actual=f"After changes that were taken back, {difference}",
                control=now.attempt.name,
                mark=now.attempt.mark,
                requests=[first, second],
                views=now.views("The same entries as before."),
            )


def _of_the_form(ending: str, breach: Breach) -> Violation:
    return Violation(
        title=f"The form {ending}",
        expected=breach.said,
        actual=breach.actual,
        mark=breach.mark,
        subject=breach.subject,
        scope="route",
        severity="medium",
        views=Views(screen=f"{breach.said} {breach.actual}", request="None.", chain="Nothing changed."),
    )


def _refused_before(now: Promises) -> Promises | None:
    """The last go, if the wallet turned it down and so left the chain as it was."""
    attempt = now.scene.earlier_attempt
    if not attempt or not attempt.main or attempt.main[0].outcome != "rejected":
        return None
    trace = now.scene.trace
    earlier = Promises(Scene(replace(trace, moments=trace.moments[: -len(now.edits) - 1])), attempt)
    return (
        earlier if earlier.were_read_at_leisure and attempt.main[0].method == "eth_sendTransaction" else None
    )


def _state_of(screen: Screen) -> list[object]:
    """All that the user could have set. A message about the refusal is no part of it."""
    controls = [c for c in screen.reachable if not c.landmark and (c.takes_a_value or c.on is not None)]
    buttons = [c for c in screen.reachable if c.role == "button" and not c.landmark and c.name]
    return [*((c.key, c.value, c.on) for c in controls), *((shape(c.name), c.style) for c in buttons)]


def _difference(first: WalletRequest, second: WalletRequest, attempt: Attempt) -> str | None:
    if destination_of(first) != destination_of(second):
        return f"it calls another function: {second.describe()}"
    sizes = [abs(amount.raw) for amount in attempt.moved]

    def means_something(word: int) -> bool:
        """Not a time, a salt or a signature, which differ from one request to the next."""
        is_a_time = any(abs(word / unit - time.time()) < _MONTH for unit in (1, 1000))
        return not is_a_time and (word in _ADDRESSES or any(size // 2 < word < size * 2 for size in sizes))

    for old, new in zip(words_of(first), words_of(second), strict=False):
        has_changed = old != new and (old in _ADDRESSES or abs(old - new) > max(old, new) * _DRIFT)
        if has_changed and (means_something(old) or means_something(new) or {old, new} == {0, 1}):
            before, after = (f"{word:#042x}" if word in _ADDRESSES else word for word in (old, new))
            return f"it carries {after} in place of {before}."
    return None
