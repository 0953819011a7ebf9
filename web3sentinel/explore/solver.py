"""Complete a form or a button, trying other entries as the page and the chain turn the first ones down."""

from dataclasses import dataclass, replace
from decimal import ROUND_DOWN, Context

from web3sentinel.check.rule import Recipe
from web3sentinel.explore.candidates import Candidate, Place
from web3sentinel.explore.choices import open_choices
from web3sentinel.explore.clues import clues_for, evident_amounts, for_a_real_spender, in_a_pools_ratio
from web3sentinel.explore.effects import fresh_controls
from web3sentinel.explore.entries import Entries, Entry
from web3sentinel.explore.journey import Journey
from web3sentinel.explore.open_form import OpenForm
from web3sentinel.explore.reasons import feedback_of, reason_for
from web3sentinel.explore.states import Episode, State
from web3sentinel.explore.variants import Variant
from web3sentinel.page.fields import balances_for
from web3sentinel.page.forms import is_named_action
from web3sentinel.page.routes import page_of
from web3sentinel.page.screen import Screen
from web3sentinel.page.texts import shape
from web3sentinel.records.requests import SENDING, is_approval
from web3sentinel.records.steps import Click, Step, Submit, Target, Type
from web3sentinel.records.timeline import WalletRequest
from web3sentinel.records.urls import is_loopback
from web3sentinel.trace.attempt import Attempt

_NO_SUCH_SERVICE = (404, 405, 501)
"""What a server of plain files answers to a write."""
_GOES_WITH_NO_NEWS = 6
_TWO_DIGITS, _PARTS = Context(prec=2, rounding=ROUND_DOWN), 7


@dataclass(frozen=True)
class Solution:
    state: State
    recipe: Recipe
    attempt: Attempt
    blank: Screen
    approval: Attempt | None
    """The go in which the approval that it needs was asked for."""
    has_a_price: bool


@dataclass(frozen=True)
class Onward:
    """The button leads on: to the next page of a longer form, or to another route."""

    state: State
    known: Screen


def recipe_of(attempt: Attempt, target: Target, fill: list[Step]) -> Recipe:
    if not (entered := attempt.entered):
        return Recipe(target=target, fill=fill)
    amount = next((s for s in reversed(fill) if isinstance(s, Type) and s == entered.moment.step), None)
    balance = max(balances_for(entered.field, entered.form, entered.moment.before), default=None)
    return Recipe(target=target, fill=fill, amount=amount, balance=balance)


class Solver:
    def __init__(
        self,
        journey: Journey,
        candidate: Candidate,
        place: Place,
        variant: Variant,
        *,
        is_there: bool = False,
    ) -> None:
        self._journey, self._candidate, self._variant = journey, candidate, variant
        self._open = OpenForm(journey, place, variant, is_there=is_there)
        self._approval: Attempt | None = None
        self._in_ratio: list[Entry] = []
        self.last_request: WalletRequest | None = None
        self.has_heard_news = False
        self.has_written = False
        """The app's server has turned a go down."""

    async def solve(self, goes: int) -> Solution | Onward | None:
        journey, opened = self._journey, self._open
        await opened.set_up()
        clues = await clues_for(journey, opened.state, opened.form, self._candidate, self._variant)
        entries, quiet = Entries(opened.form, opened.blank, clues), 0
        opened.linked = entries.linked
        for go in range(goes):
            if (
                self._candidate.is_ruled_out
                or (entry := entries.next()) is None
                or quiet >= _GOES_WITH_NO_NEWS
            ):
                break
            target, fill = await opened.submit(entries.slots, entry, ticks_all=go > 0)
            recipe = recipe_of(attempt := journey.attempt, target, fill)
            is_first_approval = bool(attempt.approvals) and not self._approval
            self._approval = attempt if attempt.approvals else self._approval
            for index in evident_amounts(entries.slots, entry, attempt, journey.driver.tab.timeline):
                entries.know_to_be_an_amount(index)
            if attempt.went_as_far_as_it_can or (attempt.went_through and not self._only_approved(attempt)):
                if not (better := await for_a_real_spender(entry, attempt, journey)):
                    return self._solution(recipe, attempt, entries, entry)
                entries.again(better)
                await opened.set_up()
                continue
            if onward := self._onward(attempt, recipe):
                return onward
            await journey.judge(self._candidate.key)
            self._note_failure(attempt, is_first=not go)
            # A transaction costs more than a go that the page stops, and the chain's word is the surer.
            is_costly = (attempt.moment.presses and not attempt.complaints) or attempt.asks
            quiet = 0 if await self._learn_from(attempt, entries, entry) else quiet + (2 if is_costly else 1)
            # A page may take in a new balance or allowance only when it is loaded.
            if needs_a_reload := is_first_approval and all(map(is_approval, attempt.main)):
                await self._take_as_a_prerequisite(attempt, recipe)
            if has_changed := await journey.fund() or needs_a_reload:
                entries.again(entry)
            if go + 1 < goes and (has_changed or await opened.is_spoilt_by(attempt)):
                await opened.set_up()
            is_first_refusal = not (go or has_changed or self._in_ratio) and goes > 1
            if is_first_refusal and recipe.value and (found := await opened.maximum(entries.slots)):
                index, most = found
                if 0 < most < recipe.value:
                    entries.again(entry | {index: f"{_TWO_DIGITS.divide(most, _PARTS):f}"})
                elif not most:  # one more go, for a balance that is rounded to zero
                    quiet = _GOES_WITH_NO_NEWS - 1
        return None

    def _solution(self, recipe: Recipe, attempt: Attempt, entries: Entries, entry: Entry) -> Solution:
        purposes, opened = {slot.purpose for slot in entries.slots}, self._open
        amount = recipe.amount if "amount" in purposes else None
        recipe = replace(recipe, amount=amount, keeps_a_ratio=entry in self._in_ratio)
        return Solution(opened.state, recipe, attempt, opened.blank, self._approval, "price" in purposes)

    async def _learn_from(self, attempt: Attempt, entries: Entries, entry: Entry) -> bool:
        """Put first what the answers of the page and the chain suggest. Whether they had any news."""
        journey, opened = self._journey, self._open
        is_news = entries.hear(entry, feedback := feedback_of(attempt, opened.blank))
        if not self._in_ratio and (found := await in_a_pools_ratio(entries.slots, entry, attempt, journey)):
            self._in_ratio, opened.overrides_the_page, is_news = found, True, True
            entries.linked.clear()
            for suggested in reversed(found):
                entries.again(suggested)
        if not opened.choices and not attempt.evidence:
            opened.choices = open_choices(opened.form, opened.raw, journey.graph, feedback)
            if opened.choices:
                entries.again(entry)
        return self._is_new_to_the_candidate(feedback) and is_news

    async def _take_as_a_prerequisite(self, attempt: Attempt, approving: Recipe) -> None:
        """Or the action's own steps would take another user no further than the approval."""
        if attempt.approvals[-1].outcome != "mined" or attempt.moment.failed_estimate:
            return
        state, journey = self._open.state, self._journey
        steps = (*state.reach, *approving.fill, Submit(target=approving.target, first_request=True))
        approval = Episode("its approval", state.route, steps, frozenset(journey.needed_tokens))
        self._open.state = state.after((*state.history, approval))
        await journey.save(self._open.state.history)

    def _only_approved(self, attempt: Attempt) -> bool:
        """Where the same button has asked the chain for something else, that is what it is for."""
        has_asked_for_more = self.last_request and not is_approval(self.last_request)
        return bool(has_asked_for_more and attempt.main and all(map(is_approval, attempt.main)))

    def _is_new_to_the_candidate(self, feedback: list[str]) -> bool:
        candidate, heard = self._candidate, set(map(shape, feedback))
        if not candidate.has_been_tried:
            candidate.heard |= heard
        is_new = not candidate.has_been_tried or not heard <= candidate.heard
        self.has_heard_news |= is_new
        return is_new

    def _onward(self, attempt: Attempt, recipe: Recipe) -> Onward | None:
        presses, screen = attempt.moment.presses, self._journey.screen
        if not presses or attempt.evidence or attempt.moment.failed_estimate:
            return None
        before, fresh = presses[0].before, fresh_controls(presses[0].before, screen)
        has_gone = screen.again(presses[0].button) not in screen.reachable
        is_a_step = any(c.takes_a_value for c in fresh) or (has_gone and fresh)
        if attempt.complaints and not any(control.takes_a_value for control in fresh):
            return None
        if len(presses) > 1 or not (is_a_step or page_of(screen.route) != page_of(before.route)):
            return None
        step = Click(target=before.target_for(presses[0].button))
        if step in self._open.state.reach and not has_gone:  # it adds another row, as it did the last time
            self._candidate.is_ruled_out = True
            return None
        return Onward(self._open.state.then(str(step), *recipe.fill, step), before)

    def _note_failure(self, attempt: Attempt, *, is_first: bool) -> None:
        self.has_written |= any(
            is_loopback(refusal.url) and bool(attempt.asks or refusal.status not in _NO_SUCH_SERVICE)
            for refusal in attempt.refusals
        )
        if self._only_approved(attempt):
            return
        self.last_request = attempt.main[-1] if attempt.main else self.last_request
        candidate, moment = self._candidate, attempt.moment
        has_tried = bool(attempt.evidence or moment.failed_estimate)
        candidate.seems_an_action |= has_tried
        candidate.is_ruled_out |= attempt.is_a_dry_faucet or self._only_reads(attempt)
        if has_tried or (is_first and not candidate.has_reached_the_chain):
            candidate.reason = self._journey.driver.tab.timeline.redact(
                reason_for(attempt, self._open.button)
            )
        candidate.has_reached_the_chain |= has_tried
        candidate.is_beyond_the_wallet = (
            bool(attempt.asks)
            and not self._open.form.fields
            and all(ask.outcome == "rejected" for ask in attempt.asks)
        )
        if not candidate.has_been_tried:
            reverted = [
                ask.params[0]
                for ask in attempt.asks
                if ask.outcome == "reverted" and ask.method == SENDING[0]
            ]
            candidate.failed_calls += reverted or [moment.estimated] * bool(moment.estimated)

    def _only_reads(self, attempt: Attempt) -> bool:
        """It looked something up, closed its dialog or set up the wallet, and gave no sign of more."""
        presses, timeline = attempt.moment.presses, self._journey.driver.tab.timeline
        if not presses or attempt.evidence or attempt.moment.failed_estimate or attempt.complaints:
            return False
        if any(request.outcome == "answered" for request in timeline.of(WalletRequest, since=presses[0].at)):
            return True  # a change of network, or a token to watch
        press, after = presses[0], attempt.moment.after
        has_closed = press.button.dialog and not after.dialog_controls
        has_looked_up = press.reacted and timeline.reads(since=press.at) and not is_named_action(press.button)
        return bool(has_closed or has_looked_up) and not self._candidate.has_reached_the_chain
